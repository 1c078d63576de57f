#include "maps.hpp"

#include "words.hpp"

#include <telar/io/projection.hpp>
#include <telar/io/unit.hpp>

#include <fmt/core.h>

#include <cmath>

namespace telar::app {

std::vector<Option> GridOptions::options() {
    return {
        {"--like", &like, "RASTER", "Take this raster's grid"},
        {"--extent", &extent_, "W,E,S,N", "The grid's outer edges (default: round the data)"},
        {"--cell-size", &cell_, "SIZE",
         "The side of a cell, in the coordinates' unit (default: 500 cells along the longer side)"},
        {"--size", &size_, "COLUMNS,ROWS", "The number of cells, in its place"}};
}

std::unique_ptr<io::RasterFile> GridOptions::open_template() const {
    refuse_if(!like.empty() && (!extent_.empty() || !size_.empty() || cell_),
              "a raster gives the grid, so leave out --extent, --cell-size and --size");
    return like.empty() ? nullptr : io::open_raster(like);
}

Frame GridOptions::frame(std::array<double, 4> extent) const {
    refuse_if(cell_ && !size_.empty(), "give --cell-size or --size, not both");
    if (!extent_.empty()) {
        const Words words("--extent", extent_, "WEST,EAST,SOUTH,NORTH");
        words.expect(4, 4);
        extent = {words.number(0), words.number(1), words.number(2), words.number(3)};
        words.require(
            extent[0] < extent[1] && extent[2] < extent[3],
            "west must be less than east, and south than north; across 180°, let east pass 180");
    }
    const double width = extent[1] - extent[0];
    const double height = extent[3] - extent[2];
    refuse_if(width <= 0 || height <= 0, "the data have no area, so give --extent");
    if (!size_.empty()) {
        const Words words("--size", size_, "COLUMNS,ROWS");
        words.expect(2, 2);
        words.require(std::max(words.count(0), words.count(1)) <= io::raster_side_limit,
                      "that is more than the limit of 10,000,000 a side");
        return {{words.count(0), extent[0], width / words.number(0)},
                {words.count(1), extent[3], -height / words.number(1)}};
    }
    const double cell = cell_.value_or(std::max(width, height) / 500);
    const bool fits =
        cell > 0 && std::isfinite(cell) && std::max(width, height) / cell <= io::raster_side_limit;
    refuse_if(!fits, "--cell-size must be above 0, and give at most 10,000,000 cells a side");
    refuse_if(cell > std::max(width, height),
              fmt::format("--cell-size is in the unit of the coordinates, and {} is more than the "
                          "extent of {:.4g} × {:.4g}",
                          cell, width, height));
    const auto cells = [&](double length) {
        return static_cast<std::size_t>(std::max(1.0, std::ceil(length / cell - 1e-6)));
    };
    return {{cells(width), extent[0], cell}, {cells(height), extent[3], -cell}};
}

void project(std::vector<double>& x, std::vector<double>& y, const std::string& system) {
    std::vector<Point> points(x.size());
    std::ranges::transform(x, y, points.begin(),
                           [](double east, double north) { return Point{east, north, 0}; });
    io::transform(points, io::geographic_system(system), system);
    std::ranges::transform(points, x.begin(), [](const Point& point) { return point[0]; });
    std::ranges::transform(points, y.begin(), [](const Point& point) { return point[1]; });
}

void check_grid(const Path& path, const io::RasterPlan& plan) {
    path.empty() ? io::check_frame("the grid", plan.frame) : io::check_raster(path, plan);
}

void require_same_cells(const Frame& one, const Frame& other, const Path& path) {
    const auto same = [](const Ruler& a, const Ruler& b) {
        return a.cells == b.cells &&
               std::abs(a[0] - b[0]) + std::abs(a[a.cells] - b[a.cells]) <= 0.01 * std::abs(a.step);
    };
    refuse_if(!same(one.x, other.x) || !same(one.y, other.y),
              path.string() + ": its cells are not those of the data; resample it with gdalwarp");
}

void write_grids(Job& job, const Path& path, const io::RasterPlan& plan,
                 const io::Producer& produce, const GridSink& also) {
    const auto into = [&](const GridSink& sink) {
        job.lap("write");
        produce([&](std::size_t layer, Range rows, Cells cells) {
            job.lap("compute");
            for (const GridSink* each : {&sink, &also}) {
                if (*each) {
                    (*each)(layer, rows, cells);
                }
            }
            job.lap("write");
        });
        job.computed();
    };
    job.leads() && !path.empty() ? io::write_raster(path, plan, into) : into({});
    job.lap("write");
}

Thumbnail::Thumbnail(const Frame& frame, std::size_t layers)
    : frame_(frame), stride_(divide_up(std::max(frame.x.cells, frame.y.cells), 900)) {
    this->layers.assign(layers, std::vector<double>(divide_up(frame.x.cells, stride_) *
                                                        divide_up(frame.y.cells, stride_),
                                                    NAN));
}

void Thumbnail::take(std::size_t layer, Range rows, Cells cells) {
    const std::size_t columns = divide_up(frame_.x.cells, stride_);
    for (std::size_t row = divide_up(rows.begin, stride_);
         row * stride_ < rows.end && layer < layers.size(); ++row) {
        for (std::size_t column = 0; column < columns; ++column) {
            layers[layer][row * columns + column] =
                cells[(row * stride_ - rows.begin) * frame_.x.cells + column * stride_];
        }
    }
}

void Thumbnail::take_greatest(std::size_t layer, Range rows, Cells cells) {
    for (std::size_t row = rows.begin, at = 0; row < rows.end; ++row) {
        double* line = &layers[layer][row / stride_ * divide_up(frame_.x.cells, stride_)];
        for (std::size_t first = 0; first < frame_.x.cells; first += stride_, ++line) {
            for (const std::size_t end = at + std::min(stride_, frame_.x.cells - first); at < end;
                 ++at) {
                *line = std::fmax(*line, cells[at]);
            }
        }
    }
}

io::Map Thumbnail::map(std::string title) const {
    io::Map map{std::move(title), {}, {}, {}};
    for (std::size_t row = 0; row < frame_.y.cells; row += stride_) {
        for (std::size_t column = 0; column < frame_.x.cells; column += stride_) {
            map.x.push_back(frame_.x[column]);
            map.y.push_back(frame_.y[row]);
        }
    }
    return map;
}

void draw(const Path& png, io::Map map, bool degrees, const std::string& unit) {
    map.unit = !unit.empty() && io::spells(unit, io::Unit::metre) ? "m" : unit;
    if (degrees) {
        map.unit = "°";
    }
    for (io::MapPanel& panel : map.panels) {
        panel.x_name = degrees ? "Longitude" : "x";
        panel.y_name = degrees ? "Latitude" : "y";
    }
    io::write_map(png, map);
}

void check_picture(const Path& png, const char* option) {
    require_extension(png, ".png", option);
    if (!png.empty()) {
        io::check_pictures();
    }
}

} // namespace telar::app
