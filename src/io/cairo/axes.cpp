#include <telar/io/cairo/axes.hpp>

#include <algorithm>
#include <cmath>

namespace telar::io {
namespace {

constexpr int tick_length = 7;
constexpr int label_room = 100;

} // namespace

void draw_bottom_axis(Canvas& canvas, Rectangle area, const Axis& axis) {
    double widest = 0;
    for (const Tick& tick : ticks(axis.range, 8, axis.unit)) {
        widest = std::max(widest, canvas.text_width(tick.label, {}));
    }
    const double spacing = std::max(widest + 20, 70.0);
    for (const Tick& tick : ticks(axis.range, area.width / spacing, axis.unit)) {
        const double x = area.x(tick.fraction);
        canvas.line({{{x, area.y(0)}, {x, area.y(0) + tick_length}}});
        canvas.text(tick.label, {x, area.y(0) + 24}, {}, spacing);
    }
    canvas.text(axis.name, {area.x(0.5), area.y(0) + 56}, {}, area.width + left_margin);
}

void draw_side_axis(Canvas& canvas, Rectangle area, const Axis& axis, int side) {
    const double x = side < 0 ? area.left : area.right();
    double widest = 0;
    const double most = std::max(area.height / 55.0, 5.0);
    for (const Tick& tick : axis.logarithmic ? logarithmic_ticks(axis.range, most)
                                             : ticks(axis.range, most, axis.unit)) {
        const double y = area.y(tick.fraction);
        canvas.line({{{x, y}, {x + side * tick_length, y}}});
        canvas.text(tick.label, {x + side * 12, y}, {.anchor = side < 0 ? 1.0 : 0.0}, label_room);
        widest = std::max(widest, canvas.text_width(tick.label, {}));
    }
    canvas.text(axis.name, {x + side * (std::min<double>(widest, label_room) + 32), area.y(0.5)},
                {.upward = true}, area.height + top_margin);
}

void draw_colour_bar(Canvas& canvas, Rectangle bar, const ColourScale& scale,
                     const std::string& unit, bool logarithmic) {
    canvas.fill(bar, [&](int, int row) {
        return scale(std::lerp(scale.range.high, scale.range.low, (row + 0.5) / bar.height));
    });
    canvas.outline(bar);
    draw_side_axis(canvas, bar, {scale.range, unit, 1, logarithmic}, 1);
}

void draw_title(Canvas& canvas, const std::string& title, int width) {
    canvas.text(title, {width / 2.0, 0.6 * title_height}, {.size = 30, .bold = true}, width - 40);
}

} // namespace telar::io
