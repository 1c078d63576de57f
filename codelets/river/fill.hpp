#pragma once

// Filling depressions. A patch lets all its water spill to its ring or to no data, and tells how
// the cells of its ring and rim are joined. The seam then gives the level of each ring's cells.

#include <telar/codelets/river/passes.hpp>
#include <telar/codelets/river/steepest.hpp>

namespace telar::river {

/// The passes that a patch has to tell.
TELAR_PORTABLE inline int passes_told(const Tiling& tiling) {
    return 2 * tiling.slots() + 4;
}

/// Basin 0 is the sea: no data, and declared sinks. The ring's cells follow it, and then the pits.
template <class T>
struct FillPatch {
    static constexpr auto name = "fill_patch";
    static double cost(Patch patch, auto...) { return 400.0 * patch.size(); }

    struct End {
        T height;
        std::uint32_t basin;
    };

    /// Marks a basin's number, where a cell does not point to another.
    static constexpr std::uint32_t known = 1U << 31;

    /// Each cell points to its lowest neighbour; on level ground, to an earlier one.
    template <class Loops>
    static void point(Loops& loops, const Patch& patch, const T* heights, std::uint32_t* next) {
        using V = simd::Native<T>;
        loops.template lanes<V>(patch.rows, lanes_of<V>(patch), [=] TELAR_STEP(int row, int first) {
            const int at = patch.at(row, first);
            V lowest = simd::load<V>(heights + at);
            V way(T{0});
            unroll<8>([&](auto direction) {
                const V other = simd::load<V>(heights + at + patch.offset(direction));
                way = simd::select(direction < 4 ? other < lowest : other <= lowest,
                                   V(static_cast<T>(patch.offset(direction))), way);
                lowest = simd::least(lowest, other);
            });
            const auto ways = simd::spread(way);
            for (int lane = 0; lane < simd::width<V>; ++lane) {
                next[at + lane] = at + lane + static_cast<int>(ways[lane]);
            }
        });
    }

    /// Turns the pointers into the numbers of basins, and returns how many there are.
    template <class Loops>
    static std::uint32_t label(Loops& loops, const Patch& patch, const T* heights, In<Stop> sinks,
                               Range own, std::uint32_t* next, Frontier lists) {
        std::uint32_t* pits = lists.items;
        loops.each(patch.ring_size(), [=] TELAR_STEP(int number) {
            const int at = patch.at(patch.ring(number));
            next[at] = known | (heights[at] == no_height<T> ? 0 : 1 + number);
        });
        loops.each(own.size(), [=] TELAR_STEP(std::size_t index) {
            next[sinks[own.begin + index].at] = known;
        });
        const std::size_t count = sift(
            loops, patch.size(), pits,
            [=] TELAR_STEP(std::uint32_t at, Put<std::uint32_t>& put) { put(next[at] == at, at); });
        const std::uint32_t first = 1 + patch.ring_size();
        loops.each(count, [=] TELAR_STEP(std::uint32_t pit) {
            next[pits[pit]] = known | (heights[pits[pit]] == no_height<T> ? 0 : first + pit);
        });
        // On a core a sweep carries numbers all the way along its own direction, so they alternate.
        const auto jump = [=] TELAR_STEP(std::uint32_t at, Put<std::uint32_t>& put) {
            const std::uint32_t to = next[at];
            const std::uint32_t stays = -(to >> 31);
            const std::uint32_t further = next[(at & stays) | (to & ~stays)];
            next[at] = further;
            put(further < known, at);
        };
        for (std::size_t left = sift(loops, patch.size(), lists.items, jump); left > 0;
             std::swap(lists.items, lists.spare)) {
            left = sift(loops, left, lists.spare,
                        [=] TELAR_STEP(std::size_t index, Put<std::uint32_t>& put) {
                            jump(lists.items[left - 1 - index], put);
                        });
        }
        return first + count;
    }

    /// In each square of four cells. A diagonal counts only where both other cells are higher.
    template <class Loops>
    static std::size_t find_passes(Loops& loops, const Patch& patch, const T* heights,
                                   const std::uint32_t* labels, std::uint32_t* squares,
                                   Pass* passes) {
        const std::uint32_t stride = patch.stride;
        const std::size_t count =
            sift(loops, patch.size() - stride - 1, squares,
                 [=] TELAR_STEP(std::uint32_t at, Put<std::uint32_t>& put) {
                     const std::uint32_t own = labels[at];
                     put(((own ^ labels[at + 1]) | (own ^ labels[at + stride]) |
                          (own ^ labels[at + stride + 1])) != 0,
                         at);
                 });
        return sift(loops, count, passes, [=] TELAR_STEP(std::size_t index, Put<Pass>& put) {
            const std::uint32_t at = squares[index];
            if (at % stride == stride - 1) {
                return;
            }
            const auto join = [&](std::uint32_t one, std::uint32_t other) {
                put(labels[one] != labels[other],
                    {labels[one] ^ known, labels[other] ^ known,
                     level_of(std::max(heights[one], heights[other]))});
            };
            const std::uint32_t below = at + stride;
            join(at, at + 1);
            join(at, below);
            if (std::max(heights[at], heights[below + 1]) <
                std::min(heights[at + 1], heights[below])) {
                join(at, below + 1);
            } else if (std::max(heights[at + 1], heights[below]) <
                       std::min(heights[at], heights[below + 1])) {
                join(at + 1, below);
            }
        });
    }

