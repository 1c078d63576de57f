// What refinement must leave as it is, on every kind of machine.

#include "support.hpp"

#include <telar/geometry/cluster.hpp>

#include <random>
#include <set>

using namespace telar;
using namespace telar::amr;
using namespace telar::test;

namespace {

/// An explosion in a moving gas, off the centre of a periodic box.
Problem drifting_blast(int dimensions, int cells, const Point& centre = {0.9, 0.15, 0.4}) {
    return {euler(dimensions),
            unit_box(cells, Boundary::periodic),
            [=](const Point& x, std::span<double> w) {
                double squared = 0;
                for (int axis = 0; axis < dimensions; ++axis) {
                    squared += std::pow(std::remainder(x[axis] - centre[axis], 1), 2);
                    w[1 + axis] = 0.7 - 0.5 * axis;
                }
                w[0] = 1;
                w.back() = squared < 0.01 ? 3 : 0.5;
            },
            {1, 1, 1}};
}

double drift(const std::vector<double>& before, const std::vector<double>& after) {
    double most = 0;
    for (std::size_t field = 0; field < before.size(); ++field) {
        most = std::max(std::abs(after[field] / before[field] - 1), most);
    }
    return most;
}

void take_steps(Simulation& run, int steps) {
    for (int step = 0; step < steps; ++step) {
        run.step(1e9);
    }
}

} // namespace

TEST_SUITE("graphs") {
    TEST_CASE("a gas keeps its totals through regrids, and its bits whatever the packs") {
        Runtime runtime({.reproducible = true});
        for (const auto& [dimensions, scheme] : {std::pair(1, Scheme::weno),
                                                 {2, Scheme::split},
                                                 {2, Scheme::unsplit},
                                                 {2, Scheme::weno},
                                                 {3, Scheme::split}}) {
            INFO(dimensions, "-D, scheme ", static_cast<int>(scheme));
            Options options{.levels = dimensions == 3 ? 1 : 2,
                            .block = 8,
                            .scheme = scheme,
                            .threshold = 0.02,
                            .poison = true};
            const Problem problem = drifting_blast(dimensions, dimensions == 3 ? 16 : 32);
            Simulation run(runtime, problem, options);
            const auto totals = run.snapshot().totals();
            const auto blocks = run.blocks();
            options.pack_cells = std::size_t{9} * run.domain().block_cells();
            Simulation other(runtime, problem, options);
            take_steps(run, 4);
            take_steps(other, 4);
            CHECK(run.blocks() != blocks);
            CHECK(coverage(run.snapshot()) < 1);
            CHECK(drift(totals, run.snapshot().totals()) < 1e-14);
            CHECK(distance(run.snapshot(), other.snapshot()) == 0);
        }
    }

    TEST_CASE("a blast, a pulse on the sphere and a swirl have the errors of their finest grids") {
        Runtime runtime;
        const auto compare = [&](const auto& problem, Options options, double until,
                                 const bench::Exact& exact, int samples) {
            const Hierarchy found = evolved(runtime, problem(32), options, until);
            const int cells = 32 << std::exchange(options.levels, 0);
            CHECK(coverage(found) < 0.7);
            const double error = bench::errors_of(found, exact, samples).most;
            CHECK(error < 1.2 * bench::errors_of(evolved(runtime, problem(cells), options, until),
                                                 exact, samples)
                                    .most);
            return error;
        };
        CHECK(compare([](int cells) { return blast(2, cells); }, {.levels = 1, .block = 8}, 0.005,
                      bench::sedov_density(2, 0.005), 4) < 2);
        const Bump corner{{std::sqrt(1.0 / 3), std::sqrt(1.0 / 3), -std::sqrt(1.0 / 3)}, 0.2};
        CHECK(compare([&](int cells) { return sphere_ripple(cells, 1, corner); }, {.levels = 1},
                      0.1, bench::sphere_wave_height(corner, 0.1), 1) < 1e-4);
        CHECK(compare([](int cells) { return swirl(cells, true); },
                      {.levels = 2, .criterion = Criterion::richardson, .threshold = 1e-7}, 0.2,
                      bench::swirled(0.2), 1) < 1e-3);
    }

    TEST_CASE("a run that goes on from a snapshot has the same bits") {
        Runtime runtime({.reproducible = true});
        const Problem problem = drifting_blast(2, 32);
        const Options options{.levels = 2, .block = 8, .threshold = 0.02};
        Simulation whole(runtime, problem, options);
        const std::array saved{whole.snapshot(), (take_steps(whole, 3), whole.snapshot())};
        take_steps(whole, 2);
        for (const Hierarchy& state : saved) {
            Simulation rest(runtime, problem.model, state, options);
            take_steps(rest, 5 - static_cast<int>(state.progress.steps));
            CHECK(rest.progress().time == whole.progress().time);
            CHECK(rest.blocks() == whole.blocks());
            CHECK(distance(rest.snapshot(), whole.snapshot()) == 0);
        }
        Simulation coarser(runtime, problem.model, saved[1], {.levels = 1});
        take_steps(coarser, 1);
        CHECK(coarser.blocks().size() == 2);
        CHECK(drift(saved[1].totals(), coarser.snapshot().totals()) < 1e-14);
    }
}

