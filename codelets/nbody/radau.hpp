#pragma once

// Everhart's collocation at the eight Gauss–Radau points, of order 15, with compensated sums. A
// step is a fixed share of the shortest pair time, so none is ever rejected.

#include <telar/codelets/nbody/adaptive.hpp>

namespace telar::nbody {

template <class V>
struct Orbit {
    Site<V> at, velocity;
    /// Over the last step the pull was its first value plus Σ terms[k]·s^(k+1), for s from 0 to 1.
    std::array<Vector<V>, 7> terms;
    V mass;
};

struct Radau {
    static constexpr auto name = "radau";
    static constexpr double pair_flops = 600; ///< For a step.
    static double cost(InOut<Orbit<double>>, InOut<Clock>, Leg leg) { return leg.flops; }
    static void cpu(InOut<Orbit<double>> orbits, InOut<Clock> clocks, Leg leg);
};

} // namespace telar::nbody
