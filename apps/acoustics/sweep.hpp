#pragma once

#include "../common/job.hpp"
#include "probe.hpp"
#include "step.hpp"

#include <set>

namespace telar::app {

/// Takes a run through its frequencies: shows progress, tells the user and the report of each, and
/// holds failures back until the rest is done.
class Sweep {
public:
    /// `flops` is the forecast for all the steps.
    Sweep(Job& job, Runtime& runtime, double flops);

    void warn(const std::vector<std::string>& warnings);

    /// Names the step that the next calls belong to; `prefix` goes before its frequency.
    void begin(double frequency, double flops, const std::string& prefix = "");

    /// Gives nothing if the solver failed without an iterate.
    std::optional<Step> solve(const acoustics::Surface& surface, const acoustics::Problem& problem,
                              acoustics::SolveOptions options);

    /// Counts a step that an earlier run solved.
    void reuse(const Step& step);

    /// Tells of a step as it is; `ending` closes its line.
    void record(const Step& step, const std::string& ending);

    /// Gives nothing if the field missed its tolerance.
    std::optional<Readings> read(const Probe& probe, const acoustics::Surface& surface,
                                 const acoustics::Solution& solution,
                                 const acoustics::FieldOptions& options);

    /// Finishes the job. Throws NumericalError if a step failed.
    void finish();

    Job& job() { return job_; }
    Runtime& runtime() { return runtime_; }

private:
    using Clock = std::chrono::steady_clock;

    void show(const std::string& doing, double fraction);
    void fail(const std::string& cause);
    Json& entry() { return job_.report["result"]["frequencies"].back(); }

    Job& job_;
    Runtime& runtime_;
    Clock::time_point begin_ = Clock::now();
    double flops_left_;
    double flops_done_ = 0;
    double step_flops_ = 0;
    std::string label_;
    std::vector<std::string> failures_;
    std::set<std::string> warned_;
};

} // namespace telar::app
