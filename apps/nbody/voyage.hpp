#pragma once

#include "../common/interruptions.hpp"
#include "checkpoint.hpp"
#include "logbook.hpp"
#include "pace.hpp"

namespace telar::app {

/// What a run is to write, and when.
struct Itinerary {
    double until = 0;
    Path input, log, plot, snapshots, checkpoint;
    std::optional<double> every, log_every; ///< In the bodies' time.
    std::optional<double> checkpoint_seconds;
    double energy_limit = 1e-2;

    /// The snapshot that has this text for its number.
    Path snapshot(const std::string& number) const;
};

/// Takes a simulation to its end, with its snapshots, its log, its checkpoints and its progress.
class Voyage {
public:
    /// `log` is empty at the start of a run.
    Voyage(Job& job, Runtime& runtime, nbody::Simulation& simulation, const Itinerary& itinerary,
           std::uint64_t fingerprint, std::vector<nbody::Summary> log, double start);

    /// False if a signal has stopped it. It throws what the simulation does.
    bool travel();

    /// Writes the log and the picture, of as much as was reached.
    void write_log_and_plot(const std::string& title) const;

    /// The last bodies that were looked at, which after a failure are recent ones.
    const Bodies& bodies() const { return bodies_; }
    const Logbook& logbook() const { return logbook_; }
    const nbody::Progress& progress() const { return progress_; }

private:
    /// The multiples of an interval, in the run's direction.
    struct Marks {
        double interval = 0; ///< Negative in a run backwards; 0 if there are none.
        double next = 0;     ///< Counted in intervals.

        Marks() = default;
        Marks(double interval, double from, double until, const char* option);
        double time() const { return next * interval; }
        /// Whether the next is due by now. If so, the one after it is next.
        bool pass(double now);
    };

    bool reach(double time);
    void tell_pace();
    nbody::Summary summarise(double time);
    void look(double time, bool logs);
    Path numbered(double number) const;
    void spare_input() const;
    void save() const;
    bool before(double a, double b) const;

    Job& job_;
    nbody::Simulation& simulation_;
    const Itinerary& itinerary_;
    std::uint64_t fingerprint_;
    Logbook logbook_;
    Interruptions interruptions_;
    nbody::Progress progress_;
    double from_;
    Bodies bodies_;
    Marks snapshots_, lines_;
    Pace pace_;
    double next_copy_ = 0, next_notice_ = 10, next_log_ = 10; ///< In seconds.
    bool warned_ = false;
};

} // namespace telar::app
