#include "case.hpp"

#include <chrono>

namespace telar::bench {
namespace {

/// The mean over the workers of the leading kind.
double busy_seconds(const Runtime& runtime) {
    const Device kind = runtime.gpus() > 0 ? Device::gpu : Device::cpu;
    double seconds = 0;
    for (const WorkerLoad& load : runtime.statistics().workers) {
        seconds += load.kind == kind ? load.busy_seconds : 0;
    }
    return seconds / (kind == Device::gpu ? runtime.gpus() : runtime.cpus());
}

} // namespace

Timing measure(Runtime& runtime, const Settings& settings, const std::function<void()>& work) {
    std::vector<double> seconds;
    std::vector<double> idle;
    const auto run = [&] {
        const double busy_before = busy_seconds(runtime);
        const auto start = std::chrono::steady_clock::now();
        work();
        runtime.wait();
        seconds.push_back(
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        idle.push_back(1 - (busy_seconds(runtime) - busy_before) / seconds.back());
    };
    runtime.wait();
    const int untimed = settings.repeats > 0 ? 1 : 0;
    if (untimed > 0) {
        run();
    }
    settings.watch([&] {
        for (int repeat = 0; repeat < std::max(1, settings.repeats); ++repeat) {
            run();
        }
    });
    return {median({seconds.begin() + untimed, seconds.end()}), seconds[0],
            median({idle.begin() + untimed, idle.end()})};
}

std::vector<Case> all_cases() {
    std::vector<Case> cases;
    for (const auto more :
         {engine_cases, gravity_cases, survey_cases, acoustics_cases, antenna_cases, nbody_cases,
          matrix_cases, terrain_cases, climate_cases, river_cases, amr_cases}) {
        std::ranges::move(more(), std::back_inserter(cases));
    }
    return cases;
}

} // namespace telar::bench
