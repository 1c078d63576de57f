#include "sweep.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

namespace telar::app {
namespace {

double seconds_since(std::chrono::steady_clock::time_point then) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - then).count();
}

std::string choice(const tuning::Settings& choices, const char* knob) {
    const auto found = choices.find(knob);
    return found == choices.end() ? "unknown" : found->second;
}

template <class T>
void raise(Json& most, T value) {
    if (most.is_null() || value > most.get<T>()) {
        most = value;
    }
}

} // namespace

Sweep::Sweep(Job& job, Runtime& runtime, double flops)
    : job_(job), runtime_(runtime), flops_left_(flops) {
    job.report["result"].update({{"converged", true},
                                 {"iterations", nullptr},
                                 {"residual", nullptr},
                                 {"warnings", Json::array()},
                                 {"frequencies", Json::array()}});
}

void Sweep::warn(const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) {
        if (warned_.insert(warning).second) {
            job_.say("warning: " + warning);
            job_.report["result"]["warnings"].push_back(warning);
        }
    }
}

void Sweep::begin(double frequency, double flops, const std::string& prefix) {
    label_ = fmt::format("{}{:g} Hz", prefix, frequency);
    flops_done_ += step_flops_;
    flops_left_ -= step_flops_;
    step_flops_ = flops;
    job_.report["result"]["frequencies"].push_back({{"frequency", frequency}, {"name", label_}});
}

void Sweep::show(const std::string& doing, double fraction) {
    const double done = flops_done_ + fraction * step_flops_;
    const double left = std::max(flops_left_ - fraction * step_flops_, 0.0);
    job_.status(fmt::format(
        "{}: {}{}", label_, doing,
        done > 0 ? fmt::format(", {:.0f} s left", std::ceil(seconds_since(begin_) * left / done))
                 : ""));
}

std::optional<Step> Sweep::solve(const acoustics::Surface& surface,
                                 const acoustics::Problem& problem,
                                 acoustics::SolveOptions options) {
    const Clock::time_point start = Clock::now();
    Step step{{}, {options.tolerance, options.residual.value_or(options.tolerance)}, {}};
    options.on_iteration = [&](int iteration, double residual) {
        // The residual falls about geometrically, and the set-up counts for a third.
        const double digits = std::log(residual) / std::log(step.accuracy.residual);
        show(fmt::format("iteration {}, residual {:.1e}", iteration, residual),
             (1 + 2 * (digits > 0 ? std::min(digits, 1.0) : 0)) / 3);
    };
    show("setting up", 0);
    try {
        step.result = acoustics::solve(runtime_, surface, problem, options);
    } catch (acoustics::NotConverged& error) {
        step.result = std::move(error.reached);
        step.failure = error.what();
    } catch (const NumericalError& error) {
        fail(error.what());
        return std::nullopt;
    }
    job_.lap("compute");
    entry().update({{"reused", false}, {"seconds", seconds_since(start)}});
    record(step, fmt::format("{:.3g} s", seconds_since(start)));
    return step;
}

void Sweep::reuse(const Step& step) {
    flops_left_ -= std::exchange(step_flops_, 0);
    job_.lap("read");
    entry()["reused"] = true;
    record(step, "already solved");
}

void Sweep::record(const Step& step, const std::string& ending) {
    const acoustics::SolveResult& result = step.result;
    const auto attempts = result.choices.find("attempts");
    if (attempts != result.choices.end() && attempts->second != "1") {
        job_.say(fmt::format("{}: it took {} attempts, each finer, to meet the tolerance", label_,
                             attempts->second));
    }
    job_.say(fmt::format("{}: {} in {} precision, {}, residual {:.1e}, sampled error of the "
                         "product {:.1e}, {}",
                         label_, choice(result.choices, "method"),
                         choice(result.choices, "precision"),
                         counted(result.iterations(), "iteration"), result.residual(),
                         result.product_error, ending));
    entry().update({{"converged", step.converged()},
                    {"iterations", result.iterations()},
                    {"residual", result.residual()},
                    {"product_error", result.product_error},
                    {"setup_seconds", result.setup_seconds},
                    {"product_seconds", result.product_seconds},
                    {"choices", result.choices},
                    {"residuals", result.residuals}});
    Json& report = job_.report;
    report["choices"].update(Json(result.choices));
    report["choices"].update(
        {{"tolerance", step.accuracy.tolerance}, {"residual", step.accuracy.residual}});
    raise(report["error_estimate"], result.product_error);
    raise(report["result"]["iterations"], result.iterations());
    raise(report["result"]["residual"], result.residual());
    if (!step.converged()) {
        fail(step.failure);
    }
}

std::optional<Readings> Sweep::read(const Probe& probe, const acoustics::Surface& surface,
                                    const acoustics::Solution& solution,
                                    const acoustics::FieldOptions& options) {
    const Clock::time_point start = Clock::now();
    show("the field at " + counted(probe.points().size(), "receiver"), 1);
    try {
        Readings readings = probe.read(runtime_, surface, solution, options);
        job_.lap("compute");
        entry()["field"] = {{"error", readings.error},
                            {"seconds", seconds_since(start)},
                            {"choices", readings.choices}};
        raise(job_.report["error_estimate"], readings.error);
        if (!readings.choices.empty()) {
            job_.report["choices"]["field_method"] = choice(readings.choices, "method");
            job_.say(fmt::format("{}: {} by {}, sampled error {:.1e}, {:.3g} s", label_,
                                 counted(probe.points().size(), "receiver"),
                                 choice(readings.choices, "method"), readings.error,
                                 seconds_since(start)));
        }
        return readings;
    } catch (const NumericalError& error) {
        fail(error.what());
        return std::nullopt;
    }
}

void Sweep::fail(const std::string& cause) {
    job_.say(fmt::format("{}: failed: {}", label_, cause));
    job_.report["result"]["converged"] = false;
    entry().update({{"converged", false}, {"failure", cause}});
    if (failures_.empty() || failures_.back() != label_) {
        failures_.push_back(label_);
    }
}

void Sweep::finish() {
    job_.lap("write");
    job_.computed();
    job_.finish();
    runtime_.wait(); // No rank fails before the first has written.
    if (!failures_.empty()) {
        throw NumericalError(fmt::format(
            "no convergence at {}{}; what was reached is written and marked", failures_.front(),
            failures_.size() > 1 ? fmt::format(" and {} more", failures_.size() - 1) : ""));
    }
}

} // namespace telar::app
