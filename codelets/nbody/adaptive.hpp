#pragma once

// What the integrators that choose their own steps share. They work in the user's units, with G in
// the masses, and count time forwards from the start: a run backwards reverses the velocities.

#include <telar/codelets/nbody/direct.hpp>

namespace telar::nbody {

/// The least share of the longest step. Binary fractions hold such times with room to spare.
inline constexpr double finest_step = 0x1p-50;

/// All of it is in doubles, as checkpoints hold it.
struct Clock {
    double whole = 0, part = 0; ///< The time is their sum; for Hermite, in longest steps.
    double steps = 0;           ///< Of single bodies.
    double shortest = 0;        ///< The shortest step that is now in use,
    double hurried = 0;         ///< and its body.
    double reached = 0;         ///< 1 if the next step would pass the time asked for.
    double failed = 0;          ///< 1 if that body's step is too short, or not a number.
    double last = 0;            ///< For Radau, the step before.
};

/// What one task is to do.
struct Leg {
    Law law;
    std::size_t sources = 0;
    double mass = 0, size = 1; ///< Of the system.
    double eta = 0;
    double longest = 0, least = 0; ///< Steps.
    double until = 0;              ///< Since the start.
    double flops = 0;              ///< It stops after so much work,
    bool lands = false;            ///< or ends with a shorter step that reaches `until`.
};

template <class T>
TELAR_PORTABLE void add_compensated(T& high, T& low, const T& more) {
    const T term = more + low;
    const T sum = high + term;
    const T taken = sum - high;
    low = (high - (sum - taken)) + (term - taken);
    high = sum;
}

/// The fourth power of the rate at which a pair changes: by passing, or by falling.
template <class V>
TELAR_PORTABLE V pair_rate(const Vector<V>& u, V masses, const laplace::Strength<V>& strength) {
    const V squared =
        simd::max(dot(u, u) * strength.first * strength.first, masses * strength.third);
    return squared * squared;
}

} // namespace telar::nbody