TEST_CASE("totals hold to 1e-13 over 1000 steps with regridding") {
    Runtime runtime;
    Simulation run(runtime, drifting_blast(2, 32), {.levels = 2, .block = 8, .threshold = 0.01});
    const auto totals = run.snapshot().totals();
    std::set<std::vector<std::size_t>> meshes;
    for (int step = 0; step < 1000; ++step) {
        run.step(1e9);
        meshes.insert(run.blocks());
    }
    CHECK(meshes.size() > 30);
    CHECK(drift(totals, run.snapshot().totals()) < 1e-13);
}

TEST_CASE("a run says what level 0 missed of the initial data") {
    Runtime runtime;
    CHECK(Simulation(runtime, blast(1, 8), {.levels = 3}).missed()[2] ==
          doctest::Approx(1 - 0.0625 * std::exp(-2.44140625) / 0.0177245385).epsilon(1e-3));
    CHECK(Simulation(runtime, blast(1, 64), {.levels = 3}).missed()[2] < 1e-6);
}

TEST_CASE("levels vanish when their feature has left") {
    Runtime runtime;
    Problem problem = pulse(1, 64, {1, 0, 0});
    problem.domain.boundaries[0].fill(Boundary::outflow);
    Simulation run(runtime, problem, {.levels = 3});
    CHECK(run.blocks().size() == 4);
    run.advance(1);
    CHECK(run.blocks().size() == 1);
}

TEST_CASE("random patches keep a constant constant, and walls keep a gas in") {
    Runtime runtime;
    std::mt19937 random(9);
    const auto uniform = [&] { return std::uniform_real_distribution<double>(0, 1)(random); };
    for (int trial = 0; trial < 24; ++trial) {
        INFO("trial ", trial);
        const int dimensions = 1 + trial % 3;
        const int cells = dimensions == 3 ? 8 : 24;
        Options options{.levels = 2,
                        .block = 8,
                        .scheme = std::array{Scheme::split, Scheme::unsplit, Scheme::weno,
                                             Scheme::upwind}[trial % 4],
                        .subcycle = trial % 5 != 0,
                        .criterion = Criterion::none,
                        .poison = true};
        for (int count = 0; count < 3; ++count) {
            const Point low{0.75 * uniform(), 0.75 * uniform(), 0.75 * uniform()};
            options.regions.push_back(
                {low, {low[0] + 0.1, low[1] + 0.1, low[2] + 0.1}, 1 + count % 2});
        }
        Problem problem = drifting_blast(dimensions, cells, {uniform(), uniform(), uniform()});
        for (int axis = 0; axis < 3; ++axis) {
            problem.domain.boundaries[axis].fill(random() % 2 == 0 ? Boundary::periodic
                                                                   : Boundary::reflecting);
            problem.domain.high[axis] = 0.75 + 0.5 * uniform();
        }
        Simulation run(runtime, problem, options);
        const auto before = run.snapshot().totals();
        take_steps(run, 3);
        const auto after = run.snapshot().totals();
        CHECK(drift({before[0], before.back()}, {after[0], after.back()}) < 1e-14);

        problem.domain.boundaries.fill({Boundary::outflow, Boundary::outflow});
        problem.initial = [](const Point&, std::span<double> w) { std::ranges::fill(w, 0.3); };
        Simulation still(runtime, problem, options);
        const Hierarchy start = still.snapshot();
        take_steps(still, 3);
        CHECK(distance(still.snapshot(), start) < 1e-15);
    }
}

