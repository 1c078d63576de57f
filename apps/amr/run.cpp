#include "../commands.hpp"
#include "../common/interruptions.hpp"
#include "results.hpp"

#include <telar/io/hierarchy.hpp>
#include <telar/tasks/amr/method.hpp>

#include <fmt/format.h>

namespace telar::app {
namespace {

class AmrRun final : public Command {
    std::vector<Option> options() override {
        std::vector<Option> all = problem_.options();
        all.push_back(
            {"--until", &until_, "T", "The time at the end (default: the problem's own)"});
        all.push_back(
            {"--steps", &steps_, "N", "End after so many steps of level 0, if that is sooner"});
        std::ranges::copy(method_.options(), std::back_inserter(all));
        std::ranges::copy(results_.options(), std::back_inserter(all));
        all.insert(all.end(),
                   {{"--checkpoint", &checkpoint_, "FILE",
                     "Save the run here, and go on from it if it is there"},
                    {"--checkpoint-seconds", &checkpoint_seconds_, "S",
                     "Between two saves, by the clock (default 600)"},
                    {"--dry-run", &dry_run_, "", "Forecast time and memory, and compute nothing"}});
        return all;
    }

    void run(const Common& common) override {
        std::vector<Path> outputs = results_.files();
        outputs.push_back(checkpoint_);
        Job job(common, outputs, {problem_.initial});
        std::optional<io::SavedRun> saved;
        if (std::filesystem::is_regular_file(checkpoint_) &&
            !std::filesystem::is_empty(checkpoint_)) {
            saved = io::read_checkpoint(checkpoint_);
        }
        const Scenario scenario = problem_.read(method_.read());
        const amr::Model& model = scenario.problem.model;
        amr::Options usual = scenario.options;
        if (saved) {
            take_up(*saved, usual);
        }
        amr::Options options = method_.read(usual);
        method_.add_regions(options, model.sphere ? 3 : model.dimensions);
        const amr::Method method(model, scenario.problem.domain, options);
        refuse_if(!until_ && scenario.until == 0, "--until: say when the run ends");
        const double until = until_.value_or(scenario.until);
        refuse_if(!std::isfinite(until) || until < 0 || steps_.value_or(0) < 0,
                  "--until and --steps must be 0 or more");
        refuse_if(checkpoint_seconds_ && (checkpoint_.empty() || !(*checkpoint_seconds_ >= 0)),
                  "--checkpoint-seconds is 0 or more, and needs a --checkpoint");
        refuse_if(saved && saved->hierarchy.progress.time > until,
                  checkpoint_.string() + ": this checkpoint is past --until");
        results_.plan(scenario, method.plan.domain, options.levels, until);
        job.lap("read");

        const amr::Forecast forecast = method.forecast(
            until * scenario.speed, steps_.value_or(std::numeric_limits<int>::max()));
        Runtime& runtime =
            job.start(forecast.flops, static_cast<std::size_t>(std::min(forecast.bytes, 1e18)));
        job.report["choices"].update(MethodOptions::describe(method.options));
        if (dry_run_) {
            job.forecast_only();
            return;
        }
        amr::Simulation run = saved ? amr::Simulation(runtime, model, saved->hierarchy, options)
                                    : amr::Simulation(runtime, scenario.problem, options);
        if (saved) {
            const int dropped =
                static_cast<int>(saved->hierarchy.levels.size()) - 1 - options.levels;
            job.say(fmt::format("resumed at t = {:g}{}", run.progress().time,
                                dropped > 0 ? ", without the finest " + counted(dropped, "level")
                                            : ""));
            saved.reset();
        } else {
            check_start(job, run, model);
        }
        follow(job, runtime, run, until);
        job.finish();
    }

    void take_up(io::SavedRun& saved, amr::Options& usual) {
        saved.notes.resize(4);
        refuse_if(saved.notes[0] != problem_.identity(),
                  fmt::format("{}: this checkpoint is of another problem ({}); it is left as it "
                              "is, so name another",
                              checkpoint_.string(), saved.notes[0]));
        results_.take_up(std::span(saved.notes).subspan(1));
        usual.levels = saved.hierarchy.progress.levels;
        usual.block = saved.hierarchy.domain.block;
        usual.regions.clear();
        saved_steps_ = saved.hierarchy.progress.steps;
    }

