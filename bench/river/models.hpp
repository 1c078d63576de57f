#pragma once

// Made-up land, and the textbook's ways to drain it.

#include <telar/tasks/river/routing.hpp>

namespace telar::bench {

/// Of cells of 10 m.
Frame river_frame(std::size_t columns, std::size_t rows);

/// Noise of all wavelengths up to 256 cells, on a slope to the south. About a tenth of it lies in
/// depressions. With a `quantum` the heights are whole multiples of that, which makes flats.
Buffer<float> hills(const Crew& crew, const Frame& frame, double quantum = 0,
                    std::uint64_t seed = 0);

/// The heights that Priority-Flood gives, with NaN for no data.
std::vector<double> priority_flood(const Frame& frame, Cells heights,
                                   std::span<const river::Cell> sinks = {});

/// The share of the cells that are not at their own height or their lowest neighbour's, whichever
/// is higher. If none is and all drain, the fill is right.
double fill_error(const Crew& crew, const Frame& frame, const float* raw, const float* filled);

/// Newton's method on the discharge, with powers, one cell after another.
class PlainRouting {
public:
    PlainRouting(const river::Mosaic& grid, const river::Directions& directions,
                 const river::Heights& filled, const river::Land& land, double step);

    /// One step, in which `runoff(cell)` metres fall. Returns the discharge of all outlets.
    double advance(const std::function<double(river::Cell)>& runoff);

    std::vector<double> discharges;

private:
    struct Link {
        river::Cell cell, below;
        double length, alpha, area;
    };
    std::vector<Link> links_;
    double step_;
};

} // namespace telar::bench
