#pragma once

#include <telar/tasks/nbody/forces.hpp>
#include <telar/tasks/nbody/summary.hpp>

#include <memory>

namespace telar::nbody {

struct RunOptions {
    /// `hermite4` and `radau15` sum directly in double precision. With softening the tolerance of
    /// more than 2,000 masses is otherwise 1e-3 by default.
    ForceOptions forces{};
    /// kdk, dkd, yoshida4, taylor, hermite4 or radau15. The default is kdk if a step is given, and
    /// otherwise suits the system: docs/nbody.md says how.
    std::string integrator{};
    /// The step, or the longest one for hermite4 and radau15. By default the system sets it.
    std::optional<double> step{};
    /// Scales the steps that the system sets: 0.02 for hermite4, 0.15 for radau15, 0.025 for the
    /// rest.
    std::optional<double> eta{};
    /// hermite4 and radau15 fail on a shorter one. The default is 1e-15 of their first scale.
    std::optional<double> least_step{};
    bool backwards = false; ///< A negative step says so too.
};

/// All that a run needs to go on. Checkpoints store it as it is: docs/nbody-checkpoint.md has the
/// layout.
struct RunState {
    Bodies bodies;              ///< With the time of the start, and no positions or velocities.
    RunOptions options;         ///< With every default filled in.
    std::vector<double> choice; ///< How the forces are now evaluated.
    std::vector<double> clock;
    std::vector<double> tracks; ///< The integrator's numbers for each body, those with mass first.
};

struct Progress {
    double time = 0;                      ///< That whole steps have reached.
    bool reached = false;                 ///< Whether the next would pass the time asked for.
    double steps = 0;                     ///< For each body, on average.
    double shortest = 0;                  ///< The shortest step in use,
    std::optional<std::size_t> hurried{}; ///< and the index of its body, where steps vary.
};

/// Bodies on their way. No call changes the trajectory. With a reproducible runtime its bits depend
/// only on the kind of the workers. Under MPI every rank makes the same calls.
class Simulation {
public:
    /// Throws InputError for bad input.
    Simulation(Runtime& runtime, const Bodies& bodies, const RunOptions& options = {});
    Simulation(Runtime& runtime, RunState state);
    ~Simulation();

    /// Takes whole steps up to `time`, but stops early once it has done so much work. It throws
    /// NumericalError, naming the bodies and the time, on a collision or a value that is not
    /// finite.
    Progress advance(double time, double flops = 1e300);

    /// The bodies at `time`, which is not before the last whole step. A copy takes the last part.
    Bodies at(double time);
    /// The same into bodies that are empty, or of this run. A failure leaves them as they were.
    void look(double time, Bodies& bodies);
    /// That, and their summary.
    Summary summarise(double time, Bodies& bodies);

    const Progress& progress() const; ///< As `advance` last gave it.
    RunState state() const;
    const RunOptions& options() const;
    tuning::Settings choices() const;
    /// The largest of the samples so far, which are 256 steps apart. None where the sum is exact.
    std::optional<ForceError> force_error() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

/// Of a run over so much time. It checks the input too, and needs no runtime. Where steps vary it
/// is a guess.
Forecast forecast(const Bodies& bodies, const RunOptions& options, double span);
Forecast forecast(const RunState& state, double span);

/// The index of the nearest other body that has mass, or else this one's.
std::size_t nearest_mass(const Bodies& bodies, std::size_t index);

} // namespace telar::nbody
