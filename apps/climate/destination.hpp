#pragma once

#include "../common/maps.hpp"
#include "input.hpp"

namespace telar::app {

/// Where the estimates are wanted: on a grid, or at points.
class Destination {
public:
    std::vector<Option> options();
    std::vector<Path> files() const { return {grid_.like, dem_, points_}; }
    bool is_grid() const { return points_.empty(); }
    /// Sets the members below, and brings the stations into the targets' coordinates.
    void open(ClimateInput& input);

    io::Georeference place;
    Frame frame;                      ///< Points count as one row.
    std::unique_ptr<GridSource> mask; ///< A raster's cells, which are heights if there is a lapse.

    Places points;
    std::vector<double> heights;
    std::vector<std::string> names; ///< Of the points, if they have any.

private:
    void open_raster(const ClimateInput& input);
    void read_points(const ClimateInput& input);
    void match(ClimateInput& input, const std::string& source);

    GridOptions grid_;
    Path dem_, points_;
    std::optional<int> epsg_;
};

} // namespace telar::app
