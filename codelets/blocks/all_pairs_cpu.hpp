#pragma once

#include <telar/codelets/blocks/all_pairs.hpp>
#include <telar/simd/pack.hpp>

#include <algorithm>
#include <vector>

namespace telar {
namespace all_pairs {

using CpuLanes = simd::Pack<simd::Native<double>, 2>;

/// Prepared sources stay in the first-level cache while a band of targets streams past them.
inline constexpr std::size_t cpu_block = 16;
inline constexpr std::size_t cpu_band = 4096;

template <class Pair>
struct Group {
    std::array<CpuLanes, std::tuple_size_v<typename Pair::Target>> target;
    std::array<CpuLanes, Pair::outputs> sum;
};

template <class Pair>
[[gnu::flatten]] void add_block(const Pair& pair, const typename Pair::Source* sources,
                                std::size_t count, std::vector<Group<Pair>>& groups) {
    std::array<typename Pair::Prepared, cpu_block> prepared;
    for (std::size_t source = 0; source < count; ++source) {
        pair.prepare(sources[source], prepared[source]);
    }
    for (Group<Pair>& stored : groups) {
        Group<Pair> group = stored;
        pair.add(prepared.data(), static_cast<int>(count), group.target, group.sum);
        stored.sum = group.sum;
    }
}

} // namespace all_pairs

template <class Pair>
void AllPairs<Pair>::cpu(Piece piece, Sum<double> sums, Targets targets, Sources sources, Pair pair,
                         Launch) {
    using namespace all_pairs;
    constexpr std::size_t lanes = CpuLanes::lanes;
    using Numbers = std::array<double, lanes>;
    std::vector<Group<Pair>> groups;
    for (std::size_t first = 0; first < piece.rows.size(); first += cpu_band) {
        const std::size_t rows = std::min(cpu_band, piece.rows.size() - first);
        groups.resize(divide_up(rows, lanes));
        for (std::size_t row = 0; Group<Pair> & group : groups) {
            for (std::size_t axis = 0; axis < group.target.size(); ++axis) {
                Numbers numbers;
                // The last group repeats the last target.
                for (std::size_t lane = 0; lane < lanes; ++lane) {
                    numbers[lane] =
                        targets[piece.rows.begin + first + std::min(row + lane, rows - 1)][axis];
                }
                group.target[axis] = std::bit_cast<CpuLanes>(numbers);
            }
            group.sum.fill(0.0);
            row += lanes;
        }
        for (std::size_t source = piece.columns.begin; source < piece.columns.end;
             source += cpu_block) {
            add_block(pair, &sources[source], std::min(cpu_block, piece.columns.end - source),
                      groups);
        }
        for (std::size_t row = 0; row < rows; row += lanes) {
            for (std::size_t output = 0; output < Pair::outputs; ++output) {
                const auto numbers = std::bit_cast<Numbers>(groups[row / lanes].sum[output]);
                for (std::size_t lane = 0; lane < std::min(lanes, rows - row); ++lane) {
                    sums(first + row + lane, output) += numbers[lane];
                }
            }
        }
    }
}

} // namespace telar
