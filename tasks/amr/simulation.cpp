#include <telar/codelets/amr/band.hpp>
#include <telar/tasks/amr/cycle.hpp>
#include <telar/tasks/amr/regrid.hpp>
#include <telar/tasks/amr/simulation.hpp>
#include <telar/tasks/amr/start.hpp>

#include <fmt/format.h>

namespace telar::amr {
namespace {

constexpr int most_tries = 12;
constexpr int careful_steps = 16;
constexpr double most_growth = 1.25;

double rate_of(const Note& note, unsigned attempt) {
    return note.rate >> 32 == attempt ? from_leading_bits(static_cast<unsigned>(note.rate)) : 0;
}

/// How to try a step again. `stable` is the step that the speeds allow if they were too high, or 0.
/// `guards` says that checked fluxes may cure it.
void step_back(Progress& next, double step, double stable, bool guards) {
    if (stable > 0) {
        next.step = std::max(stable, step / 16);
    } else if (!guards || next.careful > 0) {
        next.step = step / 2;
    }
    next.careful = guards ? careful_steps : next.careful;
    ++next.retries;
}

Options with_block(Options options, int block) {
    if (options.block != 0 && options.block != block) {
        throw InputError(
            fmt::format("block is {}, and the saved run has {}", options.block, block));
    }
    options.block = block;
    return options;
}

/// Keeps a level's packs from the pool, and on the host.
struct Reading {
    using Scope = Host<const double, Mode::read>;
    std::vector<Lease> packs;
    std::vector<std::unique_ptr<Scope>> scopes;
};

void add_derived(const Model& model, Hierarchy& hierarchy) {
    std::vector<std::size_t> shown;
    for (std::size_t field = 0; field < model.names.size(); ++field) {
        if (std::ranges::count(model.names, model.primitive_names[field]) == 0) {
            shown.push_back(field);
            hierarchy.derived_names.push_back(model.primitive_names[field]);
        }
    }
    hierarchy.derive = [shown, primitive = model.primitive](const double* fields, double* derived) {
        std::array<double, most_fields> all; // NOLINT(*-member-init)
        primitive(fields, all.data());
        std::ranges::transform(shown, derived, [&](std::size_t field) { return all[field]; });
    };
}

} // namespace

Simulation::Simulation(Runtime& runtime, const Problem& problem, const Options& options)
    : levels_(std::make_unique<Levels>(runtime, problem.model,
                                       Method(problem.model, problem.domain, options))),
      missed_(begin(*levels_, problem, progress_)) {
    progress_.step = check_state("the initial data");
}

Simulation::Simulation(Runtime& runtime, const Model& model, const Hierarchy& saved,
                       const Options& options)
    : levels_(std::make_unique<Levels>(
          runtime, model, Method(model, saved.domain, with_block(options, saved.domain.block)))),
      progress_(saved.progress) {
    if (saved.names != model.names || saved.domain != domain() ||
        progress_.scales.size() != model.names.size()) {
        throw InputError(
            fmt::format("the saved run is of another equation: it has {} in {} dimensions",
                        fmt::join(saved.names, ", "), saved.domain.dimensions));
    }
    if (saved.points == model.flux_form) {
        throw InputError(fmt::format("scheme: the saved run has {}",
                                     saved.points ? "point values" : "cell averages"));
    }
    resume(*levels_, saved, progress_);
    const double longest = check_state("the saved run");
    if (progress_.levels != saved.progress.levels) {
        progress_.step = longest;
    }
}

Simulation::~Simulation() = default;

double Simulation::check_state(const std::string& origin) {
    ++attempt_;
    for (int level = 0; level <= levels_->finest(); ++level) {
        levels_->inspect(level, progress_.time,
                         {attempt_, options().subcycle ? 1.0 / (1 << level) : 1});
    }
    const Note note = levels_->collect_notes();
    if (note.failed == attempt_) {
        throw InputError("in " + origin + ", " + describe(note));
    }
    return options().courant / rate_of(note, attempt_);
}

std::string Simulation::describe(const Note& note) const {
    const Point point = domain().point(
        note.level, note.key, {note.cell[0] + 0.5, note.cell[1] + 0.5, note.cell[2] + 0.5});
    return fmt::format(
        "{} at ({:.6g}), on level {}",
        note.field < 0 ? "the state is not admissible"
                       : levels_->model.names[note.field] + " is not finite",
        fmt::join(std::span(point).first(domain().sphere ? 3 : domain().dimensions), ", "),
        note.level);
}

void Simulation::step(double until) {
    const double remaining = until - progress_.time;
    if (!std::isfinite(remaining) || remaining <= 0) {
        throw InputError(
            fmt::format("the run is at t = {}, and cannot step towards {}", progress_.time, until));
    }
    const double courant = options().courant;
    const std::vector<Level> before = levels_->all;
    Progress next = progress_;
    next.step = std::min(next.step, options().max_step);
    std::string trouble = "the step is too short to change the time";
    for (int tries = 0; tries < most_tries && next.time + next.step > next.time; ++tries) {
        const bool lands = next.step * (1 + 1e-9) >= remaining;
        const double step = lands ? remaining : next.step;
        Cycle cycle(*levels_, next, step, ++attempt_);
        Note note;
        try {
            cycle.submit();
            note = levels_->collect_notes();
        } catch (...) {
            levels_->all = before;
            throw;
        }
        regrid_seconds_ += cycle.regrid_seconds;
        const double rate = rate_of(note, attempt_);
        const bool bad = note.failed == attempt_;
        const bool fast = rate * step > levels_->method.stable_courant;
        if (!bad && !fast) {
            next.time = lands ? until : next.time + step;
            next.step = std::min(courant / rate, most_growth * next.step);
            next.updates += cycle.updates;
            next.careful -= next.careful > 0 ? 1 : 0;
            ++next.steps;
            progress_ = next;
            return;
        }
        levels_->all = before;
        trouble = bad ? describe(note) : "the speeds grow without bound";
        step_back(next, step, fast ? courant / rate : 0,
                  bad && levels_->model.has_bounds && levels_->model.flux_form);
    }
    throw NumericalError(
        fmt::format("after t = {:.9g}, {}; shorter steps did not help", progress_.time, trouble));
}

void Simulation::advance(double until) {
    while (progress_.time != until) {
        step(until);
    }
}

Hierarchy Simulation::snapshot(int rank) const {
    Hierarchy hierarchy{
        domain(), levels_->model.names, !levels_->model.flux_form, progress_, {}, {}, {}, {}};
    add_derived(levels_->model, hierarchy);
    const auto reading = std::make_shared<Reading>();
    hierarchy.memory = reading;
    for (const Level& level : levels_->all) {
        std::vector<const double*> values;
        for (std::size_t index = 0; const Lease& pack : level.now->packs) {
            reading->packs.push_back(pack);
            const auto& scope = *reading->scopes.emplace_back(new Reading::Scope(pack->read(rank)));
            const int count = level.layout->packs[index++].count;
            for (int slot = 0; slot < count && scope.data; ++slot) {
                values.push_back(&scope(slot, 0));
            }
        }
        if (!values.empty()) {
            hierarchy.levels.push_back({level.layout->blocks, std::move(values)});
        }
    }
    return hierarchy;
}

const Options& Simulation::options() const {
    return levels_->method.options;
}

const Domain& Simulation::domain() const {
    return levels_->method.plan.domain;
}

double Simulation::threshold() const {
    return tagging_for(*levels_, progress_, 0).refine;
}

std::vector<std::size_t> Simulation::blocks() const {
    std::vector<std::size_t> counts(levels_->all.size());
    std::ranges::transform(levels_->all, counts.begin(),
                           [](const Level& level) { return level.layout->blocks.size(); });
    return counts;
}

std::size_t Simulation::bytes() const {
    return levels_->pool.bytes();
}

} // namespace telar::amr
