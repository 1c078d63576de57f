#pragma once

#include "../../../bench/acoustics/models.hpp"
#include "../../../bench/acoustics/series.hpp"
#include "../../support/support.hpp"

#include <telar/geometry/sphere.hpp>
#include <telar/geometry/vector.hpp>
#include <telar/tasks/acoustics/field.hpp>

#include <random>

namespace telar::test {

using namespace acoustics;
using bench::centroid;
using bench::relative_error;
using bench::SphereSeries;
using Values = std::vector<Phasor>;

inline constexpr double pi = std::numbers::pi;
inline constexpr Phasor j(0, 1);

inline Problem at_wavenumber(double wavenumber, const Incident& incident = {.plane_waves = {{}}}) {
    return {wavenumber * Fluid().speed / (2 * pi), {}, {incident}};
}

inline double distance(const Values& values, const Values& exact) {
    return relative_error(values, [&](std::size_t index) { return exact.at(index); });
}

inline double surface_error(const Surface& surface, const Values& pressure,
                            const SphereSeries& series) {
    return relative_error(pressure, [&](std::size_t index) {
        return series.surface(centroid(surface.mesh(), index));
    });
}

/// In random directions, at random distances from the origin.
inline std::vector<Point> scattered_points(std::size_t count, double nearest, double farthest) {
    std::mt19937 random(count);
    std::normal_distribution<double> normal;
    std::vector<Point> points(count);
    for (Point& at : points) {
        const Vector3 ray{normal(random), normal(random), normal(random)};
        at = point(std::uniform_real_distribution(nearest, farthest)(random) / length(ray) * ray);
    }
    return points;
}

/// A unit sphere whose triangles are `grading`² times smaller at one pole than at the other.
inline Mesh graded_sphere(int frequency, double grading) {
    Mesh mesh = geodesic_sphere(frequency);
    for (auto& [x, y, z] : mesh.vertices) { // a dilation, seen by stereographic projection
        const double top = grading * grading * (1 + z);
        const double scale = 2 * grading / (top + 1 - z);
        x *= scale;
        y *= scale;
        z = (top - (1 - z)) / (top + 1 - z);
    }
    return mesh;
}

/// The problem whose answer is the field of a source inside the body.
inline Problem radiating_like(const Mesh& mesh, const Incident& inside, double frequency) {
    Problem problem{frequency, {}, {{}}};
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        const auto [a, b, c] = mesh.corners(triangle);
        const Vector3 n = cross(vector(b) - vector(a), vector(c) - vector(a));
        const auto [x, y, z] =
            inside.gradient(problem.fluid.wavenumber(frequency), centroid(mesh, triangle));
        problem.conditions.push_back(
            {.velocity = (x * n.x + y * n.y + z * n.z) / length(n) /
                         (-j * 2.0 * pi * frequency * problem.fluid.density)});
    }
    return problem;
}

} // namespace telar::test
