#include "inputs.hpp"
#include "plausible.hpp"

#include <telar/io/raster.hpp>
#include <telar/io/table.hpp>
#include <telar/io/ubc.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace telar::app {
namespace {

namespace fs = std::filesystem;

constexpr double kilograms_per_gram_unit = 1000; // kg/m³ in one g/cm³

bool has_mass(double density) {
    return density != 0 && !std::isnan(density);
}

void add_prism(GravityModel& model, const Box& box, double density) {
    if (has_mass(density) && box.side(0) > 0 && box.side(1) > 0 && box.side(2) > 0) {
        model.prisms.push_back({box, density});
    } else {
        ++model.skipped;
    }
}

/// The match is to single precision, in which the file may hold the value.
void blank_no_data(std::vector<double>& values, std::optional<double> no_data) {
    if (!no_data) {
        return;
    }
    const double tolerance = std::isinf(*no_data) ? 0 : 1e-7 * std::abs(*no_data);
    const auto matches = [&](double value) {
        return value == *no_data || std::abs(value - *no_data) <= tolerance;
    };
    std::ranges::replace_if(values, matches, std::numeric_limits<double>::quiet_NaN());
}

/// In kg/m³, −100 is an ordinary contrast, unless the other cells are in g/cm³ or are whole rock.
void check_prism_densities(const fs::path& csv, const io::Table& table, GravityModel& model) {
    const std::vector<double>& densities = table.columns.back();
    double largest = 0;
    double least = Box::far;
    for (const double density : densities) {
        if (density != 0 && !is_sentinel(density)) {
            largest = std::max(largest, std::abs(density));
            least = std::min(least, density);
        }
    }
    const bool out_of_place = largest > 0 && (largest < 10 || least >= 1000);
    for (const Sentinel& sentinel : find_sentinels(densities)) {
        if (sentinel.value <= -9999 && sentinel.isolated) {
            io::fail_at(csv, table.lines[sentinel.first],
                        fmt::format("the density {} is a no-data mark; remove such rows, or give "
                                    "them density 0",
                                    sentinel.value));
        }
        if (sentinel.common && sentinel.isolated && out_of_place) {
            model.warnings.push_back(
                fmt::format("{}: {} prisms have the density {}, which looks like a no-data mark",
                            csv.string(), sentinel.count, sentinel.value));
        }
    }
    warn_of_grams(largest, csv, model.warnings);
}

/// Densities beyond all matter are either no-data marks or in kg/m³.
void check_cell_densities(const fs::path& path, const io::Table& table, GravityModel& model) {
    const std::vector<double>& values = table.columns.front();
    const auto impossible = [](double value) { return std::abs(value) > densest_matter; };
    const auto first = std::ranges::find_if(values, impossible);
    if (first == values.end()) {
        return;
    }
    const bool alone = std::ranges::none_of(
        values, [&](double value) { return impossible(value) && value != *first; });
    const auto mark = alone && *first < 0 ? first : std::ranges::find_if(values, is_sentinel);
    if (mark != values.end()) {
        io::fail_at(path, table.lines[mark - values.begin()],
                    fmt::format("{0} g/cm³ is no real density; if it marks air, give --no-data={0}",
                                *mark));
    }
    model.warnings.push_back(fmt::format("{}:{}: {} looks like kg/m³, but is taken as g/cm³",
                                         path.string(), table.lines[first - values.begin()],
                                         *first));
}

void check_dem_heights(const fs::path& path, const io::Raster& dem, GravityModel& model) {
    for (const Sentinel& sentinel : find_sentinels(dem.values)) {
        // A lone −100 m or −999 m may be a pit or a trench; −9999 m needs a slope that leads to it.
        if (sentinel.isolated && std::abs(sentinel.value) >= 9999) {
            io::fail_at(path, 0,
                        fmt::format("{0} m, in {1} of the cells, is no real height; if it marks "
                                    "gaps, give --no-data={0}",
                                    sentinel.value, sentinel.count));
        }
        if (std::abs(sentinel.value) >= 999 ? sentinel.isolated || sentinel.common
                                            : sentinel.isolated && sentinel.common) {
            model.warnings.push_back(fmt::format("{0}: {1} cells have the height {2} m; if it "
                                                 "marks gaps, give --no-data={2}",
                                                 path.string(), sentinel.count, sentinel.value));
        }
    }
}

void check_dem_units(const fs::path& path, const io::Raster& dem, GravityModel& model) {
    Box extent;
    for (const double height : dem.values) {
        if (!std::isnan(height)) {
            extent.include({dem.x_edges.front(), dem.y_edges.front(), height});
            extent.include({dem.x_edges.back(), dem.y_edges.back(), height});
        }
    }
    if (extent.side(2) >= 0) {
        check_coordinates(extent.low, path, 0);
        check_coordinates(extent.high, path, 0);
    }
    // Without a reference system, only a relief that no ground has gives degrees away.
    const bool unstated = dem.coordinate_unit.empty();
    const bool too_steep = fits_degrees(extent) && dem.x_edges[1] - dem.x_edges[0] <= 1 &&
                           extent.side(2) > 20 * std::max(extent.side(0), extent.side(1));
    const auto refuse = [&](std::string_view cause, std::string_view source) {
        io::fail_at(path, 0,
                    fmt::format("{}; project it to metres, for example with: gdalwarp {}-t_srs "
                                "EPSG:<its UTM zone> -r bilinear IN OUT.tif",
                                cause, source));
    };
    if (dem.geographic) {
        refuse("the DEM is in degrees", "");
    } else if (unstated && too_steep) {
        refuse("the DEM's extent and relief show that it is in degrees", "-s_srs EPSG:4326 ");
    } else if (!unstated && !io::spells(dem.coordinate_unit, io::Unit::metre)) {
        refuse("the DEM's coordinates are in " + io::excerpt(dem.coordinate_unit), "");
    }
    if (!dem.value_unit.empty() && !io::spells(dem.value_unit, io::Unit::metre)) {
        const std::string stated = "the DEM's heights are in " + io::excerpt(dem.value_unit);
        if (io::is_unit(dem.value_unit)) {
            io::fail_at(path, 0,
                        stated + "; convert them to metres, for example with gdal_calc.py");
        }
        model.warnings.push_back(fmt::format("{}: {}, taken as metres", path.string(), stated));
    }
    if (unstated) {
        warn_of_degrees(extent, path, model.warnings);
    }
    if (dem.mercator) {
        model.warnings.push_back(path.string() + ": Mercator stretches lengths away from the "
                                                 "equator; project the DEM to UTM with gdalwarp");
    }
}

} // namespace

