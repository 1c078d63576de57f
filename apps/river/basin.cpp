#include "basin.hpp"

#include "../common/words.hpp"
#include "units.hpp"

#include <telar/io/projection.hpp>

#include <fmt/core.h>

#include <set>

namespace telar::app {

std::vector<Option> Basin::dem_options() {
    return {
        {"--dem,file", &path_, "DEM", "A raster of heights"},
        {"--cell-size", &cell_size_, "M|DX,DY|degrees",
         "In place of what the file says of its cells"},
        {"--height-unit", &height_unit_, "UNIT", "m or ft, in place of what the file says"},
        {"--no-data", &marks, "VALUE,...", "More values that mark a gap, in any input"},
        {"--device", &device_, "cpu|gpu", "Default: the faster"},
        {"--tile", &tile_, "CELLS", "The side of a tile, a power of two; it changes no result"}};
}

std::vector<Option> Basin::drainage_options() {
    std::vector<Option> all = dem_options();
    all.insert(all.end(), {{"--directions", &directions_, "RASTER",
                            "Take this network in place of the DEM's own"},
                           {"--codes", &coding_, "esri|pcraster",
                            "Of the directions read and written (default: esri)"},
                           {"--sinks", &sinks_, "FILE.csv",
                            "Places where water leaves; their depressions are kept"}});
    return all;
}

std::vector<Path> Basin::files() const {
    refuse_if(path_.empty(), "name a raster of heights");
    return {path_, directions_, sinks_};
}

Common Basin::with_device(Common common) const {
    if (const std::size_t device = pick("--device", device_, {"auto", "cpu", "gpu"}); device > 0) {
        common.runtime.gpus = common.runtime.gpus.value_or(device == 1 ? 0 : 1);
    }
    return common;
}

/// For a file that states no unit.
bool Basin::seems_geographic() const {
    const auto& [x, y] = dem->frame;
    const double south = y.edge + y.step * static_cast<double>(y.cells);
    const auto at_origin = [&](double edge) { return std::abs(edge) <= x.step; };
    if (x.step >= 1 || std::max(y.edge, -south) > 91 || std::max(x[x.cells], -x.edge) > 361 ||
        (at_origin(x.edge) && (at_origin(south) || at_origin(y.edge)))) {
        return false;
    }
    const auto is_whole = [](double number) {
        return std::abs(std::round(number) / number - 1) < 1e-5;
    };
    if (!is_whole(x.step * 9 * 3600) || is_whole(x.step * 1e4)) {
        io::fail_at(
            path_, 0,
            fmt::format("it does not say whether its cells of {0:g} are in degrees or in metres; "
                        "give --cell-size degrees or --cell-size {0:g}",
                        x.step));
    }
    return true;
}

void Basin::measure() {
    const io::RasterFile& file = *dem->file;
    const Frame& frame = dem->frame;
    geographic = file.geographic || io::folded(cell_size_) == "degrees";
    if (!cell_size_.empty() && io::folded(cell_size_) != "degrees") {
        const Words words("--cell-size", cell_size_, "METRES, DX,DY or degrees");
        words.expect(1, 2);
        metrics_ =
            river::rectangles(frame.y.cells, words.number(0), words.number(words.size() - 1));
        return;
    }
    if (!geographic && file.coordinate_unit.empty() && seems_geographic()) {
        geographic = true;
        remark_ =
            "the DEM states no unit; its cells are whole arc-seconds, and are taken as degrees";
    }
    if (geographic) {
        refuse_if(file.geographic && !io::folded(file.coordinate_unit + "deg").starts_with("deg"),
                  path_.string() + ": its angles are not in degrees; reproject it with gdalwarp");
        metrics_ = river::geographic(frame);
        return;
    }
    const double unit = require_unit(file.coordinate_unit, Measure::length, path_.string());
    metrics_ = river::planar(frame, unit);
    refuse_if(
        unit < 1 && file.value_unit.empty() && height_unit_.empty(),
        path_.string() +
            ": its map is in feet, and its heights state no unit; give --height-unit m or ft");
    const Point middle{frame.x[frame.x.cells / 2], frame.y[frame.y.cells / 2], 0};
    if (const double error = unit == 1 && !file.reference_system.empty()
                                 ? io::distortion(file.reference_system, middle)
                                 : 0;
        error > 0.05) {
        io::fail_at(path_, 0,
                    fmt::format("its projection changes lengths by {:.0f} % there; reproject it "
                                "with gdalwarp, or give the true --cell-size",
                                100 * error));
    }
}

void Basin::open() {
    coding = static_cast<river::Coding>(pick("--codes", coding_, {"esri", "pcraster"}));
    knobs = given_knobs({{"device", io::folded(device_)}});
    dem = std::make_unique<Upright>(path_, marks);
    refuse_if(dem->file->bands > 1,
              fmt::format("{} has {} bands; extract the heights with gdal_translate -b",
                          path_.string(), dem->file->bands));
    measure();
    dem->scale(require_unit(height_unit_.empty() ? dem->file->value_unit : height_unit_,
                            Measure::length, "by its file or by --height-unit, the DEM"));
}

std::unique_ptr<Upright> Basin::open_beside(const Path& path,
                                            std::optional<std::size_t> band) const {
    auto raster = std::make_unique<Upright>(path, marks, band.value_or(1));
    require_same_cells(dem->frame, raster->frame, path);
    if (const std::string& own = raster->file->reference_system;
        own != dem->file->reference_system && io::is_on_the_globe(own) &&
        io::is_on_the_globe(dem->file->reference_system)) {
        std::vector<Point> corner{Point{dem->frame.x.edge, dem->frame.y.edge, 0}};
        io::transform(corner, own, dem->file->reference_system);
        refuse_if(std::hypot(corner[0][0] - dem->frame.x.edge, corner[0][1] - dem->frame.y.edge) >
                      std::max(dem->frame.x.step, geographic ? 1e-4 : 10),
                  path.string() +
                      ": its reference system is not the DEM's; reproject it with gdalwarp");
    }
    refuse_if(!band && raster->file->bands > 1,
              path.string() + " has several bands; extract one with gdal_translate -b");
    return raster;
}

void Basin::load(Job& job, Runtime& runtime) {
    tuning::Settings own = given_knobs({{"tile", tile_}});
    own.insert(knobs.begin(), knobs.end());
    grid = std::make_unique<river::Mosaic>(runtime, dem->frame, metrics_, own);
    job.report["choices"].update(Json(grid->settings));
    heights = about(path_, [&] { return read_heights(*grid, *dem); });
    dem->require_declared_gaps();
    if (!remark_.empty()) {
        job.say(remark_);
    }
    job.lap("read");
}

void Basin::drain(Job& job) {
    const Points sinks = sinks_.empty() ? Points() : read_points(sinks_);
    std::visit(
        [&](const auto& plane) {
            for (std::size_t at = 0; const double height : grid->pick(plane, sinks.cells)) {
                refuse_if(std::isinf(height), "the DEM has no data at sink " + sinks.names[at++]);
            }
        },
        heights);
    filling = fill(*grid, heights, sinks.cells);
    refuse_if(filling.valid == 0, path_.string() + ": no cell has data");
    if (directions_.empty()) {
        codes = directions(*grid, heights, sinks.cells);
        return;
    }
    job.lap("compute");
    codes = about(directions_,
                  [&] { return read_directions(*grid, *open_beside(directions_), coding); });
    job.lap("read");
}

river::Accumulation Basin::count() const {
    try {
        return accumulate(*grid, codes);
    } catch (const InputError& error) {
        io::fail_at(directions_, 0,
                    error.what() +
                        std::string("; if its codes are not those of --codes, convert them"));
    }
}

Json Basin::describe() const {
    return {{"valid", filling.valid},
            {"raised_cells", filling.raised},
            {"raise_sum_m", filling.raise_sum},
            {"raise_max_m", filling.raise_max},
            {"filled_m3", filling.volume}};
}

io::RasterPlan Basin::plan(io::Band band, io::Stored stored) const {
    const io::RasterFile& file = *dem->file;
    return {.frame = dem->frame,
            .bands = {std::move(band)},
            .reference_system = file.reference_system,
            .geographic = geographic,
            .coordinate_unit = file.coordinate_unit,
            .stored = stored};
}

Points Basin::locate(Places places, std::vector<std::string> names) const {
    const auto& [x, y] = dem->frame;
    const io::RasterFile& file = *dem->file;
    if (places.degrees && !geographic && io::is_on_the_globe(file.reference_system)) {
        project(places.x, places.y, file.reference_system);
    } else if (!places.degrees && !geographic) {
        require_same_unit(places.unit, file.coordinate_unit, path_);
    }
    Points points{std::move(names)};
    for (std::size_t at = 0; at < places.x.size(); ++at) {
        const double east = geographic && std::abs(places.x[at]) <= 360
                                ? turned_towards(places.x[at], x[x.cells / 2])
                                : places.x[at];
        const double column = std::floor((east - x.edge) / x.step);
        const double row = std::floor((places.y[at] - y.edge) / y.step);
        const bool inside = column >= 0 && column < static_cast<double>(x.cells) && row >= 0 &&
                            row < static_cast<double>(y.cells);
        refuse_if(!inside, fmt::format("point {} at {:.9g}, {:.9g} is off the DEM, whose x is from "
                                       "{:.9g} to {:.9g} and y from {:.9g} to {:.9g}",
                                       io::excerpt(points.names[at]), east, places.y[at], x.edge,
                                       x[x.cells] - x.step / 2, y[y.cells] - y.step / 2, y.edge));
        points.cells.push_back(static_cast<river::Cell>(row) * x.cells +
                               static_cast<river::Cell>(column));
    }
    return points;
}

Points Basin::read_points(const Path& path) const {
    Sheaf sheaf(path);
    sheaf.add_places({});
    std::vector<std::string> names;
    if (const std::vector<std::string> labels{"name", "gauge", "station", "id"};
        sheaf.has(labels)) {
        sheaf.add(labels, [&](std::string_view name) { names.emplace_back(name); });
    }
    sheaf.read();
    refuse_if(sheaf.table.rows() == 0, path.string() + ": it has no rows");
    names.resize(sheaf.table.rows());
    for (std::size_t at = 0; at < names.size(); ++at) {
        names[at] = names[at].empty() ? std::to_string(at + 1) : names[at];
    }
    return locate(sheaf.take_places(), names);
}

std::vector<Option> Gauges::options() {
    return {{"--points,--gauges", &file, "FILE.csv",
             "Pour points or gauges: name, and x and y or lon and lat"},
            {"--point,--gauge", &points_, "X,Y[,NAME]", "One more, in the DEM's coordinates"},
            {"--snap", &radius_, "METRES",
             "Each moves to the greatest upstream area within this (default: two cells)"}};
}

Points Gauges::read(const Basin& basin) const {
    constexpr std::size_t limit = 100'000;
    Points points = file.empty() ? Points() : basin.read_points(file);
    for (const std::string& text : points_) {
        const Words words("--point", text, "X,Y or X,Y,NAME");
        words.expect(2, 3);
        points.names.push_back(words.size() == 3 ? words[2]
                                                 : std::to_string(points.names.size() + 1));
        points.cells.push_back(
            basin.locate({{words.number(0)}, {words.number(1)}}, {points.names.back()}).cells[0]);
    }
    refuse_if(points.names.size() > limit,
              fmt::format("there are more points than the limit of {}", limit));
    std::set<std::string> seen{"alloutlets"};
    for (const std::string& name : points.names) {
        refuse_if(!seen.insert(io::folded(name, " _'")).second,
                  "the name " + io::excerpt(name) + " is taken; rename that point");
    }
    return points;
}

void Gauges::snap(const Basin& basin, const river::Amounts& areas, Points& points) const {
    points.cells =
        river::snap(*basin.grid, areas, points.cells, radius_.value_or(2 * basin.cell_side()));
    std::map<river::Cell, std::string> taken;
    for (std::size_t at = 0; const double area : values_at(*basin.grid, areas, points.cells)) {
        const std::string name = io::excerpt(points.names[at]);
        refuse_if(std::isnan(area), "the DEM has no data at or near point " + name);
        const auto [other, fresh] = taken.try_emplace(points.cells[at++], name);
        refuse_if(
            !fresh,
            fmt::format(
                "points {} and {} come to lie in one cell; drop one, or give a smaller --snap",
                other->second, name));
    }
}

} // namespace telar::app
