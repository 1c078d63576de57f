#pragma once

#include <telar/io/cairo/canvas.hpp>

namespace telar::io {

// Sizes in pixels.
inline constexpr int left_margin = 160;
inline constexpr int top_margin = 56;
inline constexpr int bottom_margin = 90;
inline constexpr int bar_margin = 190;
inline constexpr int title_height = 64;

inline constexpr Colour curve_colour{0.12, 0.35, 0.62};

struct Axis {
    Range range;
    std::string name;
    double unit = 1;
    bool logarithmic = false; ///< The range is of logarithms. For a side axis only.
};

void draw_bottom_axis(Canvas& canvas, Rectangle area, const Axis& axis);

/// `side` is −1 for the left and 1 for the right.
void draw_side_axis(Canvas& canvas, Rectangle area, const Axis& axis, int side);

void draw_colour_bar(Canvas& canvas, Rectangle bar, const ColourScale& scale,
                     const std::string& unit, bool logarithmic = false);

void draw_title(Canvas& canvas, const std::string& title, int width);

} // namespace telar::io
