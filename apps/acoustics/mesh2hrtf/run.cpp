#include "run.hpp"

#include "../account.hpp"
#include "log.hpp"
#include "output.hpp"

#include <telar/io/output.hpp>
#include <telar/io/text.hpp>

#include <fmt/core.h>

#include <utility>

namespace telar::app::mesh2hrtf {
namespace {

namespace fs = std::filesystem;

std::vector<Path> find_inputs(const Path& path) {
    if (!fs::is_directory(path) || fs::exists(path / "NC.inp")) {
        return {fs::is_directory(path) ? path / "NC.inp" : path};
    }
    std::map<std::size_t, Path> numbered;
    for (const auto& entry :
         fs::directory_iterator(fs::is_directory(path / "NumCalc") ? path / "NumCalc" : path)) {
        const std::string name = entry.path().filename();
        const auto number = io::parse_count(name.substr(name.find('_') + 1));
        if (name.starts_with("source_") && number) {
            numbered[*number] = entry.path() / "NC.inp";
        }
    }
    if (numbered.empty()) {
        io::fail_at(path, 0,
                    "this folder is no Mesh2HRTF project: it has no NumCalc/source_1/NC.inp");
    }
    std::vector<Path> inputs;
    inputs.reserve(numbered.size());
    for (const auto& source : numbered) {
        inputs.push_back(source.second);
    }
    return inputs;
}

std::vector<Excitation> read_project(const std::vector<Path>& paths) {
    const auto geometry = [](const Input& input) {
        return std::tie(input.node_files, input.element_files, input.nodes, input.elements);
    };
    std::vector<Excitation> all;
    for (const Path& path : paths) {
        Input input = read_input(path);
        io::check_outputs(std::array{path.parent_path() / "NC1-1.out"}, {});
        const bool same = !all.empty() && geometry(all.back().input) == geometry(input);
        const auto model = same ? all.back().model : std::make_shared<Model>(input);
        check_resolution(model->body.summary, input.fluid.speed,
                         std::ranges::max(input.frequencies),
                         "A project's nodes must be in metres");
        all.emplace_back(std::move(input), model);
    }
    return all;
}

struct Task {
    const Excitation* excitation;
    std::size_t step;
    double frequency;
    std::uint64_t fingerprint;
    double flops;
};

/// A letter for each task: 'y' if it is to be solved. Output that NumCalc wrote carries no
/// fingerprint, and is taken as it is.
std::string find_pending(const std::vector<Task>& tasks, const Accuracy& wanted) {
    std::string pending;
    std::map<std::size_t, Logged> logs;
    for (const Task& task : tasks) {
        if (task.step == 1) {
            logs = read_logs(task.excitation->input);
        }
        const Logged& logged = logs[task.step];
        const bool done = logged.converged && logged.accuracy.meets(wanted) &&
                          logged.fingerprint.value_or(task.fingerprint) == task.fingerprint &&
                          has_output(*task.excitation, task.step);
        pending += done ? 'n' : 'y';
    }
    return pending;
}

std::string name_of(const Excitation& excitation) {
    return fs::canonical(excitation.input.path).parent_path().filename();
}

void describe(Sweep& sweep, const std::vector<Excitation>& all) {
    const Model* described = nullptr;
    for (const Excitation& each : all) {
        const Model& model = *each.model;
        const double highest = std::ranges::max(each.input.frequencies);
        if (std::exchange(described, &model) != &model) {
            describe_body(sweep, model.body, model.surface, each.input.fluid.speed, highest);
        }
        sweep.job().say(fmt::format("{}: {}, {}", name_of(each),
                                    counted(each.input.frequencies.size(), "step"),
                                    counted(model.probe.points().size(), "evaluation node")));
        describe_conditions(sweep, each.conditions, each.input.frequencies);
        sweep.warn(model.probe.flagged(std::array{each.input.incident(highest)})
                       .warnings(model.probe.points(), "written as 0"));
    }
}

void run_task(Sweep& sweep, const Task& task, const SolverOptions& solver,
              const acoustics::FieldOptions& field) {
    const Excitation& excitation = *task.excitation;
    const Model& model = *excitation.model;
    const auto computed = [&] { return sweep.job().report["seconds"]["compute"].get<double>(); };
    const double start = computed();
    sweep.begin(task.frequency, task.flops,
                fmt::format("{}, step {}, ", name_of(excitation), task.step));
    // The old files go first, so that a whole set always belongs to the log beside it.
    if (sweep.job().leads()) {
        remove_output(excitation, task.step);
    }
    const auto step =
        sweep.solve(model.surface, excitation.problem(task.frequency), solver.solve());
    if (!step) {
        return;
    }
    const double solved = computed();
    const acoustics::Solution& solution = step->result.solution;
    const auto readings = model.probe.points().empty()
                              ? std::nullopt
                              : sweep.read(model.probe, model.surface, solution, field);
    if (sweep.job().leads()) {
        write_log(excitation.input, task.step, *step, task.fingerprint,
                  {solved - start, computed() - solved});
        write_boundary(excitation, task.step, solution);
        if (readings) {
            write_evaluation_grid(excitation, task.step, solution, *readings);
        }
    }
    sweep.job().lap("write");
}

} // namespace

bool is_project(const Path& path) {
    return fs::is_directory(path) || io::folded(path.extension().string()) == ".inp";
}

void run(const Common& common, const Path& path, const SolverOptions& solver) {
    const std::vector<Path> inputs = find_inputs(path);
    Job job(common, {}, inputs);
    const std::vector<Excitation> all = read_project(inputs);
    job.lap("read");

    acoustics::FieldOptions field = solver.field();
    field.gradient = true;
    std::vector<Task> tasks;
    acoustics::Forecast whole;
    for (const Excitation& each : all) {
        const acoustics::Surface& surface = each.model->surface;
        for (std::size_t step = 0; const double frequency : each.input.frequencies) {
            const auto one = acoustics::forecast(surface, each.problem(frequency), solver.solve());
            const auto grid =
                each.model->probe.forecast(surface, frequency, each.input.fluid, 1, field);
            tasks.push_back({&each, ++step, frequency,
                             each.fingerprint(frequency, solver.solve().coupling),
                             one.flops + grid.flops});
            whole.flops += tasks.back().flops;
            whole.memory_bytes = std::max(whole.memory_bytes, one.memory_bytes + grid.memory_bytes);
        }
    }
    job.lap("compute");

    Runtime& runtime = job.start(whole.flops, whole.memory_bytes);
    const std::string pending =
        job.from_leader(job.leads() ? find_pending(tasks, solver.accuracy()) : "");
    std::vector<Task> left;
    double flops = 0;
    for (std::size_t index = 0; index < tasks.size(); ++index) {
        if (pending.at(index) == 'y') {
            left.push_back(tasks[index]);
            flops += tasks[index].flops;
        }
    }
    job.lap("read");
    job.report["forecast"]["seconds"] = runtime.forecast_seconds(flops);
    Sweep sweep(job, runtime, flops);
    describe(sweep, all);
    job.report["result"]["skipped_steps"] = tasks.size() - left.size();
    if (left.size() < tasks.size()) {
        job.say(fmt::format("skipping {} of {}, whose output is complete",
                            tasks.size() - left.size(), counted(tasks.size(), "step")));
    }
    if (solver.dry_run) {
        job.forecast_only();
        return;
    }
    for (const Task& task : left) {
        run_task(sweep, task, solver, field);
    }
    sweep.finish();
}

} // namespace telar::app::mesh2hrtf
