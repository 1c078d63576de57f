#include "../commands.hpp"
#include "input.hpp"
#include "voyage.hpp"

#include <telar/io/text.hpp>

#include <fmt/core.h>

namespace telar::app {
namespace {

class NbodyRun final : public Command {
    std::vector<Option> options() override {
        std::vector<Option> all = input_.options();
        all.insert(
            all.end(),
            {{"--until", &until_, "T", "The time to reach; it may be before the bodies'"},
             {"--integrator", &run_.integrator, "NAME",
              "kdk, dkd, yoshida4, taylor, hermite4 or radau15. Default: kdk if there is a step; "
              "else by the masses and the softening"},
             {"--step", &run_.step, "H", "The step, or the longest one of hermite4 and radau15"},
             {"--eta", &run_.eta, "ETA",
              "Scales the steps that the system sets (0.02 for hermite4, 0.15 for radau15, else "
              "0.025)"},
             {"--least-step", &run_.least_step, "H",
              "hermite4 and radau15 stop if they need a shorter one"}});
        std::ranges::move(forces_.options(), std::back_inserter(all));
        all.insert(all.end(),
                   {{"-o,--output", &output_, "FILE",
                     "The bodies at the end: .csv, .txt or .hdf5 (default: standard output)"},
                    {"--snapshots", &plan_.snapshots, "FILE",
                     "snap.hdf5 gives snap_0007.hdf5 at 7 times --every"},
                    {"--every", &plan_.every, "T", "The time between snapshots"},
                    {"--log", &plan_.log, "FILE.csv", "Energies, momenta and Lagrangian radii"},
                    {"--log-every", &plan_.log_every, "T",
                     "The time between its lines (default: about a hundredth of the run)"},
                    {"--plot", &plan_.plot, "FILE.png",
                     "The bodies at the end, the energy error and the radii"},
                    {"--checkpoint", &plan_.checkpoint, "FILE",
                     "Written on an interval, on SIGTERM and at the end; the run resumes from it"},
                    {"--checkpoint-every", &plan_.checkpoint_seconds, "SECONDS", "Default 600"},
                    {"--energy-limit", &plan_.energy_limit, "E",
                     "Warn when |ΔE/E| passes this (default 0.01)"},
                    {"--isolated", &isolated_, "",
                     "Evolve a periodic or cosmological snapshot as if it were alone"},
                    {"--dry-run", &dry_run_, "", "Forecast time and memory, and compute nothing"}});
        return all;
    }

    void check_usage() const {
        refuse_if(!until_ || !std::isfinite(*until_), "give the time to reach with --until");
        refuse_if(plan_.snapshots.empty() == plan_.every.has_value(),
                  "--snapshots and --every go together");
        for (const double value :
             {plan_.every.value_or(1), plan_.log_every.value_or(1), plan_.energy_limit}) {
            refuse_if(!(value > 0) || std::isinf(value),
                      "--every, --log-every and --energy-limit must be positive");
        }
        refuse_if(!(plan_.checkpoint_seconds.value_or(0) >= 0),
                  "--checkpoint-every must be 0 or more");
        refuse_if(plan_.log_every && plan_.log.empty() && plan_.plot.empty(),
                  "--log-every needs --log or --plot");
        require_extension(plan_.log, ".csv", "--log");
        require_extension(plan_.plot, ".png", "--plot");
        io::check_body_format(output_);
        io::check_body_format(plan_.snapshots);
        if (!plan_.plot.empty()) {
            io::check_pictures();
        }
    }

    /// Reads the bodies, and the checkpoint of their run if there is one.
    SavedRun read_start(io::BodyFile& file) {
        file = input_.read();
        refuse_if(file.cosmological && !isolated_,
                  "the snapshot is periodic or cosmological, and Telar has open boundaries and no "
                  "expansion; --isolated evolves it all the same");
        run_.forces = forces_.resolve(file);
        refuse_if(run_.step < 0 && run_.step && plan_.until > file.bodies.time,
                  "--step is negative, and --until is after the bodies' time");
        run_.backwards = plan_.until < file.bodies.time;
        const std::uint64_t print = plan_.checkpoint.empty() ? 0 : fingerprint(file.bodies, run_);
        return own_checkpoint(print).value_or(SavedRun{print, {}, {}});
    }

    /// The one that this run writes, if it is there.
    std::optional<SavedRun> own_checkpoint(std::uint64_t print) const {
        if (!std::filesystem::is_regular_file(plan_.checkpoint) ||
            std::filesystem::is_empty(plan_.checkpoint)) {
            return {};
        }
        SavedRun saved = read_checkpoint(plan_.checkpoint);
        if (saved.fingerprint != print) {
            io::fail_at(
                plan_.checkpoint, 0,
                "this checkpoint is of other bodies or options, and was left as it is; name "
                "another, or delete it");
        }
        return saved;
    }

    SavedRun read_checkpoint_alone() const {
        refuse_if(forces_.given() || !run_.integrator.empty() || run_.step || run_.eta ||
                      run_.least_step,
                  "a checkpoint holds its run's forces, integrator and steps; to change them, "
                  "start from a snapshot");
        SavedRun saved = read_checkpoint(plan_.input);
        return plan_.checkpoint == plan_.input
                   ? std::move(saved)
                   : own_checkpoint(saved.fingerprint).value_or(std::move(saved));
    }

