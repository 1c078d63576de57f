#include "support.hpp"

namespace telar::test {
namespace {

constexpr double year = 2 * std::numbers::pi;
const std::vector<std::string> integrators{"taylor",   "kdk",      "dkd",
                                           "yoshida4", "hermite4", "radau15"};

/// A massless body on an orbit of eccentricity ½ and period 2π.
const Bodies kepler{{1, 0}, {{}, {1.5, 0, 0}}, {{}, {0, 1 / std::numbers::sqrt3, 0}}};

Bodies evolved(Runtime& runtime, const Bodies& bodies, const RunOptions& options, double until) {
    return Simulation(runtime, bodies, options).at(until);
}

/// One step of drift, kick and drift, by the plain sum.
void plain_step(Bodies& bodies, const Gravity& gravity, double h) {
    const auto drift = [&] {
        for (std::size_t index = 0; Point & at : bodies.positions) {
            at = point(vector(at) + h / 2 * vector(bodies.velocities[index++]));
        }
    };
    drift();
    for (std::size_t index = 0; index < bodies.size(); ++index) {
        const auto pull = bench::reference_pull(bodies, bodies.positions[index], index, gravity);
        bodies.velocities[index] =
            point(vector(bodies.velocities[index]) + h * Vector3{pull[0], pull[1], pull[2]});
    }
    drift();
}

TEST_SUITE("graphs") {
    TEST_CASE("leapfrog steps match plain ones, in space and in a plane") {
        Runtime runtime;
        const Gravity gravity{1, 0.02};
        for (const bool planar : {false, true}) {
            Bodies bodies = cluster(700);
            bodies.masses[5] = 0;
            for (std::size_t index = 0; planar && index < bodies.size(); ++index) {
                bodies.positions[index][2] = bodies.velocities[index][2] = 0;
            }
            Bodies exact = bodies;
            for (const double h : {0.01, 0.005}) {
                plain_step(exact, gravity, h);
            }
            const auto error = [&](const tuning::Settings& knobs) {
                const Bodies end =
                    evolved(runtime, bodies, {{gravity, {}, knobs}, "dkd", 0.01}, 0.015);
                return widest_gap(end.velocities, exact.velocities) +
                       widest_gap(end.positions, exact.positions);
            };
            CHECK(error(direct("double")) < 1e-13);
            CHECK(error(direct("mixed")) < 1e-7);
            CHECK(error(direct("single")) < 1e-6);
            CHECK(error({{"method", "fmm"}}) < 1e-7);
        }
    }

    TEST_CASE("Hermite's block steps agree with fine fixed ones") {
        Runtime runtime;
        Bodies bodies = cluster(37);
        bodies.masses[2] = 0;
        for (const bool spline : {false, true}) {
            const ForceOptions soft{.gravity = {1, 0.1, spline}};
            const Bodies exact = evolved(runtime, bodies, {soft, "yoshida4", 0.01}, 0.1);
            const Bodies end = evolved(runtime, bodies, {soft, "hermite4", {}, 0.005}, 0.1);
            CHECK(widest_gap(end.positions, exact.positions) < 1e-6);
            CHECK(widest_gap(end.positions, bodies.positions) > 1e-2);
        }
    }
}

TEST_CASE("each integrator misses the end of a Kepler orbit by its published distance") {
    Runtime runtime;
    const std::map<std::string, std::array<double, 2>> misses{{"taylor", {0.27249, 0.14159}},
                                                              {"kdk", {2.2506e-4, 5.6269e-5}},
                                                              {"yoshida4", {3.1145e-7, 1.9471e-8}},
                                                              {"hermite4", {1.0894e-7, 6.6746e-9}}};
    for (const auto& [name, published] : misses) {
        for (const int fineness : {1, 2}) {
            INFO(name);
            const Bodies end =
                evolved(runtime, kepler, {{}, name, year / 1000 / fineness, 1}, year);
            CHECK(std::abs(gap(end.positions[1], kepler.positions[1]) / published.at(fineness - 1) -
                           1) < 0.01);
        }
    }
    CHECK(widest_gap(evolved(runtime, kepler, {}, 100 * year).positions, kepler.positions) < 2e-11);
}

TEST_CASE("a run backwards returns to the start") {
    Runtime runtime;
    const Bodies bodies = cluster(60);
    for (const char* name : {"kdk", "dkd", "yoshida4", "radau15"}) {
        const Bodies there = evolved(runtime, bodies, {{}, name, 1e-3}, 0.1);
        const Bodies back = evolved(runtime, there, {{}, name, -1e-3}, 0);
        CHECK(widest_gap(there.positions, bodies.positions) > 1e-2);
        CHECK(widest_gap(back.positions, bodies.positions) < 1e-11);
        CHECK(widest_gap(back.velocities, bodies.velocities) < 1e-11);
    }
}

TEST_CASE("neither looking at a run nor resuming it changes a bit of it") {
    Runtime runtime({.reproducible = true});
    const auto check = [&](const Bodies& bodies, const RunOptions& options, double until) {
        const Bodies straight = evolved(runtime, bodies, options, until);
        Simulation first(runtime, bodies, options);
        first.at(0.123 * until);
        first.advance(until, 1e5);
        Simulation second(runtime, first.state());
        CHECK(second.progress().time == first.progress().time);
        second.at(std::max(0.9 * until, second.progress().time));
        const Bodies end = Simulation(runtime, second.state()).at(until);
        CHECK(end.positions == straight.positions);
        CHECK(end.velocities == straight.velocities);
    };
    for (const std::string& name : integrators) {
        INFO(name);
        check(cluster(40), {{}, name, 1.0 / 64}, 1);
    }
    check(cold_sphere({100}), {{{1, 0.01}}, "dkd"}, 2); // whose step is halved on the way
    check(cluster(800), {{}, "kdk", 1e-3}, 0.0105);
    check(cluster(400), {{{1, 0.01}, 1e-2, {{"method", "fmm"}}}, "kdk", 1e-3}, 0.3);
}

TEST_CASE("a run's summary is that of its bodies, at a whole step and between two") {
    Runtime runtime;
    Bodies start = cluster(600);
    start.masses[0] = 0;
    for (const char* name : {"kdk", "dkd"}) {
        for (const char* method : {"direct", "fmm"}) {
            RunOptions options;
            options.integrator = name;
            options.step = 0.05;
            options.forces = {{2, 0.05}, 1e-8, {{"method", method}}};
            Simulation simulation(runtime, start, options);
            Bodies bodies;
            for (const double time : {0.0, 0.12, 0.13, 0.15}) {
                const Summary summary = simulation.summarise(time, bodies);
                CHECK(summary.time == time);
                CHECK(std::abs(summary.energy() - summary_of(runtime, bodies, {2, 0.05}).energy()) <
                      1e-8);
            }
        }
    }
}

TEST_CASE("no bodies, one body and massless bodies go straight") {
    Runtime runtime;
    for (const std::string& name : integrators) {
        INFO(name);
        CHECK(evolved(runtime, {}, {{}, name, 0.25}, 1).size() == 0);
        const double rounding = 21 * 0x1p-52; // half a unit in the last place, for each drift
        const Bodies one{{2}, {{1, 2, 3}}, {{1, 0, -1}}};
        CHECK(widest_gap(evolved(runtime, one, {{}, name, 0.3}, 2).positions, {{3, 2, 1}}) <
              rounding);
        const Bodies dust{{0, 0}, {{}, {}}, {{1, 0, 0}, {0, 0, 0}}};
        CHECK(widest_gap(evolved(runtime, dust, {{}, name, 0.3}, 2).positions, {{2, 0, 0}, {}}) <
              1e-15);
    }
}

TEST_CASE("a vanishing pull or jerk gives a sound first step") {
    Runtime runtime;
    const Point at{0.97000436, -0.24308753, 0};
    const Point speed{0.466203685, 0.43236573, 0};
    for (const double middle : {0.0, 1e-16}) {
        const Bodies eight{{1, 1, 1},
                           {at, point(-1.0 * vector(at)), {middle, 0, 0}},
                           {speed, speed, point(-2.0 * vector(speed))}};
        for (const auto& [name, tolerance] : {std::pair{"radau15", 1e-7}, {"hermite4", 1e-3}}) {
            Simulation simulation(runtime, eight, {.integrator = name});
            CHECK(widest_gap(simulation.at(6.32591398).positions, eight.positions) < tolerance);
            CHECK(simulation.progress().steps < 1000);
        }
    }
}

TEST_CASE("by default the energy survives a cold collapse, in which pairs fall almost straight") {
    Runtime runtime;
    const auto error = [&](std::size_t count, double softening, double until) {
        RunOptions options;
        options.forces.gravity.softening = softening;
        const auto summary = [&](const Bodies& of) {
            return summary_of(runtime, of, options.forces.gravity);
        };
        const Bodies cold = cold_sphere({count});
        return std::abs(
            summary(evolved(runtime, cold, options, until)).energy_error(summary(cold)));
    };
    CHECK(error(50, 0, 2) < 1e-4);
    CHECK(error(300, 0.01, 2) < 1e-4);
    CHECK(error(2100, 0.01, 1.5) < 5e-3);
}

TEST_CASE("the default integrator suits the system") {
    Runtime runtime;
    const auto chosen = [&](const Bodies& bodies, const ForceOptions& forces = {}) {
        RunOptions options;
        options.forces = forces;
        const tuning::Settings choices = Simulation(runtime, bodies, options).choices();
        return choices.at("integrator") + " " + choices.at("tolerance");
    };
    Bodies planets = cluster(100);
    CHECK(chosen(planets) == "hermite4 1e-12");
    CHECK(chosen(planets, {{1, 0.01}, {}, {{"method", "direct"}}}) == "hermite4 1e-12");
    CHECK(chosen(planets, {{1, 0.01}, 1e-4}) == "kdk 0.0001");
    CHECK(chosen(cluster(2001), {{1, 0.01}}) == "kdk 0.001");
    CHECK(chosen(cluster(32)) == "radau15 1e-12");
    planets.masses[7] = 1000;
    CHECK(chosen(planets) == "radau15 1e-12");
}

TEST_CASE("a collision ends the run, with its bodies and its time") {
    Runtime runtime;
    // Two unit masses that are 2 apart and at rest meet at t = π/√2.
    const Bodies falling{
        {1, 1, 0}, {{-1, 0, 0}, {1, 0, 0}, {0, 50, 0}}, {{}, {}, {}}, {70, 80, 90}};
    for (const char* name : {"hermite4", "radau15"}) {
        const std::string message =
            message_of<NumericalError>([&] { evolved(runtime, falling, {.integrator = name}, 3); });
        CHECK_HAS(message, "at t = 2.221");
        CHECK_HAS(message, "70");
        CHECK_HAS(message, "80");
    }
    const Bodies aimed{{1e-30, 1e-30}, {{-1, 0, 0}, {1, 0, 0}}, {{1, 0, 0}, {-1, 0, 0}}, {70, 80}};
    CHECK_HAS(message_of<NumericalError>([&] { evolved(runtime, aimed, {.step = 0.25}, 3); }),
              "from t = 0.75 the pull or the motion of bodies 70, 80");
}

TEST_CASE("a run's bad options are refused with their cause") {
    Runtime runtime;
    const auto refusal = [&](const RunOptions& options, double until = 1) {
        return message_of([&] { evolved(runtime, kepler, options, until); });
    };
    CHECK_HAS(refusal({.step = 0}), "the step is 0");
    CHECK_HAS(refusal({.integrator = "euler"}), "yoshida4");
    CHECK_HAS(refusal({.integrator = "kdk"}), "needs a step");
    CHECK_HAS(refusal({{.knobs = direct("single")}, "hermite4"}), "double precision");
    CHECK_HAS(refusal({.step = 1, .least_step = 1}), "least step");
    CHECK_HAS(refusal({}, -1), "goes forwards");
    CHECK_HAS(refusal({.step = 1e-20}), "the number of steps");
    CHECK_HAS(message_of([&] { Simulation(runtime, Bodies{{1}, {{}}}); }), "velocities");
}

} // namespace
} // namespace telar::test
