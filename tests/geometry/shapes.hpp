#pragma once

#include "../support/support.hpp"

#include <telar/geometry/mesh.hpp>
#include <telar/geometry/vector.hpp>

#include <numbers>
#include <random>

namespace telar::test {

/// The unit cube, outward. Bits 0, 1 and 2 of a vertex's number are its x, y and z.
inline Mesh cube() {
    Mesh mesh;
    for (int corner = 0; corner < 8; ++corner) {
        mesh.vertices.push_back({1.0 * (corner & 1), 1.0 * (corner >> 1 & 1), 1.0 * (corner >> 2)});
    }
    mesh.triangles = {{0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6}, {0, 1, 5}, {0, 5, 4},
                      {2, 6, 7}, {2, 7, 3}, {0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5}};
    return mesh;
}

inline Mesh moved(Mesh mesh, const Vector3& shift, double scale = 1) {
    for (Point& vertex : mesh.vertices) {
        vertex = point(scale * vector(vertex) + shift);
    }
    return mesh;
}

/// Rotated at random about the origin, as two reflections.
inline Mesh rotated(Mesh mesh, std::mt19937& random) {
    std::normal_distribution<double> normal;
    for (int mirror = 0; mirror < 2; ++mirror) {
        const Vector3 axis{normal(random), normal(random), normal(random)};
        for (Point& at : mesh.vertices) {
            at = point(vector(at) - 2 * dot(vector(at), axis) / dot(axis, axis) * axis);
        }
    }
    return mesh;
}

/// Each vertex at a random distance along its direction: far from convex, and still simple.
inline Mesh spiky(Mesh sphere, std::mt19937& random) {
    for (Point& at : sphere.vertices) {
        at = point(std::uniform_real_distribution(0.4, 1.0)(random) * vector(at));
    }
    return sphere;
}

inline Mesh joined(Mesh mesh, const Mesh& other) {
    const auto offset = static_cast<std::uint32_t>(mesh.vertices.size());
    mesh.vertices.insert(mesh.vertices.end(), other.vertices.begin(), other.vertices.end());
    for (const auto& [a, b, c] : other.triangles) {
        mesh.triangles.push_back({a + offset, b + offset, c + offset});
    }
    return mesh;
}

inline Vector3 area_vector(const Mesh& mesh, std::size_t triangle) {
    const auto [a, b, c] = mesh.corners(triangle);
    return 0.5 * cross(vector(b) - vector(a), vector(c) - vector(a));
}

inline double volume(const Mesh& mesh) {
    double sum = 0;
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        sum += dot(vector(mesh.corners(triangle)[0]) - vector(mesh.vertices[0]),
                   area_vector(mesh, triangle));
    }
    return sum / 3;
}

/// Whether each edge is walked once in each direction.
inline bool watertight(const Mesh& mesh) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> forth;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> back;
    for (const auto& [a, b, c] : mesh.triangles) {
        forth.insert(forth.end(), {{a, b}, {b, c}, {c, a}});
        back.insert(back.end(), {{b, a}, {c, b}, {a, c}});
    }
    std::ranges::sort(forth);
    std::ranges::sort(back);
    return forth == back && std::ranges::adjacent_find(forth) == forth.end();
}

/// The sum of the triangles' solid angles over 4π, by Van Oosterom and Strackee's formula.
inline double winding_number(const Mesh& mesh, const Point& from) {
    double sum = 0;
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        const std::array<Point, 3> at = mesh.corners(triangle);
        const Vector3 a = vector(at[0]) - vector(from);
        const Vector3 b = vector(at[1]) - vector(from);
        const Vector3 c = vector(at[2]) - vector(from);
        sum += std::atan2(dot(a, cross(b, c)), length(a) * length(b) * length(c) +
                                                   dot(a, b) * length(c) + dot(b, c) * length(a) +
                                                   dot(c, a) * length(b));
    }
    return sum / (2 * std::numbers::pi);
}

} // namespace telar::test
