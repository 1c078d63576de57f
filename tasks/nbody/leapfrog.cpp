#include <telar/codelets/nbody/leapfrog.hpp>
#include <telar/runtime/reduce.hpp>
#include <telar/tasks/nbody/stepper.hpp>

namespace telar::nbody {
namespace {

/// The forces are measured, and tightened if need be, before every step that is a multiple of this.
constexpr std::size_t check_interval = 256;

/// A step that the system has set is looked at again after so many.
constexpr std::size_t review_interval = 4;

/// As checkpoints hold it.
struct SavedClock {
    double steps, step, taken, reach;
};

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
          integrator_(start.state.options.integrator),
          data_{attraction_.tiles<Mass>(), attraction_.tiles<Motion>(), attraction_.tiles<Pull>()},
          stale_(!start.state.tracks.empty()) {
        const RunState& state = start.state;
        const bool saved = !state.tracks.empty();
        if (saved) {
            require_saved<Phase>(state.tracks, start.census.rows);
            require_saved<SavedClock>(state.clock, 1);
            const auto clock = unpack<SavedClock>(state.clock);
            steps_ = static_cast<std::size_t>(clock.steps);
            std::tie(step_, taken_, reach_) = std::tie(clock.step, clock.taken, clock.reach);
        }
        const auto phase = [&](std::size_t row) {
            return saved ? unpack<Phase>(state.tracks, row) : start.phase(row);
        };
        fill(crew_, data_.bodies,
             [&](std::size_t row) { return Mass{phase(row)[0], start.census.mass_of(row)}; });
        fill(crew_, data_.motions, [&](std::size_t row) { return Motion{phase(row)[1], 0}; });
        if (!saved) {
            check([&] { start.census.refuse_coincidence(); });
            if (any<CountStrong>(data_.pulls, 1e150)) {
                start.census.refuse_coincidence();
            }
            choose_step(start);
        }
    }

    Progress advance(double elapsed, double flops) override {
        while (steps_ < whole_steps(elapsed) && flops > 0) {
            const Moves moves = moves_of(integrator_, step_);
            const double each = (moves.count - 1) * (attraction_.flops() + 1e3);
            refresh();
            const bool checks = !attraction_.choice().exact();
            if (checks && steps_ % check_interval == 0 && checked_ != steps_) {
                check({});
            }
            auto count = static_cast<double>(whole_steps(elapsed) - steps_);
            if (const std::size_t interval = reach_ > 0 ? review_interval : check_interval;
                checks || reach_ > 0) {
                count = std::min(count, static_cast<double>(interval - steps_ % interval));
            }
            count = std::min(count, std::ceil(flops / each));
            const std::size_t next = steps_ + static_cast<std::size_t>(count);
            take(data_, moves, {steps_, next});
            steps_ = next;
            taken_ += count;
            flops -= count * each;
            review_step();
        }
        return {static_cast<double>(steps_) * step_, steps_ >= whole_steps(elapsed), taken_, step_};
    }

    void visit(std::optional<double> elapsed, const Visitor& visitor) override {
        const double rest = elapsed ? *elapsed - static_cast<double>(steps_) * step_ : 0;
        if (rest <= slack(elapsed.value_or(0))) {
            if (visitor.potential) {
                refresh();
            }
            visit(data_, visitor);
            return;
        }
        // The copy spoils the pulls, which saves the memory of its own.
        refresh();
        stale_ = true;
        const Data copy{attraction_.tiles<Mass>(), attraction_.tiles<Motion>(), data_.pulls};
        for (std::size_t index = 0; index < copy.bodies.tiles(); ++index) {
            runtime_.submit<CopyBodies>(attraction_.hints(), copy.bodies[index],
                                        copy.motions[index], data_.bodies[index],
                                        data_.motions[index]);
        }
        take(copy, moves_of(integrator_, rest), {steps_, steps_ + 1});
        visit(copy, visitor);
    }

