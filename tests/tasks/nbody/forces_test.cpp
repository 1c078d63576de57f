#include "support.hpp"

#include <random>

namespace telar::test {
namespace {

Bodies with_massless(Bodies bodies) {
    for (std::size_t index = 1; index < bodies.size(); index += 3) {
        bodies.masses[index] = 0;
    }
    return bodies;
}

template <class Change>
Bodies moved(Bodies bodies, const Change& change) {
    for (std::size_t index = 0; Point & at : bodies.positions) {
        at = point(change(vector(at), index++));
    }
    return bodies;
}

ForceOptions multipoles(double tolerance, const Gravity& gravity = {}) {
    return {gravity, tolerance, {{"method", "fmm"}}};
}

TEST_SUITE("graphs") {
    TEST_CASE("direct N-body sums match a plain sum, at awkward sizes and in each precision") {
        Runtime runtime;
        for (const std::size_t count : {0, 1, 2, 17, 257, 1301}) {
            INFO(count);
            const Bodies bodies = count == 1 ? cluster(1) : with_massless(cluster(count));
            for (const Gravity& gravity : {Gravity{}, Gravity{2, 0.1}, Gravity{2, 0.1, true}}) {
                const auto errors = [&](const char* precision) {
                    return errors_of(
                        forces(runtime, bodies, {gravity, {}, direct(precision), false}), bodies,
                        gravity, 1 + count / 100);
                };
                CHECK(errors("double").worst() < 1e-12);
                CHECK(errors("mixed").p99() < 5e-6);
                CHECK(errors("single").p99() < 2e-5);
            }
        }
    }

    TEST_CASE("each order of the Laplace multipole method meets its tolerance unaided") {
        Runtime runtime;
        const Bodies bodies = with_massless(cluster(2500));
        const auto check = [&](const char* order, double tolerance, const Gravity& gravity) {
            INFO(std::string(order), " ", gravity.softening, " ", gravity.spline);
            const Forces result =
                forces(runtime, bodies, {gravity, tolerance, {{"order", order}}, false});
            const double error = errors_of(result, bodies, gravity, 11).p99();
            CHECK(error < tolerance);
            CHECK(error > tolerance / 1000);
        };
        check("3", 3e-2, {});
        check("5", 3e-3, {1, 0.02, true});
        check("7", 1e-4, {});
        check("9", 1e-6, {});
        check("3", 3e-2, {1, 0.05});
        check("5", 3e-3, {1, 0.05});
        check("7", 1e-6, {1, 0.05});
    }

    TEST_CASE("a target feels every mass but one that it lies on") {
        Runtime runtime;
        const Bodies bodies = with_massless(cluster(900));
        std::vector<Point> targets = cluster(150, 2).positions;
        std::fill_n(targets.begin(), 60, bodies.positions[3]); // more than a leaf holds
        targets[60] = bodies.positions[4];                     // which has no mass
        for (const ForceOptions& options : {ForceOptions{}, multipoles(1e-4)}) {
            const Forces result = forces_at(runtime, bodies, targets, options);
            Errors errors;
            for (std::size_t index = 0; index < targets.size(); ++index) {
                errors.add(result, index,
                           bench::reference_pull(bodies, targets[index],
                                                 index < 60 ? 3 : bodies.size(), {}));
            }
            CHECK(errors.worst() < 3 * options.tolerance.value_or(3e-13));
            CHECK(result.skipped == 60);
        }
    }
}

TEST_CASE("N-body forces meet each tolerance, and the error that is reported is the true one") {
    Runtime runtime;
    const Bodies disc = moved(
        cluster(12'000), [](Vector3 at, std::size_t) { return Vector3{at.x, at.y, at.z / 50}; });
    for (const Bodies& bodies : {cluster(12'000), uniform_cube({12'000, 1, 5}), disc}) {
        for (const double tolerance : {1e-1, 1e-2, 1e-3, 1e-5, 1e-7, 1e-9}) {
            INFO(tolerance);
            const Forces result = forces(runtime, bodies, multipoles(tolerance));
            const double error = errors_of(result, bodies, {}, 17).p99();
            CHECK(error <= tolerance);
            CHECK(error / result.error.value_or(ForceError()).p99 ==
                  doctest::Approx(1.5).scale(0).epsilon(0.7));
        }
    }
}

TEST_CASE("the cheapest way that meets the tolerance is chosen") {
    Runtime runtime({.gpus = 0});
    const auto chosen = [&](std::size_t count, std::optional<double> tolerance) {
        const tuning::Settings choices =
            forces(runtime, cluster(count), {{}, tolerance, {}, false}).choices;
        return choices.at("method") + " " + choices.at("precision");
    };
    CHECK(chosen(100, 1e-2) == "direct double");
    CHECK(chosen(3000, {}) == "direct double");
    CHECK(chosen(3000, 1e-5) == "direct mixed");
    CHECK(chosen(30'000, 1e-2) == "fmm mixed");
}

TEST_CASE("the third law holds in direct sums") {
    Runtime runtime;
    const Bodies bodies = cluster(3000);
    for (const auto& [precision, tolerance] : {std::pair{"double", 1e-14}, {"single", 1e-6}}) {
        const Forces result = forces(runtime, bodies, {.knobs = direct(precision)});
        Vector3 sum{};
        double sizes = 0;
        for (std::size_t index = 0; index < bodies.size(); ++index) {
            sum = sum + bodies.masses[index] * vector(result.accelerations[index]);
            sizes += bodies.masses[index] * gap(result.accelerations[index], {});
        }
        CHECK(length(sum) < tolerance * sizes);
    }
}

TEST_CASE("the thesis's bodies, and the pulls on its first two, are as published") {
    Runtime runtime;
    const Bodies bodies = bench::thesis_bodies(256'000);
    CHECK(bodies.positions[0] == Point{9244711, 16844848, 0});
    CHECK(bodies.masses[0] == 10509358);
    const Forces result = forces_at(runtime, bodies, std::span(bodies.positions).first(2),
                                    {.gravity = {bench::thesis_constant}});
    CHECK(widest_gap(result.accelerations, {{1.258169332e-12, 1.537686261e-12, 0},
                                            {-3.623884215e-12, 1.539343336e-12, 0}}) < 1e-21);
}

TEST_CASE("the tree takes lines, planes, clumps, far bodies and any units") {
    Runtime runtime;
    using Change = std::function<Vector3(Vector3, std::size_t)>;
    const std::map<std::string, Change> shapes{
        {"line", [](Vector3 at, std::size_t) { return Vector3{at.x, 1, 1}; }},
        {"plane", [](Vector3 at, std::size_t) { return Vector3{at.x, at.y, 0}; }},
        {"far from the origin", [](Vector3 at, std::size_t) { return at + Vector3{1e6, 0, 0}; }},
        {"a far body", [](Vector3 at, std::size_t index) { return (index == 5 ? 1e12 : 1) * at; }},
        {"a clump",
         [](Vector3 at, std::size_t index) {
             return index % 4 == 0 ? 1e-9 * at + Vector3{1, 0, 0} : at;
         }},
        {"every scale", [](Vector3 at, std::size_t index) { return std::pow(0.99, index) * at; }},
        {"metres", [](Vector3 at, std::size_t) { return 3e19 * at; }}};
    for (const auto& [name, change] : shapes) {
        INFO(name);
        const Bodies bodies = moved(cluster(2000), change);
        for (const double tolerance : {1e-3, 1e-7}) {
            CHECK(errors_of(forces(runtime, bodies, multipoles(tolerance)), bodies, {}, 5).p99() <
                  tolerance);
        }
    }
    const Bodies three{{1, 1, 1}, {{0, 0, 0}, {1, 0, 0}, {10, 0, 0}}};
    CHECK(errors_of(forces(runtime, three, multipoles(1e-3)), three).worst() < 1e-6);
}

TEST_CASE("bodies on one point are refused by name, unless they are softened or have no mass") {
    Runtime runtime;
    for (const std::size_t copies : {1, 500}) {
        for (const char* method : {"direct", "fmm"}) {
            INFO(copies, " ", std::string(method));
            Bodies bodies = cluster(2000);
            const std::size_t first = 1001;
            std::fill_n(&bodies.positions[first], copies + 1, Point{0.1, 0.2, 0.3});
            ForceOptions options{{}, 1e-4, {{"method", method}}};
            CHECK_HAS(message_of([&] { forces(runtime, bodies, options); }),
                      "bodies 1001 and 1002");
            for (const Gravity& gravity : {Gravity{1, 0.01}, Gravity{1, 0.01, true}}) {
                CHECK(errors_of(forces(runtime, bodies, {gravity, 1e-4, options.knobs}), bodies,
                                gravity, 7)
                          .p99() < 1e-4);
            }
            std::fill_n(&bodies.masses[first], copies + 1, 0);
            CHECK(errors_of(forces(runtime, bodies, options), bodies, {}, 7).p99() < 1e-4);
        }
    }
    const Forces pair = forces(runtime, {{1, 3}, {{1, 1, 1}, {1, 1, 1}}}, {.gravity = {2, 0.5}});
    CHECK(pair.accelerations[0] == Point{});
    CHECK(pair.potentials[0] == doctest::Approx(-12).epsilon(1e-15));
}

TEST_CASE("forces do not depend on the bodies' order, place or units") {
    Runtime runtime;
    std::mt19937 random(4);
    for (int trial = 0; trial < 20; ++trial) {
        const Bodies bodies = with_massless(cluster(3 + random() % 700, trial));
        const double scale = std::pow(10, static_cast<double>(random() % 41) - 20);
        Bodies other = moved(
            bodies, [&](Vector3 at, std::size_t) { return scale * (at + Vector3{50, 0, 0}); });
        std::ranges::reverse(other.positions);
        std::ranges::reverse(other.masses);
        const ForceOptions options{
            {scale * scale},
            1e-4,
            {{"method", trial % 2 == 0 ? "fmm" : "direct"}, {"precision", "mixed"}}};
        Forces result = forces(runtime, other, options);
        std::ranges::reverse(result.accelerations);
        std::ranges::reverse(result.potentials);
        std::ranges::for_each(result.potentials, [&](double& potential) { potential /= scale; });
        CHECK(errors_of(result, bodies).p99() < 1e-4);
    }
}

TEST_CASE("bad bodies and options are refused with their cause") {
    Runtime runtime;
    const auto refusal = [&](const Bodies& bodies, const ForceOptions& options) {
        return message_of([&] { forces(runtime, bodies, options); });
    };
    Bodies bodies = cluster(10);
    CHECK_HAS(refusal(bodies, {.gravity = {1, -1}}), "the softening is -1");
    CHECK_HAS(refusal(bodies, {.gravity = {0}}), "G is 0");
    CHECK_HAS(refusal(bodies, {.tolerance = 1e-17}), "the tolerance is 1e-17");
    CHECK_HAS(refusal(bodies, {{}, 1e-9, direct("mixed")}), "no way to meet");
    CHECK_HAS(refusal(bodies, {.knobs = {{"method", "tree"}}}), "fmm");
    bodies.masses[4] = -1;
    CHECK_HAS(refusal(bodies, {}), "body 4 (index 4) has the mass -1");
    bodies.positions[2][1] = std::numeric_limits<double>::quiet_NaN();
    CHECK_HAS(refusal(bodies, {}), "body 2");
    bodies.positions.pop_back();
    CHECK_HAS(refusal(bodies, {}), "differ in length");
    const Bodies far = moved(cluster(2000), [](Vector3 at, std::size_t index) {
        return at + Vector3{index % 2 == 0 ? 1e4 : 0, 0, 0};
    });
    CHECK_HAS(
        message_of<NumericalError>([&] { forces(runtime, far, {{}, 1e-5, direct("single")}); }),
        "over the tolerance");
}

TEST_CASE("the Plummer model is in Hénon's units and in equilibrium") {
    Runtime runtime;
    const Summary summary = summary_of(runtime, plummer_sphere({10'000}));
    CHECK(std::abs(summary.energy() + 0.25) < 0.01);
    CHECK(std::abs(summary.kinetic / summary.potential + 0.5) < 0.015);
    CHECK(std::abs(summary.radii[3] - 0.769) < 0.02);
    CHECK(gap(summary.momentum, {}) < 1e-15);
    // A uniform ball of radius 1, and a cube of side 2.
    CHECK(std::abs(summary_of(runtime, cold_sphere({4000})).energy() + 0.6) < 0.01);
    CHECK(std::abs(summary_of(runtime, uniform_cube({4000})).energy() + 0.94116 / 2) < 0.01);
}

} // namespace
} // namespace telar::test
