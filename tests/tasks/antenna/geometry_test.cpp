#include "support.hpp"

#include <telar/geometry/angles.hpp>
#include <telar/geometry/repair.hpp>
#include <telar/tasks/antenna/coverage.hpp>

#include <numeric>

using namespace telar;
using namespace telar::antenna;
using namespace telar::test;
using std::numbers::pi;

namespace {

/// By Gauss's theorem, which needs the centroids, the normals and the areas.
double volume(const Surface& surface) {
    double sum = 0;
    for (std::size_t facet = 0; const Pose& pose : surface.facets) {
        sum += dot(pose.position, pose.axis(2)) * surface.areas[facet++] / 3;
    }
    return sum;
}

const Surface small = Surface::box(cube(1), 0.25);

} // namespace

TEST_CASE("the antenna's surfaces are closed, outward and as fine as asked") {
    const std::vector<std::tuple<Surface, double, double>> shapes{
        {Surface::box({{1, 2, 3}, {1.5, 3, 3.1}}, 0.2), 0.05, 1e-12},
        {Surface::box({{0, 0, 0}, {0.1, 0.1, 1}}, 0.2), 0.01, 1e-12},
        {Surface::cylinder(1, -1, 2, 0.2), 3 * pi, 0.01},
        {Surface::sphere({1, 0, 2}, 1, 0.2), 4 * pi / 3, 0.03},
        {Surface::of(small.mesh, true, 0.2), 1, 1e-12},
        {Surface::box(cube(1), 0.125).grown(), std::pow(1.25, 3), 1e-9}};
    for (const auto& [surface, exact, tolerance] : shapes) {
        CHECK(std::abs(volume(surface) / exact - 1) < tolerance);
        CHECK(surface.side <= 0.2 * 1.1);
        Mesh mesh = surface.mesh;
        const Repairs repairs = close_surface(mesh);
        CHECK(repairs.welded_vertices + repairs.unused_vertices + repairs.flipped_faces +
                  repairs.degenerate_faces ==
              0);
    }
    CHECK(Surface::box(cube(4), 4.0 / 17).facets.size() == 1734);
}

TEST_CASE("a flat box is one open plane, whose normal is its axis") {
    for (int axis = 0; axis < 3; ++axis) {
        Box box{{1, 2, 3}, {2, 4, 6}};
        box.high[axis] = box.low[axis];
        const Surface plane = Surface::box(box, 0.5);
        CHECK(!plane.closed);
        CHECK(plane.bounds.low == box.low);
        CHECK(plane.bounds.high == box.high);
        CHECK(point(plane.flat_normal().value_or(Vector3{}))[axis] == doctest::Approx(1));
        CHECK(plane.facets.size() == 24 / (axis + 1));
        CHECK_HAS(message_of([&] { plane.grown(); }), "closed surface");
    }
    CHECK(!small.flat_normal());
    CHECK_HAS(message_of([] { Surface::box({{0, 0, 0}, {1, 0, 0}}, 0.1); }), "area above zero");
    CHECK_HAS(message_of([] { Surface::box({{0, 0, 0}, {1e9, 1e-9, 1e-9}}, 0.1); }), "takes over");
    CHECK(Surface::of({{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {2, 0, 0}}, {{0, 1, 2}, {0, 1, 3}}}, false)
              .facets.size() == 1);
}

TEST_CASE("samples that repeat share their area, and a pole has its cap") {
    const Scan scan{metre_wave, bench::spherical_grid(3, 18, 12)};
    const Coverage coverage(small, scan);
    const auto share = [&](std::size_t first, std::size_t count) {
        return std::reduce(&coverage.areas[first], &coverage.areas[first] + count) /
               std::reduce(coverage.areas.begin(), coverage.areas.end());
    };
    CHECK(share(0, 13) == doctest::Approx((1 - std::cos(5 * pi / 180)) / 2));
    CHECK(share(117, 13) == doctest::Approx(std::sin(5 * pi / 180)));
    CHECK(share(117, 1) == doctest::Approx(share(118, 1) / 2));
    CHECK(coverage.complete());
    CHECK(coverage.coarse.empty());

    // The same sphere by θ from −180° to 180° and φ to 180°.
    Scan turned{metre_wave};
    for (int index = 0; index < 37 * 7; ++index) {
        const auto [column, row] = std::div(index, 37);
        turned.samples.push_back(spherical_pose(10 * row - 180, 30 * column, 3));
    }
    const Coverage other(small, turned);
    CHECK(other.complete());
    CHECK(other.areas[37 + 27] == doctest::Approx(coverage.areas[118]));

    Scan plane{metre_wave, bench::planar_grid(6, 2, 13)};
    plane.samples.push_back(plane.samples[80]);
    const std::vector<double> areas = Coverage(small, plane).areas;
    CHECK(areas[0] == doctest::Approx(areas[50]));
    CHECK(areas[80] == doctest::Approx(areas[50] / 2));
}

TEST_CASE("a scan knows what it sees, and which step it needs") {
    const Coverage plane(small, {metre_wave, bench::planar_grid(6, 2, 9)});
    CHECK(plane.shape == Coverage::Shape::plane);
    CHECK(plane.sector.value_or(0) == doctest::Approx(45));
    CHECK(plane.sees(vector(direction(44, 90))));
    CHECK(!plane.sees(vector(direction(46, 90))));
    CHECK(!plane.sees(vector(direction(170, 0))));
    REQUIRE(plane.coarse.size() == 1);
    CHECK(plane.coarse[0].step == doctest::Approx(0.75));

    Scan cap{metre_wave, bench::spherical_grid(10, 18, 6)};
    cap.samples.resize(70);
    const Coverage half(small, cap);
    CHECK(half.sees(vector(direction(85, 10))));
    CHECK(!half.sees(vector(direction(89, 10))));
    REQUIRE(half.coarse.size() == 1);
    CHECK(half.coarse[0].along == "φ");
    CHECK(half.coarse[0].needed == doctest::Approx(180 / (2 * pi * std::sqrt(0.5))));

    Scan tube{metre_wave};
    for (int index = 0; index < 24 * 13; ++index) {
        const auto [row, column] = std::div(index, 24);
        tube.samples.push_back({vector(direction(90, 15 * column)) +
                                vector(direction(90, 15 * column)) +
                                Vector3{0, 0, 0.5 * (row - 6)}});
    }
    const Coverage cylinder(small, tube);
    CHECK(cylinder.shape == Coverage::Shape::cylinder);
    CHECK(cylinder.sees(vector(direction(50, 0))));
    CHECK(!cylinder.sees(vector(direction(40, 0))));
    CHECK(!cylinder.sees({0, 0, 1}));
    CHECK(Coverage(small, {metre_wave, spiral(3, 300)}).complete());
}
