#include <telar/io/cairo/axes.hpp>
#include <telar/io/cairo/view.hpp>
#include <telar/io/module.hpp>

#include <fmt/format.h>

namespace telar::io {
namespace {

// Sizes in pixels.
constexpr int side = 620;
constexpr int gap = 24;
constexpr int footer = 150;
constexpr int samples = 2; ///< Along each side of a pixel, to smooth the outline.

struct Viewpoint {
    double azimuth, elevation;
    const char* caption;
};

// Their directions surround the origin, so that every normal faces one of them.
constexpr std::array<Viewpoint, 3> viewpoints{{{55, 25, "From +x, +y and above"},
                                               {215, 25, "From −x, −y and above"},
                                               {315, -65, "From below"}}};

/// A few deep nulls would otherwise take most of the colours.
Range shown_range(std::vector<double> levels) {
    constexpr double widest = 60;
    std::erase_if(levels, [](double level) { return !std::isfinite(level); });
    const Range all = range_of(levels);
    if (levels.empty()) {
        return all;
    }
    const auto low = levels.begin() + std::ssize(levels) / 200;
    std::ranges::nth_element(levels, low);
    const Range range{std::max(*low, all.high - widest), all.high};
    return range.width() < 1 ? range.resized(1) : range;
}

/// The light is near the eye and the shade is mild, so that a colour still tells its level.
double brightness(const Mesh& mesh, std::size_t triangle, const Camera& camera) {
    const auto [a, b, c] = mesh.corners(triangle);
    const Vector3 normal = cross(vector(b) - vector(a), vector(c) - vector(a));
    const Vector3 light = camera.towards_eye + 0.4 * camera.up - 0.3 * camera.right;
    const double cosine = dot(normal, light) / (length(normal) * length(light));
    return 0.55 + 0.45 * (cosine > 0 ? std::min(cosine, 1.0) : 0);
}

void draw_body(Canvas& canvas, Rectangle area, const SurfaceLevels& picture,
               const ColourScale& scale, const Camera& camera, double pixel) {
    const Mesh& mesh = *picture.mesh;
    const Sight sight =
        look_at(mesh, camera, samples * area.width, samples * area.height, pixel / samples);
    canvas.fill(area, [&](int column, int row) {
        Colour sum{};
        for (int sample = 0; sample < samples * samples; ++sample) {
            const std::size_t y = samples * row + sample / samples;
            const std::size_t x = samples * column + sample % samples;
            const std::uint32_t triangle = sight.triangles[y * sight.width + x];
            const bool empty = triangle == Sight::empty;
            const Colour colour =
                empty ? paper : scale(std::max(picture.levels[triangle], scale.range.low));
            const double shade = empty ? 1 : brightness(mesh, triangle, camera);
            for (std::size_t part = 0; part < sum.size(); ++part) {
                sum[part] += shade * colour[part] / (samples * samples);
            }
        }
        return sum;
    });
}

void draw_triad(Canvas& canvas, Position at, const Camera& camera) {
    for (int axis = 0; axis < 3; ++axis) {
        const double x = point(camera.right)[axis];
        const double y = -point(camera.up)[axis];
        const double label = 42 + 14 / std::hypot(x, y);
        canvas.line({{at, {at[0] + 42 * x, at[1] + 42 * y}}}, ink, 2);
        canvas.text({"xyz"[axis]}, {at[0] + label * x, at[1] + label * y}, {}, 20);
    }
}

void draw_ruler(Canvas& canvas, Position at, double pixel) {
    const double most = 160 * pixel;
    double metres = std::pow(10, std::floor(std::log10(most)));
    if (most >= 2 * metres) {
        metres *= most >= 5 * metres ? 5 : 2;
    }
    const double half = metres / pixel / 2;
    const auto [x, y] = at;
    canvas.line({{{x - half, y - 6}, {x - half, y}, {x + half, y}, {x + half, y - 6}}}, ink, 2);
    canvas.text(fmt::format("{:g} m", metres), {x, y + 20}, {}, 160);
}

} // namespace

void telar_draw_surface(const SurfaceLevels& picture, std::ostream& png) {
    double wide = 0;
    double tall = 0;
    for (const Viewpoint& from : viewpoints) {
        const Camera camera(from.azimuth, from.elevation);
        wide = std::max(wide, extent(*picture.mesh, camera.right).width());
        tall = std::max(tall, extent(*picture.mesh, camera.up).width());
    }
    const double pixel = std::max({wide, tall, 1e-30}) / (side - 4);
    const int height = std::max(side / 2, static_cast<int>(tall / pixel) + 4);
    const int top = title_height + top_margin;
    const int bar = gap + static_cast<int>(viewpoints.size()) * (side + gap);
    const ColourScale scale(shown_range(picture.levels));

    Canvas canvas(bar + bar_margin - 60, top + height + footer);
    draw_title(canvas, picture.title, bar + bar_margin - 60);
    Rectangle area{gap, top, side, height};
    for (const Viewpoint& from : viewpoints) {
        const Camera camera(from.azimuth, from.elevation);
        draw_body(canvas, area, picture, scale, camera, pixel);
        canvas.text(from.caption, {area.x(0.5), area.y(1) - 26}, {.size = 24}, side);
        draw_triad(canvas, {area.x(0.3), area.y(0) + 0.55 * footer}, camera);
        draw_ruler(canvas, {area.x(0.68), area.y(0) + 0.5 * footer}, pixel);
        area.left += side + gap;
    }
    draw_colour_bar(canvas, {bar, top, 22, height}, scale, picture.unit);
    canvas.write_png(png);
}

} // namespace telar::io
