#include "shapes.hpp"

#include <telar/geometry/locate.hpp>
#include <telar/geometry/refine.hpp>
#include <telar/geometry/repair.hpp>
#include <telar/geometry/sphere.hpp>
#include <telar/io/mesh.hpp>

using namespace telar;
using namespace telar::test;

namespace {

/// Each triangle with vertices of its own, each moved by up to `noise` along every axis.
Mesh soup(const Mesh& mesh, double noise, std::mt19937& random) {
    std::uniform_real_distribution<double> unit(-1, 1);
    Mesh result;
    for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        for (const Point& corner : mesh.corners(triangle)) {
            result.vertices.push_back(
                point(vector(corner) + noise * Vector3{unit(random), unit(random), unit(random)}));
        }
        result.triangles.push_back({3 * triangle, 3 * triangle + 1, 3 * triangle + 2});
    }
    return result;
}

/// Cuts a triangle at a point of its first side, and closes the T-junction with a flat face.
void add_junction(Mesh& mesh, std::size_t triangle, double along) {
    const auto [a, b, c] = mesh.triangles[triangle];
    const auto middle = static_cast<std::uint32_t>(mesh.vertices.size());
    mesh.vertices.push_back(
        point((1 - along) * vector(mesh.vertices[a]) + along * vector(mesh.vertices[b])));
    mesh.triangles[triangle] = {a, middle, c};
    mesh.triangles.insert(mesh.triangles.end(), {{middle, b, c}, {a, b, middle}});
}

std::string refusal(Mesh mesh) {
    return message_of([&] { close_surface(mesh); });
}

bool accepted(Mesh mesh) {
    return refusal(std::move(mesh)) == "nothing was thrown";
}

/// Whether an edge of one mesh passes through a triangle of the other, trying every pair.
bool pierces(const Mesh& edges, const Mesh& faces, bool same) {
    const auto above = [](const Point& a, const Point& b, const Point& c, const Point& d) {
        return dot(cross(vector(b) - vector(a), vector(c) - vector(a)), vector(d) - vector(a)) > 0;
    };
    for (std::size_t side = 0; side < 3 * edges.triangles.size(); ++side) {
        const Point p = edges.corners(side / 3)[side % 3];
        const Point q = edges.corners(side / 3)[(side + 1) % 3];
        for (std::size_t triangle = 0; triangle < faces.triangles.size(); ++triangle) {
            const auto [a, b, c] = faces.corners(triangle);
            const bool shares = same && (p == a || p == b || p == c || q == a || q == b || q == c);
            if (!shares && above(a, b, c, p) != above(a, b, c, q) &&
                above(p, q, a, b) == above(p, q, b, c) && above(p, q, b, c) == above(p, q, c, a)) {
                return true;
            }
        }
    }
    return false;
}

} // namespace

TEST_CASE("close_surface leaves a clean mesh as it is, however it lies") {
    std::mt19937 random(3);
    for (int trial = 0; trial < 24; ++trial) {
        const Mesh shape = trial % 2 == 0 ? refine(cube(), 0.2) : spiky(geodesic_sphere(4), random);
        const double scale = std::pow(10.0, trial - 12);
        const Mesh clean = moved(trial % 8 == 0 ? shape : rotated(shape, random),
                                 {trial % 3 * 1e7 * scale, 0, 0}, scale);
        Mesh mesh = clean;
        const Repairs repairs = close_surface(mesh);
        CHECK(mesh.vertices == clean.vertices);
        CHECK(mesh.triangles == clean.triangles);
        CHECK(mesh.faces == clean.faces);
        CHECK(repairs.components == 1);
        CHECK(repairs.flipped_faces + repairs.welded_vertices + repairs.unused_vertices == 0);
    }
}

