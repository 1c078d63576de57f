#include <telar/tasks/nbody/stepper.hpp>

#include <fmt/format.h>

namespace telar::nbody {
namespace {

bool adapts(const RunOptions& options) {
    return options.integrator == "hermite4" || options.integrator == "radau15";
}

void check_positive(const char* what, std::optional<double> value, double most, const char* must) {
    require(!value || (*value > 0 && *value <= most), what, value.value_or(0), must);
}

const tuning::Settings exact_sums{{"method", "direct"}, {"precision", "double"}};
/// Beyond so many softened masses a system is smooth, and needs no exact forces.
constexpr std::size_t most_grainy = 2000;

std::string default_integrator(const RunOptions& options, const Census& census) {
    const auto& [gravity, tolerance, knobs, check] = options.forces;
    const bool rough = tolerance.value_or(0) > 1e-12 || !std::ranges::includes(exact_sums, knobs);
    if (options.step || (gravity.softening > 0 && (rough || census.sources > most_grainy))) {
        return "kdk";
    }
    // Planets go round thousands of times, over which Hermite's errors add up.
    return census.sources <= 32 || census.heaviest > census.mass / 2 ? "radau15" : "hermite4";
}

/// Checked, with the integrator, the direction and the tolerance filled in.
RunOptions resolved(RunOptions options, const Census& census) {
    const bool soft = options.forces.gravity.softening > 0;
    if (options.step && *options.step < 0) {
        options.backwards = true;
        options.step = -*options.step;
    }
    check_positive("the step", options.step, 1e300, "a number other than 0");
    check_positive("the least step", options.least_step, 1e300, "positive");
    check_positive("eta", options.eta, 1, "over 0 and at most 1");
    tuning::Settings& knobs = options.forces.knobs;
    if (options.integrator.empty()) {
        options.integrator = default_integrator(options, census);
    }
    tuning::candidates(
        {{"integrator", {"kdk", "dkd", "yoshida4", "taylor", "hermite4", "radau15"}}},
        {{"integrator", options.integrator}});
    if (adapts(options)) {
        knobs.insert(exact_sums.begin(), exact_sums.end());
        if (knobs != exact_sums) {
            throw InputError(options.integrator + " sums directly in double precision; for other "
                                                  "forces give a step, or the integrator kdk");
        }
    } else if (!options.step && !soft) {
        throw InputError(options.integrator + " needs a step, or a softening to choose one by");
    } else if (options.least_step) {
        throw InputError("only hermite4 and radau15 have a least step");
    } else if (soft && census.sources > most_grainy &&
               (knobs.empty() || !std::ranges::includes(exact_sums, knobs))) {
        options.forces.tolerance = options.forces.tolerance.value_or(1e-3);
    }
    return options;
}

void require_velocities(const Bodies& bodies) {
    if (bodies.velocities.size() != bodies.size()) {
        throw InputError("a run needs the bodies' velocities");
    }
}

/// A Choice as a checkpoint holds it.
struct SavedChoice {
    Vector3 origin;
    double scale, mass_scale, plummer, support;
    double tolerance, precision, order, error, planar;
};

/// The masses alone set the rows; all that depends on the positions was saved.
Bodies masses_of(const RunState& state) {
    return {state.bodies.masses, std::vector<Point>(state.bodies.size())};
}

Choice saved_choice(const RunState& state) {
    if (state.bodies.size() == 0) {
        return {};
    }
    require_saved<SavedChoice>(state.choice, state.tracks.empty() ? 0 : 1);
    const auto [origin, scale, mass_scale, plummer, support, tolerance, precision, order, error,
                planar] = unpack<SavedChoice>(state.choice);
    require(precision == 0 || precision == 1 || precision == 2, "the saved precision", precision,
            "0, 1 or 2");
    const ForceOptions& options = state.options.forces;
    return {{origin, scale, mass_scale, options.gravity.constant, plummer, support},
            tolerance,
            static_cast<Precision>(static_cast<int>(precision)),
            static_cast<int>(order),
            error,
            options.knobs.contains("method") || options.knobs.contains("order"),
            options.knobs.contains("precision"),
            planar != 0};
}

/// `crossing` is the system's crossing time, where the steps are not fixed.
Forecast forecast_of(const Census& census, const Choice& choice, const RunOptions& run, double span,
                     double crossing) {
    const double crossings = std::abs(span) / crossing;
    double evaluations = (run.step ? std::abs(span) / *run.step : 200 * crossings) *
                         (run.integrator == "yoshida4" ? 3 : 1);
    if (adapts(run)) {
        const double crowding = std::cbrt(static_cast<double>(census.sources));
        evaluations =
            crossings * (run.integrator == "hermite4" ? 60 * crowding : 300 * crowding * crowding);
    }
    return {(evaluations + 3) * (choice.flops(census.sources, census.wanted) + 1e3),
            choice.bytes(census.rows) + 100 * census.rows};
}

} // namespace

double crossing_time(const Census& census, const std::function<Phase(std::size_t)>& phase) {
    std::vector<double> speeds(std::min<std::size_t>(census.rows, 501));
    for (std::size_t index = 0; double& speed : speeds) {
        speed = length(phase(index++ * census.rows / speeds.size())[1] - phase(0)[1]);
    }
    std::ranges::sort(speeds);
    const double fall = std::sqrt(census.law.constant * census.mass / census.size);
    const double speed = std::max(fall, speeds[speeds.size() / 2]);
    return speed > 0 ? census.size / speed : 1;
}

std::size_t nearest_mass(const Bodies& bodies, std::size_t index) {
    std::pair nearest{std::numeric_limits<double>::infinity(), index};
    for (std::size_t other = 0; other < bodies.size(); ++other) {
        if (other != index && bodies.masses[other] > 0) {
            const Vector3 d = vector(bodies.positions[other]) - vector(bodies.positions[index]);
            nearest = std::min(nearest, {dot(d, d), other});
        }
    }
    return nearest.second;
}

struct Simulation::Parts {
    Runtime* runtime = nullptr;
    RunState state; ///< Without its clock and its tracks.
    std::vector<std::uint32_t> order;
    std::unique_ptr<Stepper> stepper; ///< None if there are no bodies.
    double reached = 0;               ///< Since the start.
    Progress progress;

