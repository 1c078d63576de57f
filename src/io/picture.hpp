#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace telar::io {

inline constexpr std::size_t map_panel_limit = 10;

struct MapPanel {
    std::string title, unit;
    std::vector<double> values; ///< One for each station; those not finite are drawn grey.
};

struct Map {
    std::string title;
    std::vector<double> x, y; ///< Easting and northing of the stations in metres, in any order.
    std::vector<MapPanel> panels;
};

/// Draws a full regular grid as cells, stations on one line as profiles, and others as dots.
void write_map(const std::filesystem::path& png, const Map& map);

/// Throws Error if the Cairo module cannot be loaded.
void check_pictures();

} // namespace telar::io
