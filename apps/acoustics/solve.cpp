#include "../commands.hpp"
#include "account.hpp"
#include "checkpoint.hpp"
#include "mesh2hrtf/run.hpp"
#include "results.hpp"
#include "solver_options.hpp"
#include "sources.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace telar::app {
namespace {

double positive(std::optional<double> value, double fallback, const char* option) {
    const double number = value.value_or(fallback);
    refuse_if(!std::isfinite(number) || number <= 0,
              fmt::format("{} must be a number above 0, not {}", option, number));
    return number;
}

bool is_given(const Option& option) {
    return std::visit(
        []<class T>(const T* target) {
            if constexpr (requires { target->empty(); }) {
                return !target->empty();
            } else {
                return static_cast<bool>(*target);
            }
        },
        option.target);
}

std::vector<Option> joined(std::initializer_list<std::vector<Option>> lists) {
    std::vector<Option> all;
    for (const std::vector<Option>& list : lists) {
        all.insert(all.end(), list.begin(), list.end());
    }
    return all;
}

class AcousticsSolve final : public Command {
    /// A Mesh2HRTF project states all of these itself.
    std::vector<Option> problem_options() {
        return joined({
            {{"--scale", &scale_, "S", "The metres in one unit of the mesh (default 1)"},
             {"--frequency", &frequencies_, "HZ,...",
              "Each is a number, FIRST:LAST:STEP, log:FIRST:LAST:COUNT or octave:FIRST:LAST:PARTS"},
             {"--edges-per-wavelength", &edges_, "N", "Refine first, for the highest frequency"},
             {"--speed", &speed_, "M/S", "Of sound (default 343)"},
             {"--density", &density_, "KG/M3", "Of the fluid (default 1.2)"}},
            sources_.options(),
            conditions_.options(),
            wanted_.options(),
            {{"--save", &save_, "FILE",
              "Keep the solution, for `field`; a rerun skips the frequencies that it holds"}},
        });
    }

    std::vector<Option> options() override {
        return joined({{{"mesh", &mesh_, "MESH",
                         "An STL, OBJ, PLY, OFF or Gmsh file; sphere:NU; or a Mesh2HRTF project"}},
                       problem_options(),
                       solver_.options()});
    }

    void run(const Common& common) override {
        refuse_if(mesh_.empty(), "name a mesh or a Mesh2HRTF project (see --help)");
        solver_.prepare();
        if (!mesh2hrtf::is_project(mesh_)) {
            solve_mesh(common);
            return;
        }
        for (const Option& option : problem_options()) {
            refuse_if(is_given(option), option.names + " does not apply to a Mesh2HRTF project, "
                                                       "whose NC.inp states the problem");
        }
        mesh2hrtf::run(common, mesh_, solver_);
    }

    Job checked_job(const Common& common) const {
        refuse_if(frequencies_.empty(), "give --frequency");
        wanted_.check();
        std::vector<Path> outputs = wanted_.outputs();
        outputs.push_back(save_);
        std::vector<Path> inputs = wanted_.inputs();
        std::ranges::copy(conditions_.tables(), std::back_inserter(inputs));
        inputs.insert(inputs.end(),
                      {mesh_, sources_.point_source_table, sources_.plane_wave_table});
        return {common, outputs, inputs};
    }

    Body read_refined(double speed, double frequency) const {
        const double edges = positive(edges_, 1, "--edges-per-wavelength");
        Body body = read_body(mesh_, positive(scale_, 1, "--scale"));
        if (edges_) {
            body.refine(speed / frequency / edges);
        }
        check_resolution(body.summary, speed, frequency,
                         "If it is in millimetres give --scale 0.001; if it is coarse, "
                         "--edges-per-wavelength 6");
        return body;
    }

    Preface preface(const acoustics::Fluid& fluid, const Sources& sources,
                    const Conditions& conditions) const {
        io::Packer pack;
        pack_setting(pack, fluid, sources.incidents);
        pack(sources.numbers, solver_.solve().coupling);
        conditions.pack(pack);
        return {io::checksum(pack.bytes), sources.numbers, fluid, sources.incidents};
    }

    void solve_mesh(const Common& common) const {
        Job job = checked_job(common);
        const TimeSign sign = parse_time_sign(wanted_.time_sign);
        const std::vector<double> frequencies = parse_frequencies(frequencies_);
        const acoustics::Fluid fluid{positive(speed_, acoustics::Fluid{}.speed, "--speed"),
                                     positive(density_, acoustics::Fluid{}.density, "--density")};
        const Sources sources = sources_.read(sign);
        const Body body = read_refined(fluid.speed, frequencies.back());
        const Conditions conditions = conditions_.read(body.mesh, frequencies, sign);
        const acoustics::Incident& first = sources.incidents.front();
        refuse_if(first.plane_waves.empty() && first.point_sources.empty() &&
                      !conditions.radiates(),
                  "nothing sounds: give --point-source, --plane-wave, --velocity or --pressure");
        LazyLocator locate(body.mesh);
        check_sources(locate, sources.incidents);
        job.lap("read");
        const acoustics::Surface surface(body.mesh);
        job.lap("compute");
        Results results(wanted_, solver_.field(), surface, locate, frequencies, sources.numbers);
        job.lap("read");

        const auto problem = [&](double frequency) {
            return acoustics::Problem{frequency, fluid, sources.incidents,
                                      conditions.at(frequency)};
        };
        std::vector<double> flops;
        std::size_t memory = 0;
        for (const double frequency : frequencies) {
            const auto one = acoustics::forecast(surface, problem(frequency), solver_.solve());
            const auto fields = results.forecast(frequency, fluid);
            flops.push_back(one.flops + fields.flops);
            memory = std::max(memory, one.memory_bytes + fields.memory_bytes);
        }
        job.lap("compute");
        const double total = std::reduce(flops.begin(), flops.end());
        Sweep sweep(job, job.start(total, memory), total);
        describe_body(sweep, body, surface, fluid.speed, frequencies.back());
        describe_conditions(sweep, conditions, frequencies);
        results.describe(sweep, sources.incidents);
        Checkpoint checkpoint(job, save_, preface(fluid, sources, conditions), body.mesh);
        if (solver_.dry_run) {
            job.forecast_only();
            return;
        }
        if (!wanted_.any() && save_.empty() && common.report.empty()) {
            sweep.warn({"nothing will be written; give --receivers, --surface or --save"});
        }
        for (std::size_t index = 0; index < frequencies.size(); ++index) {
            sweep.begin(frequencies[index], flops[index]);
            auto step = checkpoint.find(frequencies[index], solver_.accuracy());
            if (step) {
                sweep.reuse(*step);
            } else {
                step = sweep.solve(surface, problem(frequencies[index]), solver_.solve());
                if (!step) {
                    continue;
                }
                checkpoint.keep(*step);
                job.lap("write");
            }
            results.add(sweep, *step);
        }
        results.write(job);
        sweep.finish();
    }

    Path mesh_, save_;
    std::optional<double> scale_, edges_, speed_, density_;
    std::vector<std::string> frequencies_;
    SourceOptions sources_;
    ConditionOptions conditions_;
    ResultOptions wanted_;
    SolverOptions solver_;
};

} // namespace

std::unique_ptr<Command> acoustics_solve() {
    return std::make_unique<AcousticsSolve>();
}

} // namespace telar::app
