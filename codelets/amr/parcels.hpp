#pragma once

// The codelets that need no equation.

#include <telar/codelets/amr/plan.hpp>
#include <telar/codelets/blocks/loops.hpp>

namespace telar::amr {

/// The cells of one block that another rank reads, and where they begin in the parcel.
struct Slice {
    int slot;
    Cuboid box;
    std::size_t first;
};

TELAR_PORTABLE inline void hand_over(const double& own, double& sent) {
    sent = own;
}
TELAR_PORTABLE inline void hand_over(double& own, const double& sent) {
    own = sent;
}

/// Copies from the one that is constant to the other.
template <class Loops, class Pack, class Parcel>
void move_slices(Loops& loops, const Domain& domain, In<Slice> slices, Pack pack, Parcel parcel) {
    const Cuboid block = domain.interior();
    constexpr std::size_t hands = Loops::threads > 1 ? 64 : 1;
    loops.each(slices.rows * hands, [=] TELAR_STEP(std::size_t index) {
        const Slice slice = slices[index / hands];
        const int volume = block.cells();
        const int length = hands > 1 ? 1 : slice.box.size(0);
        const int cells = slice.box.cells();
        const auto fields = static_cast<int>(pack.columns) / volume;
        for (int at = static_cast<int>(index % hands); at < cells;
             at += static_cast<int>(hands) * length) {
            auto* own = &pack(slice.slot, block.index(slice.box.cell(at)));
            auto* sent = &parcel[slice.first + at];
            for (int field = 0; field < fields; ++field, own += volume, sent += cells) {
                for (int x = 0; x < length; ++x) {
                    hand_over(own[x], sent[x]);
                }
            }
        }
    });
}

struct Wrap {
    static constexpr auto name = "amr_wrap";
    static double cost(const Domain&, In<Slice>, In<double>, Out<double> parcel) {
        return static_cast<double>(parcel.size());
    }
    template <class Loops>
    static void run(Loops& loops, Domain domain, In<Slice> slices, In<double> pack,
                    Out<double> parcel) {
        move_slices(loops, domain, slices, pack, parcel);
    }
};

struct Unwrap {
    static constexpr auto name = "amr_unwrap";
    static double cost(const Domain&, In<Slice>, InOut<double>, In<double> parcel) {
        return static_cast<double>(parcel.size());
    }
    template <class Loops>
    static void run(Loops& loops, Domain domain, In<Slice> slices, InOut<double> pack,
                    In<double> parcel) {
        move_slices(loops, domain, slices, pack, parcel);
    }
};

/// Makes a tile ready for tasks that write parts of it.
struct Claim {
    static constexpr auto name = "amr_claim";
    static double cost(Out<double>) { return 0; }
    template <class Loops>
    static void run(Loops&, Out<double>) {}
};

/// Of the latest attempt: the highest rate, and the earliest failure.
struct Collect {
    static constexpr auto name = "amr_collect";
    static double cost(Out<Note>, const Across<Note>& notes) {
        return static_cast<double>(notes.rows);
    }
    template <class Loops>
    static void run(Loops& loops, Out<Note> all, Across<Note> notes) {
        loops.each(1, [=] TELAR_STEP(std::size_t) {
            Note sum;
            for (std::uint32_t index = 0; index < notes.rows; ++index) {
                const Note& note = *notes.row(index);
                const auto rate = std::max(sum.rate, note.rate);
                if (note.failed > sum.failed ||
                    (note.failed == sum.failed && note.time < sum.time)) {
                    sum = note;
                }
                sum.rate = rate;
            }
            all[0] = sum;
        });
    }
};

} // namespace telar::amr
