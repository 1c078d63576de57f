#pragma once

// The weighted sums of many columns at once: S = Zᵀ·W, for a row of Z and of W for each station.

#include <telar/codelets/blocks/dense/product.hpp>
#include <telar/codelets/climate/weight.hpp>
#include <telar/simd/runs.hpp>

namespace telar::climate {

/// A position, and a station's number in the input.
using Station = std::array<double, 4>;

/// A station near some targets: its position from their origin, and its first value.
template <class T>
struct alignas(4 * sizeof(T)) Site : std::array<T, 4> {};

/// A column of values in Z. They are 0 where the column `mask` is, and that is 1 elsewhere.
struct Column {
    std::uint32_t mask = 0;
    /// In a search with a regressed lapse: the columns of the heights, and of the stations' slopes.
    std::uint32_t heights = 0, slopes = 0;
    // For a map it may be the sum of several steps with the same gaps.
    double steps = 1;
    double centre = 0; ///< Was taken off the values.
    double lapse = 0;
};

/// The columns that make one map, or one group of a search.
struct Layer {
    std::uint32_t begin = 0, end = 0;
    double steps = 0; ///< Those without any station too.
    double share = 1; ///< Of its total, that is its map.
};

/// Some steps of a network, with the stations that have a value in any.
template <class T>
struct Panel {
    In<Station> stations;
    In<T> table; ///< Z: a column for each of `columns`, then the masks, then any slopes.
    In<Column> columns;
    In<Layer> layers;
    std::size_t summed = 0; ///< The columns before the slopes.

    TELAR_PORTABLE Reading reading(std::size_t station, std::size_t column) const {
        const Station& at = stations[station];
        return {{at[0], at[1], at[2]},
                table(station, columns[column].mask) != 0,
                table(station, column)};
    }
    TELAR_PORTABLE double by_definition(const Rule& rule, const Point& target,
                                        std::size_t column) const {
        return climate::by_definition(rule, target, stations.rows, [&](std::size_t station) {
            return reading(station, column);
        });
    }
};

/// Targets come in multiples of this.
inline constexpr std::size_t target_grain = 128;

/// Targets, and the stations that are to be summed at them.
template <class T>
struct Chunk {
    std::array<T*, 3> targets; ///< From their origin.
    std::size_t count;
    const Site<T>* sites; ///< A list for each `group` of targets, as their origins differ.
    std::size_t group;
    std::size_t stations;
    const T* table;
    std::size_t stride, summed;
    T* sums; ///< A row of `room` for each column.
    std::size_t room;

    /// The first of the targets that a step takes, and the way to its next ones. A warp's threads
    /// read side by side.
    static constexpr std::size_t apart =
        simd::width<simd::Native<T>> == 1 ? 32 : simd::width<simd::Native<T>>;
    TELAR_PORTABLE static std::size_t first_of(std::size_t lane) {
        return lane / apart * 4 * apart + lane % apart;
    }

    TELAR_PORTABLE std::array<Several<T>, 3> load(std::size_t first) const {
        const auto axis = [&](int at) {
            return Several<T>::of([&](int k) {
                return simd::load<simd::Native<T>>(targets[at] + first + k * apart);
            });
        };
        return {axis(0), axis(1), axis(2)};
    }
    TELAR_PORTABLE static void store(T* to, const Several<T>& values) {
        unroll<4>([&](auto k) { simd::store<simd::Native<T>>(to + k * apart, values.part[k]); });
    }
};

/// Writes W for some of a chunk's stations and targets.
template <class Loops, class T, class Weigh>
void weigh_all(Loops& loops, Chunk<T> chunk, Weigh weigh, Range stations, Range targets, T* weights,
               std::size_t stride) {
    constexpr std::size_t run = Loops::threads == 1 ? 256 : 16;
    loops.template lanes<simd::Native<T>>(
        divide_up(stations.size(), run), targets.size() / 4,
        [=] TELAR_STEP(std::size_t part, std::size_t lane) {
            const std::size_t first = targets.begin + Chunk<T>::first_of(lane);
            std::array<Several<T>, 3> own = chunk.load(first);
            const Weigh local = weigh;
            const Site<T>* sites =
                chunk.sites + first / chunk.group * chunk.stations + stations.begin;
            T* column = weights + first - targets.begin;
            for (std::size_t at = part * run; at < std::min(stations.size(), (part + 1) * run);
                 ++at) {
                Chunk<T>::store(column + at * stride, local(own, sites[at]));
            }
        });
}

/// One column without gaps needs no W in memory.
template <class Loops, class T, class Weigh>
void sum_one(Loops& loops, Chunk<T> chunk, Weigh weigh) {
    loops.template lanes<simd::Native<T>, roomy>(
        1, chunk.count / 4, [=] TELAR_STEP(std::size_t, std::size_t lane) {
            const std::size_t first = Chunk<T>::first_of(lane);
            std::array<Several<T>, 3> own = chunk.load(first);
            const Site<T>* sites = chunk.sites + first / chunk.group * chunk.stations;
            std::array<Several<T>, 2> total{0, 0};
            // Short sums, so that their rounding does not grow with the stations.
            for (std::size_t begin = 0; begin < chunk.stations; begin += 256) {
                Several<T> values(0);
                Several<T> weights(0);
                const int count =
                    static_cast<int>(std::min<std::size_t>(256, chunk.stations - begin));
                TELAR_OVERLAP
                for (int at = 0; at < count; ++at) {
                    const Site<T> site = sites[begin + at];
                    Several<T> weight = weigh(own, site);
                    values = values + weight * Several<T>(site[3]);
                    weights = weights + weight;
                }
                total = {total[0] + values, total[1] + weights};
            }
            Chunk<T>::store(chunk.sums + first, total[0]);
            Chunk<T>::store(chunk.sums + chunk.room + first, total[1]);
        });
}

/// The stations and the targets of a block of W, and the memory for it.
template <class Loops>
struct WeightBlock {
    static constexpr std::size_t stations = Loops::threads == 1 ? 128 : 512;
    static std::size_t targets(std::size_t count) {
        return Loops::threads == 1 ? target_grain : count;
    }
    static std::size_t room(std::size_t count) { return stations * (targets(count) + 16); }
};

/// Sets a chunk's sums.
template <class Loops, class T>
void sum_chunk(Loops& loops, const Chunk<T>& chunk, const Rule& rule, T* weights) {
    with_weigher<T>(rule, [&](const auto& weigh) {
        if (chunk.summed == 2) {
            sum_one(loops, chunk, weigh);
            return;
        }
        const std::size_t width = WeightBlock<Loops>::targets(chunk.count);
        for (std::size_t begin = 0; begin < std::max<std::size_t>(chunk.stations, 1);
             begin += WeightBlock<Loops>::stations) {
            const Range stations{begin,
                                 std::min(chunk.stations, begin + WeightBlock<Loops>::stations)};
            for (std::size_t first = 0; first < chunk.count; first += width) {
                weigh_all(loops, chunk, weigh, stations, {first, first + width}, weights,
                          width + 16);
                multiply(loops, Product<T>{{chunk.table + begin * chunk.stride, chunk.stride,
                                            Form::transposed},
                                           {weights, width + 16},
                                           {chunk.sums + first, chunk.room},
                                           chunk.summed,
                                           width,
                                           stations.size(),
                                           begin > 0});
            }
        }
    });
}

} // namespace telar::climate
