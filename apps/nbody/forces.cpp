#include "../commands.hpp"
#include "input.hpp"

#include <telar/io/table.hpp>

#include <fmt/core.h>

namespace telar::app {
namespace {

class NbodyForces final : public Command {
    std::vector<Option> options() override {
        std::vector<Option> all = input_.options();
        std::ranges::move(forces_.options(), std::back_inserter(all));
        all.insert(
            all.end(),
            {{"--targets", &targets_, "FILE",
              "Evaluate at these points, a table of x, y and z, and not at the bodies"},
             {"-o,--output", &output_, "FILE",
              ".csv: ax, ay, az and phi (default: standard output); .hdf5: the bodies with them"},
             {"--no-check", &unchecked_, "",
              "Do not measure the error on a sample, and so do not enforce the tolerance"},
             {"--dry-run", &dry_run_, "", "Forecast time and memory, and compute nothing"}});
        return all;
    }

    bool writes_bodies() const {
        const std::string extension = io::folded(output_.extension().string());
        return extension == ".hdf5" || extension == ".h5";
    }

    void write(const Bodies& bodies, const nbody::Forces& forces, double softening) const {
        const auto table = [&](std::ostream& stream) {
            io::write_table(stream, std::vector<std::string>{"ax", "ay", "az", "phi"},
                            forces.potentials.size(), [&](std::size_t row, std::size_t column) {
                                return column < 3 ? forces.accelerations[row][column]
                                                  : forces.potentials[row];
                            });
        };
        if (writes_bodies()) {
            io::write_bodies(output_, bodies, {forces.accelerations, forces.potentials, softening});
        } else {
            write_or_print(output_, table);
        }
    }

    void run(const Common& common) override {
        if (writes_bodies() && targets_.empty()) {
            io::check_body_format(output_);
        } else {
            require_extension(output_, ".csv",
                              targets_.empty() ? "-o, unless it is .hdf5," : "-o with --targets");
        }
        Job job(common, {output_}, {input_.path(), targets_});
        io::BodyFile file = input_.read();
        const std::vector<Point> targets =
            targets_.empty() ? std::vector<Point>() : io::read_points(targets_);
        nbody::ForceOptions options = forces_.resolve(file);
        options.check = !unchecked_;
        job.lap("read");
        const nbody::Forecast forecast = nbody::forecast(file.bodies, targets, options);
        job.lap("compute");

        Runtime& runtime = job.start(forecast.flops, forecast.memory_bytes);
        for (const std::string& notice : file.notices) {
            job.say(notice);
        }
        if (file.cosmological) {
            job.say("warning: the snapshot is periodic or cosmological; these forces are of its "
                    "bodies alone");
        }
        job.report["result"] = {{"bodies", file.bodies.size()}};
        if (dry_run_) {
            job.forecast_only();
            return;
        }
        const nbody::Forces forces = targets_.empty()
                                         ? nbody::forces(runtime, file.bodies, options)
                                         : nbody::forces_at(runtime, file.bodies, targets, options);
        job.computed();
        if (job.leads()) {
            write(file.bodies, forces, options.gravity.softening);
        }
        report_forces(job.report, options.gravity, forces.choices, forces.error);
        job.report["result"]["targets_on_sources"] = forces.skipped;
        if (forces.skipped > 0) {
            job.say(fmt::format("warning: {} on a body, whose pull is left out there",
                                counted(forces.skipped, "target")));
        }
        job.say(fmt::format("{}: {} on {}, {:.3g} s{}",
                            describe(file.bodies.size(), options.gravity), describe(forces.choices),
                            job.workers(), job.report["seconds"]["compute"].get<double>(),
                            forces.error ? fmt::format(", sampled error {:.1e} (99th percentile)",
                                                       forces.error->p99)
                                         : ""));
        job.finish();
    }

    BodyInput input_;
    ForceInput forces_;
    Path targets_, output_;
    bool unchecked_ = false;
    bool dry_run_ = false;
};

} // namespace

std::unique_ptr<Command> nbody_forces() {
    return std::make_unique<NbodyForces>();
}

} // namespace telar::app
