#include "shapes.hpp"

#include <telar/geometry/locate.hpp>
#include <telar/geometry/refine.hpp>
#include <telar/geometry/sphere.hpp>

using namespace telar;
using namespace telar::test;

TEST_CASE("locating points agrees with the winding number") {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> within(-0.9, 0.9);
    for (const Vector3& shift : {Vector3{}, Vector3{4e6, -7e6, 100}}) {
        const Mesh mesh = moved(spiky(geodesic_sphere(5), random), shift);
        const Locator locate(mesh);
        for (std::size_t trial = 0; trial < 500; ++trial) {
            Point at = point(shift + Vector3{within(random), within(random), within(random)});
            if (trial < mesh.vertices.size()) { // in line with a vertex
                at = {at[0], mesh.vertices[trial][1], mesh.vertices[trial][2]};
            }
            CHECK(locate(at).side ==
                  (winding_number(mesh, at) > 0.5 ? Side::inside : Side::outside));
        }
    }
}

TEST_CASE("rays through edges and vertices, and along faces, locate points rightly") {
    const Mesh block = refine(cube(), 0.4, Refinement::uniform);
    const Mesh mesh = joined(block, moved(block, {2, 0.5, 0.25}));
    const Locator locate(mesh);
    for (int index = 0; index < 27 * 15 * 15; ++index) {
        const auto eighths = [](int steps) { return (steps - 1) / 8.0; };
        const double x = eighths(index % 27);
        const double y = eighths(index / 27 % 15);
        const double z = eighths(index / 27 / 15);
        const double depth =
            std::max(0.5 - std::max({std::abs(x - 0.5), std::abs(y - 0.5), std::abs(z - 0.5)}),
                     0.5 - std::max({std::abs(x - 2.5), std::abs(y - 1), std::abs(z - 0.75)}));
        const Side off_surface = depth > 0 ? Side::inside : Side::outside;
        REQUIRE(locate({x, y, z}).side == (depth == 0 ? Side::surface : off_surface));
    }
}

TEST_CASE("a point on the surface is given its triangle, and one just off it is not") {
    const Mesh mesh = geodesic_sphere(6);
    const Locator locate(mesh);
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        const auto [a, b, c] = mesh.corners(triangle);
        const Vector3 on = 0.2 * vector(a) + 0.3 * vector(b) + 0.5 * vector(c);
        CHECK(locate(point(on)).side == Side::surface);
        CHECK(locate(point(on)).triangle == triangle);
        CHECK(locate(point(1.000001 * on)).side == Side::outside);
        CHECK(locate(point(0.999999 * on)).side == Side::inside);
        CHECK(std::ranges::count(mesh.corners(locate(a).triangle), a) == 1);
    }
    CHECK(locate({std::nan(""), 0, 0}).side == Side::outside);
    const Mesh empty;
    CHECK(Locator(empty)({0, 0, 0}).side == Side::outside);
}
