#include <telar/io/cairo/axes.hpp>
#include <telar/io/cairo/layout.hpp>
#include <telar/io/module.hpp>

#include <algorithm>
#include <cmath>

namespace telar::io {
namespace {

constexpr Colour dot_ground{0.86, 0.88, 0.86}; // Pale dots would vanish on white.

Axis length_axis(Range range, const std::string& name, double longest, const std::string& unit) {
    return unit == "m" && longest >= 5000
               ? Axis{range, name + " (km)", 1000}
               : Axis{range, unit.empty() ? name : name + " (" + unit + ")"};
}

void draw_plan(Canvas& canvas, Rectangle area, const Plan& plan, const MapPanel& panel,
               const std::string& unit) {
    const ColourScale scale(panel.scale.empty() ? panel.values : panel.scale);
    canvas.fill(area, [&](int column, int row) {
        const std::size_t station =
            plan.stations[static_cast<std::size_t>(row) * plan.width + column];
        if (station == Plan::empty) {
            return dot_ground;
        }
        const Colour colour = scale(panel.values[station]);
        if (panel.marked.empty() || !panel.marked[station]) {
            return colour;
        }
        const double line = colour[1] > 0.45 ? 0 : 0.5;
        return Colour{0.5 * colour[0] + line, 0.5 * colour[1] + line, 0.5 * colour[2] + line};
    });
    const double longest = std::max(plan.x.width(), plan.y.width());
    draw_bottom_axis(canvas, area, length_axis(plan.x, panel.x_name, longest, unit));
    draw_side_axis(canvas, area, length_axis(plan.y, panel.y_name, longest, unit), -1);
    if (std::ranges::none_of(panel.values, [](double value) { return std::isfinite(value); })) {
        canvas.text("no values", {area.right() + 20.0, area.y(0.5)}, {.anchor = 0}, bar_margin);
        return;
    }
    draw_colour_bar(canvas, {area.right() + 20, area.top, 22, area.height}, scale, panel.unit);
}

void draw_profile(Canvas& canvas, Rectangle area, const Profile& profile, const MapPanel& panel,
                  const std::string& unit) {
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
                     profile.is_length ? length_axis(x, profile.name, x.width(), unit)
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
    std::vector<Plan> plans;
    plans.reserve(count);
    for (const MapPanel& panel : map.panels) {
        plans.push_back(panel.x.empty() ? plan : plan_view({{}, panel.x, panel.y, {}}, side));
    }
    const bool own_points =
        std::ranges::any_of(map.panels, [](const MapPanel& panel) { return !panel.x.empty(); });
    const int right_margin = profile && !own_points ? 50 : bar_margin;
    const int panel_width =
        left_margin + std::ranges::max(plans, {}, &Plan::width).width + right_margin;
    const int panel_height =
        top_margin + std::ranges::max(plans, {}, &Plan::height).height + bottom_margin;
    const int top = map.title.empty() ? 0 : title_height;
    const int width = columns * panel_width;

    Canvas canvas(width, top + rows * panel_height);
    draw_title(canvas, map.title, width);
    for (int index = 0; index < count; ++index) {
        const MapPanel& panel = map.panels[index];
        const Rectangle area{index % columns * panel_width + left_margin,
                             top + index / columns * panel_height + top_margin, plans[index].width,
                             plans[index].height};
        if (profile && panel.x.empty()) {
            draw_profile(canvas, area, *profile, panel, map.unit);
        } else {
            draw_plan(canvas, area, plans[index], panel, map.unit);
        }
        canvas.outline(area);
        canvas.text(panel.title, {area.x(0.5), area.y(1) - 24}, {.size = 24},
                    area.width + 2 * right_margin);
    }
    canvas.write_png(png);
}

} // namespace telar::io