    double direction() const { return state.options.backwards ? -1 : 1; }
    std::size_t body(std::size_t row) const { return order.empty() ? row : order[row]; }

    void start(Runtime& on, const Census& census, const Choice& choice, const Bodies& bodies) {
        runtime = &on;
        const Start start{on, census, choice, state, [&](std::size_t row) {
                              return Phase{vector(bodies.positions[census.body(row)]),
                                           direction() *
                                               vector(bodies.velocities[census.body(row)])};
                          }};
        order = census.order();
        const std::string& integrator = state.options.integrator;
        if (census.rows > 0 && adapts(state.options)) {
            stepper = integrator == "hermite4" ? make_hermite(start) : make_radau(start);
        } else if (census.rows > 0) {
            stepper = make_leapfrog(start);
        }
        state.tracks = {};
    }

    double elapsed(double time) const {
        const double span = direction() * (time - state.bodies.time);
        if (!std::isfinite(span) || span < reached * (1 - 1e-14) - 1e-15 * std::abs(time)) {
            throw InputError(
                fmt::format("the run goes {} from t = {}, and so does not come to t = {}",
                            state.options.backwards ? "backwards" : "forwards",
                            state.bodies.time + direction() * reached, time));
        }
        return std::max(span, 0.0);
    }

    void collect(std::optional<double> span, Bodies& bodies,
                 std::span<double> potentials = {}) const {
        if (bodies.size() != state.bodies.size()) {
            bodies = state.bodies;
        }
        bodies.positions.resize(bodies.size());
        bodies.velocities.resize(bodies.size());
        Visitor visitor{[&](std::size_t row, const Phase& phase) {
            bodies.positions[body(row)] = point(phase[0]);
            bodies.velocities[body(row)] = point(direction() * phase[1] + Vector3{});
        }};
        if (!potentials.empty()) {
            visitor.potential = [&](std::size_t row, double value) {
                potentials[body(row)] = value;
            };
        }
        if (stepper) {
            stepper->visit(span, visitor);
        }
    }

    /// Whole steps have come as near to the time as they can.
    void look(double time, Bodies& bodies, std::span<double> potentials) const {
        try {
            collect(elapsed(time), bodies, potentials);
            bodies.time = time;
        } catch (const Trouble& trouble) {
            report(trouble);
        }
    }

