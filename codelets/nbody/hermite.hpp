#pragma once

// The fourth-order Hermite scheme, in which each body's step is the longest over a power of two.

#include <telar/codelets/blocks/steering.hpp>
#include <telar/codelets/nbody/adaptive.hpp>

namespace telar::nbody {

struct Track {
    Site<double> at; ///< Compensated, so that a close pair keeps its digits.
    Vector3 velocity, pull, jerk;
    double mass;
    double time, step; ///< In longest steps, within the current one: exact binary fractions.
};

namespace hermite {

/// The next block: the bodies whose steps end first.
struct Next {
    double time = 2;
    std::uint32_t count = 0;
    std::uint32_t hurried = 0;
    double shortest = 2;

    TELAR_PORTABLE friend Next operator+(const Next& a, const Next& b) {
        const Next& quicker = b.shortest < a.shortest ? b : a;
        return {std::min(a.time, b.time),
                (a.time <= b.time ? a.count : 0) + (b.time <= a.time ? b.count : 0),
                quicker.hurried, quicker.shortest};
    }
};

template <class V>
struct Sums {
    Vector<V> pull, jerk;
    V scale; ///< Σ m/r; or at the start, the sum of `pair_rate`.
};

/// The predicted bodies: a row for each part of a Site and of a velocity, and one of masses.
struct Predicted {
    static constexpr std::size_t rows = 10;

    double* data;
    std::size_t columns;

    template <class Read>
    TELAR_PORTABLE auto read(std::size_t body, Read read) const {
        using V = decltype(read(data));
        const auto row = [&](int index) { return read(data + index * columns + body); };
        return std::tuple{Site<V>{{row(0), row(1), row(2)}, {row(3), row(4), row(5)}},
                          Vector<V>{row(6), row(7), row(8)}, row(9)};
    }
};

/// A step sums, for `Rows` active bodies, every `lanes`-th source.
template <int Rows, bool Spline, bool First>
struct Evaluate {
    Predicted predicted;
    const std::uint32_t* active;
    Sums<double>* partial;
    std::uint32_t count, sources, lanes;
    Softening<double> softening;

