// Against exact solutions: the tables of the reference data, and closed forms.

#include "support.hpp"

#include <telar/io/table.hpp>

#include <fmt/core.h>

using namespace telar;
using namespace telar::amr;
using namespace telar::test;

namespace {

std::vector<std::vector<double>> columns_of(const std::filesystem::path& path,
                                            const std::vector<std::string>& names) {
    std::vector<io::Column> columns(names.size());
    std::ranges::transform(names, columns.begin(),
                           [](const std::string& name) { return io::Column{{name}}; });
    return io::read_table(path, columns).columns;
}

/// L1 of the first field against averages on 1024 cells.
double tube_error(const Hierarchy& found, const std::vector<double>& averages, int axis = 0) {
    double error = 0;
    found.each_leaf([&](const Hierarchy::Leaf& leaf) {
        const int group = 1024 / found.domain.cells_along(axis, leaf.level);
        const int cell = leaf.key.at[axis] * found.domain.block + leaf.cell[axis];
        double mean = 0;
        for (int row = cell * group; row < (cell + 1) * group; ++row) {
            mean += averages[row] / group;
        }
        error += leaf.volume * std::abs(leaf.fields[0] - mean);
    });
    return error;
}

double energy_on_sphere(const Hierarchy& found) {
    double sum = 0;
    found.each_leaf(
        [&](const Hierarchy::Leaf& leaf) { sum += leaf.volume * leaf.fields[1] * leaf.fields[1]; });
    return 0.5 * sum;
}

} // namespace

TEST_CASE("Sod's tube has its known error, along each axis") {
    const auto data = reference_data("amr");
    if (!data) {
        return;
    }
    Runtime runtime;
    const auto exact = columns_of(*data / "riemann_sod.csv", {"avg_rho"})[0];
    CHECK(tube_error(evolved(runtime, riemann(1, 256), {}, 0.2), exact) < 1.15 * 1.56e-3);
    for (int axis = 0; axis < 3; ++axis) {
        Problem problem = riemann(3, 8, {.axis = axis});
        problem.domain.cells[axis] = 128;
        CHECK(tube_error(evolved(runtime, problem, {}, 0.2), exact, axis) < 1.15 * 3.3e-3);
    }
}

TEST_CASE("Toro's tubes stay positive with every scheme, and levels match the finest grid") {
    const auto data = reference_data("amr");
    if (!data) {
        return;
    }
    Runtime runtime;
    const auto cases = columns_of(*data / "riemann_cases.csv",
                                  {"rhoL", "uL", "pL", "rhoR", "uR", "pR", "x0", "t"});
    for (std::size_t row = 0;
         const char* name : {"sod", "sonic", "123", "left_blast", "collision"}) {
        INFO(std::string(name));
        const Tube tube{{cases[0][row], cases[1][row], cases[2][row]},
                        {cases[3][row], cases[4][row], cases[5][row]},
                        cases[6][row]};
        const double until = cases[7][row++];
        const auto exact = columns_of(*data / fmt::format("riemann_{}.csv", name), {"avg_rho"})[0];
        for (Options options : {Options{},
                                {.riemann = Riemann::hll},
                                {.riemann = Riemann::rusanov},
                                {.scheme = Scheme::weno}}) {
            INFO("scheme ", static_cast<int>(options.scheme), ", solver ",
                 static_cast<int>(options.riemann));
            const double uniform =
                tube_error(evolved(runtime, riemann(1, 1024, tube), options, until), exact);
            CHECK(uniform < 3e-3 * (std::ranges::max(exact) + 1));
            CHECK(uniform <
                  tube_error(evolved(runtime, riemann(1, 256, tube), options, until), exact));
            options.levels = 3;
            const Hierarchy found = evolved(runtime, riemann(1, 128, tube), options, until);
            CHECK(tube_error(found, exact) < 1.2 * uniform);
            double sampled = 0;
            for (int cell = 0; cell < 1024; ++cell) {
                sampled += std::abs(found.sample({(cell + 0.5) / 1024})[0] - exact[cell]) / 1024;
            }
            CHECK(sampled < 1.2 * uniform);
            double least = 1;
            found.each_leaf([&](const Hierarchy::Leaf& leaf) {
                least = std::min({least, leaf.fields[0], found.at(leaf.centre).back()});
            });
            CHECK(least > 0);
        }
    }
}

