#pragma once

// What the commands that make grids share: where the grid lies, its file, and its picture.

#include "job.hpp"

#include <telar/io/picture.hpp>
#include <telar/io/raster.hpp>

namespace telar::app {

class GridOptions {
public:
    std::vector<Option> options();
    bool given() const { return !like.empty() || !extent_.empty() || !size_.empty() || cell_; }
    /// North up. `extent` is west, east, south and north, unless the options give another.
    Frame frame(std::array<double, 4> extent) const;
    /// Null without --like.
    std::unique_ptr<io::RasterFile> open_template() const;

    Path like;

private:
    std::string extent_, size_;
    std::optional<double> cell_;
};

/// Takes longitudes and latitudes onto the map of a reference system.
void project(std::vector<double>& x, std::vector<double>& y, const std::string& system);

/// Of a grid that is written to a file, or without a path only drawn.
void check_grid(const Path& path, const io::RasterPlan& plan);

/// Throws InputError unless two rasters have the same cells.
void require_same_cells(const Frame& one, const Frame& other, const Path& path);

/// On the leading rank the cells go to the file, if there is one, and to `also`. The time in the
/// file's sink counts as writing.
void write_grids(Job& job, const Path& path, const io::RasterPlan& plan,
                 const io::Producer& produce, const GridSink& also = {});

/// Keeps as many cells of some layers as a picture shows.
class Thumbnail {
public:
    Thumbnail(const Frame& frame, std::size_t layers);

    void take(std::size_t layer, Range rows, Cells cells);
    /// Keeps the greatest of the cells that each one stands for, so that thin lines show.
    void take_greatest(std::size_t layer, Range rows, Cells cells);
    io::Map map(std::string title) const;

    std::vector<std::vector<double>> layers;

private:
    Frame frame_;
    std::size_t stride_;
};

/// Names the axes of all panels, and draws them. `unit` is that of planar coordinates.
void draw(const Path& png, io::Map map, bool degrees, const std::string& unit);

/// Throws if there is a path, and it cannot take a picture.
void check_picture(const Path& png, const char* option = "--plot");

} // namespace telar::app
