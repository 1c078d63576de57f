// The parts of an equation's struct that no built-in one has, and runs that go wrong.

#include "equations.hpp"
#include "support.hpp"

#include <telar/tasks/amr/equation.hpp>

using namespace telar;
using namespace telar::amr;
using namespace telar::test;

namespace {

Problem fading(int cells, const Fading& eq = {}) {
    return {model_of(eq), unit_box(cells, Boundary::user), [](const Point& x, std::span<double> w) {
                w[0] = Fading::exact(x[0], 0);
                w[1] = x[0];
            }};
}

std::string refusal(const Problem& problem, const Options& options) {
    Runtime runtime;
    return message_of([&] { const Simulation run(runtime, problem, options); });
}

} // namespace

TEST_CASE("a source, a stored field, a boundary and a criterion of one's own keep the order") {
    Runtime runtime;
    for (const Scheme scheme : {Scheme::split, Scheme::unsplit, Scheme::weno}) {
        const auto error = [&](int cells) {
            const Hierarchy found = evolved(runtime, fading(cells),
                                            {.levels = 1,
                                             .scheme = scheme,
                                             .criterion = Criterion::user,
                                             .threshold = 0.9,
                                             .keep = 1},
                                            0.5);
            CHECK(found.locate({0.5}).level == 1);
            CHECK(found.locate({0.1}).level == 0);
            found.each_leaf([](const Hierarchy::Leaf& leaf) {
                REQUIRE(std::abs(leaf.fields[1] - leaf.centre[0]) < 1e-2);
            });
            return bench::errors_of(
                       found, [](const Point& x) { return Fading::exact(x[0], 0.5); }, 3)
                .mean;
        };
        CHECK(std::log2(error(128) / error(256)) > 1.8);
    }
}

TEST_CASE("forces and fluxes that vary in space lose no mass through walls or periodic ends") {
    Runtime runtime;
    for (const Scheme scheme : {Scheme::split, Scheme::unsplit, Scheme::weno}) {
        for (const Boundary boundary : {Boundary::reflecting, Boundary::periodic}) {
            const Problem problem{model_of(Atmosphere{}), unit_box(16, boundary),
                                  [](const Point&, std::span<double> u) { u[0] = 1; }};
            const Hierarchy found = evolved(
                runtime, problem, patch({.block = 8, .scheme = scheme}, {0, 0}, {0.2, 0.4}), 0.5);
            CHECK(std::abs(found.at({0.1, 0.1})[0] - 1) + std::abs(found.at({0.1, 0.1})[2]) > 0.01);
            CHECK(found.totals()[0] == doctest::Approx(1).epsilon(1e-14));
        }
    }
}

TEST_CASE("steps land on the time asked for, and a short one does not set the next") {
    Runtime runtime;
    Simulation run(runtime, pulse(1, 64, {1, 0, 0}));
    run.advance(1e-9);
    CHECK(run.progress().step == doctest::Approx(0.8 / 64));
    run.advance(0.3);
    CHECK(run.progress().time == 0.3);
    CHECK(run.progress().updates == 64 * run.progress().steps);
    CHECK_HAS(message_of([&] { run.advance(0.2); }), "cannot step towards 0.2");
    for (const double cap : {0.25, std::numeric_limits<double>::infinity()}) {
        Simulation still(runtime, pulse(1, 8, {0, 0, 0}), {.max_step = cap});
        const Hierarchy start = still.snapshot();
        still.advance(1);
        CHECK(still.progress().steps == (cap < 1 ? 4 : 1));
        CHECK(distance(still.snapshot(), start) == 0);
    }
}

TEST_CASE("speeds that rise take a step back, and a blow-up names its place and keeps the last "
          "good state") {
    Runtime runtime;
    CHECK(evolved(runtime, riemann(1, 64), {.levels = 2}, 0.01).progress.retries > 0);
    Simulation run(runtime, fading(64, {.feedback = 50}), {.levels = 1});
    const std::string message = message_of<NumericalError>([&] { run.advance(1); });
    CHECK_HAS(message, "q is not finite at (0.");
    CHECK_HAS(message, "after t = 0.0");
    CHECK(std::isfinite(run.snapshot().totals()[0]));
}

TEST_CASE("options that cannot work are refused by name") {
    const Problem tube = riemann(1, 64);
    CHECK_HAS(refusal(riemann(1, 100), {}),
              "cells: 100 is not a multiple of the block's 8; take 104");
    CHECK_HAS(refusal(ripple(1, 64), {.block = 8}), "block is 8; here it is a power of 2 from 16");
    CHECK_HAS(refusal(tube, {.courant = 1.1}),
              "courant is 1.1; this scheme is stable from 0.001 up to 1");
    CHECK_HAS(refusal(tube, {.levels = 21}), "levels is 21");
    CHECK_HAS(refusal(riemann(1, 4096), {.levels = 20}), "at most 2^30 cells");
    CHECK_HAS(refusal(tube, {.scheme = Scheme::centred}), "this equation takes split");
    CHECK_HAS(refusal(tube, {.watch = {"p"}}), "'p' is none of rho, mom_x, energy");
    CHECK_HAS(refusal(tube, {.criterion = Criterion::user}), "no `indicator`");
    CHECK_HAS(refusal(tube, {.levels = 1, .regrid_every = 20}), "more than half a block");
    CHECK_HAS(message_of([] { euler(1, 1); }), "gamma must be above 1");
    Problem problem = tube;
    problem.domain.boundaries[0][1] = Boundary::periodic;
    CHECK_HAS(refusal(problem, {}), "x is periodic at one end only");
    problem = fading(64);
    problem.domain.boundaries[0][1] = Boundary::reflecting;
    CHECK_HAS(refusal(problem, {}), "which fields are `odd`");
    problem = pulse(1, 64, {1, 0, 0});
    problem.initial = [](const Point&, std::span<double>) {};
    CHECK_HAS(refusal(problem, {.levels = 1}), "the watched fields start as 0");
    problem = tube;
    problem.initial = [](const Point& x, std::span<double> w) {
        std::ranges::fill(w, x[0] < 63.0 / 64 ? 1 : -1);
    };
    CHECK_HAS(refusal(problem, {}),
              "in the initial data, the state is not admissible at (0.992188), on level 0");
    Runtime runtime;
    CHECK_HAS(message_of<Error>([&] { const Simulation run(runtime, blast(3, 1 << 16)); }),
              "blocks of 32768 cells need");
}
