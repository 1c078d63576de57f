#pragma once

#include <telar/io/cairo/axes.hpp>
#include <telar/io/picture.hpp>

namespace telar::io {

/// The colour of the curve with this index.
Colour series_colour(std::size_t index);

/// Lists the curves that have labels in the margin to the right of `area`.
void draw_legend(Canvas& canvas, Rectangle area, const std::vector<Curve>& curves);

void draw_curves(Canvas& canvas, Rectangle area, const CurvePanel& panel);

} // namespace telar::io
