#include <telar/io/cairo/curves.hpp>
#include <telar/io/cairo/projection.hpp>
#include <telar/io/module.hpp>

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace telar::io {
namespace {

constexpr std::size_t dot_limit = 500;
constexpr std::size_t massless_dot_limit = 4000;

/// A body with this share of the mass is a dot even among many, or it would fill the colour scale.
constexpr double heavy_share = 0.02;
constexpr double fringe_share = 0.004;
constexpr double most_decades = 6;

constexpr Colour body_colour{0.15, 0.2, 0.3};
constexpr Colour massless_colour{0.92, 0.35, 0.2};

constexpr int cell_width = left_margin + view_side + bar_margin;
constexpr int cell_height = top_margin + view_side + bottom_margin;
constexpr int caption_height = 40;

bool is_planar(const Bodies& bodies, const Frame& frame) {
    return std::ranges::all_of(bodies.positions, [&](const Point& point) {
        return std::abs(point[2] - frame[2].middle()) <= 1e-9 * frame[2].width();
    });
}

/// The logarithms of the values that hold nearly all of the weight. The rest is the fringe of the
/// smoothing, and would waste colours.
Range significant_decades(std::vector<double> pixels) {
    std::ranges::sort(pixels);
    double rest = fringe_share * std::reduce(pixels.begin(), pixels.end());
    auto least = pixels.begin();
    for (; least + 1 != pixels.end() && *least <= rest; ++least) {
        rest -= *least;
    }
    return range_of(std::array{std::log10(*least), std::log10(pixels.back())});
}

/// The bodies, divided between a density and dots, as seen along z and along y.
class Scene {
public:
    explicit Scene(const Snapshot& snapshot)
        : bodies_(*snapshot.bodies), paths_(snapshot.paths), frame_(frame_of(bodies_, paths_)),
          views_(is_planar(bodies_, frame_) ? 1 : 2),
          massless_(std::ranges::count(bodies_.masses, 0.0)),
          by_mass_(bodies_.size() - massless_ > dot_limit),
          by_number_(!by_mass_ && massless_ > massless_dot_limit) {
        if (by_mass_) {
            least_dot_ = heavy_share * std::reduce(bodies_.masses.begin(), bodies_.masses.end());
        }
        for (std::size_t body = 0; body < bodies_.size(); ++body) {
            if (bodies_.masses[body] > least_dot_) {
                dots_.push_back(body);
            }
        }
        std::ranges::sort(dots_, std::greater{},
                          [&](std::size_t body) { return bodies_.masses[body]; });
        for (int up = 1; up <= views_ && (by_mass_ || by_number_); ++up) {
            add_density(up);
        }
    }

    int views() const { return views_; }

    void draw(Canvas& canvas, Rectangle area, int up) const {
        const std::string name = up == 1 ? "y" : "z";
        if (!densities_.empty()) {
            draw_density(canvas, area, densities_[up - 1]);
        } else if (up == 1) {
            draw_legend(canvas, area, paths_);
        }
        canvas.clipped(area, [&] {
            if (!by_number_) {
                draw_massless(canvas, area, up);
            }
            if (up == 1) {
                draw_paths(canvas, area);
            }
            draw_dots(canvas, area, up);
        });
        canvas.outline(area);
        draw_bottom_axis(canvas, area, {frame_[0], "x"});
        draw_side_axis(canvas, area, {frame_[up], name}, -1);
        const auto outside = std::ranges::count_if(
            bodies_.positions, [&](const Point& point) { return !is_in_view(frame_, up, point); });
        canvas.text(fmt::format("The x–{} plane{}", name,
                                outside == 0 ? "" : fmt::format(" ({} outside)", outside)),
                    {area.x(0.5), area.y(1) - 24}, {.size = 24}, area.width);
    }

    std::string caption() const {
        std::string text = fmt::format("{} {} at t = {:g}.", bodies_.size(),
                                       bodies_.size() == 1 ? "body" : "bodies", bodies_.time);
        if (!dots_.empty() && by_mass_) {
            text += fmt::format(" Dots: bodies with over {:g} % of the mass.", 100 * heavy_share);
        } else if (!dots_.empty() &&
                   bodies_.masses[dots_.front()] != bodies_.masses[dots_.back()]) {
            text += " Larger dots are heavier.";
        }
        if (massless_ != 0 && !by_number_) {
            text +=
                fmt::format(" Red specks: {}{} massless.",
                            massless_ > massless_dot_limit ? "a sample of the " : "", massless_);
        }
        return text;
    }

private:
    /// Keeps the logarithm of the weight on unit area, on one scale for all views.
    void add_density(int up) {
        std::vector<double> pixels = project(frame_, up, bodies_.positions, [&](std::size_t body) {
            const double mass = bodies_.masses[body];
            if (by_number_) {
                return mass == 0 ? 1.0 : 0.0;
            }
            return mass > least_dot_ ? 0.0 : mass;
        });
        const double log_area = 2 * std::log10(frame_[0].width() / view_side);
        Range range = significant_decades(pixels);
        range = {range.low - log_area, range.high - log_area};
        for (double& value : pixels) {
            value = std::log10(value) - log_area;
        }
        decades_ =
            up == 1 ? range
                    : Range{std::min(decades_.low, range.low), std::max(decades_.high, range.high)};
        decades_.low = std::clamp(decades_.low, decades_.high - most_decades, decades_.high - 1);
        densities_.push_back(std::move(pixels));
    }

    void draw_density(Canvas& canvas, Rectangle area, const std::vector<double>& pixels) const {
        const ColourScale scale(decades_);
        canvas.fill(area, [&](int column, int row) {
            return scale(std::max(pixels[row * view_side + column], decades_.low));
        });
        draw_colour_bar(canvas, {area.right() + 20, area.top, 22, area.height}, scale,
                        by_mass_ ? "Mass per unit area" : "Massless bodies per unit area", true);
    }

    /// A far point is drawn nearer in the same direction, because Cairo's coordinates are short.
    Position place(Rectangle area, int up, const Point& point) const {
        const double x = frame_[0].fraction(point[0]) - 0.5;
        const double y = frame_[up].fraction(point[up]) - 0.5;
        const double shrink = std::max({1.0, std::abs(x) / 40, std::abs(y) / 40});
        return {area.x(0.5 + x / shrink), area.y(0.5 + y / shrink)};
    }

    void draw_massless(Canvas& canvas, Rectangle area, int up) const {
        const std::size_t stride = (massless_ + massless_dot_limit - 1) / massless_dot_limit;
        std::size_t seen = 0;
        for (std::size_t body = 0; body < bodies_.size(); ++body) {
            const Point& point = bodies_.positions[body];
            if (bodies_.masses[body] == 0 && seen++ % stride == 0 &&
                is_in_view(frame_, up, point)) {
                canvas.dot(place(area, up, point), massless_ > dot_limit ? 1.3 : 2.5,
                           massless_colour);
            }
        }
    }

    void draw_paths(Canvas& canvas, Rectangle area) const {
        for (std::size_t index = 0; index < paths_.size(); ++index) {
            const Curve& path = paths_[index];
            std::vector<Position> points;
            for (std::size_t at = 0; at < path.x.size(); ++at) {
                const Position point = place(area, 1, {path.x[at], path.y[at], 0});
                if (std::isfinite(point[0] + point[1])) {
                    points.push_back(point);
                }
            }
            canvas.line(points, series_colour(index), 1.5);
        }
    }

    /// A body takes the colour of the trail that ends at it.
    Colour colour_of(const Point& point) const {
        Colour colour = body_colour;
        double nearest = frame_[0].width() / 200;
        for (std::size_t index = 0; index < paths_.size(); ++index) {
            const Curve& path = paths_[index];
            const double gap = path.x.empty()
                                   ? nearest
                                   : std::hypot(path.x.back() - point[0], path.y.back() - point[1]);
            if (gap < nearest) {
                nearest = gap;
                colour = series_colour(index);
            }
        }
        return colour;
    }

    /// Heavy bodies come first, so that they hide no light ones.
    void draw_dots(Canvas& canvas, Rectangle area, int up) const {
        const double largest =
            std::clamp(45 / std::sqrt(static_cast<double>(dots_.size())), 3.5, 10.0);
        for (const std::size_t body : dots_) {
            const Point& point = bodies_.positions[body];
            if (is_in_view(frame_, up, point)) {
                const double size = std::cbrt(bodies_.masses[body] / bodies_.masses[dots_.front()]);
                const double radius = std::lerp(0.35 * largest, largest, size);
                canvas.dot(place(area, up, point), radius + 1, paper);
                canvas.dot(place(area, up, point), radius, colour_of(point));
            }
        }
    }

    const Bodies& bodies_;
    const std::vector<Curve>& paths_;
    Frame frame_;
    int views_;
    std::size_t massless_;
    bool by_mass_, by_number_;
    double least_dot_ = 0;
    std::vector<std::size_t> dots_;
    std::vector<std::vector<double>> densities_;
    Range decades_;
};

} // namespace

void telar_draw_snapshot(const Snapshot& snapshot, std::ostream& png) {
    const Scene scene(snapshot);
    const int panels = static_cast<int>(snapshot.panels.size());
    // The views stand side by side, or in a column when the panels take the second one.
    const int rows = panels == 0 ? 1 : scene.views();
    const int width = cell_width * (panels == 0 ? scene.views() : 2);
    const int top = snapshot.title.empty() ? 0 : title_height;
    const int bottom = top + rows * cell_height;

    Canvas canvas(width, bottom + caption_height);
    draw_title(canvas, snapshot.title, width);
    for (int view = 0; view < scene.views(); ++view) {
        scene.draw(canvas,
                   {view / rows * cell_width + left_margin,
                    top + view % rows * cell_height + top_margin, view_side, view_side},
                   view + 1);
    }
    for (int panel = 0; panel < panels; ++panel) {
        const int height = rows * cell_height / panels;
        draw_curves(canvas,
                    {cell_width + left_margin, top + panel * height + top_margin, view_side,
                     height - top_margin - bottom_margin},
                    snapshot.panels[panel]);
    }
    canvas.text(scene.caption(), {width / 2.0, bottom + 12.0}, {}, width - 40);
    canvas.write_png(png);
}

} // namespace telar::io
