#pragma once

// Fixed steps: kicks and drifts between evaluations of the forces.

#include <telar/codelets/nbody/direct.hpp>

namespace telar::nbody {

struct alignas(16) Motion {
    Vector3 velocity;
    double failed; ///< 0, or the first step, counted from 1, in which a value was not finite.
};

/// The lengths of a kick, a drift and another kick, all by the same pull.
struct Move {
    double kick = 0, drift = 0, last_kick = 0;

    /// A body that would not stay finite is marked, and stays as it is.
    TELAR_PORTABLE void operator()(Mass& body, Motion& motion, const Vector3& pull,
                                   double step) const {
        const auto advanced = [](const Vector3& value, double length, const Vector3& rate) {
            return length == 0 ? value : value + length * rate;
        };
        const Vector3 kicked = advanced(motion.velocity, kick, pull);
        const Vector3 at = advanced(body.at, drift, kicked);
        const Vector3 velocity = advanced(kicked, last_kick, pull);
        if (std::isfinite(dot(at, at) + dot(velocity, velocity))) {
            body.at = at;
            motion.velocity = velocity;
        } else if (motion.failed == 0) {
            motion.failed = step;
        }
    }
};

/// One step: its moves, with an evaluation between each two.
struct Moves {
    std::array<Move, 4> moves;
    int count;
};

/// The move that ends one step may come with the one that begins the next.
struct Advance {
    static constexpr auto name = "kick_drift";
    static double cost(InOut<Mass> bodies, auto...) {
        return 60.0 * static_cast<double>(bodies.rows);
    }
    TELAR_PORTABLE static void run(Team team, InOut<Mass> bodies, InOut<Motion> motions,
                                   In<Pull> pulls, Move ending, Move move, double step) {
        team.for_each(bodies.rows, [&](std::size_t row) {
            Mass body = bodies[row];
            Motion motion = motions[row];
            ending(body, motion, pulls[row].pull, step - 1);
            move(body, motion, pulls[row].pull, step);
            bodies[row] = body;
            motions[row] = motion;
        });
    }
};

/// Many steps of a small system.
struct Leap {
    static constexpr auto name = "leapfrog";
    static double cost(InOut<Mass> bodies, InOut<Motion>, InOut<Pull>, Range steps, Moves scheme,
                       std::size_t sources, Pairing pairing) {
        return pairing.flops() / 2 * static_cast<double>(bodies.rows * sources) *
               static_cast<double>(steps.size()) * (scheme.count - 1);
    }
    static void cpu(InOut<Mass> bodies, InOut<Motion> motions, InOut<Pull> pulls, Range steps,
                    Moves scheme, std::size_t sources, Pairing pairing) {
        for (std::size_t step = steps.begin; step < steps.end; ++step) {
            for (int move = 0; move < scheme.count; ++move) {
                if (move > 0) {
                    pull_all({pulls.data, pulls.rows}, {bodies.data, bodies.rows}, sources,
                             pairing);
                }
                for (std::size_t row = 0; row < bodies.rows; ++row) {
                    scheme.moves[move](bodies[row], motions[row], pulls[row].pull,
                                       static_cast<double>(step + 1));
                }
            }
        }
    }
};

struct CopyBodies {
    static constexpr auto name = "copy_bodies";
    static double cost(auto...) { return 0; }
    TELAR_PORTABLE static void run(Team team, Out<Mass> bodies, Out<Motion> motions,
                                   In<Mass> old_bodies, In<Motion> old_motions) {
        team.for_each(bodies.rows, [&](std::size_t row) {
            bodies[row] = old_bodies[row];
            motions[row] = old_motions[row];
        });
    }
};

struct CountFailed {
    static constexpr auto name = "count_failed";
    static double cost(Out<double>, In<Motion> motions) {
        return static_cast<double>(motions.rows);
    }
    TELAR_PORTABLE static void run(Team team, Out<double> count, In<Motion> motions) {
        team.sum(motions.rows, count[0], [&](std::size_t row) { return motions[row].failed; });
    }
};

/// The pulls that are over a limit, or not numbers.
struct CountStrong {
    static constexpr auto name = "count_strong";
    static double cost(Out<double>, In<Pull> pulls, double) {
        return 6.0 * static_cast<double>(pulls.rows);
    }
    TELAR_PORTABLE static void run(Team team, Out<double> count, In<Pull> pulls, double limit) {
        team.sum(pulls.rows, count[0], [&](std::size_t row) {
            return dot(pulls[row].pull, pulls[row].pull) <= limit * limit ? 0.0 : 1.0;
        });
    }
};

} // namespace telar::nbody
