#include <telar/geometry/sphere.hpp>
#include <telar/geometry/summary.hpp>
#include <telar/geometry/vector.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/core.h>

#include <numbers>

namespace telar {
namespace {

constexpr double phi = std::numbers::phi;

// clang-format off
constexpr std::array<Vector3, 12> corners{{
    {-1, phi, 0}, {1, phi, 0}, {-1, -phi, 0}, {1, -phi, 0},
    {0, -1, phi}, {0, 1, phi}, {0, -1, -phi}, {0, 1, -phi},
    {phi, 0, -1}, {phi, 0, 1}, {-phi, 0, -1}, {-phi, 0, 1}}};
constexpr std::array<Triangle, 20> icosahedron{{
    {0, 11, 5}, {0, 5, 1},  {0, 1, 7},   {0, 7, 10}, {0, 10, 11},
    {1, 5, 9},  {5, 11, 4}, {11, 10, 2}, {10, 7, 6}, {7, 1, 8},
    {3, 9, 4},  {3, 4, 2},  {3, 2, 6},   {3, 6, 8},  {3, 8, 9},
    {4, 9, 5},  {2, 4, 11}, {6, 2, 10},  {8, 6, 7},  {9, 8, 1}}};
// clang-format on

/// Numbers the corners first, then the vertices within the edges, then those within the faces.
class SphereBuilder {
public:
    SphereBuilder(std::uint32_t steps, double radius) : steps_(steps), radius_(radius) {
        mesh_.vertices.reserve(std::size_t{10} * steps * steps + 2);
        mesh_.triangles.reserve(std::size_t{20} * steps * steps);
        for (const Vector3& corner : corners) {
            add_vertex(corner);
        }
    }

    Mesh build() && {
        for (const auto& [a, b, c] : icosahedron) {
            add_edge(a, b);
            add_edge(b, c);
            add_edge(c, a);
        }
        for (const auto& [a, b, c] : icosahedron) {
            add_face(a, b, c);
        }
        return std::move(mesh_);
    }

private:
    std::uint32_t add_vertex(const Vector3& direction) {
        mesh_.vertices.push_back(point(radius_ / length(direction) * direction));
        return mesh_.vertices.size() - 1;
    }

    void add_edge(std::uint32_t from, std::uint32_t to) {
        if (from > to) {
            return; // the face on the other side has it the right way round
        }
        before_edge_[from][to] = mesh_.vertices.size() - 1;
        for (std::uint32_t step = 1; step < steps_; ++step) {
            add_vertex(1.0 * (steps_ - step) * corners[from] + 1.0 * step * corners[to]);
        }
    }

    std::uint32_t on_edge(std::uint32_t from, std::uint32_t to, std::uint32_t step) const {
        if (step == steps_) {
            return to;
        }
        return from < to ? before_edge_[from][to] + step : before_edge_[to][from] + steps_ - step;
    }

    /// Row by row from corner a, each row from edge ab to edge ac.
    void add_face(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        std::vector<std::uint32_t> above{a};
        std::vector<std::uint32_t> below;
        for (std::uint32_t row = 1; row <= steps_; ++row) {
            below.assign(1, on_edge(a, b, row));
            for (std::uint32_t step = 1; step < row; ++step) {
                below.push_back(row == steps_ ? on_edge(b, c, step)
                                              : add_vertex(1.0 * (steps_ - row) * corners[a] +
                                                           1.0 * (row - step) * corners[b] +
                                                           1.0 * step * corners[c]));
            }
            below.push_back(on_edge(a, c, row));
            for (std::uint32_t step = 0; step < row; ++step) {
                mesh_.triangles.push_back({above[step], below[step], below[step + 1]});
                if (step + 1 < row) {
                    mesh_.triangles.push_back({above[step], below[step + 1], above[step + 1]});
                }
            }
            above.swap(below);
        }
    }

    std::uint32_t steps_;
    double radius_;
    std::array<std::array<std::uint32_t, 12>, 12> before_edge_{};
    Mesh mesh_;
};

} // namespace

Mesh geodesic_sphere(int frequency, double radius) {
    if (frequency < 1 || !std::isfinite(radius) || radius <= 0) {
        throw InputError(
            fmt::format("a geodesic sphere needs a positive frequency and radius, not {} and {}",
                        frequency, radius));
    }
    check_mesh_size(20.0 * frequency * frequency, sizeof(Triangle) + sizeof(Point) / 2.0);
    return SphereBuilder(frequency, radius).build();
}

} // namespace telar
