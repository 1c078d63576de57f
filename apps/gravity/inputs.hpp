#pragma once

#include <telar/codelets/gravity/prism.hpp>

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace telar::app {

inline constexpr std::size_t grid_station_limit = 100'000'000;

struct GravityModel {
    std::vector<gravity::Prism> prisms;
    std::size_t skipped = 0; ///< Cells with no volume, no density or no data.
    std::vector<std::string> warnings;
    std::string reference_system; ///< A DEM's, as well-known text.
};

/// A table of west, east, south, north, bottom, top (m) and density (kg/m³).
GravityModel read_prisms(const std::filesystem::path& csv);

/// A UBC-GIF tensor or octree mesh and its model. The model and `no_data` are in g/cm³.
GravityModel read_mesh_model(const std::filesystem::path& mesh, const std::filesystem::path& model,
                             std::optional<double> no_data);

/// One prism a cell, between the level `reference` (m) and the surface. Where the surface is the
/// lower one, the prism's density is water_density − density (kg/m³).
GravityModel read_dem(const std::filesystem::path& path, double density, double reference,
                      double water_density, std::optional<double> no_data);

/// A table or a UBC-GIF observation file, told apart by content. Appends to `warnings`.
std::vector<Point> read_stations(const std::filesystem::path& path,
                                 std::vector<std::string>& warnings);

/// The level grid "WEST,EAST,SOUTH,NORTH,NX,NY,UPWARD", ends included, east fastest.
std::vector<Point> grid_stations(const std::string& text);

} // namespace telar::app
