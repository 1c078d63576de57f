// The integrators that choose their own steps. Each keeps the whole system in one tile, on the
// first rank, and takes many steps in a task.

#include <telar/codelets/nbody/hermite.hpp>
#include <telar/codelets/nbody/radau.hpp>
#include <telar/tasks/nbody/stepper.hpp>

namespace telar::nbody {
namespace {

Phase phase_of(const Track& track) {
    return {track.at.high, track.velocity};
}
Phase phase_of(const Orbit<double>& orbit) {
    return {orbit.at.high, orbit.velocity.high};
}

/// `unit` is the time in one of the clock's.
template <class Codelet, class Row>
class Adaptive final : public Stepper {
public:
    template <class Make>
    Adaptive(const Start& start, double unit, Where where, Make make)
        : runtime_(start.runtime), crew_(runtime_), choice_(start.choice), unit_(unit),
          hints_{0, where}, rows_(runtime_, start.census.rows), clock_(runtime_, 1) {
        const RunState& state = start.state;
        const bool saved = !state.tracks.empty();
        if (saved) {
            require_saved<Row>(state.tracks, rows_.rows());
            require_saved<Clock>(state.clock, 1);
        } else {
            start.census.refuse_coincidence();
        }
        const Gravity& gravity = state.options.forces.gravity;
        leg_ = {softened(gravity, 1),
                start.census.sources,
                gravity.constant * start.census.mass,
                1 / choice_.law.scale,
                state.options.eta.value_or(0),
                state.options.step.value_or(0),
                state.options.least_step.value_or(0)};
        for (std::size_t index = 0; Row & row : rows_.write()) {
            row = saved ? unpack<Row>(state.tracks, index)
                        : make(start.phase(index), gravity.constant * start.census.mass_of(index));
            ++index;
        }
        for (Clock& clock : clock_.write()) {
            clock = saved ? unpack<Clock>(state.clock) : Clock{};
        }
    }

    Progress advance(double elapsed, double flops) override {
        const Clock clock = run(rows_, clock_, elapsed, flops, false);
        return {(clock.whole + clock.part) * unit_, clock.reached != 0,
                clock.steps / static_cast<double>(rows_.rows()), clock.shortest,
                static_cast<std::size_t>(clock.hurried)};
    }

    void visit(std::optional<double> elapsed, const Visitor& visitor) override {
        const Tile<Row> rows = elapsed ? copy(rows_) : rows_;
        if (elapsed) {
            run(rows, copy(clock_), *elapsed, 0, true);
        }
        const auto host = rows.read();
        crew_.each(host.rows, [&](std::size_t row) { visitor.phase(row, phase_of(host[row])); });
    }

    void save(RunState& state) override {
        const auto numbers = [](const auto& host) {
            const auto* first = reinterpret_cast<const double*>(host.data);
            return std::vector(first, first + host.rows * sizeof(host[0]) / sizeof(double));
        };
        state.clock = numbers(clock_.read());
        state.tracks = numbers(rows_.read());
    }

    const Choice& choice() const override { return choice_; }

private:
    template <class T>
    Tile<T> copy(const Tile<T>& tile) const {
        const Tile<T> other(runtime_, tile.rows());
        const auto from = tile.read(0);
        std::ranges::copy(from, other.write().begin());
        return other;
    }

    Clock run(const Tile<Row>& rows, const Tile<Clock>& clocks, double elapsed, double flops,
              bool lands) {
        Leg leg = leg_;
        leg.until = elapsed;
        leg.flops = std::min(flops, 1e18);
        leg.lands = lands;
        runtime_.submit<Codelet>(hints_, rows, clocks, leg);
        const Clock clock = clocks.read()[0];
        if (clock.failed != 0) {
            throw Trouble{{static_cast<std::size_t>(clock.hurried)},
                          (clock.whole + clock.part) * unit_,
                          clock.shortest};
        }
        return clock;
    }

    Runtime& runtime_;
    Crew crew_;
    Choice choice_;
    double unit_;
    Hints hints_;
    Leg leg_;
    Tile<Row> rows_;
    Tile<Clock> clock_;
};

} // namespace

std::unique_ptr<Stepper> make_hermite(const Start& start) {
    RunOptions& options = start.state.options;
    options.eta = options.eta.value_or(0.02);
    if (!options.step) {
        options.step = std::ldexp(1, std::ilogb(crossing_time(start.census, start.phase) / 4));
    }
    options.least_step = options.least_step.value_or(finest_step * *options.step);
    // A GPU's every block waits for the host.
    const Where where =
        start.census.rows * start.census.sources > 20'000'000 ? Where::gpu : Where::cpu;
    return std::make_unique<Adaptive<Looped<Hermite>, Track>>(
        start, *options.step, where, [](const Phase& phase, double mass) {
            return Track{{phase[0], {}}, phase[1], {}, {}, mass, 0, 0};
        });
}

std::unique_ptr<Stepper> make_radau(const Start& start) {
    RunOptions& options = start.state.options;
    options.eta = options.eta.value_or(0.15);
    options.step = options.step.value_or(std::numeric_limits<double>::max());
    if (!options.least_step) {
        options.least_step =
            finest_step * std::min(*options.step, crossing_time(start.census, start.phase));
    }
    return std::make_unique<Adaptive<Radau, Orbit<double>>>(
        start, 1, Where::cpu, [](const Phase& phase, double mass) {
            return Orbit<double>{{phase[0], {}}, {phase[1], {}}, {}, mass};
        });
}

} // namespace telar::nbody