    [[gnu::flatten]] TELAR_PORTABLE void operator()(std::size_t index) const {
        using V = simd::Native<double>;
        const std::uint32_t top = index * simd::width<V> / lanes * Rows;
        const std::uint32_t lane = index * simd::width<V> % lanes;
        std::array<std::uint32_t, Rows> selves;
        std::array<Sums<V>, Rows> sums;
        std::array<Site<V>, Rows> at;
        std::array<Vector<V>, Rows> velocity;
        std::array<V, Rows> masses;
        unroll<Rows>([&](int r) {
            selves[r] = active[std::min(top + r, count - 1)];
            std::tie(at[r], velocity[r], masses[r]) =
                predicted.read(selves[r], [](const double* number) { return V(*number); });
            sums[r] = {Field<V>::zero().pull, Field<V>::zero().pull, V(0)};
        });
        V place = simd::by_lane<V>([&](int l) { return lane + l; });
        for (std::uint32_t first = lane; first < sources; first += lanes, place += V(lanes)) {
            auto source =
                predicted.read(first, [](const double* numbers) { return simd::load<V>(numbers); });
            const V mass = std::get<2>(source);
            unroll<Rows>([&](int r) {
                Vector<V> d = std::get<0>(source) - at[r];
                Vector<V> u = std::get<1>(source) - velocity[r];
                auto strength = softening.template guarded<Spline>(
                    softening.squared(d), place != V(selves[r]) && mass != V(0));
                sums[r].pull = sums[r].pull + mass * strength.third * d;
                sums[r].jerk = sums[r].jerk + mass * strength.third * u +
                               mass * strength.fifth * dot(d, u) * d;
                sums[r].scale +=
                    First ? pair_rate(u, mass + masses[r], strength) : mass * strength.first;
            });
        }
        unroll<Rows>([&](int r) {
            const Field<double> pull = Field<V>{sums[r].pull, sums[r].scale}.total();
            const Field<double> jerk = Field<V>{sums[r].jerk, V(0)}.total();
            if (lane % simd::breadth<V> == 0 && top + r < count) {
                partial[(std::size_t{top + r} * lanes + lane) / simd::breadth<V>] = {
                    pull.pull, jerk.pull, pull.depth};
            }
        });
    }
};

/// Corrects a body that has reached `now`, and returns the step that it wants next, by Aarseth.
TELAR_PORTABLE inline double correct(Track& body, const Sums<double>& end, double h,
                                     const Leg& leg) {
    const Vector3 change = body.pull - end.pull;
    const Vector3 velocity =
        body.velocity + (h / 2 * (body.pull + end.pull) + h * h / 12 * (body.jerk - end.jerk));
    add_compensated(body.at.high, body.at.low,
                    h / 2 * (body.velocity + velocity) + h * h / 12 * change);
    body.velocity = velocity;
    // The second derivative of the pull times h², and its third times h³.
    const Vector3 crackle = 12.0 * change + 6 * h * (body.jerk + end.jerk);
    const double snap = length(crackle - 6.0 * change - h * (4.0 * body.jerk + 2.0 * end.jerk));
    const double jerk = h * length(end.jerk);
    // Where the pulls cancel, rounding must not set the step.
    const double pull = length(end.pull) + 1e-8 * end.scale * end.scale / leg.mass;
    // The error goes as η² times the body's potential energy, which deep in an encounter can be
    // thousands of times the system's.
    const double eta =
        leg.eta *
        std::sqrt(std::fmin(1.0, 0.03 * leg.mass * leg.mass / (leg.size * body.mass * end.scale)));
    return h *
           std::sqrt(eta * (pull * snap + jerk * jerk) / (jerk * length(crackle) + snap * snap));
}

/// Pair times bound it, where the pull or the jerk vanishes.
TELAR_PORTABLE inline double first_step(const Sums<double>& start, double eta) {
    const double pair = 1 / std::sqrt(std::sqrt(start.scale));
    return eta / 2 *
           std::fmin(std::fmax(length(start.pull) / length(start.jerk), pair / 10), 5 * pair);
}

/// Brings a body to `now`, and gives it its next step. One that is not finite gets too short a
/// step.
TELAR_PORTABLE inline void end_step(Track& body, const Sums<double>& sums, double now, bool first,
                                    const Leg& leg) {
    const double h = (now - body.time) * leg.longest;
    const double wanted =
        (first ? first_step(sums, leg.eta) : correct(body, sums, h, leg)) / leg.longest;
    double step = first ? 1 : body.step;
    step *= step < 1 && std::floor(now / (2 * step)) * 2 * step == now ? 2 : 1;
    while (step > wanted && step >= finest_step) {
        step /= 2;
    }
    const bool finite = std::isfinite(dot(sums.pull, sums.jerk) + dot(body.at.high, body.velocity));
    body.pull = sums.pull;
    body.jerk = sums.jerk;
    body.time = now == 1 ? 0 : now;
    body.step = finite ? step : finest_step / 4;
}

/// The arrays of one task.
struct Work {
    InOut<Track> tracks;
    Predicted predicted;
    std::uint32_t* active; ///< And after room for all bodies, their count.
    Sums<double>* partial;
    Leg leg;
};

} // namespace hermite

/// Bodies whose step is 0 have not started.
struct Hermite {
    static constexpr auto name = "hermite";
    static constexpr double pair_flops = 50;
    static double cost(InOut<Track>, InOut<Clock>, Leg leg) { return leg.flops; }

