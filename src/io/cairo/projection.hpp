#pragma once

#include <telar/io/cairo/scale.hpp>
#include <telar/io/picture.hpp>

#include <functional>

namespace telar::io {

/// The side of a view in pixels.
inline constexpr int view_side = 640;

/// A cube: the ranges of x, y and z.
using Frame = std::array<Range, 3>;

/// A cube round the bulk of the bodies, which leaves out those far from the rest.
Frame frame_of(const Bodies& bodies, const std::vector<Curve>& paths);

/// Whether the point is in the view that has x to the right and the axis `up` upward.
bool is_in_view(const Frame& frame, int up, const Point& point);

/// The weight in each pixel of that view, by rows from the top. Where bodies are sparse, each is
/// spread more widely; the sum is kept.
std::vector<double> project(const Frame& frame, int up, std::span<const Point> positions,
                            const std::function<double(std::size_t body)>& weight);

} // namespace telar::io
