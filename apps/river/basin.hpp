#pragma once

// What the commands on a DEM share: its file, its cells in metres, and its drainage.

#include "../common/maps.hpp"
#include "../common/places.hpp"
#include "upright.hpp"

#include <telar/tasks/river/flow.hpp>

namespace telar::app {

/// Places that the user has named.
struct Points {
    std::vector<std::string> names{};
    std::vector<river::Cell> cells{};
};

class Basin {
public:
    std::vector<Option> dem_options();
    /// With those of the above.
    std::vector<Option> drainage_options();
    std::vector<Path> files() const;

    /// Wakes a GPU, or none, if a device is named.
    Common with_device(Common common) const;
    void open();
    std::size_t cells() const { return dem->frame.cells(); }
    /// Reads the heights.
    void load(Job& job, Runtime& runtime);
    /// Fills them, and finds or reads the directions.
    void drain(Job& job);
    /// Of cells. It names the file of the directions if they have a cycle.
    river::Accumulation count() const;
    /// The drainage's part of the report's result.
    Json describe() const;

    /// A raster with the DEM's cells, and one band unless a band is named.
    std::unique_ptr<Upright> open_beside(const Path& path,
                                         std::optional<std::size_t> band = {}) const;
    io::RasterPlan plan(io::Band band, io::Stored stored = io::Stored::real) const;
    /// The side of a square with the area of a cell in the middle, in metres.
    double cell_side() const { return std::sqrt(metrics_[metrics_.size() / 2].area); }
    /// Throws InputError, naming the point, for one that is off the grid.
    Points locate(Places places, std::vector<std::string> names) const;
    Points read_points(const Path& path) const;

    std::unique_ptr<Upright> dem;
    bool geographic = false;
    std::vector<std::string> marks;
    tuning::Settings knobs;
    std::unique_ptr<river::Mosaic> grid;
    river::Heights heights;
    river::FillSummary filling;
    river::Directions codes;
    river::Coding coding = river::Coding::esri;

private:
    void measure();
    bool seems_geographic() const;

    Path path_, directions_, sinks_;
    std::string cell_size_, height_unit_, coding_, device_, tile_, remark_;
    std::vector<river::Metric> metrics_;
};

/// The points whose catchments or hydrographs are wanted.
class Gauges {
public:
    std::vector<Option> options();
    bool given() const { return !file.empty() || !points_.empty(); }
    /// As they are given; this needs only the open DEM.
    Points read(const Basin& basin) const;
    /// Moves them onto their streams.
    void snap(const Basin& basin, const river::Amounts& areas, Points& points) const;

    Path file;

private:
    Repeated points_;
    std::optional<double> radius_;
};

/// Names the file in an InputError of the library's, which knows only cells.
template <class Work>
auto about(const Path& path, Work work) {
    try {
        return work();
    } catch (const InputError& error) {
        const std::string_view cause = error.what();
        throw InputError(cause.starts_with("row ") ? path.string() + ": " + error.what()
                                                   : error.what());
    }
}

} // namespace telar::app
