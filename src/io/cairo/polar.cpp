#include <telar/io/cairo/axes.hpp>
#include <telar/io/module.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace telar::io {
namespace {

// Sizes in pixels.
constexpr int radius = 250;
constexpr int margin = 84;
constexpr int cell = 2 * (radius + margin);

constexpr int rings = 4;
constexpr Colour grid_colour{0.8, 0.8, 0.8};

/// Round levels for the centre and the rim, at most 40 dB apart.
Range shown_range(const PolarLevels& picture) {
    std::vector<double> levels;
    for (const PolarPanel& panel : picture.panels) {
        levels.insert(levels.end(), panel.levels.begin(), panel.levels.end());
    }
    const Range all = range_of(levels);
    Range range;
    for (const double step : {1, 2, 5, 10}) {
        const double round = std::min(step, 5.0);
        range.high = round * std::ceil(all.high / round);
        range.low = range.high - rings * step;
        if (all.low >= range.low + step / 2) {
            break;
        }
    }
    return range;
}

Position polar(Position centre, double distance, double turns) {
    const double angle = 2 * std::numbers::pi * turns;
    return {centre[0] + distance * std::cos(angle), centre[1] - distance * std::sin(angle)};
}

void draw_grid(Canvas& canvas, Position centre, const PolarPanel& panel) {
    for (int spoke = 0; spoke < 12; ++spoke) {
        const std::string& axis = spoke % 6 == 0 ? panel.right : panel.up;
        const bool named = spoke % 3 == 0;
        canvas.line({{centre, polar(centre, radius, spoke / 12.0)}}, grid_colour, 1);
        canvas.text(named ? (spoke < 6 ? "+" : "−") + axis : fmt::format("{}°", 30 * spoke),
                    polar(centre, radius + 30, spoke / 12.0),
                    {.size = named ? 22.0 : 18.0, .bold = named}, margin);
    }
    for (int ring = 1; ring <= rings; ++ring) {
        std::vector<Position> circle;
        for (int degree = 0; degree <= 360; ++degree) {
            circle.push_back(polar(centre, 1.0 * radius * ring / rings, degree / 360.0));
        }
        canvas.line(circle, ring == rings ? ink : grid_colour, ring == rings ? 1.5 : 1);
    }
}

void draw_curve(Canvas& canvas, Position centre, const std::vector<double>& levels, Range range) {
    std::vector<Position> run;
    for (std::size_t step = 0; !levels.empty() && step <= levels.size(); ++step) {
        const double fraction = range.fraction(levels[step % levels.size()]);
        if (std::isnan(fraction)) {
            canvas.line(std::exchange(run, {}), curve_colour, 2.5);
            continue;
        }
        run.push_back(polar(centre, radius * std::clamp(fraction, 0.0, 1.0),
                            static_cast<double>(step) / static_cast<double>(levels.size())));
    }
    canvas.line(run, curve_colour, 2.5);
}

void label_rings(Canvas& canvas, Position centre, Range range) {
    for (int ring = 1; ring <= rings; ++ring) {
        const double level = range.low + range.width() * ring / rings;
        const std::string label = fmt::format("{}{:g}", level < 0 ? "−" : "", std::abs(level));
        const Position at = polar(centre, 1.0 * radius * ring / rings, 105.0 / 360);
        canvas.dot(at, canvas.text_width(label, {.size = 17}) / 2 + 4, paper);
        canvas.text(label, at, {.size = 17}, margin);
    }
}

} // namespace

void telar_draw_polar(const PolarLevels& picture, std::ostream& png) {
    const int width = cell * static_cast<int>(picture.panels.size());
    const int top = title_height + 24;
    const Range range = shown_range(picture);
    Canvas canvas(width, top + cell + 24);
    draw_title(canvas, picture.title, width);
    Position centre{cell / 2.0, top + cell / 2.0};
    for (const PolarPanel& panel : picture.panels) {
        canvas.text(fmt::format("The {}{} plane", panel.right, panel.up), {centre[0], top + 12.0},
                    {.size = 24}, cell);
        draw_grid(canvas, centre, panel);
        label_rings(canvas, centre, range);
        draw_curve(canvas, centre, panel.levels, range);
        centre[0] += cell;
    }
    canvas.text("Rings: " + picture.unit, {width / 2.0, top + cell - 8.0}, {}, width);
    canvas.write_png(png);
}

} // namespace telar::io