    void save(RunState& state) override {
        attraction_.release();
        state.clock = {static_cast<double>(steps_), step_, taken_, reach_};
        state.tracks.resize(6 * data_.bodies.rows());
        visit_phases(data_,
                     [&](std::size_t row, const Phase& phase) { pack(state.tracks, row, phase); });
    }

    const Choice& choice() const override { return attraction_.choice(); }

private:
    struct Data {
        Tiled<Mass> bodies;
        Tiled<Motion> motions;
        Tiled<Pull> pulls;
    };

    /// A time so near a whole step is that step's.
    static double slack(double elapsed) { return 1e-15 * elapsed; }
    std::size_t whole_steps(double elapsed) const {
        const double steps = std::floor((elapsed + slack(elapsed)) / step_);
        require(steps < 1e14, "the number of steps", steps, "under 1e14");
        return static_cast<std::size_t>(steps);
    }

    void refresh() {
        if (std::exchange(stale_, false)) {
            attraction_.apply(data_.bodies, data_.pulls, false);
        }
    }

    void visit(const Data& data, const Visitor& visitor) {
        visit_phases(data, visitor.phase);
        if (!visitor.potential) {
            return;
        }
        // The multipole method always gives potentials, but dkd has drifted since.
        const bool known = attraction_.choice().order > 0 && integrator_ != "dkd";
        const Tiled<Pull> pulls = known ? data.pulls : attraction_.tiles<Pull>();
        if (!known) {
            attraction_.apply(data.bodies, pulls, true);
        }
        read(crew_, pulls, {0, pulls.rows()},
             [&](std::size_t row, const Pull& pull) { visitor.potential(row, -pull.depth); });
    }

    void visit_phases(const Data& data, const decltype(Visitor::phase)& use) const {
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

    /// Whether the codelet counts anything in these tiles.
    template <class Count, class T, class... More>
    bool any(const Tiled<T>& tiles, More... more) {
        std::vector<Tile<double>> counts;
        counts.reserve(tiles.tiles());
        for (const auto& tile : tiles) {
            runtime_.submit<Count>(attraction_.hints(),
                                   counts.emplace_back(runtime_, 1, 1, tile.owner()), tile,
                                   more...);
        }
        return reduce(runtime_, counts, attraction_.hints()).read()[0] > 0;
    }

    /// The default is a power of two, and a small part of a crossing.
    void choose_step(const Start& start) {
        RunOptions& options = start.state.options;
        const double eta = *(options.eta = options.eta.value_or(0.025));
        step_ = options.step.value_or(
            std::ldexp(1, std::ilogb(eta / 2 * crossing_time(start.census, start.phase))));
        reach_ = options.step ? 0 : 2 * eta * options.forces.gravity.softening;
        review_step();
        options.step = step_;
    }

    /// Gadget's rule, for the hardest pulled body. The step never grows again.
    void review_step() {
        while (reach_ > 0 && steps_ % review_interval == 0 && steps_ >> 50 == 0 && step_ > 1e-70 &&
               any<CountStrong>(data_.pulls, reach_ / step_ / step_)) {
            step_ /= 2;
            steps_ *= 2;
        }
    }

    void take(const Data& data, const Moves& moves, Range steps) {
        if (attraction_.small() && attraction_.choice().order == 0) {
            runtime_.submit<Leap>(data.bodies[0], data.motions[0], data.pulls[0], steps, moves,
                                  attraction_.sources(), attraction_.pairing(false));
        } else {
            submit_steps(data, moves, steps);
        }
        if (any<CountFailed>(data.motions)) {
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
    bool stale_; ///< Whether the pulls are still to be evaluated.
    double step_ = 0;
    std::size_t steps_ = 0; ///< The time, in steps of the present length.
    double taken_ = 0;
    double reach_ = 0; ///< The most that a pull times the step's square may be; 0 if that is fixed.
    std::optional<std::size_t> checked_;
};

} // namespace

std::unique_ptr<Stepper> make_leapfrog(const Start& start) {
    return std::make_unique<Leapfrog>(start);
}

} // namespace telar::nbody
