#include "voyage.hpp"

#include <telar/io/bodies.hpp>

#include <fmt/core.h>

namespace telar::app {
namespace {

constexpr double most_marks = 1e6;
/// A mark so near a time, in intervals, is at it.
constexpr double slack = 1e-9;

bool same_file(const Path& a, const Path& b) {
    std::error_code absent;
    return std::filesystem::equivalent(a, b, absent);
}

} // namespace

Path Itinerary::snapshot(const std::string& number) const {
    return snapshots.empty()
               ? Path()
               : Path(snapshots).replace_filename(snapshots.stem().string() + "_" + number +
                                                  snapshots.extension().string());
}

Voyage::Marks::Marks(double interval, double from, double until, const char* option)
    : interval(interval), next(std::ceil(from / interval - slack)) {
    refuse_if((until - from) / interval > most_marks || std::abs(next) >= 1e12,
              fmt::format("{} is too short: a run has at most a million of them", option));
}

bool Voyage::Marks::pass(double now) {
    const bool due = interval != 0 && (time() - now) / interval <= 2 * slack;
    next += due ? 1 : 0;
    return due;
}

Voyage::Voyage(Job& job, Runtime& runtime, nbody::Simulation& simulation,
               const Itinerary& itinerary, std::uint64_t fingerprint,
               std::vector<nbody::Summary> log, double start)
    : job_(job), simulation_(simulation), itinerary_(itinerary), fingerprint_(fingerprint),
      logbook_(std::move(log)),
      interruptions_(runtime, itinerary.checkpoint.empty()
                                  ? std::nullopt
                                  : std::optional(itinerary.checkpoint_seconds.value_or(600))),
      progress_(simulation.progress()), from_(progress_.time) {
    const nbody::RunOptions& options = simulation.options();
    const double direction = options.backwards ? -1 : 1;
    // An earlier run may have logged a time between this whole step and the next.
    std::vector<nbody::Summary> kept = logbook_.lines();
    std::erase_if(kept, [&](const nbody::Summary& line) { return before(from_, line.time); });
    logbook_ = Logbook(kept);
    look(from_, kept.empty());
    next_copy_ = 1e-6 * static_cast<double>(bodies_.size());
    if (itinerary.every) {
        snapshots_ = {direction * *itinerary.every, from_, itinerary.until, "--every"};
        spare_input();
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
        look(time, (lines_.pass(time) || last) && time != logbook_.lines().back().time);
        if (snapshots_.pass(time) && job_.leads()) {
            job_.lap("compute");
            if (const Path path = numbered(snapshots_.next - 1);
                !same_file(path, itinerary_.input)) {
                io::write_bodies(path, bodies_,
                                 {.softening = simulation_.options().forces.gravity.softening});
            }
            job_.lap("write");
        }
    }
    save();
    return true;
}

bool Voyage::reach(double time) {
    bool copied = false;
    do {
        progress_ = simulation_.advance(time, pace_.flops());
        const auto [seconds, saves, stops] = interruptions_.poll();
        pace_.look(seconds, (progress_.time - from_) / (itinerary_.until - from_),
                   !progress_.reached);
        if (saves) {
            save();
        }
        if (stops) {
            return false;
        }
        // A failure leaves the last copy. Copies take at most a twentieth of the time.
        if (std::exchange(copied, false)) {
            next_copy_ = 1.01 * seconds + 20 * pace_.last_turn();
        } else if (seconds >= next_copy_ && !progress_.reached) {
            look(progress_.time, false);
            copied = true;
        }
        tell_pace();
    } while (!progress_.reached);
    return true;
}

void Voyage::tell_pace() {
    const double seconds = pace_.seconds();
    if (seconds < 0.5) {
        return;
    }
    const std::optional<double> left = pace_.seconds_left();
    std::string line = fmt::format("t = {:.6g}, {} left", progress_.time,
                                   left ? duration(*left) : "an unknown time");
    job_.status(line);
    if (seconds >= next_log_ && job_.leads() && !itinerary_.log.empty()) {
        next_log_ = seconds + 10;
        logbook_.write(itinerary_.log);
    }
    if (seconds < next_notice_) {
        return;
    }
    next_notice_ = 3 * seconds;
    line += fmt::format(", energy error {:.1e}",
                        summarise(progress_.time).energy_error(logbook_.lines().front()));
    if (progress_.hurried) {
        line += fmt::format("; the shortest step, {:.2g}, is that of body {}, near body {}",
                            progress_.shortest, bodies_.id(*progress_.hurried),
                            bodies_.id(nbody::nearest_mass(bodies_, *progress_.hurried)));
    }
    job_.say(line);
}

nbody::Summary Voyage::summarise(double time) {
    const nbody::Summary summary = simulation_.summarise(time, bodies_);
    const double error =
        logbook_.lines().empty() ? 0 : summary.energy_error(logbook_.lines().front());
    if (!warned_ && std::abs(error) > itinerary_.energy_limit) {
        warned_ = true;
        job_.say(fmt::format("warning: by t = {:.6g} the energy has changed by {:.2g} of itself. "
                             "Soften the forces, {}",
                             bodies_.time, error,
                             progress_.hurried
                                 ? "or lower --eta"
                                 : "take a shorter step, or use hermite4 or radau15"));
    }
    return summary;
}

void Voyage::look(double time, bool logs) {
    if (logs) {
        logbook_.add(summarise(time), bodies_);
    } else {
        simulation_.look(time, bodies_);
    }
}

Path Voyage::numbered(double number) const {
    return itinerary_.snapshot(
        fmt::format("{:04.0f}", std::copysign(1, snapshots_.interval) * number + 0.0));
}

/// The input may be the first snapshot, which is then not written again.
void Voyage::spare_input() const {
    const std::string stem = itinerary_.input.stem();
    const double number =
        std::copysign(1, snapshots_.interval) * std::atof(stem.substr(stem.rfind('_') + 1).c_str());
    const double time = number * snapshots_.interval;
    const double margin = slack * snapshots_.interval;
    refuse_if(same_file(numbered(number), itinerary_.input) && before(from_ + margin, time) &&
                  before(time, itinerary_.until + 2 * margin),
              fmt::format("the snapshot of t = {:g} would replace the input, {}", time,
                          itinerary_.input.string()));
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
