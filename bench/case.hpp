#pragma once

#include <telar/runtime/runtime.hpp>
#include <telar/tasks/blocks/median.hpp>

namespace telar::bench {

struct Settings {
    int repeats = 3;
    double size = 1;
    std::optional<double> tolerance{}; ///< In place of a case's own, where it lets one be chosen.
    double peak_flops = 0;             ///< Measured, over all workers of all ranks.
    /// Is handed a case's timed runs, and calls them.
    std::function<void(const std::function<void()>&)> watch = [](const auto& runs) { runs(); };
};

struct Timing {
    double median = 0;
    double first = 0; ///< The run before the timed ones: nothing is loaded or learnt yet.
    /// The share of the time that the GPUs, or else the cores, ran no task: set-up on the host,
    /// the engine's overhead and imbalance together.
    std::optional<double> idle{};
};

struct Record {
    Timing timing;
    double items = 0;
    std::string unit;
    std::optional<double> error{};   ///< Of the answer that was timed.
    std::optional<double> ceiling{}; ///< The counted flops a second, over the measured peak.
    std::string remark{};
};

struct Case {
    std::string name;
    std::string summary;
    std::function<Record(Runtime&, const Settings&)> run;
};

Timing measure(Runtime& runtime, const Settings& settings, const std::function<void()>& work);

/// The rate of nothing but multiply-adds in double precision.
double measure_peak_flops(Runtime& runtime);

std::vector<Case> engine_cases();
std::vector<Case> gravity_cases();
std::vector<Case> survey_cases();
std::vector<Case> acoustics_cases();
std::vector<Case> antenna_cases();
std::vector<Case> nbody_cases();
std::vector<Case> matrix_cases();
std::vector<Case> terrain_cases();
std::vector<Case> climate_cases();
std::vector<Case> river_cases();
std::vector<Case> amr_cases();
std::vector<Case> all_cases();

} // namespace telar::bench
