#include "support.hpp"

#include <telar/geometry/angles.hpp>
#include <telar/geometry/repair.hpp>
#include <telar/tasks/antenna/coverage.hpp>
#include <telar/tasks/antenna/outlook.hpp>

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
    CHECK(Outlook(small, scan).complete());
    CHECK(coverage.coarse.empty());

    // The same sphere by θ from −180° to 180° and φ to 180°.
    Scan turned{metre_wave};
    for (int index = 0; index < 37 * 7; ++index) {
        const auto [column, row] = std::div(index, 37);
        turned.samples.push_back(spherical_pose(10 * row - 180, 30 * column, 3));
    }
    const Coverage other(small, turned);
    CHECK(Outlook(small, turned).complete());
    CHECK(other.areas[37 + 27] == doctest::Approx(coverage.areas[118]));

    Scan plane{metre_wave, bench::planar_grid(6, 2, 13)};
    plane.samples.push_back(plane.samples[80]);
    const std::vector<double> areas = Coverage(small, plane).areas;
    CHECK(areas[0] == doctest::Approx(areas[50]));
    CHECK(areas[80] == doctest::Approx(areas[50] / 2));
}

TEST_CASE("a scan knows which step it needs") {
    const Coverage plane(small, {metre_wave, bench::planar_grid(6, 2, 9)});
    CHECK(plane.shape == Coverage::Shape::plane);
    CHECK(plane.sector.value_or(0) == doctest::Approx(45));
    REQUIRE(plane.coarse.size() == 1);
    CHECK(plane.coarse[0].step == doctest::Approx(0.75));
    const Coverage sphere(small, {metre_wave, bench::spherical_grid(10, 18, 6)});
    REQUIRE(sphere.coarse.size() == 1);
    CHECK(sphere.coarse[0].along == "φ");
    CHECK(sphere.coarse[0].needed == doctest::Approx(180 / (2 * pi * std::sqrt(0.5))));
}

TEST_CASE("a scan of any shape sees what it surrounds, and no more") {
    const auto sees = [](const Outlook& outlook, double theta, double phi) {
        return outlook.sees(vector(direction(theta, phi)));
    };
    for (const int count : {13, 101}) {
        Scan scan{metre_wave, bench::planar_grid(6, 2, count)};
        const Outlook plane(small, scan);
        CHECK((sees(plane, 0, 0) && sees(plane, 43, 90) && !sees(plane, 46, 90) &&
               !sees(plane, 170, 0)));
        CHECK((plane.sees_point({0, 1, 3}) && !plane.sees_point({0, 0, -3})));
        // Tilted by 37° about y, and shaken.
        for (int index = 0; auto& [at, u, v] : scan.samples) {
            at = Vector3{0.8 * at.x + 0.6 * at.z, at.y, 0.8 * at.z - 0.6 * at.x} +
                 0.07 * std::sin(++index) * Vector3{1, 1, 1};
        }
        const Outlook tilted(small, scan);
        CHECK((sees(tilted, 37, 0) && sees(tilted, 70, 0) && !sees(tilted, 90, 0) &&
               !sees(tilted, 20, 180)));
    }
    const Surface wide = Surface::box(cube(3), 1);
    const auto without = [&](const auto& lacks) {
        Scan scan{metre_wave, bench::spherical_grid(10, 36, 72)};
        std::ranges::transform(
            scan.samples, std::back_inserter(scan.weights),
            [&](const Pose& pose) { return lacks(0.1 * pose.position) ? 0 : 1; });
        return Outlook(wide, scan);
    };
    CHECK(without([](const Vector3&) { return false; }).complete());
    const Outlook half = without([](const Vector3& at) { return at.z < -1e-9; });
    CHECK((sees(half, 75, 10) && !sees(half, 85, 10)));
    const Outlook band = without([](const Vector3& at) { return at.z > 0.6 && at.z < 0.99; });
    CHECK((sees(band, 90, 0) && !sees(band, 30, 0)));
    const Outlook tube = without([](const Vector3& at) { return std::abs(at.y) > 0.8; });
    CHECK((sees(tube, 0, 0) && !sees(tube, 90, 90)));
    CHECK(!sees(without([](const Vector3& at) { return std::abs(at.y) > 1e-9; }), 40, 0));
    CHECK(!sees(without([](const Vector3& at) { return std::abs(at.x * at.y) > 1e-9; }), 60, 45));
    CHECK(Outlook(small, {metre_wave, spiral(3, 300)}).complete());
    // A rod needs few cuts round itself.
    CHECK(Outlook(Surface::box({{-0.2, -0.2, -8}, {0.2, 0.2, 8}}, 1),
                  {metre_wave, bench::spherical_grid(40, 90, 12)})
              .complete());
}