GravityModel read_prisms(const fs::path& csv) {
    using enum io::Unit;
    const std::vector<io::Column> columns{
        {{"west", "x_min", "x1"}, metre},
        {{"east", "x_max", "x2"}, metre},
        {{"south", "y_min", "y1"}, metre},
        {{"north", "y_max", "y2"}, metre},
        {{"bottom", "z_min", "z_low", "z_bottom"}, metre},
        {{"top", "z_max", "z_high", "z_top"}, metre},
        {{"density", "density_contrast", "rho"}, kilogram_per_cubic_metre}};
    const io::Table table = io::read_table(csv, columns);
    GravityModel model;
    check_prism_densities(csv, table, model);
    model.prisms.reserve(table.rows());
    Box extent;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const std::size_t line = table.lines[row];
        Box box;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            // Adding zero turns −0 into 0, so that equal bounds are bit-equal.
            box.low[axis] = table.columns[2 * axis][row] + 0.0;
            box.high[axis] = table.columns[2 * axis + 1][row] + 0.0;
            if (box.low[axis] > box.high[axis]) {
                io::fail_at(csv, line,
                            fmt::format("{} ({}) is greater than {} ({}){}",
                                        columns[2 * axis].names.front(), box.low[axis],
                                        columns[2 * axis + 1].names.front(), box.high[axis],
                                        axis == 2 ? "; z points up, so depths are negative" : ""));
            }
        }
        for (const Point& corner : {box.low, box.high}) {
            check_coordinates(corner, csv, line);
            extent.include(corner);
        }
        check_density(table.columns.back()[row], csv, line);
        add_prism(model, box, table.columns.back()[row]);
    }
    warn_of_degrees(extent, csv, model.warnings);
    return model;
}

GravityModel read_mesh_model(const fs::path& mesh, const fs::path& model,
                             std::optional<double> no_data) {
    const io::UbcMesh grid = io::read_ubc_mesh(mesh);
    const Box extent{{grid.east.front(), grid.north.front(), grid.down.back()},
                     {grid.east.back(), grid.north.back(), grid.down.front()}};
    check_coordinates(extent.low, mesh, 0);
    check_coordinates(extent.high, mesh, 0);
    io::Table table = io::read_ubc_model(model, grid);
    std::vector<double>& values = table.columns.front();
    blank_no_data(values, no_data);

    GravityModel result;
    warn_of_degrees(extent, mesh, result.warnings);
    check_cell_densities(model, table, result);
    result.prisms.reserve(std::ranges::count_if(values, has_mass));
    for (std::size_t index = 0; index < values.size(); ++index) {
        const double density = values[index] * kilograms_per_gram_unit;
        if (has_mass(density)) {
            check_density(density, model, table.lines[index]);
        }
        add_prism(result, grid.cell(index), density);
    }
    return result;
}

GravityModel read_dem(const fs::path& path, double density, double reference, double water_density,
                      std::optional<double> no_data) {
    check_density(density, "the rock density", 0);
    check_density(water_density, "the water density", 0);
    check_density(water_density - density, "the contrast of water with rock", 0);
    check_coordinates({0, 0, reference}, "the reference level", 0);
    io::Raster dem = io::read_raster(path);
    blank_no_data(dem.values, no_data);

    GravityModel model;
    model.reference_system = dem.reference_system;
    check_dem_heights(path, dem, model);
    check_dem_units(path, dem, model);
    warn_of_grams(std::abs(density), path, model.warnings);
    model.prisms.reserve(dem.values.size());
    for (std::size_t row = 0; row < dem.rows(); ++row) {
        for (std::size_t column = 0; column < dem.columns(); ++column) {
            const double height = dem.values[row * dem.columns() + column];
            // With NaN second, min and max both give the reference, so the cell is skipped.
            const Box box{
                {dem.x_edges[column], dem.y_edges[row], std::min(reference, height)},
                {dem.x_edges[column + 1], dem.y_edges[row + 1], std::max(reference, height)}};
            add_prism(model, box, height < reference ? water_density - density : density);
        }
    }
    return model;
}

} // namespace telar::app
