#pragma once

#include <telar/tasks/gravity/dem.hpp>
#include <telar/tasks/gravity/forward.hpp>

namespace telar::gravity {

inline constexpr double earth_radius = 6371e3;

struct TerrainOptions {
    double density = 2670;       ///< Of the rock in a DEM that has no densities of its own.
    double water_density = 1040; ///< Of what covers the ground below the reference level.
    double reference = 0;        ///< The level on which the columns stand.
    double radius = Box::far; ///< A cell counts if its centre is within this range of the station.
    bool curvature = false;   ///< A column at range s sinks by s²/(2·earth_radius).
    double tolerance = 1e-6;  ///< The largest error over the peak: from 1e-12 to 0.1.
    double gravitational_constant = newton_constant;
    tuning::Settings knobs{};
};

/// The downward attraction of topography, in mGal. The DEMs add up, so `nest` them if they overlap.
/// In all else it is used as a ForwardPlan is.
class TerrainPlan {
public:
    TerrainPlan(std::span<const Dem> dems, std::span<const Point> stations,
                TerrainOptions options = {});

    /// method and precision.
    std::vector<tuning::Knob> knobs() const;
    double flops() const;
    std::size_t memory_bytes() const;
    ForwardResult run(Runtime& runtime) const;

private:
    tuning::Settings choose() const;
    double flops(bool direct) const;

    std::span<const Dem> dems_;
    std::span<const Point> stations_;
    TerrainOptions options_;
};

/// The topographic effect in mGal of endless flat ground, at a station on it. Below the reference
/// level that is water in place of rock, overhead.
double slab_effect(double height, const TerrainOptions& options);

/// The free-air anomaly less that slab, in mGal. Below the reference level it also allows for the
/// rock that normal gravity takes to be beneath the station.
double simple_bouguer(double free_air, double height, const TerrainOptions& options);

/// The gravity in mGal of the WGS 84 ellipsoid, at a latitude in degrees and a height in metres.
double normal_gravity(double latitude, double height);

} // namespace telar::gravity