    static void check_start(const Job& job, const amr::Simulation& run, const amr::Model& model) {
        for (std::size_t field = 0; field < run.missed().size() && run.options().regions.empty();
             ++field) {
            if (run.missed()[field] > 0.05) {
                job.say(fmt::format("warning: refining changed the total of {} by {:.0f} %, so "
                                    "level 0 may miss narrow "
                                    "features; --first-region refines where they are",
                                    model.names[field], 100 * run.missed()[field]));
            }
        }
    }

    void write(Job& job, Runtime& runtime, const amr::Simulation& run, bool results,
               bool checkpoint) {
        checkpoint = checkpoint && !checkpoint_.empty() && saved_steps_ != run.progress().steps;
        if (!checkpoint && (!results || !results_.wanted())) {
            return;
        }
        job.lap("compute");
        const amr::Hierarchy solution = run.snapshot(0);
        if (job.leads() && results) {
            results_.write(solution, Crew(runtime));
        }
        if (job.leads() && checkpoint) {
            std::vector<std::string> notes = results_.notes();
            notes.insert(notes.begin(), problem_.identity());
            io::write_checkpoint(checkpoint_, {solution, notes});
        }
        job.lap("write");
    }

    void follow(Job& job, Runtime& runtime, amr::Simulation& run, double until) {
        const amr::Progress& progress = run.progress();
        const std::uint64_t first_updates = progress.updates;
        const auto ended = [&] {
            return progress.time >= until ||
                   (steps_ && std::cmp_greater_equal(progress.steps, *steps_));
        };
        Interruptions interruptions(
            runtime,
            checkpoint_.empty() ? std::nullopt : std::optional(checkpoint_seconds_.value_or(600)));
        write(job, runtime, run, results_.numbered() && progress.steps == 0 && until > 0, false);
        for (double shown = 0; !ended();) {
            const double target = results_.next_time(progress.time);
            try {
                run.step(target);
            } catch (const NumericalError&) {
                write(job, runtime, run, false, true);
                throw;
            }
            const Interruptions::Verdict verdict = interruptions.poll();
            write(job, runtime, run, progress.time == target && target < until, verdict.save);
            if (verdict.stop) {
                throw Error(
                    fmt::format("stopped by a signal at t = {:g}; the same command resumes from {}",
                                progress.time, checkpoint_.string()));
            }
            if (verdict.seconds > shown + 0.3) {
                shown = verdict.seconds;
                job.status(fmt::format("t = {:.4g} of {:g}, step {}, blocks {}", progress.time,
                                       until, progress.steps, fmt::join(run.blocks(), " + ")));
            }
        }
        job.computed();
        // A run that --steps has cut short leaves no file or row that a longer one would not have.
        const bool paused = !checkpoint_.empty() && progress.time < until && results_.numbered();
        write(job, runtime, run, !paused, true);
        summarise(job, run, static_cast<double>(progress.updates - first_updates));
    }

    static void summarise(Job& job, const amr::Simulation& run, double updates) {
        const amr::Progress& progress = run.progress();
        const double seconds = job.report["seconds"]["compute"];
        std::vector<std::size_t> cells = run.blocks();
        std::ranges::for_each(cells,
                              [&](std::size_t& count) { count *= run.domain().block_cells(); });
        job.report["choices"]["threshold"] = run.threshold();
        job.report["result"] = {{"time", progress.time},
                                {"steps", progress.steps},
                                {"retries", progress.retries},
                                {"cells", cells},
                                {"updates", progress.updates},
                                {"updates_per_second", updates / seconds},
                                {"regrid_host_seconds", run.regrid_seconds()},
                                {"mesh_bytes", run.bytes()}};
        job.say(
            fmt::format("t = {:g} after {}, with {} cells{}; {:.3g} updates in {:.3g} s on {}",
                        progress.time, counted(progress.steps, "step"), fmt::join(cells, " + "),
                        run.options().levels > 0 && run.options().criterion != amr::Criterion::none
                            ? fmt::format(" at threshold {:.2g}", run.threshold())
                            : "",
                        updates, seconds, job.workers()));
    }

    ProblemOptions problem_;
    MethodOptions method_;
    MeshResults results_;
    Path checkpoint_;
    std::optional<double> until_, checkpoint_seconds_;
    std::optional<int> steps_;
    std::optional<std::uint64_t>
        saved_steps_; ///< A run that adds none leaves the checkpoint alone.
    bool dry_run_ = false;
};

} // namespace

std::unique_ptr<Command> amr_run() {
    return std::make_unique<AmrRun>();
}

} // namespace telar::app
