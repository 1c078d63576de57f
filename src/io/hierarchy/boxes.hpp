#pragma once

// Viewers are quicker with a few large boxes than with many blocks.

#include <telar/geometry/hierarchy.hpp>

namespace telar::io {

/// Boxes of cells that are exactly a level's blocks.
std::vector<amr::Cuboid> merged_boxes(const amr::Hierarchy& hierarchy, int level);
/// All quantities in such a box, one after the other, with x fastest.
std::vector<double> box_values(const amr::Hierarchy& hierarchy, int level, const amr::Cuboid& box);

} // namespace telar::io
