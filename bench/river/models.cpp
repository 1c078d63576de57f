#include "models.hpp"

#include "../noise.hpp"

#include <telar/tasks/river/flow.hpp>

#include <queue>

namespace telar::bench {
namespace {

using river::Cell;

/// Calls `visit(cell)` for the neighbours that are on the grid, and returns whether all are.
template <class Visit>
bool around(const Frame& frame, Cell cell, Visit visit) {
    int count = 0;
    for (int direction = 0; direction < 8; ++direction) {
        const std::size_t row = cell / frame.x.cells + river::row_step(direction);
        const std::size_t column = cell % frame.x.cells + river::column_step(direction);
        if (row < frame.y.cells && column < frame.x.cells) {
            visit(row * frame.x.cells + column);
            ++count;
        }
    }
    return count == 8;
}

} // namespace

Frame river_frame(std::size_t columns, std::size_t rows) {
    return {{columns, 0, 10}, {rows, 0, -10}};
}

Buffer<float> hills(const Crew& crew, const Frame& frame, double quantum, std::uint64_t seed) {
    Buffer<float> heights(frame.cells());
    crew.share(frame.y.cells, 1, [&](Range one) {
        const std::size_t row = one.begin;
        std::vector<double> line(frame.x.cells, 0.2 * static_cast<double>(frame.y.cells - row));
        for (std::size_t octave = 0; octave <= 8; ++octave) {
            const std::size_t side = std::size_t{1} << octave;
            const auto way = [&](std::size_t at) {
                return static_cast<double>(at & (side - 1)) / static_cast<double>(side);
            };
            const auto knot = [&](std::size_t column) {
                const std::size_t index = (row >> octave << 22) + (column >> octave);
                return 0.3 * static_cast<double>(side) *
                       std::lerp(uniform(index, 16 * seed + octave),
                                 uniform(index + (1 << 22), 16 * seed + octave), way(row));
            };
            double left = 0;
            double right = knot(0);
            for (std::size_t column = 0; column < line.size(); ++column) {
                left =
                    (column & (side - 1)) == 0 ? std::exchange(right, knot(column + side)) : left;
                line[column] += left + way(column) * (right - left);
            }
        }
        std::ranges::transform(line, &heights[row * line.size()], [&](double height) {
            return static_cast<float>(quantum > 0 ? quantum * std::round(height / quantum)
                                                  : height);
        });
    });
    return heights;
}

std::vector<double> priority_flood(const Frame& frame, Cells heights, std::span<const Cell> sinks) {
    std::vector<double> filled(frame.cells(), NAN);
    using Entry = std::pair<double, Cell>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    const auto reach = [&](Cell cell, double level) {
        if (std::isnan(filled[cell]) && !std::isnan(heights[cell])) {
            queue.emplace(filled[cell] = std::max(level, heights[cell]), cell);
        }
    };
    for (Cell cell = 0; cell < filled.size(); ++cell) {
        bool gap = false;
        const bool inner =
            around(frame, cell, [&](Cell other) { gap = gap || std::isnan(heights[other]); });
        if (!inner || gap || std::ranges::count(sinks, cell) > 0) {
            reach(cell, -HUGE_VAL);
        }
    }
    while (!queue.empty()) {
        const Entry lowest = queue.top();
        queue.pop();
        around(frame, lowest.second, [&](Cell other) { reach(other, lowest.first); });
    }
    return filled;
}

double fill_error(const Crew& crew, const Frame& frame, const float* raw, const float* filled) {
    std::atomic<std::size_t> wrong = 0;
    crew.each(frame.cells(), [&](Cell cell) {
        float lowest = HUGE_VALF;
        const bool inner =
            around(frame, cell, [&](Cell other) { lowest = std::min(lowest, filled[other]); });
        if (filled[cell] != (inner ? std::max(raw[cell], lowest) : raw[cell])) {
            ++wrong;
        }
    });
    return static_cast<double>(wrong) / static_cast<double>(frame.cells());
}

PlainRouting::PlainRouting(const river::Mosaic& grid, const river::Directions& directions,
                           const river::Heights& filled, const river::Land& land, double step)
    : discharges(grid.frame.cells() + 1), step_(step) {
    const auto codes = grid.gather(directions);
    const auto counts = grid.gather(accumulate(grid, directions).plane);
    const auto heights = std::visit(
        [&](const auto& plane) {
            const auto all = grid.gather(plane);
            return std::vector<double>(all.begin(), all.end());
        },
        filled);
    for (Cell cell = 0; cell < codes.size(); ++cell) {
        if (codes[cell] == river::no_direction) {
            continue;
        }
        const river::Metric& metric = grid.metrics[grid.place(cell).row];
        const bool ends = codes[cell] == river::outlet;
        const Cell below = ends ? codes.size() : grid.below(cell, codes[cell]);
        const double length =
            ends ? std::sqrt(metric.area) : metric.length(std::countr_zero(codes[cell]));
        const double slope =
            std::max(ends ? 0 : (heights[cell] - heights[below]) / length, land.least_slope);
        const double width = land.width[cell] > 0 ? land.width[cell] : std::sqrt(metric.area);
        links_.push_back(
            {cell, below, length,
             std::pow(land.manning[cell] * std::pow(width, 2.0 / 3) / std::sqrt(slope), 0.6),
             metric.area});
    }
    std::ranges::stable_sort(links_, {}, [&](const Link& link) { return counts[link.cell]; });
}

double PlainRouting::advance(const std::function<double(Cell)>& runoff) {
    std::vector<double> inflows(discharges.size());
    for (const auto& [cell, below, length, alpha, area] : links_) {
        const double pace = step_ / length;
        double& flow = discharges[cell];
        const double all =
            pace * inflows[cell] + alpha * std::pow(flow, 0.6) + runoff(cell) * area / length;
        flow = flow > 0 || all == 0 ? flow : std::pow(all / (alpha + pace), 1 / 0.6);
        for (double change = flow; std::abs(change) > 1e-7 * flow;) {
            const double held = alpha * std::pow(flow, 0.6);
            change = (pace * flow + held - all) / (pace + 0.6 * held / flow);
            flow = std::max(flow - change, 0.1 * flow);
        }
        inflows[below] += flow;
    }
    return inflows.back();
}

} // namespace telar::bench