TEST_CASE("close_surface welds a soup, drops repeats and turns faces outwards") {
    std::mt19937 random(4);
    for (const double noise : {0.0, 1e-14, 1e-8, 1e-6}) {
        const Mesh clean = joined(spiky(geodesic_sphere(3), random), moved(cube(), {3, 0, 0}));
        Mesh mesh = clean;
        std::size_t turned = 0;
        for (Triangle& triangle : mesh.triangles) {
            if (random() % 2 == 0) {
                std::swap(triangle[0], triangle[1]);
                ++turned;
            }
        }
        mesh.triangles.insert(mesh.triangles.end(), {clean.triangles[5], mesh.triangles[9]});
        mesh.triangles.insert(mesh.triangles.begin(), {7, 7, 8});
        mesh = soup(mesh, noise, random);
        mesh.vertices.push_back({1e20, std::nan(""), 0});

        const Repairs repairs = close_surface(mesh);

        CHECK(watertight(mesh));
        CHECK(mesh.vertices.size() == clean.vertices.size());
        CHECK(repairs.welded_vertices == 3 * (clean.triangles.size() + 3) - clean.vertices.size());
        CHECK(repairs.unused_vertices == 1);
        CHECK(repairs.duplicate_faces == 2);
        CHECK(repairs.degenerate_faces == 1);
        CHECK(repairs.flipped_faces == turned);
        CHECK(repairs.components == 2);
        REQUIRE(mesh.triangles.size() == clean.triangles.size());
        for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
            CHECK(mesh.face(triangle) == triangle + 1);
            CHECK(length(area_vector(mesh, triangle) - area_vector(clean, triangle)) < 1e-5);
        }
    }
}

TEST_CASE("each body is oriented by its own volume, even far from the origin") {
    Mesh inward = moved(cube(), {3, 0, 0});
    for (Triangle& triangle : inward.triangles) {
        std::swap(triangle[1], triangle[2]);
    }
    Mesh mesh = moved(joined(cube(), inward), {1e9, -2e9, 3e9}, 0.125);
    CHECK(close_surface(mesh).flipped_faces == 12);
    CHECK(mesh.triangles == joined(cube(), cube()).triangles);
}

TEST_CASE("welding spares a true edge of a millionth of the body") {
    std::mt19937 random(5);
    Mesh plate = cube();
    for (Point& vertex : plate.vertices) {
        vertex[2] *= 1e-6;
    }
    Mesh mesh = soup(plate, 1e-9, random);
    CHECK(close_surface(mesh).slivers == 8);
    CHECK(mesh.vertices.size() == 8);
}

TEST_CASE("faces of no area go, and the surface stays closed and traceable") {
    std::mt19937 random(6);
    for (int trial = 0; trial < 60; ++trial) {
        const Mesh clean = rotated(geodesic_sphere(2), random);
        Mesh mesh = clean;
        for (int junction = 0; junction < 12; ++junction) { // several on one edge, some at its end
            add_junction(mesh, random() % 6,
                         junction % 4 == 3 ? 1 - 1e-10
                                           : std::uniform_real_distribution(0.5, 0.9)(random));
        }
        const auto [a, b, c] = mesh.triangles[40];
        mesh.vertices.push_back(point(0.5 * (vector(mesh.vertices[a]) + vector(mesh.vertices[b]))));
        mesh.triangles.push_back({a, b, static_cast<std::uint32_t>(mesh.vertices.size() - 1)});
        for (Point& vertex : mesh.vertices) {
            vertex = trial % 2 == 0 ? vertex : point(vector(vertex).as<float>().as<double>());
        }
        for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
            mesh.tags.push_back(static_cast<std::int32_t>(triangle));
        }
        const Mesh given = mesh;

        CHECK(close_surface(mesh).degenerate_faces >= 13);

        CHECK(watertight(mesh));
        CHECK(volume(mesh) == doctest::Approx(volume(clean)).epsilon(1e-6));
        for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
            const Vector3 area = area_vector(mesh, triangle);
            const Vector3 origin = area_vector(given, mesh.face(triangle));
            REQUIRE(length(area) > 1e-8);
            REQUIRE(dot(area, origin) > 0.99 * length(area) * length(origin));
            REQUIRE(mesh.tags[triangle] == mesh.face(triangle));
        }
    }
}

