// Problems that a small residual, or a value at a centroid, would get wrong.

#include "support.hpp"

#include <telar/codelets/blocks/waves/spectrum.hpp>
#include <telar/geometry/openness.hpp>
#include <telar/geometry/repair.hpp>

using namespace telar;
using namespace telar::test;

namespace {

/// A shell between the radii 0.9 and 1, with a hole of this half angle about +z.
Mesh bottle(double hole) {
    constexpr std::uint32_t around = 16;
    constexpr int along = 24;
    std::vector<Phasor> profile; // height, and distance from the axis
    const auto angle = [&](int step) {
        return hole + (pi - hole) * std::pow(1.0 * step / along, 1.7);
    };
    for (int step = along; step >= 0; --step) {
        profile.push_back(std::polar(1.0, angle(step)));
    }
    for (int step = 0; step <= along; ++step) {
        profile.push_back(std::polar(0.9, angle(step)));
    }
    Mesh mesh;
    for (std::uint32_t index = 0; index < around * profile.size(); ++index) {
        const Phasor across =
            profile[index / around].imag() * std::polar(1.0, 2 * pi * index / around);
        mesh.vertices.push_back({across.real(), across.imag(), profile[index / around].real()});
        if (const std::uint32_t next = index - index % around + (index + 1) % around;
            index >= around) {
            mesh.triangles.push_back({index - around, next - around, next});
            mesh.triangles.push_back({index - around, next, index});
        }
    }
    close_surface(mesh);
    return mesh;
}

} // namespace

TEST_CASE("a bottle is no more open than its neck, and a ball wholly") {
    CHECK(openness(geodesic_sphere(9)) == 1);
    CHECK(openness(bottle(1.2)) > 0.1);
    CHECK(openness(bottle(0.3)) < 0.023); // the neck's share of the wall
    CHECK(openness(bottle(0.05)) < 0.001);
}

TEST_CASE("the default finds a resonator's field below its resonance") {
    Runtime runtime;
    const Surface body(bottle(0.05));
    const std::vector<Point> centre{{0, 0, 0}};
    const auto inside = [&](const SolveOptions& options) {
        const Solution solution = solve(runtime, body, at_wavenumber(0.08), options).solution;
        return 1.0 + field(runtime, body, solution, centre).scattered[0][0];
    };
    const Phasor right = inside({.tolerance = 1e-5});
    CHECK(std::abs(right) > 1.3);
    CHECK(std::abs(inside({}) - right) < 0.01 * std::abs(right));
}

TEST_CASE("a source much closer to the surface than an edge is long radiates as the series says") {
    Runtime runtime;
    const Surface sphere(geodesic_sphere(12));
    const Vector3 foot = vector(centroid(sphere.mesh(), 700));
    const Vector3 axis = 1 / length(foot) * foot;
    const std::vector<Point> directions = scattered_points(30, 1, 1);
    for (const double gap : {1e-4, 2e-3, 0.02}) {
        INFO(gap);
        const Vector3 source = foot + gap * axis;
        const Solution solution =
            solve(runtime, sphere, at_wavenumber(2, {.point_sources = {{point(source)}}})).solution;
        const SphereSeries series(2, 0.0, 1 + gap);
        CHECK(relative_error(
                  far_field(runtime, sphere, solution, directions)[0], [&](std::size_t index) {
                      const double cosine = dot(axis, vector(directions[index]));
                      return series.far_field({std::sqrt(1 - cosine * cosine), 0, cosine});
                  }) < 0.1);
    }
}

TEST_CASE("a sphere far below the wavelength scatters as the series says, by either sum") {
    Runtime runtime;
    const Surface sphere(geodesic_sphere(8));
    const std::vector<Point> directions = scattered_points(20, 1, 1);
    const std::vector<Point> receivers = scattered_points(20, 5, 30);
    for (const double wavenumber : {1e-2, 1e-4}) {
        INFO(wavenumber);
        const Solution solution = solve(runtime, sphere, at_wavenumber(wavenumber)).solution;

        CHECK(relative_error(
                  far_field(runtime, sphere, solution, directions)[0], [&](std::size_t index) {
                      // Rayleigh's formula.
                      return wavenumber * wavenumber * (directions[index][2] / 2 - 1.0 / 3);
                  }) < 0.02);
        const Values direct = field(runtime, sphere, solution, receivers).scattered[0];
        CHECK(distance(field(runtime, sphere, solution, receivers, {1e-3, {{"method", "fmm"}}})
                           .scattered[0],
                       direct) < 2e-3);
    }
}

TEST_CASE("two bodies far apart are solved, and a far receiver does not slow the near ones") {
    Runtime runtime({.gpus = 0});
    Mesh pair = geodesic_sphere(8);
    const Surface one(pair);
    for (const auto& [x, y, z] : one.mesh().vertices) {
        pair.vertices.push_back({x + 3000, y + 3000, z + 3000});
    }
    for (const auto& [a, b, c] : one.mesh().triangles) {
        const auto first = static_cast<std::uint32_t>(one.mesh().vertices.size());
        pair.triangles.push_back({first + a, first + b, first + c});
    }
    const Solution alone = solve(runtime, one, at_wavenumber(3)).solution;
    Values first =
        solve(runtime, Surface(pair), at_wavenumber(3), {.knobs = {{"method", "multilevel"}}})
            .solution.pressure[0];
    first.resize(one.size());
    CHECK(distance(first, alone.pressure[0]) < 3e-3);

    std::vector<Point> receivers = scattered_points(20'000, 1.5, 3);
    receivers[7] = {0, 0, 1e5};
    const FieldResult result = field(runtime, one, alone, receivers);
    CHECK(result.choices.at("method") == "fmm");
    for (const std::size_t index : {6, 7, 8}) {
        CHECK(distance({result.scattered[0][index]},
                       field(runtime, one, alone, {&receivers[index], 1}).scattered[0]) < 3e-3);
    }
}

TEST_CASE("a spectrum has room for its last wave, whatever its shape") {
    for (const waves::Spectrum shape : {waves::Spectrum{13, 24}, {4, 32}, {1, 8}}) {
        CHECK(waves::Spectrum::place(shape.plane() - 1, 3) + waves::Spectrum::block <
              shape.numbers());
    }
}

TEST_CASE("the answer is linear in any amplitude, and a solution with NaN gives no field") {
    Runtime runtime;
    const Surface sphere(geodesic_sphere(3));
    const std::vector<Point> receiver{{0, 0, 3}};
    const auto with = [&](double amplitude) {
        return solve(runtime, sphere, at_wavenumber(1, {.plane_waves = {{{0, 0, 1}, amplitude}}}))
            .solution;
    };
    const Values unit = field(runtime, sphere, with(1), receiver).scattered[0];
    for (const double amplitude : {1e-50, 1e50}) {
        CHECK(distance(
                  {field(runtime, sphere, with(amplitude), receiver).scattered[0][0] / amplitude},
                  unit) < 1e-3);
    }
    for (const std::size_t index : {0, 5}) {
        Solution broken = with(1);
        broken.pressure.resize(6, Values(broken.pressure[0]));
        broken.pressure[index][9] = NAN;
        CHECK_THROWS_AS(field(runtime, sphere, broken, receiver), NumericalError);
    }
}