    static void report(Job& job, const nbody::Simulation& simulation, const Voyage& voyage,
                       bool finished) {
        const nbody::RunOptions& options = simulation.options();
        const tuning::Settings choices = simulation.choices();
        const nbody::Summary& last = voyage.logbook().lines().back();
        job.report["result"].update({{"finished", finished},
                                     {"time", voyage.bodies().time},
                                     {"steps_per_body", voyage.progress().steps},
                                     {"initial_energy", voyage.logbook().lines().front().energy()},
                                     {"energy", last.energy()},
                                     {"energy_error", voyage.logbook().energy_error()}});
        report_forces(job.report, options.forces.gravity, choices, simulation.force_error());
        job.report["choices"]["step"] =
            options.step.value_or(0) < 1e300 ? Json(options.step.value_or(0)) : Json();
        if (finished) {
            const auto error = simulation.force_error();
            job.say(fmt::format(
                "t = {:g} after {:.6g} steps a body: {} on {}, {:.3g} s, energy error {:.2e}{}",
                voyage.bodies().time, voyage.progress().steps, describe(choices), job.workers(),
                job.report["seconds"]["compute"].get<double>(), voyage.logbook().energy_error(),
                error ? fmt::format(", sampled force error {:.1e}", error->p99) : ""));
        }
    }

    /// `failure` is empty if the run has finished or was stopped.
    void conclude(Job& job, const nbody::Simulation& simulation, const Voyage& voyage,
                  bool finished, std::string failure) const {
        job.computed();
        Path path = output_;
        if (!failure.empty() && output_.has_extension()) {
            std::error_code absent;
            do {
                path.replace_extension(".stopped" + output_.extension().string());
            } while (std::filesystem::equivalent(path, plan_.input, absent));
            failure +=
                fmt::format("; {} has the bodies at t = {:g}", path.string(), voyage.bodies().time);
        }
        if (job.leads()) {
            if (finished || path != output_) {
                write_snapshot(path, voyage.bodies(),
                               simulation.options().forces.gravity.softening);
            }
            voyage.write_log_and_plot(
                describe(voyage.bodies().size(), simulation.options().forces.gravity));
        }
        report(job, simulation, voyage, finished);
        job.finish();
        if (!failure.empty()) {
            throw NumericalError(failure);
        }
        if (!finished) {
            throw Error(
                fmt::format("stopped by a signal at t = {:g}; the same command resumes from {}",
                            voyage.progress().time, plan_.checkpoint.string()));
        }
    }

    void run(const Common& common) override {
        check_usage();
        plan_.until = until_.value_or(0);
        plan_.input = input_.path();
        const bool resumes = is_checkpoint(plan_.input);
        plan_.checkpoint = resumes && plan_.checkpoint.empty() ? plan_.input : plan_.checkpoint;
        refuse_if(plan_.checkpoint_seconds && plan_.checkpoint.empty(),
                  "--checkpoint-every needs --checkpoint");
        Job job(common, {output_, plan_.log, plan_.plot, plan_.snapshot("N"), plan_.checkpoint},
                {resumes && plan_.checkpoint == plan_.input ? Path() : plan_.input});
        io::BodyFile file;
        SavedRun saved = resumes ? read_checkpoint_alone() : read_start(file);
        const double start = (resumes ? saved.state.bodies : file.bodies).time;
        job.lap("read");
        const nbody::Forecast forecast =
            saved.log.empty() ? nbody::forecast(file.bodies, run_, plan_.until - start)
                              : nbody::forecast(saved.state, plan_.until - saved.log.back().time);
        job.lap("compute");

        Runtime& runtime = job.start(forecast.flops, forecast.memory_bytes);
        for (const std::string& notice : file.notices) {
            job.say(notice);
        }
        const std::size_t bodies = (resumes ? saved.state.bodies : file.bodies).size();
        job.report["result"] = {{"bodies", bodies}};
        if (dry_run_) {
            job.forecast_only();
            return;
        }
        if (const double seconds = runtime.forecast_seconds(forecast.flops); seconds > 600) {
            job.say(fmt::format("forecast: about {} on {}{}", duration(seconds), job.workers(),
                                bodies > 10'000 && !resumes && run_.forces.gravity.softening == 0 &&
                                        !run_.step
                                    ? ". Unsoftened bodies are summed exactly; with --softening "
                                      "the multipole method would serve"
                                    : ""));
        }
        job.status("");
        nbody::Simulation simulation = saved.log.empty()
                                           ? nbody::Simulation(runtime, file.bodies, run_)
                                           : nbody::Simulation(runtime, std::move(saved.state));
        file = {};
        const nbody::RunOptions& options = simulation.options();
        const double step = options.step.value_or(1e300);
        const bool fixed = run_.step && !simulation.progress().hurried;
        job.say(fmt::format(
            "{}: {}{}, from t = {:g}", describe(bodies, options.forces.gravity), options.integrator,
            step < 1e300
                ? fmt::format(" with {} {:g}", fixed ? "the step" : "steps of at most", step)
                : "",
            simulation.progress().time));
        Voyage voyage(job, runtime, simulation, plan_, saved.fingerprint, std::move(saved.log),
                      start);
        bool finished = false;
        std::string failure;
        try {
            finished = voyage.travel();
        } catch (const NumericalError& error) {
            failure = error.what();
        }
        conclude(job, simulation, voyage, finished, failure);
    }

    BodyInput input_;
    ForceInput forces_;
    nbody::RunOptions run_;
    Itinerary plan_;
    std::optional<double> until_;
    Path output_;
    bool isolated_ = false;
    bool dry_run_ = false;
};

} // namespace

std::unique_ptr<Command> nbody_run() {
    return std::make_unique<NbodyRun>();
}

} // namespace telar::app