    /// Takes to `now` the `count` bodies whose steps end then, or all if they `land`.
    template <class Loops>
    static void step(Loops& loops, const hermite::Work& work, double now, std::uint32_t count,
                     bool land, bool first) {
        using namespace hermite;
        using V = simd::Native<double>;
        const std::size_t bodies = work.tracks.rows;
        share(loops, work.predicted.columns, 1 << 12, [=] TELAR_STEP(std::uint32_t index) {
            const Track body = index < bodies ? work.tracks[index] : Track{};
            const double t = (now - body.time) * work.leg.longest;
            const Vector3& at = body.at.high;
            const Vector3 more =
                body.at.low + t * (body.velocity + t / 2 * (body.pull + t * (1.0 / 3) * body.jerk));
            const Vector3 v = body.velocity + t * (body.pull + t / 2 * body.jerk);
            const std::array numbers{at.x,   at.y, at.z, more.x, more.y,
                                     more.z, v.x,  v.y,  v.z,    body.mass};
            unroll<Predicted::rows>([&](int row) {
                work.predicted.data[row * work.predicted.columns + index] = numbers[row];
            });
            if (index < bodies && (land || body.time + body.step == now)) {
                work.active[claim(work.active[bodies], 1)] = index;
            }
        });
        const std::uint32_t layers = std::clamp<std::size_t>(
            std::min(Loops::threads / simd::breadth<V> / count, work.leg.sources / 128), 1, 64);
        const auto evaluate = [&]<int Rows, bool Spline, bool First>() {
            const std::uint32_t lanes = layers * simd::breadth<V>;
            share(loops, divide_up(count, Rows) * lanes / simd::width<V>,
                  divide_up(1 << 15, work.leg.sources + 1),
                  Evaluate<Rows, Spline, First>{work.predicted, work.active, work.partial, count,
                                                static_cast<std::uint32_t>(work.leg.sources), lanes,
                                                Softening<double>(work.leg.law)});
        };
        if (first) {
            evaluate.template operator()<1, true, true>();
        } else if (work.leg.law.support > 0) {
            evaluate.template operator()<1, true, false>();
        } else {
            evaluate.template operator()<2, false, false>();
        }
        share(loops, count, 1 << 10, [=] TELAR_STEP(std::size_t index) {
            Sums<double> sums{};
            for (std::size_t layer = index * layers; layer < (index + 1) * layers; ++layer) {
                const Sums<double>& part = work.partial[layer];
                sums = {sums.pull + part.pull, sums.jerk + part.jerk, sums.scale + part.scale};
            }
            end_step(work.tracks[work.active[index]], sums, now, first, work.leg);
            if (index == 0) {
                work.active[bodies] = 0;
            }
        });
    }

    template <class Loops>
    static void run(Loops& loops, InOut<Track> tracks, InOut<Clock> clocks, Leg leg) {
        using namespace hermite;
        const std::size_t columns = 32 * divide_up(tracks.rows, 32);
        auto arrays = carve<double, std::uint32_t, Sums<double>>(
            loops, Predicted::rows * columns, tracks.rows + 1,
            std::max(tracks.rows, Loops::threads));
        const Work work{
            tracks, {std::get<0>(arrays), columns}, std::get<1>(arrays), std::get<2>(arrays), leg};
        loops.each(1, [=] TELAR_STEP(std::size_t) { work.active[tracks.rows] = 0; });
        Clock clock = fetch(loops, clocks.data);
        if (clock.shortest == 0) {
            step(loops, work, 0, tracks.rows, true, true);
        }
        for (double done = 0;;) {
            const Next next =
                combine<Next>(loops, tracks.rows, [=] TELAR_STEP(std::uint32_t index) {
                    return Next{tracks[index].time + tracks[index].step, 1, index,
                                tracks[index].step};
                });
            const double until = leg.until / leg.longest - clock.whole;
            clock.shortest = next.shortest * leg.longest;
            clock.hurried = next.hurried;
            clock.failed = next.shortest < finest_step || clock.shortest < leg.least ? 1 : 0;
            clock.reached = next.time > until + 1e-15 * clock.whole ? 1 : 0;
            if (clock.failed == 0 && clock.reached != 0 && leg.lands &&
                std::max(until, clock.part) > 0) {
                step(loops, work, std::max(until, clock.part), tracks.rows, true, false);
            }
            if (clock.failed + clock.reached != 0 || done >= leg.flops) {
                break;
            }
            step(loops, work, next.time, next.count, false, false);
            clock.whole += std::floor(next.time);
            clock.part = next.time - std::floor(next.time);
            clock.steps += next.count;
            done += pair_flops * static_cast<double>(next.count * (leg.sources + 20) +
                                                     3 * tracks.rows + 10 * Loops::threads);
        }
        loops.each(1, [=] TELAR_STEP(std::size_t) { clocks[0] = clock; });
        release(loops);
    }
};

} // namespace telar::nbody
