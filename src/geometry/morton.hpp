#pragma once

#include <telar/geometry/box.hpp>

#include <span>
#include <vector>

namespace telar {

/// The indices of the points along a Z curve through 2048³ cubic cells, so that points close in
/// the order are close in space. Points of one cell keep their order. It takes linear time.
std::vector<std::size_t> morton_order(std::span<const Point> points);

} // namespace telar
