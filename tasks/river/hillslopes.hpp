#pragma once

// The tables that routing reads, sub-basin by sub-basin.

#include <telar/codelets/river/kinematic.hpp>
#include <telar/tasks/river/routing.hpp>
#include <telar/tasks/river/subbasins.hpp>

namespace telar::river {

struct Piece {
    Subbasin nodes;
    Tile<double> land, water;
    Tile<std::int32_t> tree, starts;
    /// The hydrographs' columns that each of its taps gives.
    std::vector<std::vector<std::size_t>> gauges{};
};

struct Hillslopes {
    Hillslopes(const Mosaic& grid, const Directions& directions, const Heights& filled,
               const Land& land, const RoutingOptions& options);

    /// Calls `step(piece, nodes)` for runs of all nodes, on this rank's cores, and adds up what it
    /// returns in a fixed order.
    template <class R, class Step>
    R sum(Step step) const {
        std::vector<R> parts(runs.size());
        crew.share(runs.size(), 1, [&](Range one) {
            parts[one.begin] = step(runs[one.begin].first, runs[one.begin].second);
        });
        return std::accumulate(parts.begin(), parts.end(), R{});
    }
    /// Calls `step(piece, node, cell)` for all nodes that are cells, likewise.
    template <class R, class Step>
    R sum_over_cells(Step step) const {
        return sum<R>([&](std::size_t piece, Range nodes) {
            R part{};
            for (std::size_t node = nodes.begin; node < nodes.end; ++node) {
                if (const Cell cell = pieces[piece].nodes.cells[node]; cell != Subbasin::no_cell) {
                    part = part + step(piece, node, cell);
                }
            }
            return part;
        });
    }

    template <class Step>
    void each_cell(Step step) const {
        sum_over_cells<int>([&](std::size_t piece, std::size_t node, Cell cell) {
            step(piece, node, cell);
            return 0;
        });
    }

    /// The host's access to a tile of each piece, which `open(piece)` gives.
    template <class Open>
    auto views(Open open) const {
        std::vector<std::unique_ptr<std::invoke_result_t<Open, const Piece&>>> all;
        all.reserve(pieces.size());
        for (const Piece& piece : pieces) {
            all.emplace_back(new auto(open(piece)));
        }
        return all;
    }

    Crew crew;
    std::vector<Piece> pieces;
    std::vector<std::pair<std::size_t, Range>> runs;
    RoutingSummary summary;
};

/// In metres.
inline double retention_of(double curve_number) {
    return 25.4 / curve_number - 0.254;
}

} // namespace telar::river
