#pragma once

#include "inputs.hpp"

namespace telar::app {

struct LandscapeFiles {
    std::vector<std::filesystem::path> dems;
    std::filesystem::path densities, stations; ///< Either may be empty.
    std::string grid;                          ///< In place of the stations.
    std::optional<double> no_data;
    bool draped = false; ///< The stations need no heights.
};

/// DEMs and stations, on one map in metres.
struct Landscape {
    GravityModel model; ///< Its DEMs are nested, the finest first.
    std::vector<Point> stations;

    // The stations as they were given.
    std::vector<Point> given;
    std::string reference_system;
    bool in_degrees = false;

    // For each station, or empty; NaN where the file has a gap.
    std::vector<double> latitudes, gravity, free_air;
    std::vector<double> surveyed; ///< The heights of draped stations.
};

/// Stations are in longitude and latitude, or in the coordinates of the finest DEM.
Landscape read_landscape(const LandscapeFiles& files, const gravity::TerrainOptions& options);

} // namespace telar::app
