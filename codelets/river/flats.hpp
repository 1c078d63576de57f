#pragma once

// Directions on a filled surface. Where no neighbour is lower, water goes towards the cells that
// drain and away from higher ground. Both distances cross the seam, round after round.

#include <telar/codelets/river/steepest.hpp>

namespace telar::river {

/// A cell's mark has its code in the low byte, which may be this. The high byte has the codes of
/// the neighbours at its own height.
inline constexpr int flat = 254;

/// Each is twice the number of steps, plus one unless the cell waits in the frontier.
using Distances = std::array<std::uint32_t, 2>;
inline constexpr int from_low = 0, from_high = 1;
inline constexpr std::uint32_t unreached = ~0U;

/// The seam of the flats has a rim's slots, and one more that says whether they have changed.
TELAR_PORTABLE inline std::size_t flats_told(const Tiling& tiling) {
    return tiling.slots() + 1;
}
TELAR_PORTABLE inline std::size_t told_at(const Tiling& tiling, std::uint32_t node) {
    return node - 1 + (node - 1) / tiling.slots();
}

struct Flats {
    Patch patch;
    const std::uint16_t* marks;
    Distances* distances;

    TELAR_PORTABLE bool is_flat(int at) const { return (marks[at] & 255) == flat; }

    /// Offers a cell the distance that follows one.
    TELAR_PORTABLE void offer(int at, int which, std::uint32_t from,
                              Put<std::uint32_t>& put) const {
        const std::uint32_t waiting = (from | 1) + 1;
        const std::uint32_t before = lower_to(distances[at][which], waiting);
        put(before > waiting && before % 2 == 1, at);
    }
};

template <class Loops>
void spread(Loops& loops, const Flats& flats, int which, Frontier frontier, std::size_t count) {
    flood(loops, frontier, count, [=] TELAR_STEP(int at, Put<std::uint32_t>& put) {
        const std::uint32_t own = add_to(flats.distances[at][which], 1);
        unsigned further = 0;
        unroll<8>([&](auto direction) {
            const int other = at + flats.patch.offset(direction);
            further |= (static_cast<unsigned>(flats.distances[other][which] > own + 3) &
                        static_cast<unsigned>(flats.is_flat(other)))
                       << direction;
        });
        for (; further != 0; further &= further - 1) {
            flats.offer(at + flats.patch.offset(simd::first_bit(further)), which, own, put);
        }
    });
}

/// `before` is the patch's part of the seam, or null.
template <class Loops>
void tell(Loops& loops, const Flats& flats, const Distances* before, Distances* rim) {
    const int slots = flats.patch.tiling.slots();
    const auto changes = total<std::uint32_t>(loops, slots, [=] TELAR_STEP(int slot) {
        const int at = flats.patch.rim(slot);
        const Distances own = at == 0 ? Distances{} : flats.distances[at];
        rim[slot] = own;
        return static_cast<std::uint32_t>(before == nullptr || before[slot][0] != own[0] ||
                                          before[slot][1] != own[1]);
    });
    loops.each(1, [=] TELAR_STEP(std::size_t) { rim[slots] = {changes, 0}; });
}

template <class Loops>
Frontier frontier_of(Loops& loops, const Patch& patch) {
    auto* lists = loops.template workspace<std::uint32_t>(2 * patch.room());
    return {lists, lists + patch.room()};
}

template <class Loops>
std::size_t list_flats(Loops& loops, const Flats& flats, std::uint32_t* list) {
    return sift(loops, flats.patch.size(), list,
                [=] TELAR_STEP(int at, Put<std::uint32_t>& put) { put(flats.is_flat(at), at); });
}

/// The steepest ways, and the distances as far as the patch alone knows them.
template <class T>
struct MarkPatch {
    static constexpr auto name = "mark_patch";
    static double cost(Patch patch, auto...) { return 150.0 * patch.size(); }

    template <class Loops>
    static void run(Loops& loops, Patch patch, In<T> heights, In<Metric> metrics, In<Stop> sinks,
                    Range own_sinks, Out<std::uint16_t> marks, Out<Distances> distances,
                    Out<Distances> rim) {
        using V = simd::Native<T>;
        loops.template lanes<V>(patch.rows, lanes_of<V>(patch), [=] TELAR_STEP(int row, int first) {
            const int at = patch.at(row, first);
            const auto down = descend<V>(&heights[at], patch, metrics[patch.top + row]);
            const V none(no_height<T>);
            const V stuck =
                simd::select(down.floor == none, V(T{outlet}), V(T{flat}) + V(T{256}) * down.level);
            const auto mark =
                simd::spread(simd::select(simd::load<V>(&heights[at]) == none, V(T{no_direction}),
                                          simd::select(down.slope > V(T{0}), down.code, stuck)));
            for (int lane = 0; lane < simd::width<V>; ++lane) {
                marks[at + lane] = static_cast<std::uint16_t>(static_cast<int>(mark[lane]));
            }
        });
        set_ring<Loops, std::uint16_t>(loops, patch, marks.data, no_direction);
        loops.each(own_sinks.size(), [=] TELAR_STEP(std::size_t index) {
            marks[sinks[own_sinks.begin + index].at] = outlet;
        });

        const Flats flats{patch, marks.data, distances.data};
        cells(loops, 1, patch.size(), [=] TELAR_STEP(int, int at) {
            distances[at][from_low] = (marks[at] & 255) >= flat ? unreached : 1;
            distances[at][from_high] = unreached;
        });
        auto* lists = loops.template workspace<std::uint32_t>(3 * patch.room());
        const Frontier frontier{lists + patch.room(), lists + 2 * patch.room()};
        const std::size_t count = list_flats(loops, flats, lists);
        for (const int which : {from_low, from_high}) {
            const std::size_t seeds =
                sift(loops, count, frontier.items,
                     [=] TELAR_STEP(std::size_t index, Put<std::uint32_t>& put) {
                         const int at = static_cast<int>(lists[index]);
                         const unsigned level = marks[at] >> 8;
                         unsigned sources = ~level & 255;
                         if (which == from_low) {
                             sources = 0;
                             unroll<8>([&](auto direction) {
                                 const bool drains =
                                     (marks[at + patch.offset(direction)] & 255) < flat;
                                 sources |= level & static_cast<unsigned>(drains) << direction;
                             });
                         }
                         distances[at][which] = sources != 0 ? 2 : unreached;
                         put(sources != 0, at);
                     });
            spread(loops, flats, which, frontier, seeds);
        }
        tell(loops, flats, nullptr, rim.data);
    }
};

/// Takes in what the neighbours have found.
struct CrossSeam {
    static constexpr auto name = "cross_flats";
    static double cost(Patch patch, auto...) { return 1000.0 * patch.ring_size(); }

