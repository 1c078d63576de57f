#include <telar/io/cairo/view.hpp>

#include <numbers>

namespace telar::io {
namespace {

/// Twice the area of a, b and (x, y) in the picture, positive if they face the eye.
double turn(const Vector3& a, const Vector3& b, double x, double y) {
    return (a.y - y) * (b.x - x) - (a.x - x) * (b.y - y);
}

/// The first and the last pixel whose centre lies among three coordinates.
std::array<int, 2> covered(double a, double b, double c, int pixels) {
    return {static_cast<int>(std::clamp<double>(std::ceil(std::min({a, b, c})), 0, pixels)),
            static_cast<int>(std::clamp<double>(std::floor(std::max({a, b, c})), -1, pixels - 1))};
}

} // namespace

Camera::Camera(double azimuth, double elevation) {
    const double a = azimuth * std::numbers::pi / 180;
    const double e = elevation * std::numbers::pi / 180;
    towards_eye = {std::cos(e) * std::cos(a), std::cos(e) * std::sin(a), std::sin(e)};
    right = {-std::sin(a), std::cos(a), 0};
    up = cross(towards_eye, right);
}

Range extent(const Mesh& mesh, const Vector3& along) {
    Range range{Box::far, -Box::far};
    for (const Point& vertex : mesh.vertices) {
        const double at = dot(vector(vertex), along);
        range = {std::min(range.low, at), std::max(range.high, at)};
    }
    return range;
}

Sight look_at(const Mesh& mesh, const Camera& camera, int width, int height, double pixel) {
    const double middle_x = extent(mesh, camera.right).middle();
    const double middle_y = extent(mesh, camera.up).middle();
    std::vector<Vector3> seen(mesh.vertices.size());
    std::ranges::transform(mesh.vertices, seen.begin(), [&](const Point& vertex) {
        const Vector3 at = vector(vertex);
        return Vector3{(width - 1) / 2.0 + (dot(at, camera.right) - middle_x) / pixel,
                       (height - 1) / 2.0 - (dot(at, camera.up) - middle_y) / pixel,
                       dot(at, camera.towards_eye)};
    });
    Sight sight{width, height, std::vector(static_cast<std::size_t>(width) * height, Sight::empty)};
    std::vector<double> nearest(sight.triangles.size(), -Box::far);
    for (std::uint32_t index = 0; index < mesh.triangles.size(); ++index) {
        const Triangle& triangle = mesh.triangles[index];
        const Vector3& a = seen[triangle[0]];
        const Vector3& b = seen[triangle[1]];
        const Vector3& c = seen[triangle[2]];
        const double area = turn(a, b, c.x, c.y);
        if (!(area > 0)) {
            continue;
        }
        const auto [left, right] = covered(a.x, b.x, c.x, width);
        const auto [top, bottom] = covered(a.y, b.y, c.y, height);
        for (int y = top; y <= bottom; ++y) {
            for (int x = left; x <= right; ++x) {
                const double u = turn(b, c, x, y) / area;
                const double v = turn(c, a, x, y) / area;
                const double w = 1 - u - v;
                const double depth = u * a.z + v * b.z + w * c.z;
                const std::size_t at = static_cast<std::size_t>(y) * width + x;
                // The margin leaves no pinhole on an edge that two triangles share.
                if (std::min({u, v, w}) > -1e-9 && depth > nearest[at]) {
                    nearest[at] = depth;
                    sight.triangles[at] = index;
                }
            }
        }
    }
    return sight;
}

} // namespace telar::io
