// The discretisation and the solver, against the exact series.

#include "support.hpp"

using namespace telar;
using namespace telar::test;

TEST_CASE("the series gives the published pressures on a rigid sphere") {
    CHECK(std::abs(SphereSeries(1).surface({0, 0, 1}) - Phasor(0.03374875, -1.06758710)) < 1e-7);
    CHECK(std::abs(SphereSeries(pi).surface({1, 0, 0}) - Phasor(1.17524398, 0.18409786)) < 1e-7);
    CHECK(std::abs(SphereSeries(25).surface({0, 0, -1}) - Phasor(1.98385638, -0.18660522)) < 1e-7);
    CHECK(std::abs(SphereSeries(pi, 0.0, 2).surface({0, 0, 1}) - Phasor(-0.13940842, -0.02219178)) <
          1e-7);
}

TEST_CASE("rigid spheres have the expected errors and counts of iterations") {
    struct Row {
        int frequency;
        double wavenumber, error;
        int to_1e3, to_1e6;
    };
    Runtime runtime;
    for (const Row& row : {Row{8, pi, 0.0101, 11, 21},
                           {16, pi, 0.0045, 15, 29},
                           {8, 2 * pi, 0.0183, 9, 18},
                           {12, 11, 0.0170, 9, 19}}) {
        INFO(row.frequency, " at ka = ", row.wavenumber);
        const Surface sphere(geodesic_sphere(row.frequency));
        const SolveResult result = solve(runtime, sphere, at_wavenumber(row.wavenumber),
                                         {.residual = 1e-6, .knobs = {{"preconditioner", "none"}}});
        const double error =
            surface_error(sphere, result.solution.pressure[0], SphereSeries(row.wavenumber));
        CHECK(std::abs(error / row.error - 1) < 0.1);
        CHECK(std::abs(result.iterations() - row.to_1e6) <= 2);
        CHECK(
            std::abs(std::ranges::count_if(result.residuals[0], [](double r) { return r > 1e-3; }) -
                     row.to_1e3) <= 2);
        CHECK(solve(runtime, sphere, at_wavenumber(row.wavenumber)).iterations() < row.to_1e3);
    }
}

TEST_CASE("Burton-Miller passes through the irregular frequency, where the plain equation fails") {
    Runtime runtime;
    const Surface sphere(geodesic_sphere(8));
    std::array<double, 2> worst{};
    for (int step = 0; step <= 60; ++step) {
        const double wavenumber = 3.14 + 0.0005 * step;
        for (const int coupling : {0, 1}) {
            const SolveResult result = solve(runtime, sphere, at_wavenumber(wavenumber),
                                             {.residual = 1e-4,
                                              .coupling = 1.0 * coupling,
                                              .knobs = {{"preconditioner", "none"}}});
            worst[coupling] =
                std::max(worst[coupling], surface_error(sphere, result.solution.pressure[0],
                                                        SphereSeries(wavenumber)));
        }
    }
    CHECK(worst[0] > 0.05);
    CHECK(worst[1] < 0.0112);
}

TEST_CASE("absorbing, soft and pulsating spheres have the expected errors") {
    Runtime runtime;
    const Surface sphere(geodesic_sphere(8));
    const auto with = [&](const Condition& condition, Problem problem) {
        problem.conditions.assign(sphere.size(), condition);
        return solve(runtime, sphere, problem, {.residual = 1e-4}).solution;
    };
    const Phasor admittance(0.5, 0.3);
    const Solution absorbing = with({.admittance = admittance}, at_wavenumber(pi));
    CHECK(surface_error(sphere, absorbing.pressure[0], SphereSeries(pi, admittance)) < 1.1 * 0.015);

    const Solution soft = with({.pressure = 0}, at_wavenumber(pi));
    const SphereSeries series(pi, std::nullopt);
    CHECK(soft.pressure[0] == Values(sphere.size()));
    CHECK(relative_error(soft.gradient[0], [&](std::size_t index) {
              return series.surface_gradient(centroid(sphere.mesh(), index));
          }) < 1.1 * 0.021);

    const Phasor pulse = 1.2 * 343 * j * pi / (1.0 + j * pi);
    const Solution pulsating = with({.velocity = 1}, at_wavenumber(pi, {}));
    CHECK(distance(pulsating.pressure[0], Values(sphere.size(), pulse)) < 1.1 * 0.023);
    const Solution pressed = with({.pressure = pulse}, at_wavenumber(pi, {}));
    CHECK(distance(pressed.gradient[0], Values(sphere.size(), -j * pi * 343.0 * 1.2)) <
          1.1 * 0.023);
}

TEST_CASE("a sphere's scattered field and far field are the series', for any size and place") {
    Runtime runtime;
    const std::vector<Point> around = scattered_points(40, 1.2, 20);
    const std::vector<Point> directions = scattered_points(21, 1, 1);
    for (const auto& [radius, shift] : {std::pair{1.0, 0.0}, {1e-6, 0}, {50, 4e6}}) {
        for (const Phasor admittance : {Phasor(0), Phasor(0.5, 0.3)}) {
            const auto place = [radius = radius, shift = shift](Point& at) {
                at = point(radius * vector(at) + Vector3{shift, 0, 0});
            };
            Mesh mesh = geodesic_sphere(10);
            std::vector<Point> receivers = around;
            Point source{0, 0, 2};
            std::ranges::for_each(mesh.vertices, place);
            std::ranges::for_each(receivers, place);
            place(source);
            const Surface sphere(mesh);
            Problem problem = at_wavenumber(2 / radius, {.point_sources = {{source, radius}}});
            problem.conditions.assign(sphere.size(), {admittance});
            const Solution solution = solve(runtime, sphere, problem).solution;
            const SphereSeries series(2, admittance, 2);
            CHECK(relative_error(
                      field(runtime, sphere, solution, receivers).scattered[0],
                      [&](std::size_t index) { return series.scattered(around[index]); }) < 0.015);
            CHECK(relative_error(far_field(runtime, sphere, solution, directions)[0],
                                 [&, r = radius, x = shift](std::size_t index) {
                                     return series.far_field(directions[index]) *
                                            std::polar(r, 2 / r * x * directions[index][0]);
                                 }) < 0.015);
        }
    }
}

TEST_CASE("a graded sphere at a low frequency is right, and its cost is nearly linear") {
    Runtime runtime;
    const Surface sphere(graded_sphere(16, 5));
    const SolveResult result = solve(runtime, sphere, at_wavenumber(0.1));
    CHECK(std::stoi(result.choices.at("levels")) >= 3);
    CHECK(surface_error(sphere, result.solution.pressure[0], SphereSeries(0.1)) < 0.003);
    const auto cost = [](int frequency) {
        return forecast(Surface(graded_sphere(frequency, 5)), at_wavenumber(0.1));
    };
    CHECK(cost(100).flops < 13 * cost(32).flops);
    CHECK(cost(100).memory_bytes < 13 * cost(32).memory_bytes);
}