    [[noreturn]] void report(const Trouble& trouble) const {
        const double time = state.bodies.time + direction() * trouble.elapsed;
        std::vector<std::int64_t> ids;
        for (const std::size_t row :
             std::span(trouble.rows).first(std::min<std::size_t>(trouble.rows.size(), 4))) {
            ids.push_back(state.bodies.id(body(row)));
        }
        if (trouble.step) {
            Bodies last;
            collect({}, last);
            const std::size_t other = nearest_mass(last, body(trouble.rows[0]));
            throw NumericalError(fmt::format(
                "at t = {:.10g} bodies {} and {} collide, or form a binary too hard to follow: the "
                "step falls to {:.2g}, under the least, {:.2g}. Soften the forces{}",
                time, ids[0], state.bodies.id(other), *trouble.step,
                state.options.least_step.value_or(0),
                state.options.integrator == "hermite4" ? ", or try radau15" : ""));
        }
        throw NumericalError(
            fmt::format("in the step from t = {:.10g} the pull or the motion of bod{} {}{} is not "
                        "finite, as in a "
                        "collision. Soften the forces, or use the integrator hermite4 or radau15",
                        time, ids.size() == 1 ? "y" : "ies", fmt::join(ids, ", "),
                        trouble.rows.size() > ids.size()
                            ? fmt::format(" and {} more", trouble.rows.size() - ids.size())
                            : ""));
    }
};

Simulation::Simulation(Runtime& runtime, const Bodies& bodies, const RunOptions& options)
    : parts_(std::make_unique<Parts>()) {
    const Census census(bodies, {}, options.forces.gravity, Crew(runtime));
    require_velocities(bodies);
    RunState& state = parts_->state;
    state.options = resolved(options, census);
    state.bodies = {bodies.masses, {}, {}, bodies.ids, bodies.types, bodies.time};
    parts_->start(runtime, census,
                  Choice::make(census, state.options.forces, Grain(runtime).gpus > 0), bodies);
    advance(bodies.time, 0);
}

Simulation::Simulation(Runtime& runtime, RunState state) : parts_(std::make_unique<Parts>()) {
    parts_->state = std::move(state);
    const RunState& saved = parts_->state;
    const Bodies masses = masses_of(saved);
    parts_->start(runtime, Census(masses, {}, saved.options.forces.gravity, Crew(runtime)),
                  saved_choice(saved), masses);
    advance(saved.bodies.time, 0);
}

Simulation::~Simulation() = default;

Progress Simulation::advance(double time, double flops) {
    const double span = parts_->elapsed(time);
    if (!parts_->stepper) {
        return parts_->progress = {time, true};
    }
    try {
        Progress progress = parts_->stepper->advance(span, flops);
        parts_->reached = progress.time;
        progress.time = parts_->state.bodies.time + parts_->direction() * progress.time;
        if (progress.hurried) {
            progress.hurried = parts_->body(*progress.hurried);
        }
        return parts_->progress = progress;
    } catch (const Trouble& trouble) {
        parts_->report(trouble);
    }
}

Bodies Simulation::at(double time) {
    Bodies bodies;
    look(time, bodies);
    return bodies;
}

void Simulation::look(double time, Bodies& bodies) {
    while (!advance(time).reached) {
    }
    parts_->look(time, bodies, {});
}

Summary Simulation::summarise(double time, Bodies& bodies) {
    if (adapts(options())) {
        look(time, bodies);
        ForceOptions exact = options().forces;
        exact.check = false;
        return nbody::summarise(bodies, forces(*parts_->runtime, bodies, exact).potentials);
    }
    advance(time);
    Buffer<double> potentials(parts_->state.bodies.size());
    parts_->look(time, bodies, potentials);
    return nbody::summarise(bodies, potentials);
}

const Progress& Simulation::progress() const {
    return parts_->progress;
}

RunState Simulation::state() const {
    RunState state = parts_->state;
    if (parts_->stepper) {
        const Choice& choice = parts_->stepper->choice();
        const Law& law = choice.law;
        state.choice.resize(sizeof(SavedChoice) / sizeof(double));
        pack(state.choice, 0,
             SavedChoice{law.origin, law.scale, law.mass_scale, law.plummer, law.support,
                         choice.tolerance, static_cast<double>(choice.precision),
                         1.0 * choice.order, choice.error, choice.planar ? 1.0 : 0.0});
        parts_->stepper->save(state);
    }
    return state;
}

const RunOptions& Simulation::options() const {
    return parts_->state.options;
}

tuning::Settings Simulation::choices() const {
    tuning::Settings settings =
        parts_->stepper ? parts_->stepper->choice().settings() : Choice().settings();
    settings["integrator"] = options().integrator;
    return settings;
}

std::optional<ForceError> Simulation::force_error() const {
    return parts_->stepper ? parts_->stepper->error : std::nullopt;
}

Forecast forecast(const Bodies& bodies, const RunOptions& options, double span) {
    const Census census(bodies, {}, options.forces.gravity);
    require_velocities(bodies);
    const RunOptions run = resolved(options, census);
    const Choice choice = Choice::make(census, run.forces, false);
    if (census.rows == 0) {
        return {};
    }
    return forecast_of(census, choice, run, span, crossing_time(census, [&](std::size_t row) {
                           return Phase{Vector3{}, vector(bodies.velocities[census.body(row)])};
                       }));
}

Forecast forecast(const RunState& state, double span) {
    const Bodies masses = masses_of(state);
    const Census census(masses, {}, state.options.forces.gravity);
    const Choice choice = saved_choice(state);
    const double crossing =
        1 / std::sqrt(choice.law.constant * census.mass * std::pow(choice.law.scale, 3));
    return forecast_of(census, choice, state.options, span, crossing);
}

} // namespace telar::nbody
