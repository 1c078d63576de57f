#pragma once

// What an equation's struct may leave out, and what then stands in for it.
// docs/amr-equations.md describes the members.

#include <telar/codelets/amr/numbers.hpp>
#include <telar/geometry/lattice.hpp>

namespace telar::amr {

template <class Eq>
inline constexpr int fields_of = std::tuple_size_v<decltype(Eq::names)>;

template <class Eq, class V>
using State = std::array<V, fields_of<Eq>>;

template <class Eq>
using Factors =
    decltype(std::declval<Eq>().factors(0, 0.0, 0.0)); // NOLINT(*-static-accessed-through-instance)

template <class Eq>
inline constexpr int factors_of = [] {
    if constexpr (requires { typename Factors<Eq>; }) {
        return std::tuple_size_v<Factors<Eq>>;
    } else {
        return 0;
    }
}();

/// The other fields, which come last, are stored and never change.
template <class Eq>
inline constexpr int evolved_of = [] {
    if constexpr (requires { Eq::auxiliary; }) {
        return fields_of<Eq> - Eq::auxiliary;
    } else {
        return fields_of<Eq>;
    }
}();

/// Where and when a formula is evaluated.
template <class Eq, class V>
struct At {
    std::array<V, Eq::dimensions> x;
    double t;
    std::array<double, Eq::dimensions> spacing;
    /// By axis, what the equation's `factors` gives for this x and t.
    std::array<std::array<V, std::max(1, factors_of<Eq>)>, Eq::dimensions> factors;
};

template <class Eq>
concept InFluxForm =
    requires(const Eq& eq, State<Eq, double> w, At<Eq, double> at) { eq.flux(0, w, at); };
template <class Eq>
concept HasSource =
    requires(const Eq& eq, State<Eq, double> w, At<Eq, double> at) { eq.source(w, at); };
template <class Eq>
concept HasSolver =
    requires(const Eq& eq, State<Eq, double> w, At<Eq, double> at) { eq.riemann(0, w, w, at); };
template <class Eq>
concept HasBoundary =
    requires(const Eq& eq, State<Eq, double> u, At<Eq, double> at) { eq.boundary(0, 0.0, u, at); };
template <class Eq>
concept HasPrimitives = requires(const Eq& eq, State<Eq, double> u) { eq.primitive(u); };
template <class Eq>
concept HasBounds = requires(const Eq& eq, State<Eq, double> w) { eq.admissible(w); };
template <class Eq>
concept HasOwnOutflow = Eq::own_outflow;
template <class Eq>
concept Linear = Eq::linear;
template <class Eq>
concept OnSphere = Eq::sphere;
template <class Eq>
concept HasMixedDerivatives = Eq::mixed;

template <class Eq, class V>
TELAR_PORTABLE State<Eq, V> primitive(const Eq& eq, const State<Eq, V>& u) {
    if constexpr (HasPrimitives<Eq>) {
        return eq.primitive(u);
    } else {
        return u;
    }
}

template <class Eq, class V>
TELAR_PORTABLE State<Eq, V> conserved(const Eq& eq, const State<Eq, V>& w) {
    if constexpr (HasPrimitives<Eq>) {
        return eq.conserved(w);
    } else {
        return w;
    }
}

template <class Eq, class V>
TELAR_PORTABLE State<Eq, V> evolving(const State<Eq, V>& change) {
    return fieldwise<fields_of<Eq>>(
        [&](int field) { return field < evolved_of<Eq> ? change[field] : V(0.0); });
}

/// A small change of the fields, as the strengths of the waves along an axis, and back.
template <class Eq, class V>
TELAR_PORTABLE State<Eq, V> to_waves(const Eq& eq, int axis, const State<Eq, V>& w,
                                     const State<Eq, V>& change) {
    if constexpr (requires { eq.to_waves(axis, w, change); }) {
        return eq.to_waves(axis, w, change);
    } else {
        return change;
    }
}

template <class Eq, class V>
TELAR_PORTABLE State<Eq, V> from_waves(const Eq& eq, int axis, const State<Eq, V>& w,
                                       const State<Eq, V>& waves) {
    if constexpr (requires { eq.from_waves(axis, w, waves); }) {
        return eq.from_waves(axis, w, waves);
    } else {
        return waves;
    }
}

/// The slowest and the fastest signal along an axis.
template <class Eq, class V>
TELAR_PORTABLE std::array<V, 2> speeds(const Eq& eq, int axis, const State<Eq, V>& w,
                                       const At<Eq, V>& at) {
    if constexpr (requires { eq.speeds(axis, w, at); }) {
        return eq.speeds(axis, w, at);
    } else {
        const V most = abs(V(eq.max_speed(axis, w, at)));
        return {-most, most};
    }
}

} // namespace telar::amr