    template <class Loops>
    static void run(Loops& loops, Patch patch, In<std::uint16_t> marks, In<Distances> seam,
                    InOut<Distances> distances, Out<Distances> rim) {
        const Flats flats{patch, marks.data, distances.data};
        const Frontier frontier = frontier_of(loops, patch);
        for (const int which : {from_low, from_high}) {
            const std::size_t seeds =
                sift(loops, patch.ring_size(), frontier.items,
                     [=] TELAR_STEP(int number, Put<std::uint32_t>& put) {
                         const Place place = patch.ring(number);
                         const std::uint32_t node = patch.node(place);
                         std::uint32_t& own = distances[patch.at(place)][which];
                         if (node == 0 || seam[told_at(patch.tiling, node)][which] == own) {
                             return;
                         }
                         own = seam[told_at(patch.tiling, node)][which];
                         for (int direction = 0; direction < 8; ++direction) {
                             const Place inner{place.row + row_step(direction),
                                               place.column + column_step(direction)};
                             // Only a flat cell's mark has neighbours.
                             if (patch.holds(inner) &&
                                 (marks[patch.at(inner)] >> (8 + opposite(direction)) & 1) != 0 &&
                                 distances[patch.at(inner)][which] > own + 2) {
                                 flats.offer(patch.at(inner), which, own, put);
                             }
                         }
                     });
            spread(loops, flats, which, frontier, seeds);
        }
        tell(loops, flats, &seam[patch.index * flats_told(patch.tiling)], rim.data);
    }
};

/// In a flat, to the least of twice the distance from low ground less that from high ground.
struct DirectPatch {
    static constexpr auto name = "direct_patch";
    static double cost(Patch patch, auto...) { return 50.0 * patch.size(); }

    template <class Loops>
    static void run(Loops& loops, Patch patch, In<std::uint16_t> marks, In<Distances> distances,
                    Out<std::uint8_t> codes) {
        cells(loops, 1, patch.size(),
              [=] TELAR_STEP(int, int at) { codes[at] = static_cast<std::uint8_t>(marks[at]); });
        std::uint32_t* list = frontier_of(loops, patch).items;
        const std::size_t count = list_flats(loops, {patch, marks.data, nullptr}, list);
        loops.each(count, [=] TELAR_STEP(std::size_t index) {
            const int at = static_cast<int>(list[index]);
            constexpr std::int64_t far = std::int64_t{1} << 40;
            // The last bits break ties: straight before diagonal, and then the lowest code.
            std::int64_t least = 16 * far;
            unroll<8>([&](auto direction) {
                const auto [low, high] = distances[at + patch.offset(direction)];
                const std::int64_t rank = low == 1 ? -far : 2 * std::int64_t{low} - high;
                const std::int64_t barred = ~marks[at] >> (8 + direction) & 1;
                least =
                    std::min(least, 16 * (rank + 4 * far * barred) + direction % 2 * 8 + direction);
            });
            codes[at] = static_cast<std::uint8_t>(1 << (least & 7));
        });
    }
};

/// For directions from elsewhere, which have the neighbours' in their ring.
struct EndAtGaps {
    static constexpr auto name = "end_at_gaps";
    static double cost(Patch patch, auto...) { return 30.0 * patch.size(); }

    template <class Loops>
    static void run(Loops& loops, Patch patch, In<std::uint8_t> given, Out<std::uint8_t> codes) {
        cells(loops, patch.rows, patch.columns, [=] TELAR_STEP(int row, int column) {
            const int at = patch.at(row, column);
            std::uint8_t open = given[at] == no_direction ? no_direction : 0;
            unroll<8>([&](auto direction) {
                open |= given[at + patch.offset(direction)] != no_direction ? 1 << direction : 0;
            });
            codes[at] = given[at] & open;
        });
        set_ring<Loops, std::uint8_t>(loops, patch, codes.data, no_direction);
    }
};

} // namespace telar::river
