#include <telar/io/cairo/curves.hpp>
#include <telar/io/module.hpp>

#include <cmath>

namespace telar::io {
namespace {

constexpr int legend_step = 28;

/// The points that can be shown, with y as its logarithm where the axis has that scale.
Curve shown(const Curve& curve, bool logarithmic) {
    Curve result;
    for (std::size_t at = 0; at < curve.x.size(); ++at) {
        const double y = logarithmic ? std::log10(curve.y[at]) : curve.y[at];
        if (std::abs(curve.x[at]) <= 1e300 && std::abs(y) <= 1e300) {
            result.x.push_back(curve.x[at]);
            result.y.push_back(y);
        }
    }
    return result;
}

Range joint_range(const std::vector<Curve>& curves, std::vector<double> Curve::* axis) {
    std::vector<double> values;
    for (const Curve& curve : curves) {
        values.insert(values.end(), (curve.*axis).begin(), (curve.*axis).end());
    }
    return range_of(values);
}

} // namespace

Colour series_colour(std::size_t index) {
    constexpr std::array<Colour, 10> colours{{curve_colour,
                                              {0.87, 0.45, 0.05},
                                              {0.05, 0.58, 0.42},
                                              {0.75, 0.15, 0.20},
                                              {0.52, 0.33, 0.70},
                                              {0.52, 0.35, 0.22},
                                              {0.85, 0.45, 0.70},
                                              {0.62, 0.62, 0.10},
                                              {0.25, 0.68, 0.85},
                                              {0.45, 0.45, 0.45}}};
    return colours[index % colours.size()];
}

void draw_legend(Canvas& canvas, Rectangle area, const std::vector<Curve>& curves) {
    const double x = area.right() + 16;
    double y = area.top + 12;
    for (std::size_t index = 0; index < curves.size() && y < area.bottom(); ++index) {
        if (!curves[index].label.empty()) {
            canvas.line({{{x, y}, {x + 26, y}}}, series_colour(index), 3);
            canvas.text(curves[index].label, {x + 34, y}, {.anchor = 0}, bar_margin - 60);
            y += legend_step;
        }
    }
}

void draw_curves(Canvas& canvas, Rectangle area, const CurvePanel& panel) {
    std::vector<Curve> curves(panel.curves.size());
    std::ranges::transform(panel.curves, curves.begin(),
                           [&](const Curve& curve) { return shown(curve, panel.logarithmic); });
    const Range x = drawable(joint_range(panel.curves, &Curve::x));
    Range y = joint_range(curves, &Curve::y);
    y = panel.logarithmic ? y.resized(std::max(y.width(), 1.0)) : drawable(y);
    y = y.resized(1.1 * y.width());

    draw_bottom_axis(canvas, area, {x, panel.x_label});
    if (std::ranges::all_of(curves, [](const Curve& curve) { return curve.x.empty(); })) {
        canvas.text(panel.logarithmic ? "no values above zero" : "no values",
                    {area.x(0.5), area.y(0.5)}, {}, area.width);
    } else {
        draw_side_axis(canvas, area, {y, panel.y_label, 1, panel.logarithmic}, -1);
    }
    for (std::size_t index = 0; index < curves.size(); ++index) {
        const Curve& curve = curves[index];
        std::vector<Position> points(curve.x.size());
        for (std::size_t at = 0; at < points.size(); ++at) {
            points[at] = {area.x(x.fraction(curve.x[at])), area.y(y.fraction(curve.y[at]))};
            if (points.size() <= 30) {
                canvas.dot(points[at], 4, series_colour(index));
            }
        }
        canvas.line(points, series_colour(index), 2.5);
    }
    canvas.outline(area);
    canvas.text(panel.title, {area.x(0.5), area.y(1) - 24}, {.size = 24}, area.width);
    draw_legend(canvas, area, panel.curves);
}

void telar_draw_charts(const Charts& charts, std::ostream& png) {
    Rectangle area{left_margin, title_height + top_margin, 1100, 400};
    const int width = area.right() + bar_margin;
    const int step = top_margin + area.height + bottom_margin;
    Canvas canvas(width, title_height + step * static_cast<int>(charts.panels.size()));
    draw_title(canvas, charts.title, width);
    for (const CurvePanel& panel : charts.panels) {
        draw_curves(canvas, area, panel);
        area.top += step;
    }
    canvas.write_png(png);
}

} // namespace telar::io
