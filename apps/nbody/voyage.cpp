#include "voyage.hpp"

#include <telar/io/bodies.hpp>

#include <fmt/core.h>

namespace telar::app {
namespace {

constexpr double most_marks = 1e6;
/// A mark so near a time, in intervals, is at it.
constexpr double slack = 1e-9;

std::string duration(double seconds) {
    if (seconds < 7200) {
        return seconds < 120 ? fmt::format("{:.0f} s", std::ceil(seconds))
                             : fmt::format("{:.0f} min", seconds / 60);
    }
    return seconds < 2e5 ? fmt::format("{:.0f} h", seconds / 3600)
                         : fmt::format("{:.3g} days", seconds / 86400);
}

} // namespace

Voyage::Marks::Marks(double interval, double from, double until, const char* option)
    : interval(interval), next(std::ceil(from / interval - slack)) {
    refuse_if(!((until - from) / interval <= most_marks && std::abs(next) < 1e12),
              fmt::format("{} is too short: a run has at most a million of them", option));
}

Voyage::Voyage(Job& job, Runtime& runtime, nbody::Simulation& simulation,
               const Itinerary& itinerary, std::uint64_t fingerprint,
               std::vector<nbody::Summary> log, double start)
    : job_(job), runtime_(runtime), simulation_(simulation), itinerary_(itinerary),
      fingerprint_(fingerprint), logbook_(std::move(log)),
      interruptions_(runtime, itinerary.checkpoint.empty()
                                  ? std::nullopt
                                  : std::optional(itinerary.checkpoint_seconds)),
      progress_(simulation.progress()), from_(progress_.time), bodies_(simulation.at(from_)) {
    const nbody::RunOptions& options = simulation.options();
    const double direction = options.backwards ? -1 : 1;
    // An earlier run may have logged a time between this whole step and the next.
    std::vector<nbody::Summary> kept = logbook_.lines();
    std::erase_if(kept, [&](const nbody::Summary& line) { return before(from_, line.time); });
    logbook_ = Logbook(kept);
    if (kept.empty()) {
        note();
    }
    if (itinerary.every) {
        snapshots_ = {direction * *itinerary.every, from_, itinerary.until, "--every"};
    }
    double interval =
        std::abs(itinerary.until - start) / (bodies_.size() <= Logbook::few ? 2000 : 100);
    if (options.step && !progress_.hurried) { // whole steps need no copy
        interval = *options.step * std::ceil(interval / *options.step - slack);
    }
    interval = itinerary.log_every.value_or(interval);
    if ((!itinerary.log.empty() || !itinerary.plot.empty()) && interval > 0) {
        lines_ = {direction * interval, from_, itinerary.until, "--log-every"};
    }
}

bool Voyage::before(double a, double b) const {
    return simulation_.options().backwards ? b < a : a < b;
}

bool Voyage::travel() {
    for (bool last = false; !last;) {
        double time = itinerary_.until;
        for (const Marks& marks : {snapshots_, lines_}) {
            if (marks.interval != 0 && before(marks.time() + slack * marks.interval, time)) {
                time = before(marks.time(), from_) ? from_ : marks.time();
            }
        }
        last = time == itinerary_.until;
        if (!reach(time)) {
            return false;
        }
        bodies_ = simulation_.at(time);
        const auto due = [&](Marks& marks) {
            const bool now =
                marks.interval != 0 && !before(time, marks.time() - 2 * slack * marks.interval);
            marks.next += now ? 1 : 0;
            return now;
        };
        if (due(snapshots_) && job_.leads()) {
            job_.lap("compute");
            write_numbered(std::copysign(1, snapshots_.interval) * (snapshots_.next - 1) + 0.0);
            job_.lap("write");
        }
        if ((due(lines_) || last) && time != logbook_.lines().back().time) {
            note();
        }
    }
    save();
    return true;
}

bool Voyage::reach(double time) {
    do {
        progress_ = simulation_.advance(time, flops_);
        const auto [seconds, saves, stops] = interruptions_.poll();
        // A fifth of a second keeps a signal from waiting, and the clock from costing anything.
        if (!progress_.reached) {
            flops_ = std::max(1e6, flops_ * std::clamp(0.2 / (seconds - seconds_), 0.1, 4.0));
        }
        seconds_ = seconds;
        if (saves) {
            save();
        }
        if (stops) {
            return false;
        }
        tell_pace(seconds);
    } while (!progress_.reached);
    return true;
}

void Voyage::tell_pace(double seconds) {
    const double done = (progress_.time - from_) / (itinerary_.until - from_);
    if (seconds < 0.5 || !(done > 0)) {
        return;
    }
    const double left = seconds * (1 - done) / done;
    std::string line =
        fmt::format("t = {:.6g}, {:.0f} %, {} left", progress_.time, 100 * done, duration(left));
    job_.status(line);
    if (seconds >= next_log_ && job_.leads() && !itinerary_.log.empty()) {
        next_log_ = seconds + 10;
        logbook_.write(itinerary_.log);
    }
    if (seconds < next_notice_) {
        return;
    }
    next_notice_ = 3 * seconds;
    if (progress_.hurried) {
        const Bodies bodies = simulation_.at(progress_.time);
        line += fmt::format("; the shortest step, {:.2g}, is that of body {}, near body {}",
                            progress_.shortest, bodies.id(*progress_.hurried),
                            bodies.id(nbody::nearest_mass(bodies, *progress_.hurried)));
    }
    job_.say(line);
}

void Voyage::note() {
    nbody::ForceOptions options = simulation_.options().forces;
    options.check = false;
    logbook_.add(bodies_, nbody::forces(runtime_, bodies_, options).potentials);
    if (!warned_ && std::abs(logbook_.energy_error()) > itinerary_.energy_limit) {
        warned_ = true;
        job_.say(
            fmt::format("warning: by t = {:.6g} the energy has changed by {:.2g} of itself. Take "
                        "a shorter step, soften the forces, or use hermite4",
                        bodies_.time, logbook_.energy_error()));
    }
}

void Voyage::write_numbered(double number) const {
    const Path& pattern = itinerary_.snapshots;
    const Path path = pattern.parent_path() / fmt::format("{}_{:04.0f}{}", pattern.stem().string(),
                                                          number, pattern.extension().string());
    std::error_code absent;
    if (!std::filesystem::equivalent(path, itinerary_.input, absent)) {
        io::write_bodies(path, bodies_);
    } else if (bodies_.time != from_) {
        throw InputError(fmt::format("the snapshot of t = {:g} would replace the input, {}",
                                     bodies_.time, path.string()));
    }
}

void Voyage::save() const {
    if (itinerary_.checkpoint.empty()) {
        return;
    }
    job_.lap("compute");
    const SavedRun run{fingerprint_, logbook_.lines(), simulation_.state()};
    if (job_.leads()) {
        write_checkpoint(itinerary_.checkpoint, run);
    }
    job_.lap("write");
}

void Voyage::write_log_and_plot(const std::string& title) const {
    if (!itinerary_.log.empty()) {
        logbook_.write(itinerary_.log);
    }
    if (!itinerary_.plot.empty()) {
        logbook_.draw(itinerary_.plot, fmt::format("{}, t = {:g}", title, bodies_.time), bodies_);
    }
}

} // namespace telar::app