TEST_CASE("a surface that bounds no solid is refused, with faces and positions") {
    Mesh mesh = cube();
    SUBCASE("a hole") {
        mesh.triangles.pop_back();
        CHECK_HAS(refusal(mesh), "has a hole");
        CHECK_HAS(refusal(mesh), "In 3 places");
        CHECK_HAS(refusal(mesh), "face 2: the edge from (1, 0, 1) to (1, 1, 1)");
    }
    SUBCASE("two bodies on one edge") {
        CHECK_HAS(refusal(joined(mesh, moved(mesh, {1, 1, 0}))),
                  "faces 7, 17, 20, 10: the edge from (1, 1,");
    }
    SUBCASE("bodies that overlap or touch") {
        CHECK_HAS(refusal(joined(mesh, moved(mesh, {0.3, 0.4, 0.6}))), "intersects itself");
        CHECK_HAS(refusal(joined(mesh, moved(mesh, {1, 0.2, 0.3}, 0.5))), "intersects itself");
        CHECK(accepted(joined(mesh, moved(mesh, {1 + 1e-9, 0.2, 0.3}, 0.5))));
    }
    SUBCASE("a sheet with two sides") {
        mesh.triangles = {{0, 2, 3}, {0, 3, 1}, {0, 1, 2}, {1, 3, 2}};
        CHECK_HAS(refusal(mesh), "intersects itself");
    }
    SUBCASE("a projective plane") {
        mesh.triangles = {{0, 1, 2}, {0, 2, 3}, {0, 3, 4}, {0, 4, 5}, {0, 5, 1},
                          {1, 2, 4}, {2, 3, 5}, {3, 4, 1}, {4, 5, 2}, {5, 1, 3}};
        CHECK_HAS(refusal(mesh), "one-sided");
    }
    SUBCASE("one body inside another") {
        CHECK_HAS(refusal(joined(mesh, moved(mesh, {0.25, 0.25, 0.25}, 0.375))),
                  "face 12 at (0.375, 0.5, 0.25) is inside that of face 0");
    }
    SUBCASE("bad numbers") {
        CHECK_HAS(refusal({}), "0 triangles");
        CHECK_HAS(refusal(moved(mesh, {}, 0)), "no face of the mesh has an area");
        mesh.vertices[7][1] = std::nan("");
        CHECK_HAS(refusal(mesh), "face 2 has a corner at (1, nan, 1)");
        mesh.triangles[1][0] = 8;
        CHECK_HAS(refusal(mesh), "face 1 has vertex 8");
    }
}

TEST_CASE("self-intersection and nesting are found just when a search of all pairs finds them") {
    std::mt19937 random(7);
    std::normal_distribution<double> normal;
    const auto step = [&] { return Vector3{normal(random), normal(random), normal(random)}; };
    int refused = 0;
    for (int trial = 0; trial < 200; ++trial) {
        Mesh dented = spiky(geodesic_sphere(1 + trial % 2), random);
        const Mesh other = moved(rotated(cube(), random), 0.4 * step(), 0.15);
        const bool touching = pierces(dented, other, false) || pierces(other, dented, false);
        const bool nested = winding_number(dented, other.vertices[0]) > 0.5;
        CHECK(accepted(joined(dented, other)) == (!touching && !nested));

        dented.vertices[random() % dented.vertices.size()] = point(0.5 * step());
        CHECK(accepted(dented) == !pierces(dented, dented, true));
        refused += accepted(dented) ? 0 : 1;
    }
    CHECK(refused > 40);
    CHECK(refused < 160);
}

TEST_CASE("the head needs no repair, and the Cessna only turning, even as a soup") {
    const auto data = reference_data("acoustics");
    if (!data) {
        return;
    }
    Mesh head = io::read_mesh(*data / "head.ply");
    CHECK(close_surface(head).flipped_faces == 0);
    CHECK(head.vertices.size() == 8718);
    CHECK(head.triangles.size() == 17432);
    CHECK(Locator(head)({5, 0, 10}).side == Side::inside);

    std::mt19937 random(8);
    const Mesh given = io::read_mesh(*data / "cessna.msh");
    for (Mesh cessna : {given, soup(given, 1e-6, random)}) {
        CHECK(close_surface(cessna).flipped_faces == 23536);
        CHECK(cessna.vertices.size() == 11770);
        CHECK(cessna.faces.empty());
        CHECK(Locator(cessna)({2.6 / 0.3048, 0, 0.3 / 0.3048}).side == Side::inside);
    }
}
