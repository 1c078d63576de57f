#pragma once

#include <telar/tasks/river/flow.hpp>

namespace telar::river {

/// The corners of cells, with the inside on the left. The first is not repeated.
using Ring = std::vector<Place>;
/// Its outer ring, and then its holes.
using Polygon = std::vector<Ring>;

/// All that drains through a point, with the catchments of any points above it.
struct Catchment {
    std::vector<Polygon> outline;
    bool touches_edge = false; ///< Of the data, away from its point; it may then be cut off.
};

struct Catchments {
    /// Throws InputError if two points share a cell, or one has no data.
    Catchments(const Mosaic& grid, const Directions& codes, std::vector<Cell> cells);

    /// On rank 0; the others get them empty.
    std::vector<Catchment> outlines(const Mosaic& grid) const;

    std::vector<Cell> points;
    Amounts labels; ///< The number, from 1, of the first point on a cell's way, or 0.
    std::vector<std::size_t> below; ///< That number for the way on from each point.
};

} // namespace telar::river
