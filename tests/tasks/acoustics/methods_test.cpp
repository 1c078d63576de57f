// The fast methods, against the dense one.

#include "support.hpp"

using namespace telar;
using namespace telar::test;

namespace {

Problem with_sources(double wavenumber, std::size_t count) {
    Problem problem = at_wavenumber(wavenumber);
    for (const Point& position : scattered_points(count - 1, 1.5, 3)) {
        problem.incidents.push_back({.point_sources = {{position, {1, 2}}}});
    }
    return problem;
}

/// Any values serve to compare sums.
Solution random_solution(const Surface& surface, double wavenumber, std::size_t count, bool rigid) {
    std::mt19937 random(3);
    std::normal_distribution<double> normal;
    Solution solution{at_wavenumber(wavenumber).frequency};
    solution.pressure.assign(count, Values(surface.size()));
    solution.gradient.assign(rigid ? 0 : count, Values(surface.size()));
    for (auto* layer : {&solution.pressure, &solution.gradient}) {
        for (Values& values : *layer) {
            std::ranges::generate(values,
                                  [&] { return Phasor(1 + normal(random), normal(random)); });
        }
    }
    return solution;
}

} // namespace

TEST_SUITE("graphs") {
    TEST_CASE("each method solves a sphere as the series and the dense method do") {
        Runtime runtime;
        const Surface sphere(geodesic_sphere(8));
        Problem problem = with_sources(2 * pi, 2);
        const SolveResult dense =
            solve(runtime, sphere, problem, {.residual = 2e-5, .knobs = {{"method", "dense"}}});
        CHECK(surface_error(sphere, dense.solution.pressure[0], SphereSeries(2 * pi)) ==
              doctest::Approx(0.0183).epsilon(2e-4));
        for (const tuning::Settings& knobs :
             {tuning::Settings{
                  {"method", "multilevel"}, {"near", "recomputed"}, {"precision", "single"}},
              {{"method", "fmm-fft"}, {"placement", "thesis"}}}) {
            const SolveResult fast =
                solve(runtime, sphere, problem,
                      {.tolerance = 1e-4, .residual = 2e-5, .knobs = knobs, .group_size = 0.24});
            CHECK(fast.choices.at("method") == knobs.at("method"));
            for (std::size_t side = 0; side < problem.incidents.size(); ++side) {
                CHECK(distance(fast.solution.pressure[side], dense.solution.pressure[side]) < 1e-4);
            }
            problem.incidents.resize(1);
        }
    }

    TEST_CASE("each method gives the same field, to 1e-4") {
        Runtime runtime;
        const Surface sphere(geodesic_sphere(5));
        const std::vector<Point> receivers = scattered_points(301, 1.01, 7);
        const Solution solution = random_solution(sphere, 3, 2, false);
        const FieldResult exact =
            field(runtime, sphere, solution, receivers, {1e-6, {{"method", "bmvp"}}});
        for (const char* method :
             {"bmvp", "mmvp", "small-blocks", "big-blocks", "heterogeneous", "fmm"}) {
            INFO(std::string(method));
            const FieldResult result =
                field(runtime, sphere, solution, receivers, {1e-4, {{"method", method}}});
            CHECK(result.choices.at("precision") == "single");
            CHECK(distance(result.scattered[0], exact.scattered[0]) < 1e-4);
            CHECK(distance(result.scattered[1], exact.scattered[1]) < 1e-4);
        }
        const Point far{0, 0.6e6, 0.8e6};
        const Phasor pattern = far_field(runtime, sphere, solution, {{{0, 0.6, 0.8}}})[1][0];
        CHECK(distance(field(runtime, sphere, solution, {&far, 1}).scattered[1],
                       {pattern * std::polar(1e-6, -3e6)}) < 1e-3);
    }
}

TEST_CASE("the error follows the tolerance, at high and low frequency") {
    Runtime runtime;
    const Surface sphere(geodesic_sphere(10));
    for (const double wavenumber : {0.05, 9.0}) {
        const Problem problem = at_wavenumber(wavenumber);
        const Values exact = solve(runtime, sphere, problem,
                                   {1e-7, 1e-9, 1, 500, 0, 0, nullptr, {{"method", "dense"}}})
                                 .solution.pressure[0];
        for (const double tolerance : {1e-2, 1e-3, 1e-4, 1e-6}) {
            INFO("ka = ", wavenumber, " to ", tolerance);
            const SolveResult result = solve(runtime, sphere, problem,
                                             {.tolerance = tolerance,
                                              .residual = std::min(tolerance / 5, 1e-4),
                                              .knobs = {{"method", "multilevel"}},
                                              .group_size = 0.04 * wavenumber});
            CHECK(std::stoi(result.choices.at("levels")) >= 2);
            const double error = distance(result.solution.pressure[0], exact);
            CHECK(error < tolerance);
            CHECK(result.product_error > error / 20);
        }
    }
}

TEST_CASE("translation by FFT equals the direct one to rounding, with or without its spectrum") {
    Runtime runtime;
    const Surface sphere(geodesic_sphere(12));
    const Problem problem = with_sources(11, 2);
    SolveOptions options{
        .knobs = {{"method", "fmm"}, {"precision", "double"}, {"near", "recomputed"}},
        .group_size = 0.5};
    const Values direct = solve(runtime, sphere, problem, options).solution.pressure[1];
    options.knobs["method"] = "fmm-fft";
    const SolveResult kept = solve(runtime, sphere, problem, options);
    options.memory_bytes = 18 << 20;
    const SolveResult lean = solve(runtime, sphere, problem, options);
    CHECK(kept.choices.at("top") == "fft");
    CHECK(lean.choices.at("top") == "lean-fft");
    CHECK(distance(kept.solution.pressure[1], direct) < 1e-12);
    CHECK(distance(lean.solution.pressure[1], direct) < 1e-12);
}