TEST_CASE("a fully refined hierarchy is the uniform fine run") {
    Runtime runtime;
    const Options all = patch({.levels = 2, .max_step = 1.0 / 256}, {0, 0, 0}, {1, 1, 1});
    CHECK(distance(evolved(runtime, drifting_blast(2, 16), all, 0.0625),
                   evolved(runtime, drifting_blast(2, 64), {.max_step = 1.0 / 1024}, 0.0625)) <
          1e-13);
    CHECK(distance(evolved(runtime, ripple(2, 16), all, 0.0625),
                   evolved(runtime, ripple(2, 64), {.max_step = 1.0 / 1024}, 0.0625)) < 1e-13);
}

TEST_CASE("mirrored data keep a mirrored mesh, which a steady front does not make flicker") {
    Runtime runtime;
    Simulation run(runtime, ripple(2, 64), {.levels = 2, .block = 16, .threshold = 1e-4});
    for (int step = 0; step < 16; ++step) {
        run.step(1);
        const BlockSet blocks = run.snapshot().levels.at(2).blocks;
        CHECK(std::ranges::all_of(blocks, [&](const Key& key) {
            return blocks.find({0, {15 - key.at[0], key.at[1], 0}}) >= 0 &&
                   blocks.find({0, {key.at[1], key.at[0], 0}}) >= 0;
        }));
    }
    Simulation contact(runtime, riemann(1, 64, {{1, 0, 1}, {0.1, 0, 1}, 0.3}), {.levels = 4});
    const auto blocks = contact.blocks();
    CHECK(blocks.size() == 5);
    for (int step = 0; step < 20; ++step) {
        contact.step(1);
        CHECK(contact.blocks() == blocks);
    }
}

TEST_CASE(
    "every criterion and clustering follows a pulse, within 1.2 times the finest grid's error") {
    Runtime runtime;
    const auto error = [&](int cells, const Options& options) {
        const Hierarchy found =
            evolved(runtime, pulse(2, cells, {1, 0.5, 0}, {{0.3, 0.3, 0}, 0.04}), options, 0.25);
        CHECK((options.levels == 0 || coverage(found) < 0.3));
        return bench::errors_of(
                   found,
                   [](const Point& x) {
                       return std::exp(-(std::pow(x[0] - 0.55, 2) + std::pow(x[1] - 0.425, 2)) /
                                       0.0016);
                   },
                   2)
            .mean;
    };
    const double finest = error(512, {});
    for (const Criterion criterion :
         {Criterion::detail, Criterion::richardson, Criterion::gradient}) {
        INFO("criterion ", static_cast<int>(criterion));
        CHECK(error(64, {.levels = 3, .block = 16, .criterion = criterion}) < 1.2 * finest);
    }
    CHECK(error(64, {.levels = 3, .clustering = Clustering::global, .efficiency = 0.1}) <
          1.2 * finest);
    CHECK(error(64, {.levels = 3, .clustering = Clustering::local, .efficiency = 0.95}) <
          1.2 * finest);
}

TEST_CASE("Berger and Rigoutsos's boxes hold each tag once, and are as full as asked") {
    std::mt19937 random(3);
    for (int trial = 0; trial < 60; ++trial) {
        const Cuboid space = Cuboid::cube(1 + trial % 3, 0, 12);
        std::vector<Int3> tags;
        for (int index = 0; index < space.cells(); ++index) {
            if (static_cast<int>(random() % 60) <= trial) {
                tags.push_back(space.cell(index));
            }
        }
        const double efficiency = std::array{0.1, 0.7, 0.95, 1.0}[trial % 4];
        std::vector<int> covers(space.cells());
        for (const Cuboid& box : cluster(tags, efficiency)) {
            int held = 0;
            for (int index = 0; index < box.cells(); ++index) {
                ++covers[space.index(box.cell(index))];
                held += static_cast<int>(std::ranges::count(tags, box.cell(index)));
            }
            CHECK(held >= efficiency * box.cells());
        }
        CHECK(std::ranges::max(covers) <= 1);
        CHECK(std::ranges::all_of(tags,
                                  [&](const Int3& tag) { return covers[space.index(tag)] == 1; }));
    }
    std::vector<Int3> ell; // is cut where its counts bend, which is not its middle
    for (int index = 0; index < 100; ++index) {
        if (index % 10 < 3 || index / 10 < 3) {
            ell.push_back({index % 10, index / 10, 0});
        }
    }
    CHECK(cluster(ell, 1).size() == 2);
    CHECK(cluster(ell, 0.5).size() == 1);
}
