#include <telar/codelets/nbody/leapfrog.hpp>
#include <telar/runtime/reduce.hpp>
#include <telar/tasks/nbody/stepper.hpp>

namespace telar::nbody {
namespace {

/// The forces are measured, and tightened if need be, before every step that is a multiple of this.
constexpr std::size_t check_interval = 256;

Moves moves_of(const std::string& integrator, double h) {
    if (integrator == "dkd") {
        return {{{{0, h / 2}, {h, h / 2}}}, 2};
    }
    if (integrator == "taylor") {
        return {{{{h / 2, h, h / 2}, {}}}, 2};
    }
    if (integrator == "yoshida4") {
        const double outer = h / (2 - std::cbrt(2.0));
        const double inner = h - 2 * outer;
        const double between = (outer + inner) / 2;
        return {{{{outer / 2, outer}, {between, inner}, {between, outer}, {outer / 2}}}, 4};
    }
    return {{{{h / 2, h}, {h / 2}}}, 2};
}

class Leapfrog final : public Stepper {
public:
    explicit Leapfrog(const Start& start)
        : runtime_(start.runtime), crew_(runtime_),
          attraction_(runtime_, start.census, start.choice),
          integrator_(start.state.options.integrator), data_(fresh()) {
        const RunState& state = start.state;
        const bool saved = !state.tracks.empty();
        if (saved) {
            require_saved<Phase>(state.tracks, start.census.rows);
            require_saved<double>(state.clock, 1);
            steps_ = static_cast<std::size_t>(state.clock[0]);
        }
        const auto phase = [&](std::size_t row) {
            return saved ? unpack<Phase>(state.tracks, row) : start.phase(row);
        };
        fill(crew_, data_.bodies,
             [&](std::size_t row) { return Mass{phase(row)[0], start.census.mass_of(row)}; });
        fill(crew_, data_.motions, [&](std::size_t row) { return Motion{phase(row)[1], 0}; });
        if (saved) {
            attraction_.apply(data_.bodies, data_.pulls, false);
        } else {
            check([&] { start.census.refuse_coincidence(); });
            const double strongest = strongest_pull();
            if (!std::isfinite(strongest)) {
                start.census.refuse_coincidence();
            }
            choose_step(start, strongest);
        }
        step_ = state.options.step.value_or(1);
    }

    Progress advance(double elapsed, double flops) override {
        const std::size_t last = std::max(steps_, whole_steps(elapsed));
        const Moves moves = moves_of(integrator_, step_);
        const double each = (moves.count - 1) * (attraction_.flops() + 1e3);
        const std::size_t end =
            steps_ + static_cast<std::size_t>(
                         std::min(static_cast<double>(last - steps_), std::ceil(flops / each)));
        while (steps_ < end) {
            const bool checks = !attraction_.choice().exact();
            if (checks && steps_ % check_interval == 0 && checked_ != steps_) {
                check({});
            }
            const std::size_t next =
                checks ? std::min(end, (steps_ / check_interval + 1) * check_interval) : end;
            take(data_, moves, {steps_, next});
            steps_ = next;
        }
        const auto steps = static_cast<double>(steps_);
        return {steps * step_, steps_ == last, steps, step_};
    }

    void visit(std::optional<double> elapsed,
               const std::function<void(std::size_t, const Phase&)>& use) override {
        const double rest = elapsed ? *elapsed - static_cast<double>(steps_) * step_ : 0;
        if (rest <= slack(elapsed.value_or(0))) {
            visit(data_, use);
            return;
        }
        const Data copy = fresh();
        for (std::size_t index = 0; index < copy.bodies.tiles(); ++index) {
            runtime_.submit<CopyBodies>(attraction_.hints(), copy.bodies[index],
                                        copy.motions[index], copy.pulls[index], data_.bodies[index],
                                        data_.motions[index], data_.pulls[index]);
        }
        take(copy, moves_of(integrator_, rest), {steps_, steps_ + 1});
        visit(copy, use);
    }

    void save(RunState& state) const override {
        state.clock = {static_cast<double>(steps_)};
        state.tracks.resize(6 * data_.bodies.rows());
        visit(data_, [&](std::size_t row, const Phase& phase) { pack(state.tracks, row, phase); });
    }

    const Choice& choice() const override { return attraction_.choice(); }

private:
    struct Data {
        Tiled<Mass> bodies;
        Tiled<Motion> motions;
        Tiled<Pull> pulls;
    };

    Data fresh() const {
        return {attraction_.tiles<Mass>(), attraction_.tiles<Motion>(), attraction_.tiles<Pull>()};
    }

