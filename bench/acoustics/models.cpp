#include "models.hpp"

#include <telar/geometry/refine.hpp>
#include <telar/geometry/sphere.hpp>
#include <telar/geometry/summary.hpp>
#include <telar/geometry/vector.hpp>

namespace telar::bench {
namespace {

struct Ellipsoid {
    Point centre, radii;
};

constexpr std::array<Ellipsoid, 6> parts{{{{0, 0, 7}, {36.5, 3.8, 3.8}},
                                          {{2, 21, 6}, {6.5, 17, 1}},
                                          {{2, -21, 6}, {6.5, 17, 1}},
                                          {{-31, 9.4, 7}, {3.5, 6.5, 0.5}},
                                          {{-31, -9.4, 7}, {3.5, 6.5, 0.5}},
                                          {{-30, 0, 16.9}, {4.5, 0.6, 7}}}};

} // namespace

Mesh airframe(std::size_t triangles) {
    Mesh mesh;
    const int frequency = std::max(2, static_cast<int>(std::sqrt(triangles) / 40));
    const Mesh sphere = geodesic_sphere(frequency);
    for (const auto& [centre, radii] : parts) {
        const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
        for (const auto& [x, y, z] : sphere.vertices) {
            mesh.vertices.push_back(
                point(vector(centre) + Vector3{radii[0] * x, radii[1] * y, radii[2] * z}));
        }
        for (const auto& [a, b, c] : sphere.triangles) {
            mesh.triangles.push_back({first + a, first + b, first + c});
        }
    }
    double edge = std::sqrt(8 * summarise(mesh).area / static_cast<double>(triangles));
    for (int step = 0; step < 3; ++step) {
        edge *= std::sqrt(static_cast<double>(refine(mesh, edge).triangles.size()) /
                          static_cast<double>(triangles));
    }
    return refine(mesh, edge);
}

double frequency_for(const Mesh& mesh, double per_wavelength) {
    return 340 / (per_wavelength *
                  std::sqrt(summarise(mesh).area / static_cast<double>(mesh.triangles.size())));
}

Point centroid(const Mesh& mesh, std::size_t triangle) {
    const auto [a, b, c] = mesh.corners(triangle);
    return point(1.0 / 3 * (vector(a) + vector(b) + vector(c)));
}

} // namespace telar::bench
