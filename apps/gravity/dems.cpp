#include "inputs.hpp"
#include "plausible.hpp"

#include <telar/io/projection.hpp>

#include <fmt/format.h>

#include <cmath>

namespace telar::app {
namespace {

namespace fs = std::filesystem;

void check_dem_heights(const fs::path& path, const io::Raster& dem,
                       std::vector<std::string>& warnings) {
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
            warnings.push_back(fmt::format("{0}: {1} cells have the height {2} m; if it "
                                           "marks gaps, give --no-data={2}",
                                           path.string(), sentinel.count, sentinel.value));
        }
    }
}

} // namespace

io::Raster read_heights(const fs::path& path, std::optional<double> no_data,
                        std::vector<std::string>& warnings) {
    io::Raster dem = io::read_raster(path);
    blank_no_data(dem.values, no_data);
    check_dem_heights(path, dem, warnings);
    Box extent{{dem.x_edges.front(), dem.y_edges.front(), Box::far},
               {dem.x_edges.back(), dem.y_edges.back(), -Box::far}};
    for (const double height : dem.values) {
        // With NaN second, these keep the first.
        extent.low[2] = std::min(extent.low[2], height);
        extent.high[2] = std::max(extent.high[2], height);
    }
    if (extent.side(2) >= 0) {
        check_coordinates(extent.low, path, 0);
        check_coordinates(extent.high, path, 0);
    }
    if (!dem.value_unit.empty() && !io::spells(dem.value_unit, io::Unit::metre)) {
        const std::string stated = "the DEM's heights are in " + io::excerpt(dem.value_unit);
        if (io::is_unit(dem.value_unit)) {
            io::fail_at(path, 0,
                        stated + "; convert them to metres, for example with gdal_calc.py");
        }
        warnings.push_back(fmt::format("{}: {}, taken as metres", path.string(), stated));
    }
    // Without a reference system, only a relief that no ground has gives degrees away for certain.
    if (dem.coordinate_unit.empty() && !dem.geographic && extent.side(2) >= 0) {
        const double cell = dem.x_edges[1] - dem.x_edges[0];
        dem.geographic = fits_degrees(extent) && cell <= 1 &&
                         extent.side(2) > 20 * std::max(extent.side(0), extent.side(1));
        if (!dem.geographic && fits_degrees(extent) && cell < 0.05) {
            warnings.push_back(fmt::format(
                "{}: it has no reference system, and its cells of {:g} look like degrees; they are "
                "taken as metres, unless the stations are named longitude and latitude",
                path.string(), cell));
        } else if (!dem.geographic) {
            warn_of_degrees(extent, path, warnings);
        }
    }
    return dem;
}

bool is_in_metres(const io::Raster& raster) {
    return !raster.geographic &&
           (raster.coordinate_unit.empty() || io::spells(raster.coordinate_unit, io::Unit::metre));
}

gravity::Dem dem_of(io::Raster raster) {
    return {std::move(raster.x_edges), std::move(raster.y_edges), std::move(raster.values)};
}

void check_filling(const gravity::TerrainOptions& options, std::vector<std::string>& warnings) {
    warn_of_grams(std::abs(options.density), "--density", warnings);
    warn_of_grams(std::abs(options.water_density), "--water-density", warnings);
}

std::size_t count_empty(std::span<const gravity::Dem> dems, double reference) {
    std::size_t count = 0;
    for (const gravity::Dem& dem : dems) {
        count += std::ranges::count_if(
            dem.heights, [&](double height) { return std::isnan(height) || height == reference; });
    }
    return count;
}

GravityModel read_dem(const fs::path& path, std::optional<double> no_data) {
    GravityModel model;
    io::Raster dem = read_heights(path, no_data, model.warnings);
    if (!is_in_metres(dem)) {
        const bool unstated = dem.coordinate_unit.empty();
        std::string cause =
            dem.geographic ? "the DEM is in degrees"
                           : "the DEM's coordinates are in " + io::excerpt(dem.coordinate_unit);
        cause = unstated ? "the DEM's extent and relief show that it is in degrees" : cause;
        io::fail_at(path, 0,
                    fmt::format("{}; project it to metres, for example with: gdalwarp {}-t_srs "
                                "EPSG:<its UTM zone> -r bilinear IN OUT.tif",
                                cause, unstated ? "-s_srs EPSG:4326 " : ""));
    }
    const Point middle{dem.x_edges[dem.columns() / 2], dem.y_edges[dem.rows() / 2], 0};
    if (const double stretch = io::distortion(dem.reference_system, middle);
        stretch > most_distortion) {
        model.warnings.push_back(
            fmt::format("{}: its projection changes lengths by {:.2g} %, as Mercator's does; "
                        "project the DEM to UTM with gdalwarp",
                        path.string(), 100 * stretch));
    }
    model.reference_system = dem.reference_system;
    model.dems.push_back(dem_of(std::move(dem)));
    return model;
}

} // namespace telar::app