TEST_CASE("a gas that tears apart stays positive, without floors") {
    Runtime runtime;
    for (const Scheme scheme : {Scheme::split, Scheme::weno, Scheme::upwind}) {
        Problem problem = riemann(1, 64, {{1, -20, 0.4}, {1, 20, 0.4}});
        problem.domain.boundaries[0].fill(Boundary::periodic);
        const Hierarchy found = evolved(runtime, problem, {.levels = 2, .scheme = scheme}, 0.015);
        CHECK(found.at({0.5})[0] > 0);
        CHECK(found.at({0.5})[0] < 1e-2);
        CHECK(found.totals()[0] == doctest::Approx(1).epsilon(1e-14));
        CHECK(found.totals()[2] == doctest::Approx(201).epsilon(1e-14));
    }
}

TEST_CASE("Sedov's blast has its known error, and levels match the finest grid") {
    Runtime runtime;
    const Hierarchy cube = evolved(runtime, blast(3, 32), {}, 0.05);
    CHECK(bench::errors_of(cube, bench::sedov_density(3, 0.05), 4).mean < 1.1 * 0.0377);
    for (const int dimensions : {1, 2}) {
        const bench::Exact exact = bench::sedov_density(dimensions, 0.05);
        const Hierarchy found =
            evolved(runtime, blast(dimensions, 32), {.levels = 2, .block = 8}, 0.05);
        CHECK(coverage(found) < 0.7);
        CHECK(bench::errors_of(found, exact, 4).mean <
              1.2 * bench::errors_of(evolved(runtime, blast(dimensions, 128), {}, 0.05), exact, 4)
                        .mean);
    }
}

TEST_CASE("a strong shock leaves a fixed patch with its totals, and stays positive") {
    Runtime runtime;
    for (const Scheme scheme : {Scheme::split, Scheme::unsplit, Scheme::weno}) {
        const Options options =
            patch({.levels = 2, .block = 8, .scheme = scheme}, {0, 0}, {0.06, 0.03});
        const Hierarchy found = evolved(runtime, blast(2, 32), options, 0.05);
        const double energy = evolved(runtime, blast(2, 32), options, 0).totals()[3];
        CHECK(found.totals()[3] == doctest::Approx(energy).epsilon(1e-14));
        CHECK(found.totals()[0] == doctest::Approx(0.25).epsilon(1e-14));
        CHECK(bench::errors_of(found, bench::sedov_density(2, 0.05), 4).mean < 0.1);
    }
}

TEST_CASE("Ceballos's criterion follows the pulse on the sphere") {
    Runtime runtime;
    const Bump bump{{1, 0, 0}, 0.1};
    const Hierarchy found =
        evolved(runtime, sphere_ripple(32, 1, bump, 1e-2),
                {.levels = 2, .criterion = Criterion::user, .threshold = 0.4}, 0.25);
    CHECK(coverage(found) < 0.2);
    CHECK(found.at(bump.centre)[0] == doctest::Approx(-0.114665485).epsilon(1e-3));
    CHECK(bench::errors_of(found, bench::sphere_wave_height(bump, 0.25)).most < 1e-4);
}

TEST_CASE("the benchmarks' exact solutions agree with the tables") {
    const auto data = reference_data("amr");
    if (!data) {
        return;
    }
    for (int dimensions = 1; dimensions <= 3; ++dimensions) {
        const auto table = columns_of(*data / fmt::format("sedov_d{}_g1.4.csv", dimensions),
                                      {"lambda", "rho_over_rho2"});
        const double radius = std::pow(std::array{1.0774856, 0.9840740, 0.8510719}[dimensions - 1],
                                       -1.0 / (dimensions + 2));
        const bench::Exact exact = bench::sedov_density(dimensions, 1);
        for (std::size_t row = 0; table[0][row] < 0.9999; ++row) {
            REQUIRE(std::abs(exact({table[0][row] * radius, 0, 0}) / 6 - table[1][row]) < 3e-5);
        }
    }
    const auto wound = columns_of(*data / "swirl_half_period.csv", {"x", "y", "q"});
    for (std::size_t row = 0; row < wound[0].size(); row += 7) {
        REQUIRE(std::abs(bench::swirled(1)({wound[0][row], wound[1][row], 0}) - wound[2][row]) <
                1e-7);
    }
    const bench::Exact height = bench::sphere_wave_height({{1, 0, 0}, 0.1}, 0.5);
    const auto globe = columns_of(*data / "wave_sphere.csv", {"theta", "phi_t0.5"});
    for (std::size_t row = 0; row < globe[0].size(); ++row) {
        REQUIRE(std::abs(height({std::cos(globe[0][row]), std::sin(globe[0][row]), 0}) -
                         globe[1][row]) < 1e-9);
    }
}

