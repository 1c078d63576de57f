#include <telar/io/cairo/canvas.hpp>
#include <telar/io/cairo/layout.hpp>
#include <telar/io/module.hpp>

#include <algorithm>
#include <cmath>

namespace telar::io {
namespace {

// Sizes in pixels.
constexpr int left_margin = 160;
constexpr int top_margin = 56;
constexpr int bottom_margin = 90;
constexpr int bar_margin = 190;
constexpr int title_height = 64;
constexpr int tick_length = 7;
constexpr int label_room = 100;

constexpr Colour curve_colour{0.12, 0.35, 0.62};
constexpr Colour dot_ground{0.86, 0.88, 0.86}; // Pale dots would vanish on white.

struct Axis {
    Range range;
    std::string name;
    double unit = 1;
};

Axis length_axis(Range range, const std::string& name, double longest) {
    return longest >= 5000 ? Axis{range, name + " (km)", 1000} : Axis{range, name + " (m)"};
}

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

/// `side` is −1 for the left and 1 for the right.
void draw_side_axis(Canvas& canvas, Rectangle area, const Axis& axis, int side) {
    const double x = side < 0 ? area.left : area.right();
    double widest = 0;
    for (const Tick& tick : ticks(axis.range, std::max(area.height / 55.0, 5.0), axis.unit)) {
        const double y = area.y(tick.fraction);
        canvas.line({{{x, y}, {x + side * tick_length, y}}});
        canvas.text(tick.label, {x + side * 12, y}, {.anchor = side < 0 ? 1.0 : 0.0}, label_room);
        widest = std::max(widest, canvas.text_width(tick.label, {}));
    }
    canvas.text(axis.name, {x + side * (std::min<double>(widest, label_room) + 32), area.y(0.5)},
                {.upward = true}, area.height + top_margin);
}

void draw_plan(Canvas& canvas, Rectangle area, const Plan& plan, const MapPanel& panel) {
    const ColourScale scale(panel.values);
    canvas.fill(area, [&](int column, int row) {
        const std::size_t station =
            plan.stations[static_cast<std::size_t>(row) * plan.width + column];
        return station == Plan::empty ? dot_ground : scale(panel.values[station]);
    });
    const double longest = std::max(plan.x.width(), plan.y.width());
    draw_bottom_axis(canvas, area, length_axis(plan.x, "Easting", longest));
    draw_side_axis(canvas, area, length_axis(plan.y, "Northing", longest), -1);
    if (std::ranges::none_of(panel.values, [](double value) { return std::isfinite(value); })) {
        canvas.text("no values", {area.right() + 20.0, area.y(0.5)}, {.anchor = 0}, bar_margin);
        return;
    }
    const Rectangle bar{area.right() + 20, area.top, 22, area.height};
    canvas.fill(bar, [&](int, int row) {
        return scale(std::lerp(scale.range.high, scale.range.low, (row + 0.5) / bar.height));
    });
    canvas.outline(bar);
    draw_side_axis(canvas, bar, {scale.range, panel.unit}, 1);
}

void draw_profile(Canvas& canvas, Rectangle area, const Profile& profile, const MapPanel& panel) {
    const auto padded = [](Range range) { return range.resized(1.08 * range.width()); };
    const Range x = padded(range_of(profile.positions));
    const Range y = padded(drawable(range_of(panel.values)));
    if (y.low < 0 && 0 < y.high) {
        const double zero = area.y(y.fraction(0));
        canvas.line({{{area.x(0), zero}, {area.x(1), zero}}}, no_value_colour, 1);
    }
    std::vector<Position> run;
    const auto end_run = [&] {
        canvas.line(run, curve_colour, 2.5);
        if (run.size() == 1 || profile.order.size() <= 80) {
            std::ranges::for_each(run, [&](Position at) { canvas.dot(at, 4, curve_colour); });
        }
        run.clear();
    };
    for (const std::size_t station : profile.order) {
        const double at = area.x(x.fraction(profile.positions[station]));
        const double fraction = y.fraction(panel.values[station]);
        if (std::isfinite(fraction)) {
            run.push_back({at, area.y(fraction)});
        } else {
            end_run();
            canvas.dot({at, area.y(0) - 7}, 4, no_value_colour);
        }
    }
    end_run();
    draw_bottom_axis(canvas, area,
                     profile.is_length ? length_axis(x, profile.name, x.width())
                                       : Axis{x, profile.name});
    draw_side_axis(canvas, area, {y, panel.unit}, -1);
}

} // namespace

void telar_draw_map(const Map& map, std::ostream& png) {
    constexpr std::array<int, map_panel_limit> columns_for{1, 2, 3, 2, 3, 3, 4, 4, 3, 4};
    const int count = static_cast<int>(map.panels.size());
    const int columns = columns_for.at(count - 1);
    const int rows = (count + columns - 1) / columns;
    const int side = count == 1 ? 900 : 540;

    const auto profile = profile_view(map);
    const Plan plan = profile ? Plan{{}, {}, side, side * 3 / 5, {}} : plan_view(map, side);
    const int right_margin = profile ? 50 : bar_margin;
    const int panel_width = left_margin + plan.width + right_margin;
    const int panel_height = top_margin + plan.height + bottom_margin;
    const int top = map.title.empty() ? 0 : title_height;
    const int width = columns * panel_width;

    Canvas canvas(width, top + rows * panel_height);
    canvas.text(map.title, {width / 2.0, 0.6 * title_height}, {.size = 30, .bold = true},
                width - 40);
    for (int index = 0; index < count; ++index) {
        const MapPanel& panel = map.panels[index];
        const Rectangle area{index % columns * panel_width + left_margin,
                             top + index / columns * panel_height + top_margin, plan.width,
                             plan.height};
        if (profile) {
            draw_profile(canvas, area, *profile, panel);
        } else {
            draw_plan(canvas, area, plan, panel);
        }
        canvas.outline(area);
        canvas.text(panel.title, {area.x(0.5), area.y(1) - 24}, {.size = 24},
                    area.width + 2 * right_margin);
    }
    canvas.write_png(png);
}

} // namespace telar::io
