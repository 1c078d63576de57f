#include <telar/geometry/refine.hpp>
#include <telar/geometry/repair/steps.hpp>
#include <telar/geometry/sphere.hpp>
#include <telar/geometry/summary.hpp>
#include <telar/runtime/error.hpp>
#include <telar/tasks/antenna/surface.hpp>

#include <fmt/core.h>

#include <numbers>
#include <numeric>

namespace telar::antenna {
namespace {

constexpr double pi = std::numbers::pi;

/// A triangle with edges up to this many cells has no more area than a square cell.
constexpr double edge_in_cells = std::numbers::sqrt2;

/// `per_cell` facets take the place of a square cell.
void check_size(double area, double cell, double per_cell = 1) {
    if (!(cell > 0)) {
        throw InputError("a facet's side must be above zero");
    }
    if (!(area > 0) || !std::isfinite(area)) {
        throw InputError(
            "the surface needs a finite area above zero, and each low bound below its high one");
    }
    if (per_cell * area / (cell * cell) > most_facets) {
        throw InputError(fmt::format("the surface of {:.3g} m² takes over {} facets of {:.3g} m; "
                                     "check its unit of length and the frequency",
                                     area, most_facets, cell));
    }
}

double steps(double length, double cell) {
    return std::ceil(length / cell * (1 - 1e-9));
}

Vector3 unit(const Vector3& vector) {
    return 1 / length(vector) * vector;
}

/// Twice the area, along the normal.
Vector3 area_vector(const Mesh& mesh, std::size_t triangle) {
    const auto [a, b, c] = mesh.corners(triangle);
    return cross(vector(b) - vector(a), vector(c) - vector(a));
}

/// The points of a lattice that lie on its box: the bottom, the top, and then the walls' rings.
struct Shell {
    std::array<std::uint32_t, 3> cells;

