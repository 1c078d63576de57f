#include "course.hpp"

#include "../common/interruptions.hpp"
#include "checkpoint.hpp"

#include <fmt/core.h>

namespace telar::app {
namespace {

/// Whether every hydrograph has fallen to a tenth of its peak.
bool has_receded(const river::Hydrographs& found) {
    std::vector<double> peaks(found.columns);
    for (std::size_t at = 0; at < found.discharges.size(); ++at) {
        peaks[at % found.columns] = std::max(peaks[at % found.columns], found.discharges[at]);
    }
    return std::ranges::equal(std::span(found.discharges).last(found.columns), peaks,
                              [](double last, double peak) { return last <= 0.1 * peak; });
}

} // namespace

void Course::resume(const Job& job, river::Routing& routing, const river::Rain& rain,
                    const river::RoutingOptions& options) const {
    if (!std::filesystem::is_regular_file(checkpoint) || std::filesystem::is_empty(checkpoint)) {
        return;
    }
    SavedRouting saved = read_routing(checkpoint);
    const std::size_t steps = saved.state.hydrographs.steps;
    const double time = static_cast<double>(steps) * options.step;
    const std::string other = fmt::format(
        "{}: this checkpoint is of other land or options, or of other rain in its first {:g} s; "
        "it is left as it is, so name another",
        checkpoint.string(), time);
    refuse_if(saved.fingerprint != fingerprint(print, rain, time), other);
    refuse_if(steps > most_rows * options.every,
              checkpoint.string() + ": this checkpoint is past --until");
    routing.restore(std::move(saved.state));
    refuse_if(std::abs(routing.balance().inflow - saved.rain) > 1e-11 * saved.rain, other);
    job.say(fmt::format("resumed at {:g} s", time));
}

void Course::follow(const Job& job, Runtime& runtime, river::Routing& routing,
                    const river::Rain& rain, const river::RoutingOptions& options) const {
    resume(job, routing, rain, options);
    const river::Hydrographs& found = routing.hydrographs();
    const auto now = [&] { return static_cast<double>(found.steps) * options.step; };
    const auto save = [&] {
        const SavedRouting saved{fingerprint(print, rain, now()), routing.balance().inflow,
                                 routing.state()};
        if (job.leads()) {
            write_routing(checkpoint, saved);
        }
    };
    Interruptions interruptions(runtime, checkpoint.empty()
                                             ? std::nullopt
                                             : std::optional(checkpoint_seconds.value_or(600)));
    std::size_t stride = checkpoint.empty() ? most_rows : divide_up(64, options.every);
    double before = 0;
    // The ends at which it may stop do not depend on where it resumed.
    for (std::size_t end = least_rows;;
         end = std::min(most_rows, end + std::max<std::size_t>(end / 4, 16))) {
        while (found.records() < end) {
            routing.advance(std::min(stride, end - found.records()) * options.every);
            const Interruptions::Verdict verdict = interruptions.poll();
            stride = std::min(
                most_rows,
                stride * (verdict.seconds - std::exchange(before, verdict.seconds) < 2 ? 2 : 1));
            if (verdict.save) {
                save();
            }
            if (verdict.stop) {
                throw Error(
                    fmt::format("stopped by a signal at {:g} s; the same command resumes from {}",
                                now(), checkpoint.string()));
            }
        }
        if (end == most_rows || (found.records() == end && has_receded(found))) {
            break;
        }
    }
    if (!checkpoint.empty()) {
        save();
    }
}

} // namespace telar::app
