#include "landscape.hpp"

#include "plausible.hpp"

#include <telar/io/header.hpp>
#include <telar/io/projection.hpp>
#include <telar/io/ubc_survey.hpp>

#include <fmt/core.h>

#include <cmath>

namespace telar::app {
namespace {

namespace fs = std::filesystem;

/// Where the sum is taken.
struct Frame {
    std::string finest; ///< The system of the finest DEM.
    bool geographic;
    std::string map;
    Box window{};
};

struct Layer {
    fs::path path;
    io::Raster raster;

    Box extent() const {
        return {{raster.x_edges.front(), raster.y_edges.front(), 0},
                {raster.x_edges.back(), raster.y_edges.back(), 0}};
    }
    double cell_length() const {
        return (raster.y_edges[1] - raster.y_edges[0]) * (raster.geographic ? 111e3 : 1);
    }

    /// Gives one in degrees a system, if it states none.
    void settle_system() {
        if (raster.geographic && raster.reference_system.empty()) {
            raster.reference_system = io::geographic_system("");
        }
        if (!is_in_metres(raster) && raster.reference_system.empty()) {
            io::fail_at(path, 0,
                        "its coordinates are not metres, and it has no reference system to project "
                        "them from");
        }
    }

    /// One that states no system is taken to be in that of the finest DEM. None is left of one
    /// that lies outside the window.
    std::optional<gravity::Dem> move_to(const Frame& frame, bool rim) {
        if (raster.reference_system.empty() && raster.coordinate_unit.empty() &&
            !raster.geographic) {
            raster.reference_system = frame.finest;
            raster.geographic = frame.geographic;
            if (raster.geographic && !fits_degrees(extent())) {
                io::fail_at(
                    path, 0,
                    "it has no reference system, and is not in degrees as the finest DEM is");
            }
        }
        settle_system();
        if (!is_in_metres(raster) && frame.map.empty()) {
            io::fail_at(path, 0,
                        "it must be projected, but the finest DEM has no reference system; assign "
                        "one with gdal_edit.py -a_srs");
        }
        if (frame.map.empty() || raster.reference_system.empty() ||
            io::same_system(raster.reference_system, frame.map)) {
            return dem_of(std::move(raster));
        }
        try {
            std::optional<io::Raster> moved =
                io::resample(std::exchange(raster, {}), frame.map, frame.window, rim);
            return moved ? std::optional(dem_of(std::move(*moved))) : std::nullopt;
        } catch (const InputError& error) {
            io::fail_at(path, 0, error.what());
        }
    }
};

/// Reads a column that may have gaps, if there is one: of mGal, of degrees of latitude, or of
/// metres.
std::vector<double> read_optional(const io::Lines& lines, const std::vector<io::Column>& positions,
                                  const io::Column& column) {
    if (!io::has_column(lines, positions, column)) {
        return {};
    }
    io::Table table = io::read_table(lines, std::array{positions[0], positions[1], column}, true);
    if (column.unit == io::Unit::any) {
        check_unit(lines.path(), column.names[0], table.units[2], "mGal", " mgal mgals milligal ");
    }
    refuse_marks(table.columns[2], lines.path(), table.lines);
    const auto beyond =
        std::ranges::find_if(table.columns[2], [](double value) { return std::abs(value) > 90; });
    if (column.unit == io::Unit::degree && beyond != table.columns[2].end()) {
        io::fail_at(lines.path(), table.lines[beyond - table.columns[2].begin()],
                    fmt::format("{} is no latitude", *beyond));
    }
    return std::move(table.columns[2]);
}

/// Returns whether the columns were those of longitude and latitude.
bool read_table(const LandscapeFiles& files, const io::Raster& finest, Landscape& land) {
    const io::Text text(files.stations);
    const io::Lines lines(text);
    if (io::is_ubc_observations(lines)) {
        land.given = positions_of(io::read_ubc_survey(lines, false).table, files.stations,
                                  land.model.warnings, !finest.geographic);
        return false;
    }
    std::vector<io::Column> columns = station_columns();
    const std::vector<io::Column> angles{{{"longitude", "lon", "long", "lng"}, io::Unit::degree},
                                         {{"latitude", "lat"}, io::Unit::degree}};
    const bool by_angles =
        io::has_columns(lines, angles) &&
        (finest.geographic || !io::has_columns(lines, std::span(columns).first(2)));
    if (by_angles) {
        std::ranges::copy(angles, columns.begin());
    } else if (!is_in_metres(finest)) {
        columns[0].unit = columns[1].unit = io::Unit::any;
    }
    const io::Column height = columns[2];
    columns.resize(files.draped ? 2 : 3);
    io::Table table = io::read_table(lines, columns);
    table.columns.resize(3, std::vector<double>(table.rows()));
    for (std::size_t row = 0; row < table.rows() && (by_angles || finest.geographic); ++row) {
        const Point at{table.columns[0][row], table.columns[1][row], 0};
        if (!fits_degrees({at, at})) {
            io::fail_at(files.stations, table.lines[row],
                        fmt::format("({}, {}) is no longitude and latitude{}", at[0], at[1],
                                    by_angles ? "" : ", which the DEM is in"));
        }
    }
    land.given =
        positions_of(table, files.stations, land.model.warnings, !by_angles && !finest.geographic);
    constexpr std::string_view units = " mgal mgals milligal gal ugal µgal gu ";
    land.gravity = read_optional(
        lines, columns,
        {{"gravity", "observed_gravity", "absolute_gravity", "g_obs"}, io::Unit::any, units});
    land.free_air = read_optional(
        lines, columns,
        {{"free_air", "free_air_anomaly", "gravity_disturbance", "faa"}, io::Unit::any, units});
    land.latitudes = by_angles || land.gravity.empty() ? std::vector<double>{}
                                                       : read_optional(lines, columns, angles[1]);
    if (files.draped && (!land.gravity.empty() || !land.free_air.empty())) {
        land.surveyed = read_optional(lines, columns, height);
        if (land.surveyed.empty() && land.free_air.empty()) {
            io::fail_at(files.stations, 0,
                        "absolute gravity needs the surveyed heights, even with --drape");
        }
    }
    return by_angles;
}

/// Sets the stations' place on the map, and their latitudes where a reference system gives them.
std::string place_stations(const Layer& finest, Landscape& land) {
    const std::string& own = finest.raster.reference_system;
    land.stations = land.given;
    land.reference_system = land.in_degrees ? io::geographic_system(own) : own;
    if (own.empty() || land.given.empty() || !io::is_on_the_globe(own)) {
        return own;
    }
    std::vector<Point> angles = land.given;
    if (!land.in_degrees) {
        io::transform(angles, own, io::geographic_system(own));
    }
    Box span;
    land.latitudes.clear();
    for (const Point& at : angles) {
        span.include({angles[0][0] + std::remainder(at[0] - angles[0][0], 360), at[1], 0});
        land.latitudes.push_back(at[1]);
    }
    Point middle{span.centre(0), span.centre(1), 0};
    std::string map = io::local_system(own, middle[0], middle[1]);
    if (is_in_metres(finest.raster)) {
        io::transform({&middle, 1}, io::geographic_system(own), own);
        map = io::distortion(own, middle) > most_distortion ? map : own;
    }
    if (land.in_degrees || map != own) {
        io::transform(land.stations, land.reference_system, map);
    }
    return map;
}

void assign_densities(Layer grid, const Frame& frame, const gravity::TerrainOptions& options,
                      GravityModel& model) {
    check_unit(grid.path, "a density", grid.raster.value_unit, "kg/m³", " kgm3 kgm³ ");
    for (const double density : grid.raster.values) {
        if (density < 100 || density > 1000 * densest_matter) {
            io::fail_at(grid.path, 0, fmt::format("{} is no density of rock in kg/m³", density));
        }
    }
    const gravity::Dem densities =
        grid.move_to(frame, true).value_or(gravity::Dem{{0, 1}, {0, 1}, {NAN}});
    std::size_t missing = 0;
    for (gravity::Dem& dem : model.dems) {
        dem.densities.resize(dem.heights.size());
        dem.for_each_cell([&](std::size_t cell, double x, double y) {
            const double own = gravity::height_at({&densities, 1}, x, y);
            dem.densities[cell] = std::isnan(own) ? options.density : own;
            missing += std::isnan(own) && !std::isnan(dem.heights[cell]) &&
                               frame.window.contains({x, y, 0})
                           ? 1
                           : 0;
        });
    }
    if (missing > 0) {
        model.warnings.push_back(
            fmt::format("{}: {} cells of the DEM have no density there, and take {} kg/m³",
                        grid.path.string(), missing, options.density));
    }
}

/// Gaps in the DEMs are missing mass, so they are looked for under each station and on its circle.
void warn_of_gaps(Landscape& land, double radius) {
    const auto is_gap = [&](double x, double y) {
        return std::isnan(gravity::height_at(land.model.dems, x, y));
    };
    std::size_t off = 0;
    std::size_t short_of = 0;
    for (const auto& [x, y, z] : land.stations) {
        constexpr std::array<std::array<double, 2>, 8> compass{
            {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {0.7, 0.7}, {0.7, -0.7}, {-0.7, 0.7}, {-0.7, -0.7}}};
        const auto ends = [&, x = x, y = y](const auto& way) {
            return is_gap(x + 0.999 * radius * way[0], y + 0.999 * radius * way[1]);
        };
        off += is_gap(x, y) ? 1 : 0;
        short_of += std::isfinite(radius) && std::ranges::any_of(compass, ends) ? 1 : 0;
    }
    if (off > 0 && off == land.stations.size()) {
        throw InputError("no station lies on the DEM; are they in its coordinates, or in columns "
                         "named longitude and latitude?");
    }
    if (off > 0) {
        land.model.warnings.push_back(
            fmt::format("the DEM has no height at {} of the stations", off));
    }
    if (short_of > 0) {
        land.model.warnings.push_back(fmt::format("the DEM ends inside the radius at {} of the "
                                                  "stations; give a wider one as another --dem",
                                                  short_of));
    }
}

} // namespace

Landscape read_landscape(const LandscapeFiles& files, const gravity::TerrainOptions& options) {
    Landscape land;
    std::vector<Layer> layers;
    layers.reserve(files.dems.size());
    for (const fs::path& path : files.dems) {
        layers.push_back({path, read_heights(path, files.no_data, land.model.warnings)});
    }
    std::ranges::stable_sort(layers, {}, &Layer::cell_length);
    Layer& finest = layers.front();
    const bool by_angles = files.grid.empty() && read_table(files, finest.raster, land);
    if (!files.grid.empty()) {
        land.given = grid_stations(files.grid);
        if (finest.raster.geographic && !fits_degrees({land.given.front(), land.given.back()})) {
            throw InputError("the DEM is in degrees, so --grid must be too");
        }
    }
    if (by_angles && !finest.raster.geographic && finest.raster.reference_system.empty()) {
        if (!fits_degrees(finest.extent())) {
            io::fail_at(finest.path, 0,
                        "it has no reference system, so the stations need easting and northing");
        }
        finest.raster.geographic = true;
    }
    finest.settle_system();
    land.in_degrees = by_angles || finest.raster.geographic;
    Frame frame{finest.raster.reference_system, finest.raster.geographic,
                place_stations(finest, land)};
    if (land.stations.empty()) {
        return land;
    }
    Box& window = frame.window;
    for (const auto& [x, y, z] : land.stations) {
        window.include({x - options.radius, y - options.radius, 0});
        window.include({x + options.radius, y + options.radius, 0});
    }
    for (Layer& layer : layers) {
        if (auto dem = layer.move_to(frame, layers.size() > 1)) {
            land.model.dems.push_back(std::move(*dem));
        }
    }
    warn_of_gaps(land, options.radius);
    gravity::nest(land.model.dems);
    if (!files.densities.empty()) {
        Layer grid{files.densities, io::read_raster(files.densities)};
        blank_no_data(grid.raster.values, files.no_data);
        assign_densities(std::move(grid), frame, options, land.model);
    }
    land.model.skipped = count_empty(land.model.dems, options.reference);
    return land;
}

} // namespace telar::app
