#pragma once

#include <telar/io/raster.hpp>
#include <telar/io/ubc.hpp>
#include <telar/io/ubc_survey.hpp>
#include <telar/tasks/gravity/magnetic.hpp>
#include <telar/tasks/gravity/terrain.hpp>

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace telar::app {

inline constexpr std::size_t grid_station_limit = 100'000'000;

inline constexpr double kilograms_per_gram_unit = 1000; ///< kg/m³ in one g/cm³.

/// A map that changes lengths by more than this is not taken for the ground.
inline constexpr double most_distortion = 0.003;

struct GravityModel {
    std::vector<gravity::Prism> prisms;
    std::vector<gravity::Magnet> magnets;
    std::vector<gravity::Dem> dems;
    std::size_t skipped = 0; ///< Cells with no volume, no density or no data.
    std::vector<std::string> warnings;
    std::string reference_system; ///< A DEM's, as well-known text.
};

/// A table of west, east, south, north, bottom, top (m) and density (kg/m³).
GravityModel read_prisms(const std::filesystem::path& csv);

/// A UBC-GIF tensor or octree mesh and its model. The model and `no_data` are in g/cm³.
GravityModel read_mesh_model(const std::filesystem::path& mesh, const std::filesystem::path& model,
                             std::optional<double> no_data);

/// The same two with susceptibilities in SI. The table may have, as well or instead, remanence_e,
/// remanence_n and remanence_u (A/m).
GravityModel read_magnets(const std::filesystem::path& csv);
GravityModel read_mesh_magnets(const std::filesystem::path& mesh,
                               const std::filesystem::path& model, std::optional<double> no_data);

io::UbcMesh read_mesh(const std::filesystem::path& path, std::vector<std::string>& warnings);

/// A raster of heights in metres. It is marked geographic also where only its relief shows that.
io::Raster read_heights(const std::filesystem::path& path, std::optional<double> no_data,
                        std::vector<std::string>& warnings);
/// Whether its coordinates are metres, as far as it says.
bool is_in_metres(const io::Raster& raster);
gravity::Dem dem_of(io::Raster raster);

/// A DEM whose coordinates must be metres.
GravityModel read_dem(const std::filesystem::path& path, std::optional<double> no_data);

/// Warns of rock or water that seems to be in g/cm³.
void check_filling(const gravity::TerrainOptions& options, std::vector<std::string>& warnings);

/// The cells with no data, or at the reference level.
std::size_t count_empty(std::span<const gravity::Dem> dems, double reference);

/// Adds a prism for each cell, between the reference level and the surface.
void add_columns(GravityModel& model, const gravity::Dem& dem,
                 const gravity::TerrainOptions& options);

/// The columns of easting, northing and upward.
std::vector<io::Column> station_columns();
/// The points in a table's first three columns. Appends to `warnings`.
std::vector<Point> positions_of(const io::Table& table, const std::filesystem::path& path,
                                std::vector<std::string>& warnings, bool in_metres = true);

struct StationFile {
    std::vector<Point> points;
    std::optional<gravity::Polar> inducing{}; ///< Magnetic observations state the Earth's field.
    std::optional<gravity::Polar> anomaly{}; ///< And the direction of their data, if it is another.
    bool own_directions = false;             ///< Each row has one.
};

/// A table or a UBC-GIF observation file, told apart by content.
StationFile read_stations(const std::filesystem::path& path, std::vector<std::string>& warnings);
StationFile stations_of(const io::UbcSurvey& survey, const std::filesystem::path& path,
                        std::vector<std::string>& warnings);
/// Warns of a field that the Earth does not have.
void check_inducing(const gravity::Polar& field, std::vector<std::string>& warnings);

/// "STRENGTH,INCLINATION,DECLINATION".
gravity::Polar parse_polar(const std::string& text, const char* option);

/// The level grid "WEST,EAST,SOUTH,NORTH,NX,NY,UPWARD", ends included, east fastest.
std::vector<Point> grid_stations(const std::string& text);

} // namespace telar::app
