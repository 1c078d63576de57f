#pragma once

// How the kernels of this folder lay a sum for each site on lanes and threads.

#include <telar/codelets/antenna/dipole.hpp>
#include <telar/codelets/blocks/loops.hpp>
#include <telar/geometry/cell.hpp>

namespace telar::antenna {

/// A task's share of the sites, which come in groups: the cells of a tree, or rings.
struct Share {
    Run rows;               ///< Of its tile.
    Run groups;             ///< Those that have any of the rows.
    std::uint32_t mean = 1; ///< The sites in a group that has some.

    /// The lanes that serve one group, each for every so many sites.
    template <class V, class Loops>
    std::uint32_t lanes() const {
        if (Loops::threads == 1) {
            return simd::width<V>;
        }
        return mean < 32 ? std::bit_ceil(mean) : 32 * divide_up(mean, 32);
    }

    /// Calls `step(sites)` for a lane's vectors of a group's sites.
    template <class V, class Step>
    TELAR_PORTABLE void for_vectors(Run members, std::uint32_t lane, std::uint32_t lanes,
                                    Step step) const {
        const std::uint32_t end = std::min(members.end, rows.end);
        for (std::uint32_t first = std::max(members.begin, rows.begin) + lane; first < end;
             first += lanes) {
            step(Run{first, simd::width<V> == 1
                                ? first + 1
                                : std::min<std::uint32_t>(end, first + simd::width<V>)});
        }
    }
};

/// Spare lanes repeat the last site.
template <class V, class T>
TELAR_PORTABLE Vector<V> places_in_lanes(const Place<T>* places, Run sites) {
    const auto at = [&](std::uint32_t lane) {
        return places[std::min(sites.begin + lane, sites.end - 1)];
    };
    return {simd::by_lane<V>([&](int lane) { return at(lane).x; }),
            simd::by_lane<V>([&](int lane) { return at(lane).y; }),
            simd::by_lane<V>([&](int lane) { return at(lane).z; })};
}

/// Calls `put(lane, triple)` for the first so many lanes.
template <class V, class Put>
TELAR_PORTABLE void for_lanes(const Triple<V>& triple, std::uint32_t count, Put put) {
    const auto numbers =
        std::bit_cast<std::array<std::array<simd::Scalar<V>, simd::width<V>>, 6>>(triple);
    for (std::uint32_t lane = 0; lane < count; ++lane) {
        put(lane, Triple<simd::Scalar<V>>{{{numbers[0][lane], numbers[1][lane]},
                                           {numbers[2][lane], numbers[3][lane]},
                                           {numbers[4][lane], numbers[5][lane]}}});
    }
}

template <class V, int Count>
using Triples = std::array<Triple<V>, Count>;

/// Sums for several right-hand sides, whose terms share a costly factor. A core prepares a batch of
/// those first: its loops are then short, and each side's sums stay in registers.
template <class V, int Count, int Slots>
struct Sums {
    static constexpr std::uint32_t batch = simd::width<V> == 1 ? 1 : 16;

    TELAR_PORTABLE explicit Sums(int wanted) : live(Slots == 1 ? 1 : std::min(wanted, Slots)) {
        for_slots([&](int slot) {
            unroll<Count>([&](auto k) { values[slot][k] = simd::zeros<V, 3>(); });
        });
    }

    template <class Step>
    TELAR_PORTABLE void for_slots(Step step) const {
        if constexpr (batch == 1) {
            unroll<Slots>([&](int slot) {
                if (slot < live) {
                    step(slot);
                }
            });
        } else {
            for (int slot = 0; slot < live; ++slot) {
                step(slot);
            }
        }
    }