    std::uint32_t lid() const { return (cells[0] + 1) * (cells[1] + 1); }
    std::uint32_t ring() const { return 2 * (cells[0] + cells[1]); }
    std::uint32_t index(const std::array<std::uint32_t, 3>& at) const {
        const auto [i, j, k] = at;
        if (k == 0 || k == cells[2]) {
            return (k == 0 ? 0 : lid()) + i * (cells[1] + 1) + j;
        }
        const bool near = j == 0 || i == cells[0];
        return 2 * lid() + (k - 1) * ring() + (near ? i + j : ring() - i - j);
    }
};

void add_face(Mesh& mesh, const Box& box, const Shell& shell, int normal, bool high) {
    const int first = (normal + (high ? 1 : 2)) % 3;
    const int second = 3 - normal - first;
    const auto vertex = [&](std::uint32_t a, std::uint32_t b) {
        std::array<std::uint32_t, 3> at{};
        at[normal] = high ? shell.cells[normal] : 0;
        at[first] = a;
        at[second] = b;
        return std::pair(shell.index(at), at);
    };
    for (std::uint32_t a = 0; a <= shell.cells[first]; ++a) {
        for (std::uint32_t b = 0; b <= shell.cells[second]; ++b) {
            const auto [index, at] = vertex(a, b);
            for (int axis = 0; axis < 3; ++axis) {
                mesh.vertices[index][axis] =
                    box.low[axis] + box.side(axis) * at[axis] / std::max(1U, shell.cells[axis]);
            }
            if (a > 0 && b > 0) {
                const std::uint32_t opposite = vertex(a - 1, b - 1).first;
                const auto facet = static_cast<std::uint32_t>(mesh.triangles.size() / 2);
                mesh.faces.push_back(facet);
                mesh.faces.push_back(facet);
                mesh.triangles.push_back({opposite, vertex(a, b - 1).first, index});
                mesh.triangles.push_back({opposite, index, vertex(a - 1, b).first});
            }
        }
    }
}

/// Six faces, or the top alone if the box has no height.
Mesh shell_mesh(const Box& box, const Shell& shell) {
    const bool flat = shell.cells[2] == 0;
    Mesh mesh;
    mesh.vertices.resize(flat ? shell.lid()
                              : 2 * shell.lid() + (shell.cells[2] - 1) * shell.ring());
    mesh.triangles.reserve(2 * mesh.vertices.size());
    mesh.faces.reserve(2 * mesh.vertices.size());
    for (int face = flat ? 5 : 0; face < 6; ++face) {
        add_face(mesh, box, shell, face / 2, face % 2 == 1);
    }
    return mesh;
}

/// Joins two rings of vertices, each from the angle zero on; a ring of one is on the axis.
void stitch(Mesh& mesh, std::uint32_t lower, std::uint32_t upper, std::uint32_t end) {
    const std::uint32_t below = upper - lower;
    const std::uint32_t above = end - upper;
    for (std::uint32_t i = below == 1 ? 1 : 0, j = above == 1 ? 1 : 0; i < below || j < above;) {
        const bool along_lower =
            j == above || (i < below && (i + 0.5) * above <= (j + 0.5) * below);
        mesh.triangles.push_back({lower + i % below,
                                  along_lower ? lower + (i + 1) % below : upper + (j + 1) % above,
                                  upper + j % above});
        ++(along_lower ? i : j);
    }
}

} // namespace

Surface::Surface(Mesh shape, bool closed, const std::array<std::uint32_t, 3>& cells)
    : mesh(std::move(shape)), closed(closed), cells(cells) {
    facets.reserve(mesh.face(mesh.triangles.size() - 1) + 1);
    areas.reserve(facets.capacity());
    double longest = 0;
    // A facet is one triangle, or the two halves of a rectangle.
    for (std::size_t triangle = 0; triangle < mesh.triangles.size();) {
        const bool halved =
            triangle + 1 < mesh.triangles.size() && mesh.face(triangle + 1) == mesh.face(triangle);
        const auto corners = mesh.corners(triangle);
        const Vector3 a = vector(corners[0]);
        const Vector3 first = vector(corners[1]) - a;
        const Vector3 second = vector(corners[2]) - a;
        const Vector3 normal = cross(first, second);
        const double twice = length(normal);
        const Vector3 u = unit(first);
        facets.push_back({a + (halved ? 0.5 * second : 1.0 / 3 * (first + second)), u,
                          1 / twice * cross(normal, u)});
        areas.push_back(halved ? twice : twice / 2);
        const double edges = std::max({dot(first, first), dot(second - first, second - first),
                                       halved ? 0 : dot(second, second)});
        longest = std::max(longest, halved ? edges : edges / (edge_in_cells * edge_in_cells));
        triangle += halved ? 2 : 1;
    }
    side = std::sqrt(longest);
    std::ranges::for_each(mesh.vertices, [&](const Point& vertex) { bounds.include(vertex); });
}

Surface Surface::box(const Box& box, double cell) {
    const std::array sides{box.side(0), box.side(1), box.side(2)};
    const auto flat = static_cast<int>(std::ranges::find(sides, 0.0) - sides.begin());
    const auto spanned = [&](double least) {
        const auto [x, y, z] = sides;
        return flat < 3
                   ? std::max(sides[(flat + 1) % 3], least) * std::max(sides[(flat + 2) % 3], least)
                   : 2 * (std::max(x, least) * std::max(y, least) +
                          (std::max(x, least) + std::max(y, least)) * std::max(z, least));
    };
    check_size(std::ranges::all_of(sides, [](double side) { return side >= 0; }) ? spanned(0) : 0,
               cell);
    check_size(spanned(cell), cell);
    Shell shell{};
    std::ranges::transform(sides, shell.cells.begin(), [&](double side) {
        return static_cast<std::uint32_t>(steps(side, cell));
    });
    // A flat box has walls with no inside, which the rings cannot number. It is made level, and
    // turned.
    const int level = flat == 3 ? 2 : flat;
    const auto turned = [](const auto& at, int by) {
        return std::array{at[(by + 1) % 3], at[(by + 2) % 3], at[by % 3]};
    };
    Mesh mesh =
        shell_mesh({turned(box.low, level), turned(box.high, level)}, {turned(shell.cells, level)});
    std::ranges::transform(mesh.vertices, mesh.vertices.begin(),
                           [&](const Point& at) { return turned(at, 4 - level); });
    return {std::move(mesh), flat == 3, shell.cells};
}

Surface Surface::cylinder(double radius, double bottom, double top, double cell) {
    check_size(
        radius > 0 && top > bottom ? 2 * pi * std::max(radius, cell) * (radius + top - bottom) : 0,
        cell, 2);
    Mesh mesh;
    std::uint32_t lower = 0;
    const auto add_ring = [&](double rho, double z) {
        const auto upper = static_cast<std::uint32_t>(mesh.vertices.size());
        const double count = rho == 0 ? 1 : std::max(8.0, steps(2 * pi * rho, cell));
        for (int index = 0; index < count; ++index) {
            mesh.vertices.push_back({rho * std::cos(2 * pi * index / count),
                                     rho * std::sin(2 * pi * index / count), z});
        }
        if (upper > 0) {
            stitch(mesh, lower, upper, mesh.vertices.size());
        }
        lower = upper;
    };
    const double across = steps(radius, cell);
    const double along = steps(top - bottom, cell);
    for (int ring = 0; ring <= 2 * across + along; ++ring) {
        add_ring(radius * std::min({ring / across, 1.0, (2 * across + along - ring) / across}),
                 std::lerp(bottom, top, std::clamp((ring - across) / along, 0.0, 1.0)));
    }
    return {std::move(mesh), true};
}

Surface Surface::sphere(const Point& centre, double radius, double cell) {
    check_size(radius > 0 && std::isfinite(length(vector(centre))) ? 4 * pi * radius * radius : 0,
               cell, 1.5);
    Mesh mesh = geodesic_sphere(
        static_cast<int>(std::max(3.0, steps(geodesic_edge * radius, edge_in_cells * cell))),
        radius);
    std::ranges::transform(mesh.vertices, mesh.vertices.begin(),
                           [&](const Point& at) { return point(vector(at) + vector(centre)); });
    return {std::move(mesh), true};
}

Surface Surface::of(Mesh mesh, bool closed, double cell) {
    Mesh kept{std::move(mesh.vertices)};
    for (const Triangle& triangle : mesh.triangles) {
        if (std::ranges::max(triangle) >= kept.vertices.size()) {
            throw InputError("a triangle names a vertex that the mesh lacks");
        }
        kept.triangles.push_back(triangle);
        if (length(area_vector(kept, kept.triangles.size() - 1)) == 0) {
            kept.triangles.pop_back();
        }
    }
    repair::drop_unused_vertices(kept);
    check_size(kept.triangles.empty() ? 0 : summarise(kept).area, cell, 3);
    if (std::isfinite(cell)) {
        kept = refine(kept, edge_in_cells * cell);
        kept.faces.clear();
    }
    return {std::move(kept), closed};
}

Surface Surface::grown() const {
    if (!closed) {
        throw InputError("Love's currents need a closed surface");
    }
    // A vertex goes along the mean of its faces' normals, each by its angle there, and so far that
    // the faces move by one side.
    std::vector<Vector3> normals(mesh.vertices.size());
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        const auto corners = mesh.corners(triangle);
        const Vector3 normal = area_vector(mesh, triangle);
        for (int corner = 0; corner < 3; ++corner) {
            const Vector3 at = vector(corners[corner]);
            const double angle =
                std::atan2(length(normal), dot(vector(corners[(corner + 1) % 3]) - at,
                                               vector(corners[(corner + 2) % 3]) - at));
            Vector3& sum = normals[mesh.triangles[triangle][corner]];
            sum = sum + angle * unit(normal);
        }
    }
    std::vector<double> cosines(normals.size(), 1);
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        for (const std::uint32_t vertex : mesh.triangles[triangle]) {
            cosines[vertex] = std::min(
                cosines[vertex], dot(unit(normals[vertex]), facets[mesh.face(triangle)].axis(2)));
        }
    }
    Mesh moved{mesh.vertices, mesh.triangles};
    for (std::size_t vertex = 0; vertex < normals.size(); ++vertex) {
        if (length(normals[vertex]) > 0) {
            moved.vertices[vertex] =
                point(vector(mesh.vertices[vertex]) +
                      side / std::max(cosines[vertex], 0.3) * unit(normals[vertex]));
        }
    }
    return of(std::move(moved), true, 1.2 * side);
}

std::optional<Vector3> Surface::flat_normal() const {
    const Vector3 normal = facets[0].axis(2);
    const auto in_plane = [&](const Pose& facet) {
        return std::abs(dot(normal, facet.position - facets[0].position)) < 1e-3 * side &&
               std::abs(dot(normal, facet.axis(2))) > 0.999;
    };
    return std::ranges::all_of(facets, in_plane) ? std::optional(normal) : std::nullopt;
}

} // namespace telar::antenna