TEST_CASE("many configurations get the answers that each gets alone") {
    Runtime runtime;
    const Surface sphere(geodesic_sphere(6));
    Problem problem = with_sources(4, 19);
    problem.incidents[2] = {};
    const SolveOptions options{
        .tolerance = 1e-4, .residual = 1e-5, .knobs = {{"method", "multilevel"}}};
    const SolveResult all = solve(runtime, sphere, problem, options);
    CHECK(all.residuals[2] == std::vector{0.0});
    CHECK(all.solution.pressure[2] == Values(sphere.size()));
    const std::vector<Point> receivers = scattered_points(50, 2, 40);
    const FieldResult fields = field(runtime, sphere, all.solution, receivers, {1e-4});
    for (const std::size_t index : {0, 15, 18}) {
        const Solution one =
            solve(runtime, sphere, {problem.frequency, {}, {problem.incidents[index]}}, options)
                .solution;
        CHECK(distance(all.solution.pressure[index], one.pressure[0]) < 1e-4);
        CHECK(distance(fields.scattered[index],
                       field(runtime, sphere, one, receivers, {1e-4}).scattered[0]) < 2e-4);
    }
}

TEST_CASE("the field of more configurations than one task takes is right from afar") {
    Runtime runtime;
    const Surface sphere(geodesic_sphere(4));
    const Solution solution = random_solution(sphere, 2, 131, true);
    const std::vector<Point> receivers = scattered_points(100, 8, 20);
    const FieldResult exact =
        field(runtime, sphere, solution, receivers, {1e-6, {{"method", "mmvp"}}});
    for (const char* method : {"big-blocks", "fmm"}) {
        const FieldResult result =
            field(runtime, sphere, solution, receivers, {1e-3, {{"method", method}}});
        for (const std::size_t index : {0, 127, 130}) {
            CHECK(distance(result.scattered[index], exact.scattered[index]) < 1e-3);
        }
    }
}

TEST_CASE("a source inside a graded body is reproduced outside, with its gradient") {
    Runtime runtime;
    const Surface body(graded_sphere(12, 1.5));
    const Incident inside{.point_sources = {{{0.1, 0, 0.3}}}};
    const Solution solution =
        solve(runtime, body, radiating_like(body.mesh(), inside, 150)).solution;
    const double k = solution.fluid.wavenumber(150);
    const std::vector<Point> receivers = scattered_points(200, 1.05, 3);
    for (const char* method : {"bmvp", "fmm"}) {
        const FieldResult result =
            field(runtime, body, solution, receivers, {1e-3, {{"method", method}}, true});
        CHECK(relative_error(result.scattered[0], [&](std::size_t index) {
                  return inside.pressure(k, receivers[index]);
              }) < 0.02);
        for (int axis = 0; axis < 3; ++axis) {
            Values part;
            std::ranges::transform(result.gradient[0], std::back_inserter(part),
                                   [&](auto all) { return all[axis]; });
            CHECK(relative_error(part, [&](std::size_t index) {
                      return inside.gradient(k, receivers[index])[axis];
                  }) < 0.03);
        }
    }
}

TEST_CASE("a tetrahedron is solved densely whatever the method, and no receivers have no field") {
    Runtime runtime;
    const Surface body({{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                        {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}});
    const SolveResult result =
        solve(runtime, body, at_wavenumber(1e-3), {.knobs = {{"method", "fmm-fft"}}});
    CHECK(result.choices.at("method") == "dense");
    CHECK(distance(result.solution.pressure[0], Values(4, 1)) < 2e-3);
    CHECK(field(runtime, body, result.solution, {}).scattered == std::vector<Values>(1));
}

TEST_CASE("a solve that does not converge throws what it reached, and bad input is named") {
    Runtime runtime;
    const Surface sphere(geodesic_sphere(4));
    const Problem good = at_wavenumber(2);
    try {
        solve(runtime, sphere, good, {.most_iterations = 2});
        FAIL("it returned");
    } catch (const NotConverged& error) {
        CHECK(error.reached.iterations() == 2);
        CHECK(error.reached.residual() > 1e-3);
        CHECK(error.reached.solution.pressure[0].size() == sphere.size());
    }
    const auto refusal = [&](const Problem& problem, const SolveOptions& options = {}) {
        return message_of<Error>([&] { solve(runtime, sphere, problem, options); });
    };
    CHECK_HAS(refusal(at_wavenumber(-1)), "the frequency");
    CHECK_HAS(refusal(at_wavenumber(NAN)), "the frequency");
    CHECK_HAS(refusal(at_wavenumber(2000)), "check its unit");
    CHECK_HAS(refusal(at_wavenumber(2, {.plane_waves = {{{0, 0, 2}}}})), "direction");
    CHECK_HAS(refusal({100, {}, {{}}, {{}}}), "1 conditions for 320 triangles");
    CHECK_HAS(refusal(good, {.tolerance = 1e-12}), "the tolerance");
    CHECK_HAS(refusal(good, {.tolerance = 1e-6, .knobs = {{"precision", "single"}}}),
              "single precision");
    CHECK_HAS(refusal(good, {.knobs = {{"method", "magic"}}}), "magic");
    CHECK_HAS(refusal(good, {.memory_bytes = 1000}), "memory");
    Mesh inward = geodesic_sphere(2);
    std::ranges::for_each(inward.triangles, std::ranges::reverse);
    CHECK_HAS(message_of([&] { const Surface surface(inward); }), "inwards");
}
