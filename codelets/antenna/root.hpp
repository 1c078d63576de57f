#pragma once

// Between the spectra of a tree's root and the same directions as points on rings.

#include <telar/codelets/antenna/dipole.hpp>
#include <telar/codelets/blocks/waves/spectrum.hpp>

namespace telar::antenna {

template <class T>
struct Node {
    Complex<T>
        shift; ///< Moves the pattern's phase from where it was gathered to the centre of the modes.
    Vector<T> direction;
    waves::Mirrored wave;

    /// The patterns of E and ηH.
    TELAR_PORTABLE Dual<T> send(const Triple<T>& pattern) const {
        const Triple<T> shifted{shift * pattern[0], shift * pattern[1], shift * pattern[2]};
        return {{shifted, turned(direction, shifted)}};
    }
    /// The transpose of that, for dipoles.
    TELAR_PORTABLE Triple<T> receive(const Dual<T>& value) const {
        const Triple<T> magnetic = turned(direction, value.part[1]);
        const Triple<T>& electric = value.part[0];
        return {shift * (electric[0] + magnetic[0]), shift * (electric[1] + magnetic[1]),
                shift * (electric[2] + magnetic[2])};
    }
};

/// The patterns of E and ηH, at the nodes from `first` on.
template <class T>
struct Unfold {
    static constexpr auto name = "unfold_pattern";
    static double cost(Out<Dual<T>> values, auto...) { return 200.0 * values.size(); }

    template <class Loops>
    static void run(Loops& loops, Out<Dual<T>> values, In<T> outgoing, In<Node<T>> nodes,
                    std::uint32_t first) {
        const std::size_t numbers = outgoing.columns / values.columns / 3;
        const std::uint32_t rows = values.rows;
        loops.each(values.size(), [=] TELAR_STEP(std::uint32_t index) {
            const std::size_t side = index / rows;
            const Node<T>& node = nodes[first + index % rows];
            Triple<T> pattern;
            unroll<3>([&](auto axis) {
                const T* at =
                    &outgoing[(3 * side + axis) * numbers +
                              waves::Spectrum::place(node.wave.index(), node.wave.image())];
                pattern[axis] = {at[0], at[waves::Spectrum::block]};
            });
            values(index % rows, side) = node.send(pattern);
        });
    }
};

/// The transpose of Unfold. What is taken from a direction comes in as the opposite wave.
template <class T>
struct Fold {
    static constexpr auto name = "fold_pattern";
    static double cost(Out<T> incoming, auto...) { return 30.0 * incoming.size(); }

    template <class Loops>
    static void run(Loops& loops, Out<T> incoming, Across<Dual<T>> values, In<Node<T>> nodes) {
        const std::size_t numbers = incoming.columns / values.columns / 3;
        const std::uint32_t rows = nodes.rows;
        loops.each(values.size(), [=] TELAR_STEP(std::uint32_t index) {
            const std::size_t side = index / rows;
            const Node<T>& node = nodes[index % rows];
            const Triple<T> wave = node.receive(values.row(index % rows)[side]);
            unroll<3>([&](auto axis) {
                T* at = &incoming[(3 * side + axis) * numbers +
                                  waves::Spectrum::place(node.wave.index(),
                                                         node.wave.image() ^
                                                             waves::Spectrum::opposite)];
                at[0] = wave[axis].re;
                at[waves::Spectrum::block] = wave[axis].im;
            });
        });
    }
};

} // namespace telar::antenna
