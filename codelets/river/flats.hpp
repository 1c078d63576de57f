#pragma once

// Directions on a filled surface. Where no neighbour is lower, water goes towards the cells that
// drain and away from higher ground. Both distances cross the seam, round after round.

#include <telar/codelets/river/steepest.hpp>

namespace telar::river {

/// A cell's mark has its code in the low byte, which may be this. The high byte has the codes of
/// the neighbours at its own height.
inline constexpr int flat = 254;

/// Each is twice the number of steps, plus one unless the cell waits in the frontier. A patch keeps
/// them in two arrays, end to end. Off the flats they are 1.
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

/// One of the two distances.
struct Spread {
    Patch patch;
    const std::uint16_t* marks;
    std::uint32_t* distances;

    /// Offers a flat cell the distance that follows one.
    TELAR_PORTABLE void offer(int at, std::uint32_t from, Put<std::uint32_t>& put) const {
        const std::uint32_t waiting = (from | 1) + 1;
        const std::uint32_t before = lower_to(distances[at], waiting);
        put((static_cast<unsigned>(before > waiting) & before) != 0, at);
    }
};

/// From the cells that `seed(index, put)` lists.
template <class Loops, class Seed>
void spread(Loops& loops, const Spread& own, std::size_t count, const Seed& seed) {
    auto* lists = loops.template workspace<std::uint32_t>(2 * own.patch.room());
    const std::size_t seeds = sift(loops, count, lists, seed);
    const std::array<int, 8> offsets = own.patch.offsets();
    flood(loops, {lists, lists + own.patch.room()}, seeds,
          [=] TELAR_STEP(int at, Put<std::uint32_t>& put) {
              const std::uint32_t from = add_to(own.distances[at], 1);
              unsigned further = 0;
              unroll<8>([&](auto direction) {
                  further |= static_cast<unsigned>(own.distances[at + own.patch.offset(direction)] >
                                                   from + 3)
                             << direction;
              });
              for (; further != 0; further &= further - 1) {
                  if (const int other = at + offsets[simd::first_bit(further)];
                      own.marks[other] != no_direction) {
                      own.offer(other, from, put);
                  }
              }
          });
}

/// `before` is the patch's part of the seam, or null.
template <class Loops>
void tell(Loops& loops, const Patch& patch, const std::uint32_t* distances, const Distances* before,
          Distances* rim) {
    const int slots = patch.tiling.slots();
    const auto changes = total<std::uint32_t>(loops, slots, [=] TELAR_STEP(int slot) {
        const int at = patch.rim(slot);
        const std::uint32_t low = at == 0 ? 1 : distances[at];
        const std::uint32_t high = low == 1 ? unreached : distances[patch.room() + at];
        rim[slot] = {low, high};
        return static_cast<std::uint32_t>(before == nullptr || before[slot][0] != low ||
                                          before[slot][1] != high);
    });
    loops.each(1, [=] TELAR_STEP(std::size_t) { rim[slots] = {changes, 0}; });
}

/// The steepest ways, and the distances as far as the patch alone knows them.
template <class T>
struct MarkPatch {
    static constexpr auto name = "mark_patch";
    static double cost(Patch patch, auto...) { return 150.0 * patch.size(); }

    template <class Loops>
    static void run(Loops& loops, Patch patch, In<T> heights, In<Metric> metrics, In<Stop> sinks,
                    Range own_sinks, Out<std::uint16_t> marks, Out<std::uint32_t> distances,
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

        std::uint32_t* low = distances.data;
        std::uint32_t* high = low + patch.room();
        cells(loops, patch.rows, patch.columns, [=] TELAR_STEP(int row, int column) {
            const int at = patch.at(row, column);
            std::uint16_t drains = 0;
            unroll<8>([&](auto direction) {
                drains |= marks[at + patch.offset(direction)] < flat ? 256 << direction : 0;
            });
            const std::uint16_t mark = marks[at];
            const std::uint32_t below = (mark & drains) != 0 ? 2 : unreached;
            const std::uint32_t above = mark < 255 * 256 ? 2 : unreached;
            low[at] = (mark & 255) == flat ? below : 1;
            high[at] = (mark & 255) == flat ? above : 1;
        });
        for (std::uint32_t* own : {low, high}) {
            set_ring(loops, patch, own, unreached);
            spread(loops, {patch, marks.data, own}, patch.size(),
                   [=] TELAR_STEP(int at, Put<std::uint32_t>& put) { put(own[at] == 2, at); });
        }
        tell(loops, patch, low, nullptr, rim.data);
    }
};

/// Takes in what the neighbours have found.
struct CrossSeam {
    static constexpr auto name = "cross_flats";
    static double cost(Patch patch, auto...) { return 1000.0 * patch.ring_size(); }

    template <class Loops>
    static void run(Loops& loops, Patch patch, In<std::uint16_t> marks, In<Distances> seam,
                    InOut<std::uint32_t> distances, Out<Distances> rim) {
        for (const int which : {from_low, from_high}) {
            const Spread own{patch, marks.data, &distances[which == from_low ? 0 : patch.room()]};
            spread(loops, own, patch.ring_size(),
                   [=] TELAR_STEP(int number, Put<std::uint32_t>& put) {
                       const Place place = patch.ring(number);
                       const std::uint32_t node = patch.node(place);
                       const std::uint32_t from =
                           node == 0 ? unreached : seam[told_at(patch.tiling, node)][which];
                       if (std::exchange(own.distances[patch.at(place)], from) == from) {
                           return;
                       }
                       for (int direction = 0; direction < 8; ++direction) {
                           const Place inner{place.row + row_step(direction),
                                             place.column + column_step(direction)};
                           // Only a flat cell's mark has neighbours.
                           if (patch.holds(inner) &&
                               (marks[patch.at(inner)] >> (8 + opposite(direction)) & 1) != 0 &&
                               own.distances[patch.at(inner)] > from + 2) {
                               own.offer(patch.at(inner), from, put);
                           }
                       }
                   });
        }
        tell(loops, patch, distances.data, &seam[patch.index * flats_told(patch.tiling)], rim.data);
    }
};

/// In a flat, to the least of twice the distance from low ground less that from high ground.
struct DirectPatch {
    static constexpr auto name = "direct_patch";
    static double cost(Patch patch, auto...) { return 50.0 * patch.size(); }

    template <class Loops>
    static void run(Loops& loops, Patch patch, In<std::uint16_t> marks, In<std::uint32_t> distances,
                    Out<std::uint8_t> codes) {
        const std::uint32_t* low = distances.data;
        const std::uint32_t* high = low + patch.room();
        cells(loops, patch.rows, patch.columns, [=] TELAR_STEP(int row, int column) {
            const int at = patch.at(row, column);
            const int mark = marks[at];
            // Neighbours in a flat differ by a step at most. The last four bits break ties:
            // straight before diagonal, and then the lowest code.
            int least = 0;
            unroll<8>([&](auto direction) {
                const int other = at + patch.offset(direction);
                const auto rise =
                    static_cast<int>(16 * (2 * (low[other] - low[at]) - (high[other] - high[at])));
                const int rank = (low[other] == 1 ? -256 : rise) | (direction % 2 * 8 + direction);
                least = std::min(least, rank & -(mark >> (8 + direction) & 1));
            });
            codes[at] = static_cast<std::uint8_t>((mark & 255) == flat ? 1 << (least & 7) : mark);
        });
        set_ring<Loops, std::uint8_t>(loops, patch, codes.data, no_direction);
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