    /// `filled` is as if the ring drained freely, and `ends` has the basin that takes the water.
    template <class Loops>
    static void run(Loops& loops, Patch patch, In<T> heights, In<Stop> sinks, Range own_sinks,
                    Out<T> filled, Out<std::uint16_t> ends, Out<Pass> told) {
        // No two pits touch.
        const std::size_t most = 2 + patch.ring_size() + patch.size() / 4;
        Workspace<Loops> room{loops};
        const auto arrays =
            carve<std::uint32_t, std::uint32_t, std::uint32_t, Basin, End, Pass, Pass>(
                room, patch.room(), patch.room() + most, patch.room() + most, most, most,
                3 * patch.room(), 3 * patch.room());
        std::uint32_t* labels = std::get<0>(arrays);
        std::uint32_t* list = std::get<1>(arrays);
        Basin* basins = std::get<3>(arrays);
        End* end = std::get<4>(arrays);
        Landscape land{
            basins, {list, std::get<2>(arrays)}, std::get<5>(arrays), std::get<6>(arrays)};

        point(loops, patch, heights.data, labels);
        const std::uint32_t count =
            label(loops, patch, heights.data, sinks, own_sinks, labels, land.open);
        land.pass_count = find_passes(loops, patch, heights.data, labels, list, land.passes);
        spill(loops, land, 1 + patch.ring_size(), count);
        loops.each(count, [=] TELAR_STEP(std::uint32_t basin) {
            const Basin last = end_of(basins, basin);
            end[basin] = {static_cast<T>(height_of(last.level)), last.into};
        });
        cells(loops, 1, patch.size(), [=] TELAR_STEP(int, int at) {
            const End own = end[labels[at] ^ known];
            filled[at] = std::max(heights[at], own.height);
            ends[at] = static_cast<std::uint16_t>(own.basin);
        });

        spill(loops, land, 1, 1 + patch.ring_size());
        loops.each(told.size(), [=] TELAR_STEP(int index) {
            const auto node = [&](std::uint32_t basin) {
                return basin == 0 ? 0 : patch.node(patch.ring(static_cast<int>(basin) - 1));
            };
            const int number = index - patch.tiling.slots();
            Pass pass{};
            if (number >= 0 && number < patch.ring_size()) {
                pass = {node(1 + number), node(basins[1 + number].into), basins[1 + number].level};
            } else if (const int at = number < 0 ? patch.rim(index) : 0; at != 0) {
                pass = {patch.node(index), node(ends[at]), level_of(filled[at])};
            }
            told[index] = pass;
        });
    }
};

struct FillSeam {
    static constexpr auto name = "fill_seam";
    static double cost(In<Pass> told, auto...) { return 500.0 * static_cast<double>(told.size()); }

    template <class Loops>
    static void run(Loops& loops, In<Pass> told, Out<double> heights) {
        const auto nodes = static_cast<std::uint32_t>(heights.size());
        const auto arrays = carve<Basin, std::uint32_t, std::uint32_t, Pass, Pass>(
            loops, nodes, nodes, nodes, told.size() + 1, told.size() + 1);
        const Basin* basins = std::get<0>(arrays);
        Landscape land{std::get<0>(arrays),
                       {std::get<1>(arrays), std::get<2>(arrays)},
                       std::get<3>(arrays),
                       std::get<4>(arrays)};
        land.pass_count = sift(loops, told.size(), land.passes,
                               [=] TELAR_STEP(std::size_t index, Put<Pass>& put) {
                                   put(told[index].one != told[index].other, told[index]);
                               });
        spill(loops, land, 1, nodes);
        loops.each(nodes, [=] TELAR_STEP(std::uint32_t node) {
            heights[node] = height_of(end_of(basins, node).level);
        });
        release(loops);
    }
};

struct FillSummary {
    std::uint64_t valid = 0, raised = 0; ///< Cells.
    double raise_sum = 0, raise_max = 0;
    double volume = 0;

    TELAR_PORTABLE FillSummary operator+(const FillSummary& other) const {
        return {valid + other.valid, raised + other.raised, raise_sum + other.raise_sum,
                raise_max < other.raise_max ? other.raise_max : raise_max, volume + other.volume};
    }
};

/// The ring is raised too.
template <class T>
struct RaisePatch {
    static constexpr auto name = "raise_patch";
    static double cost(Patch patch, auto...) { return 50.0 * patch.size(); }

    template <class Loops>
    static void run(Loops& loops, Patch patch, In<T> heights, In<std::uint16_t> ends,
                    In<double> seam, In<Metric> metrics, InOut<T> filled,
                    Out<FillSummary> summary) {
        T* levels = loops.template workspace<T>(1 + patch.ring_size());
        loops.each(1 + patch.ring_size(), [=] TELAR_STEP(int basin) {
            levels[basin] =
                static_cast<T>(seam[basin == 0 ? 0 : patch.node(patch.ring(basin - 1))]);
        });
        cells(loops, 1, patch.size(),
              [=] TELAR_STEP(int, int at) { filled[at] = std::max(filled[at], levels[ends[at]]); });
        const auto sum = total<FillSummary>(
            loops, patch.rows, patch.columns, [=] TELAR_STEP(int row, int column) {
                const int at = patch.at(row, column);
                if (heights[at] == no_height<T>) {
                    return FillSummary{};
                }
                const double raise = double{filled[at]} - heights[at];
                return FillSummary{1, raise > 0 ? 1U : 0U, raise, raise,
                                   raise * metrics[patch.top + row].area};
            });
        loops.each(1, [=] TELAR_STEP(std::size_t) { summary[0] = sum; });
    }
};

} // namespace telar::river
