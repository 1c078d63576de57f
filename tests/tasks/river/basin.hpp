#pragma once

#include "../../../bench/noise.hpp"
#include "../../../bench/river/models.hpp"
#include "../../support/support.hpp"

#include <telar/tasks/river/flow.hpp>

namespace telar::test {

/// The knob for a GPU, where every rank has one: a test's grid is too small to get it otherwise.
inline tuning::Settings on_device(Runtime& runtime, tuning::Settings knobs = {}) {
    const bool all = std::ranges::count(runtime.gather(runtime.gpus() > 0 ? "yes" : ""), "") == 0;
    knobs["device"] = all ? "gpu" : "cpu";
    return knobs;
}

/// Land that is filled and has its directions.
struct Basin {
    Basin(Runtime& runtime, const Frame& frame, Cells cells, int tile,
          std::span<const river::Cell> sinks = {}, std::vector<river::Metric> metrics = {})
        : grid(runtime, frame, metrics.empty() ? river::planar(frame) : std::move(metrics),
               on_device(runtime, {{"tile", std::to_string(tile)}})),
          heights(read_heights(grid, GridInMemory(frame, cells))),
          summary(fill(grid, heights, sinks)), codes(directions(grid, heights, sinks)) {}

    /// With NaN for no data.
    std::vector<double> filled() const {
        return std::visit(
            [&](const auto& plane) {
                const auto cells = grid.gather(plane);
                std::vector<double> all(cells.begin(), cells.end());
                std::ranges::replace(all, -HUGE_VAL, NAN);
                return all;
            },
            heights);
    }
    std::vector<double> values(const river::Amounts& amounts) const {
        std::vector<double> all;
        for (const std::int64_t amount : grid.gather(amounts.plane)) {
            all.push_back(amounts.value(amount));
        }
        return all;
    }

    river::Mosaic grid;
    river::Heights heights;
    river::FillSummary summary;
    river::Directions codes;
};

inline bool same_bits(std::span<const double> one, std::span<const double> other) {
    return std::ranges::equal(
        one, other, [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); });
}

/// A sink that keeps a whole map.
inline GridSink into(std::vector<double>& map, const Frame& frame) {
    map.resize(frame.cells());
    return [&map, columns = frame.x.cells](std::size_t, Range rows, Cells cells) {
        for (std::size_t at = 0; at < rows.size() * columns; ++at) {
            map[rows.begin * columns + at] = cells[at];
        }
    };
}

} // namespace telar::test