    /// A time so near a whole step is that step's.
    static double slack(double elapsed) { return 1e-15 * elapsed; }
    std::size_t whole_steps(double elapsed) const {
        const double steps = std::floor((elapsed + slack(elapsed)) / step_);
        require(steps < 1e14, "the number of steps", steps, "under 1e14");
        return static_cast<std::size_t>(steps);
    }

    void visit(const Data& data, const std::function<void(std::size_t, const Phase&)>& use) const {
        for (std::size_t index = 0; index < data.bodies.tiles(); ++index) {
            const auto bodies = data.bodies[index].read();
            const auto motions = data.motions[index].read();
            const std::size_t first = data.bodies.range(index).begin;
            crew_.each(bodies.rows, [&](std::size_t row) {
                use(first + row, {bodies[row].at, motions[row].velocity});
            });
        }
    }

    /// A pull that is not finite is left for the step to report.
    void check(const std::function<void()>& on_nan) {
        checked_ = steps_;
        if (attraction_.choice().exact()) {
            attraction_.apply(data_.bodies, data_.pulls, false);
            return;
        }
        const ForceError measured = attraction_.settle(data_.bodies, data_.pulls, false, on_nan);
        if (!std::isnan(measured.p99)) {
            require_met(measured, attraction_.choice());
            error = error && error->p99 > measured.p99 ? error : measured;
        }
    }

    double strongest_pull() const {
        double squared = 0;
        read({}, data_.pulls, {0, data_.pulls.rows()}, [&](std::size_t, const Pull& pull) {
            const double own = dot(pull.pull, pull.pull);
            squared = own > squared || std::isnan(own) ? own : squared;
        });
        return std::sqrt(squared);
    }

    /// Gadget's rule for the hardest pulled body, and a small part of a crossing, as a power of
    /// two.
    static void choose_step(const Start& start, double strongest) {
        RunOptions& options = start.state.options;
        const double eta = *(options.eta = options.eta.value_or(0.025));
        const double step =
            std::fmin(std::sqrt(2 * eta * options.forces.gravity.softening / strongest),
                      eta / 2 * crossing_time(start.census, start.phase));
        options.step = options.step.value_or(std::ldexp(1, std::ilogb(step)));
    }

    void take(const Data& data, const Moves& moves, Range steps) {
        if (attraction_.small() && attraction_.choice().order == 0) {
            runtime_.submit<Leap>(data.bodies[0], data.motions[0], data.pulls[0], steps, moves,
                                  attraction_.sources(), attraction_.pairing(false));
        } else {
            submit_steps(data, moves, steps);
        }
        std::vector<Tile<double>> counts;
        counts.reserve(data.motions.tiles());
        for (const auto& tile : data.motions) {
            runtime_.submit<CountFailed>(attraction_.hints(),
                                         counts.emplace_back(runtime_, 1, 1, tile.owner()), tile);
        }
        if (reduce(runtime_, counts, attraction_.hints()).read()[0] > 0) {
            throw trouble(data);
        }
    }

    void submit_steps(const Data& data, const Moves& moves, Range steps) {
        Move ending;
        const auto move = [&](const Move& next, std::size_t step) {
            for (std::size_t index = 0; index < data.bodies.tiles(); ++index) {
                runtime_.submit<Advance>(attraction_.hints(), data.bodies[index],
                                         data.motions[index], data.pulls[index], ending, next,
                                         static_cast<double>(step + 1));
            }
            ending = {};
        };
        for (std::size_t step = steps.begin; step < steps.end; ++step) {
            for (int index = 0; index + 1 < moves.count; ++index) {
                move(moves.moves[index], step);
                attraction_.apply(data.bodies, data.pulls, false);
            }
            ending = moves.moves[moves.count - 1];
        }
        move({}, steps.end);
    }

    Trouble trouble(const Data& data) const {
        Trouble found{{}, std::numeric_limits<double>::infinity(), {}};
        read({}, data.motions, {0, data.motions.rows()},
             [&](std::size_t row, const Motion& motion) {
                 const double time = (motion.failed - 1) * step_;
                 if (motion.failed > 0 && time < found.elapsed) {
                     found = {{row}, time, {}};
                 } else if (motion.failed > 0 && time == found.elapsed) {
                     found.rows.push_back(row);
                 }
             });
        return found;
    }

    Runtime& runtime_;
    Crew crew_;
    Attraction attraction_;
    std::string integrator_;
    Data data_;
    double step_ = 0;
    std::size_t steps_ = 0;
    std::optional<std::size_t> checked_;
};

} // namespace

std::unique_ptr<Stepper> make_leapfrog(const Start& start) {
    return std::make_unique<Leapfrog>(start);
}

} // namespace telar::nbody
