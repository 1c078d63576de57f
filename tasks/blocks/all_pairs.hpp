#pragma once

#include <telar/codelets/blocks/all_pairs.hpp>
#include <telar/runtime/reduce.hpp>
#include <telar/runtime/split.hpp>
#include <telar/runtime/tiled.hpp>

namespace telar {

/// What ranks and devices share out between them.
enum class Split {
    targets, ///< Every source visits every rank.
    sources  ///< Every target visits every rank, and the ranks' sums are added.
};

/// The rows of a tile, at most `most`, such that every rank gets as many tiles as the others.
inline std::size_t even_tile_rows(const Runtime& runtime, std::size_t rows, std::size_t most) {
    const auto ranks = static_cast<std::size_t>(runtime.ranks());
    return rows == 0 ? 1 : divide_up(rows, ranks * divide_up(rows, ranks * most));
}

/// For each target, the sums of `pair` over all sources: a row of `Pair::outputs` values.
template <class Pair>
Tiled<double> all_pairs_sum(Runtime& runtime, const Tiled<typename Pair::Target>& targets,
                            const Tiled<typename Pair::Source>& sources, const Pair& pair,
                            Split split = Split::targets, Launch launch = {}) {
    if (launch.threads < 32 || launch.threads > Launch::most_threads || launch.threads % 32 != 0) {
        throw InputError("a CUDA block has a multiple of 32 threads, up to 256");
    }
    Tiled<double> sums(runtime, targets.rows(), targets.tile_rows(), Pair::outputs);
    const auto add = [&](const Tile<double>& sum, std::size_t target, const auto& source) {
        const Grid grid{.rows = sum.rows(),
                        .columns = source.rows(),
                        .row_grain = 16,
                        .column_grain = 16,
                        .between = split == Split::targets ? Axis::rows : Axis::columns};
        submit_split<AllPairs<Pair>>(runtime, grid, sum, targets[target], source, pair, launch);
    };
    for (const Tile<double>& sum : sums) {
        runtime.submit<Zero>(sum);
    }
    if (split == Split::targets) {
        for (const auto& source : sources) {
            for (std::size_t target = 0; target < targets.tiles(); ++target) {
                add(sums[target], target, source);
            }
            source.flush();
        }
        return sums;
    }
    for (std::size_t target = 0; target < targets.tiles(); ++target) {
        // The owner's part comes first, because `reduce` adds into that.
        std::vector<Tile<double>> parts{sums[target]};
        for (const auto& source : sources) {
            auto part = std::ranges::find(parts, source.owner(), &Tile<double>::owner);
            if (part == parts.end()) {
                part = parts.emplace(part, runtime, parts[0].rows(), Pair::outputs, source.owner());
                runtime.submit<Zero>(*part);
            }
            add(*part, target, source);
        }
        targets[target].flush();
        reduce(runtime, parts);
    }
    return sums;
}

} // namespace telar
