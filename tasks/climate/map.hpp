#pragma once

#include <telar/geometry/frame.hpp>
#include <telar/runtime/runtime.hpp>
#include <telar/tasks/climate/network.hpp>
#include <telar/tuning/knobs.hpp>

namespace telar::climate {

/// One map: of a step, or the mean of the maps of several. A step that gives a cell no estimate is
/// left out of its mean.
struct Period {
    Steps steps;
    double exponent = 2;
    double years = 1; ///< Its total is divided by this.
};

struct MapOptions {
    Weighting weighting{};
    /// A period's map is the sum of its steps', and has no value where one of those has none.
    bool totals = false;
    /// The error allowed, as a share of the range of a step's values. From 1e-5 on, grids may come
    /// in single precision.
    double tolerance = 1e-12;
    /// `method` is direct, far-field or neighbours; `precision` is single or double.
    tuning::Settings knobs{};
};

struct MapSummary {
    tuning::Settings choices;
    /// The largest error at a sample of the cells, as a share of that range. On the ranks that
    /// read.
    std::optional<double> error{};
};

/// A map of each period on a grid. `heights` may be null; with it, a cell that has none gets no
/// value. The sink is called on every rank or on the `reader`.
MapSummary map(Runtime& runtime, const Network& network, std::span<const Period> periods,
               const Frame& frame, const GridSource* heights, const MapOptions& options,
               const GridSink& sink, int reader = detail::every_rank);

/// `heights` may be empty.
struct Targets {
    std::span<const double> x, y, heights{};
};

struct Estimates {
    std::vector<double> values; ///< For each period, at each target.
    MapSummary summary;
};

Estimates estimate(Runtime& runtime, const Network& network, std::span<const Period> periods,
                   const Targets& targets, const MapOptions& options = {});

/// Of maps on a grid, or at so many points as one without a size has cells.
double map_flops(const Network& network, std::span<const Period> periods, const Frame& frame,
                 bool grid, const MapOptions& options);

} // namespace telar::climate
