#include "shapes.hpp"

#include <telar/geometry/sphere.hpp>
#include <telar/geometry/summary.hpp>

using namespace telar;
using namespace telar::test;

TEST_CASE("a geodesic sphere is closed, outward and round, and tends to the sphere's area") {
    for (const int frequency : {1, 2, 3, 4, 17}) {
        const Mesh mesh = geodesic_sphere(frequency, 2.5);
        CHECK(mesh.triangles.size() == 20 * frequency * frequency);
        CHECK(mesh.vertices.size() == 10 * frequency * frequency + 2);
        CHECK(watertight(mesh));
        CHECK(winding_number(mesh, {0.1, 0.2, 0.3}) == doctest::Approx(1));
        CHECK(std::ranges::all_of(mesh.vertices, [](const Point& vertex) {
            return std::abs(length(vector(vertex)) - 2.5) < 1e-14;
        }));
        const double lost = 1 - summarise(mesh).area / (4 * std::numbers::pi * 2.5 * 2.5);
        CHECK(lost > 0);
        CHECK(lost < 0.32 / (frequency * frequency));
    }
}

TEST_CASE("a sphere of no size, or of too many triangles, is refused") {
    CHECK_THROWS_AS(geodesic_sphere(0), InputError);
    CHECK_THROWS_AS(geodesic_sphere(3, -1), InputError);
    CHECK_HAS(message_of([] { geodesic_sphere(100'000); }), "2e+11 triangles");
    CHECK_HAS(message_of([] { check_mesh_size(1e9, 1e9); }), "this machine has");
}

TEST_CASE("a mesh's summary has its box, its area and its edges") {
    Mesh mesh = moved(cube(), {1, 2, 3}, 2);
    mesh.vertices.push_back({99, 99, 99});
    const MeshSummary summary = summarise(mesh);
    CHECK(summary.box.low == Point{1, 2, 3});
    CHECK(summary.box.high == Point{3, 4, 5});
    CHECK(summary.area == 24);
    CHECK(summary.shortest_edge == 2);
    CHECK(summary.longest_edge == std::sqrt(8));
    CHECK(summary.mean_edge == doctest::Approx((4 + std::sqrt(8)) / 3));
}
