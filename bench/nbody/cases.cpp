#include "../case.hpp"
#include "models.hpp"

#include <telar/tasks/nbody/attraction.hpp>
#include <telar/tasks/nbody/models.hpp>
#include <telar/tasks/nbody/run.hpp>
#include <telar/tasks/nbody/summary.hpp>

#include <fmt/core.h>

namespace telar::bench {
namespace {

using namespace nbody;
using Maker = Bodies (*)(const Model&);

Model unequal(double count) {
    return {.count = std::max<std::size_t>(2, std::llround(count)), .mass_range = 3};
}

double interactions(const Bodies& bodies) {
    return static_cast<double>(bodies.size() * (bodies.size() - 1));
}

std::string method_of(const tuning::Settings& choices) {
    return choices.contains("order")
               ? fmt::format("fmm of order {}, {}", choices.at("order"), choices.at("precision"))
               : "direct, " + choices.at("precision");
}

/// One evaluation, tree included, with the bodies where the workers hold them, as in a run.
auto evaluate(Maker make, double count, const ForceOptions& fixed) {
    return [=](Runtime& runtime, const Settings& settings) {
        const Bodies bodies = make(unequal(count * settings.size));
        ForceOptions options = fixed;
        options.tolerance =
            options.tolerance ? settings.tolerance.value_or(*options.tolerance) : options.tolerance;
        const Census census(bodies, {}, options.gravity, Crew(runtime));
        const Choice choice = Choice::make(census, options, runtime.gpus() > 0);
        Attraction attraction(runtime, census, choice);
        const auto masses = attraction.tiles<Mass>();
        const auto pulls = attraction.tiles<Pull>();
        fill(Crew(runtime), masses, [&](std::size_t row) { return census[row]; });
        Record record{measure(runtime, settings, [&] { attraction.apply(masses, pulls, false); }),
                      static_cast<double>(bodies.size()), "bodies"};
        record.error = attraction.measure(masses, pulls).p99;
        record.remark = method_of(choice.settings());
        if (choice.order == 0) {
            record.items = interactions(bodies);
            record.unit = "interactions";
            // A GPU's instructions for a pair, of which one in single precision counts a half.
            const double instructions =
                std::array{8.5, 11.5, 19.0}[static_cast<int>(choice.precision)];
            record.ceiling =
                instructions * record.items / record.timing.median / settings.peak_flops;
        }
        return record;
    };
}

Record whole_call(Runtime& runtime, const Settings& settings) {
    const Bodies bodies = plummer_sphere(unequal(1e5 * settings.size));
    Forces result;
    const Timing timing = measure(runtime, settings, [&] {
        result = forces(runtime, bodies, {.tolerance = settings.tolerance.value_or(1e-2)});
    });
    return {timing,   static_cast<double>(bodies.size()),
            "bodies", result.error.value_or(ForceError()).p99,
            {},       method_of(result.choices)};
}

/// The error is the energy's.
auto evolve(double count, double until, const char* integrator, std::optional<double> step = {},
            double softening = 0) {
    RunOptions options;
    options.integrator = integrator;
    options.step = step;
    options.forces.gravity.softening = softening;
    return [=](Runtime& runtime, const Settings& settings) {
        const Bodies bodies = plummer_sphere(unequal(count * settings.size));
        Bodies end;
        double steps = 0;
        const Timing timing = measure(runtime, settings, [&] {
            Simulation simulation(runtime, bodies, options);
            end = simulation.at(until);
            steps = simulation.progress().steps;
        });
        const auto summary = [&](const Bodies& of) {
            return summarise(
                of, forces(runtime, of, {.gravity = options.forces.gravity, .check = false})
                        .potentials);
        };
        return Record{timing,  steps * static_cast<double>(bodies.size()),
                      "steps", std::abs(summary(end).energy_error(summary(bodies))),
                      {},      fmt::format("{:.0f} steps a body", steps)};
    };
}

/// The time includes the transfers, and the evaluation that checks the first forces.
auto thesis(double count) {
    return [=](Runtime& runtime, const Settings& settings) {
        const Bodies bodies = thesis_bodies(unequal(count * settings.size).count);
        const RunOptions options{{.gravity = {thesis_constant},
                                  .knobs = {{"method", "direct"}, {"precision", "single"}}},
                                 "taylor",
                                 1};
        constexpr double steps = 5;
        ForceError error;
        const Timing timing = measure(runtime, settings, [&] {
            Simulation simulation(runtime, bodies, options);
            simulation.at(steps);
            error = simulation.force_error().value_or(error);
        });
        return Record{timing, steps * interactions(bodies), "interactions", error.p99};
    };
}

} // namespace

std::vector<Case> nbody_cases() {
    std::vector<Case> cases;
    for (const char* precision : {"single", "mixed", "double"}) {
        cases.push_back({fmt::format("nbody/direct-{}", precision),
                         "All pairs of 33,792 unequal masses",
                         evaluate(plummer_sphere, 33'792,
                                  {.knobs = {{"method", "direct"}, {"precision", precision}}})});
    }
    const ForceOptions fast{.tolerance = 1e-2, .knobs = {{"method", "fmm"}}};
    ForceOptions soft = fast;
    soft.gravity.softening = 0.01;
    cases.insert(
        cases.end(),
        {{"nbody/fmm-plummer", "A Plummer sphere of 100,000, tree included, to 1e-2",
          evaluate(plummer_sphere, 1e5, fast)},
         {"nbody/fmm-cube", "The same in a uniform cube", evaluate(uniform_cube, 1e5, fast)},
         {"nbody/fmm-soft", "The sphere with softening", evaluate(plummer_sphere, 1e5, soft)},
         {"nbody/forces", "The sphere through the library, with its transfers and its check",
          whole_call},
         {"nbody/leapfrog", "1,000 steps of 1,024 softened bodies",
          evolve(1024, 1, "kdk", 1e-3, 0.02)},
         {"nbody/hermite", "1,024 bodies to t = 1, with block steps", evolve(1024, 1, "hermite4")},
         {"nbody/radau", "16 bodies to t = 10, to rounding", evolve(16, 10, "radau15")},
         {"thesis/nbody-256000", "Five first-order steps in a plane, in single precision",
          thesis(256'000)},
         {"thesis/nbody-512000", "The same with twice the bodies", thesis(512'000)}});
    return cases;
}

} // namespace telar::bench
