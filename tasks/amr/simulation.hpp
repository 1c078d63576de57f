#pragma once

// An evolution problem on an adaptive mesh. docs/amr.md is its manual.

#include <telar/geometry/hierarchy.hpp>
#include <telar/tasks/amr/options.hpp>

namespace telar::amr {

class Levels;

/// Under MPI, every rank makes the same calls.
class Simulation {
public:
    /// Throws InputError for bad options or initial data.
    Simulation(Runtime& runtime, const Problem& problem, const Options& options = {});
    /// Goes on from a snapshot, which every rank has. With fewer levels it keeps the coarser ones.
    Simulation(Runtime& runtime, const Model& model, const Hierarchy& saved,
               const Options& options);
    ~Simulation();
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;

    /// One step of level 0, which lands on `until` rather than pass it. A step that fails is taken
    /// back and tried in other ways. If all fail it throws NumericalError, and the state is as
    /// before.
    void step(double until);
    void advance(double until);

    /// The solution, on every rank or on one; the others get no levels. Nothing is copied on the
    /// host, and the run takes other memory for as long as the snapshot lives.
    Hierarchy snapshot(int rank = detail::every_rank) const;

    const Progress& progress() const { return progress_; }
    /// With all that was left open decided.
    const Options& options() const;
    const Domain& domain() const;
    /// Of the criterion, given or chosen.
    double threshold() const;
    /// By level.
    std::vector<std::size_t> blocks() const;
    /// By what share refining the initial data changed each field's total; none if it cannot have.
    const std::vector<double>& missed() const { return missed_; }
    /// The most that the packs of all ranks have held.
    std::size_t bytes() const;
    /// The host's part of regridding.
    double regrid_seconds() const { return regrid_seconds_; }

private:
    /// Throws InputError for a bad cell, and returns the step that the speeds allow.
    double check_state(const std::string& origin);
    std::string describe(const Note& note) const;

    std::unique_ptr<Levels> levels_;
    Progress progress_;
    std::vector<double> missed_;
    unsigned attempt_ = 0;
    double regrid_seconds_ = 0;
};

} // namespace telar::amr