TEST_CASE("Burgers's shock is where the characteristics put it") {
    const auto data = reference_data("amr");
    if (!data) {
        return;
    }
    Runtime runtime;
    const auto exact = columns_of(*data / "burgers_sine.csv", {"u_t0.1", "u_t0.4"});
    CHECK(tube_error(evolved(runtime, breaking_sine(1, 128), {.levels = 3}, 0.1), exact[0]) < 5e-6);
    CHECK(tube_error(evolved(runtime, breaking_sine(1, 128), {.levels = 3, .threshold = 1e-5}, 0.4),
                     exact[1]) < 5e-4);
    for (const int dimensions : {2, 3}) {
        Problem strip = breaking_sine(dimensions, 8);
        strip.domain.cells[0] = 128;
        CHECK(tube_error(evolved(runtime, strip, {.levels = 1, .scheme = Scheme::weno}, 0.4),
                         exact[1]) < 2e-3);
    }
}

TEST_CASE("the swirl winds up and unwinds, as averages and as points") {
    Runtime runtime;
    CHECK(bench::errors_of(evolved(runtime, swirl(64, true), {.order = 6}, 1), bench::swirled(1))
              .mean < 1e-3);
    CHECK(bench::errors_of(evolved(runtime, swirl(128, true), {.order = 6}, 2), bench::swirled(2))
              .mean < 1.5e-4);
    const Hierarchy found = evolved(runtime, swirl(64, false), {.levels = 2}, 2);
    const double uniform =
        bench::errors_of(evolved(runtime, swirl(256, false), {}, 2), bench::swirled(2), 2).mean;
    CHECK(uniform <
          0.3 * bench::errors_of(evolved(runtime, swirl(128, false), {}, 2), bench::swirled(2), 2)
                    .mean);
    CHECK(bench::errors_of(found, bench::swirled(2), 2).mean < 1.2 * uniform);
}

TEST_CASE("a ripple spreads as it should, leaves by an open end, and returns from a wall") {
    Runtime runtime;
    const auto gauss = [](double r) { return std::exp(-r * r / 0.01); };
    Problem octant = ripple(3, 32, 1, {{}, 0.1});
    octant.domain.boundaries.fill({Boundary::reflecting, Boundary::outflow});
    CHECK(bench::errors_of(evolved(runtime, octant, {.levels = 1}, 0.3), [&](const Point& x) {
              const double r = std::hypot(x[0], x[1], x[2]);
              return ((r - 0.3) * gauss(r - 0.3) + (r + 0.3) * gauss(r + 0.3)) / (2 * r);
          }).most < 2e-4);
    Problem line = ripple(1, 128, 2, {.width = 0.1});
    line.domain.boundaries[0][0] = Boundary::reflecting;
    CHECK(bench::errors_of(evolved(runtime, line, {.levels = 2}, 0.5), [&](const Point& x) {
              return 0.5 * gauss(x[0] - 0.5);
          }).most < 2e-3);
}

TEST_CASE("a pulse on the sphere crosses panels, edges and corners, and gains no energy") {
    Runtime runtime;
    for (const Point& direction : {Point{0, -1, 0}, {1, 0, -1}, {-1, 1, 1}}) {
        const double length = std::hypot(direction[0], direction[1], direction[2]);
        const Bump bump{{direction[0] / length, direction[1] / length, direction[2] / length}, 0.1};
        const bench::Exact exact = bench::sphere_wave_height(bump, 0.25);
        const Hierarchy found = evolved(runtime, sphere_ripple(32, 1, bump), {.levels = 2}, 0.25);
        CHECK(coverage(found) < 0.3);
        CHECK(bench::errors_of(found, exact).most <
              1.2 * bench::errors_of(evolved(runtime, sphere_ripple(128, 1, bump), {}, 0.25), exact)
                        .most);
    }
    // It starts with kinetic energy alone, so it can never have more of that.
    for (const int order : {2, 4, 6}) {
        Problem problem = sphere_ripple(16);
        problem.initial = [](const Point& x, std::span<double> w) {
            w[1] = (x[0] - x[1]) * std::exp(10 * (x[0] + x[1] + x[2]));
        };
        Simulation run(runtime, problem, patch({.order = order}, {0.5, 0.5, 0.5}, {1, 1, 1}));
        const double energy = energy_on_sphere(run.snapshot());
        for (int time = 10; time <= 100; time += 10) {
            run.advance(time);
            CHECK(energy_on_sphere(run.snapshot()) < energy);
        }
    }
}