    /// Calls `term(sums, factor, index, slot)` for every index and slot, once each `stage(factor,
    /// index)` has made the factor.
    template <class Factor, class Term, class... Stages>
    TELAR_PORTABLE void add(Run indices, Term term, Stages... stages) {
        const auto add_batch = [&](std::uint32_t first) {
            const std::uint32_t count = batch == 1 ? 1 : std::min(+batch, indices.end - first);
            std::array<Factor, batch> factors;
            const auto prepare = [&](auto stage) {
                for (std::uint32_t at = 0; at < count; ++at) {
                    stage(factors[at], first + at);
                }
            };
            (prepare(stages), ...);
            for_slots([&](int slot) {
                Triples<V, Count> own = values[slot];
                for (std::uint32_t at = 0; at < count; ++at) {
                    term(own, factors[at], first + at, slot);
                }
                values[slot] = own;
            });
        };
        if constexpr (sizeof(Factor) + sizeof(values) <= 32 * sizeof(V)) {
            TELAR_OVERLAP
            for (std::uint32_t first = indices.begin; first < indices.end; first += batch) {
                add_batch(first);
            }
        } else {
            for (std::uint32_t first = indices.begin; first < indices.end; first += batch) {
                add_batch(first);
            }
        }
    }

    /// The same where the factor is the phasor of `turns(index)`.
    template <class Turns, class Term>
    TELAR_PORTABLE void add_waves(Run indices, Turns turns, Term term) {
        add<Complex<V>>(
            indices, term,
            [&](Complex<V>& factor, std::uint32_t index) { factor.re = turns(index); },
            [](Complex<V>& factor, std::uint32_t) { factor = simd::phasor(factor.re); });
    }

    int live;
    std::array<Triples<V, Count>, Slots> values;
};

/// Calls `launch(n)` with the sides that one pass takes, as a constant.
template <class Loops, class Launch>
void with_sides(std::size_t sides, Launch launch) {
    if constexpr (Loops::threads == 1) {
        launch(std::integral_constant<int, 16>());
    } else if (sides == 1) {
        launch(std::integral_constant<int, 1>());
    } else {
        launch(std::integral_constant<int, 4>());
    }
}

/// `loops.lanes`, shared with the idle cores in pieces that are worth it, of so many flops in all.
template <class V, class Loops, class Step>
void share_lanes(Loops& loops, std::size_t groups, std::size_t count, double flops,
                 const Step& step) {
    if constexpr (Loops::threads > 1) {
        loops.template lanes<V, roomy>(groups, count, step);
    } else {
        const std::size_t vectors = count / simd::width<V>;
        const std::size_t grain =
            divide_up(groups * vectors, 1 + static_cast<std::size_t>(flops / 4e6));
        Crew::of_this_task().share(groups * vectors, grain, [&](Range range) {
            loops.template lanes<V>(range.size(), simd::width<V>,
                                    [=](std::size_t index, std::size_t) {
                                        step((range.begin + index) / vectors,
                                             (range.begin + index) % vectors * simd::width<V>);
                                    });
        });
    }
}

/// The parts in which a GPU makes sums of so many terms, where they are too few to fill it.
template <class Loops>
int parts_for(std::size_t sums, double terms) {
    return static_cast<int>(std::max<std::size_t>(
        1, std::min({4 * Loops::threads / 3 / sums, static_cast<std::size_t>(terms / 16),
                     std::size_t{128}})));
}

/// `add_parts` number by number, which gives a GPU twelve times the threads.
template <class Loops, class T, Mode Access>
void add_field_parts(Loops& loops, View<Dual<T>, Access> fields, const Dual<T>* partial,
                     int parts) {
    add_parts(loops, Out<T>{reinterpret_cast<T*>(fields.data), fields.size() * 12},
              reinterpret_cast<const T*>(partial), parts);
}

TELAR_PORTABLE inline Run part_of(Run run, std::uint32_t part, std::uint32_t parts) {
    const std::uint32_t size = (run.size() + parts - 1) / parts;
    return {std::min(run.end, run.begin + part * size),
            std::min(run.end, run.begin + (part + 1) * size)};
}

/// Calls `step(rows, piece)` for the pieces of a run that lie in one tile each.
template <class T, class Step>
TELAR_PORTABLE void for_pieces(const Across<T>& array, Run run, Step step) {
    while (run.size() > 0) {
        const std::uint32_t end =
            std::min(run.end, (run.begin / array.tile_rows + 1) * array.tile_rows);
        step(array.row(run.begin), Run{run.begin, end});
        run.begin = end;
    }
}

} // namespace telar::antenna
