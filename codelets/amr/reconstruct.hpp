#pragma once

// From cell averages to the two faces of a cell, and from two states to the flux between them.

#include <telar/codelets/amr/equation.hpp>
#include <telar/codelets/amr/plan.hpp>

namespace telar::amr {

/// Half of a cell's limited slope, from its differences to both neighbours.
template <class V>
TELAR_PORTABLE V half_slope(Limiter limiter, const V& a, const V& b) {
    const V product = a * b;
    V size = min(abs(a), abs(b));
    if (limiter == Limiter::mc) {
        size = min(size, 0.25 * abs(a + b));
    } else if (limiter == Limiter::minmod) {
        size = 0.5 * size;
    } else {
        size = product * inverse(abs(a + b));
    }
    return amr::select(product > 0.0, copysign(size, a), 0.0);
}

template <class V, std::size_t Count>
TELAR_PORTABLE std::array<V, Count> half_slopes(Limiter limiter, const std::array<V, Count>& low,
                                                const std::array<V, Count>& w,
                                                const std::array<V, Count>& high) {
    const auto all = [&](Limiter known) {
        return fieldwise<Count>(
            [&](int f) { return half_slope<V>(known, w[f] - low[f], high[f] - w[f]); });
    };
    return limiter == Limiter::mc ? all(Limiter::mc) : all(limiter);
}

/// What a cell's low and high face have over its average, from the four steps between five cells.
/// It is of order 5: linear, or by WENO-Z.
template <class V>
TELAR_PORTABLE std::array<V, 2> fifth_order(bool weno, const std::array<V, 4>& step) {
    if (!weno) {
        return {(3 * step[0] - 24 * step[1] - 11 * step[2] + 2 * step[3]) * (1.0 / 60),
                (-2 * step[0] + 11 * step[1] + 24 * step[2] - 3 * step[3]) * (1.0 / 60)};
    }
    const auto roughness = [](const V& bend, const V& slope) {
        return 13.0 / 3 * bend * bend + slope * slope;
    };
    std::array<V, 3> beta{roughness(step[1] - step[0], 3 * step[1] - step[0]),
                          roughness(step[2] - step[1], step[1] + step[2]),
                          roughness(step[3] - step[2], 3 * step[2] - step[3])};
    // As shares of their sum they have no unit, and their products stay in range.
    const V scale = inverse(beta[0] + beta[1] + beta[2] + 1e-290);
    const V tau = (beta[0] - beta[2]) * scale;
    unroll<3>([&](int k) { beta[k] = (beta[k] * scale + 1e-20) * (beta[k] * scale + 1e-20); });
    const V left = (beta[0] + tau * tau) * beta[1] * beta[2];
    const V middle = 6 * (beta[1] + tau * tau) * beta[0] * beta[2];
    const V right = (beta[2] + tau * tau) * beta[0] * beta[1];
    const V low_sum = 3 * left + middle + right;
    const V high_sum = left + middle + 3 * right;
    const V both = inverse(6 * low_sum * high_sum);
    return {-high_sum * both *
                (3 * left * (4 * step[1] - step[0]) + middle * (2 * step[1] + step[2]) +
                 right * (5 * step[2] - 2 * step[3])),
            low_sum * both *
                (left * (5 * step[1] - 2 * step[0]) + middle * (step[1] + 2 * step[2]) +
                 3 * right * (4 * step[2] - step[3]))};
}

/// What half a step along one axis takes from the primitives w, whose half slopes are s.
template <class Eq, class V>
TELAR_PORTABLE State<Eq, V> drift(const Eq& eq, int axis, double lambda, const State<Eq, V>& w,
                                  const State<Eq, V>& s, const At<Eq, V>& low,
                                  const At<Eq, V>& high) {
    constexpr int fields = fields_of<Eq>;
    if constexpr (requires { eq.quasilinear(axis, w, s); }) {
        const auto product = eq.quasilinear(axis, w, s);
        return fieldwise<fields>([&](int f) { return lambda * product[f]; });
    } else {
        const auto in = eq.flux(axis, fieldwise<fields>([&](int f) { return w[f] - s[f]; }), low);
        const auto out = eq.flux(axis, fieldwise<fields>([&](int f) { return w[f] + s[f]; }), high);
        const auto u = conserved<Eq, V>(eq, w);
        const auto later = primitive<Eq, V>(
            eq, fieldwise<fields>([&](int f) { return u[f] - 0.5 * lambda * (out[f] - in[f]); }));
        return fieldwise<fields>([&](int f) { return w[f] - later[f]; });
    }
}

/// HLL; with `rusanov`, between the speeds ±max.
template <class Eq, class V>
TELAR_PORTABLE State<Eq, V> two_waves(const Eq& eq, int axis, bool rusanov,
                                      const State<Eq, V>& left, const State<Eq, V>& right,
                                      const At<Eq, V>& at) {
    const auto from_left = speeds<Eq, V>(eq, axis, left, at);
    const auto from_right = speeds<Eq, V>(eq, axis, right, at);
    // The floor makes the flux the mean of both sides where nothing moves.
    V backward = max(-min(from_left[0], from_right[0]), 1e-150);
    V forward = max(max(from_left[1], from_right[1]), 1e-150);
    if (rusanov) {
        backward = forward = max(backward, forward);
    }
    const V share = backward * inverse(backward + forward);
    const auto flux_left = eq.flux(axis, left, at);
    const auto flux_right = eq.flux(axis, right, at);
    const auto u_left = conserved<Eq, V>(eq, left);
    const auto u_right = conserved<Eq, V>(eq, right);
    return fieldwise<fields_of<Eq>>([&](int f) {
        return flux_left[f] +
               share * (flux_right[f] - flux_left[f] - forward * (u_right[f] - u_left[f]));
    });
}

template <class Eq, class V>
TELAR_PORTABLE State<Eq, V> face_flux(const Eq& eq, int axis, Riemann solver,
                                      const State<Eq, V>& left, const State<Eq, V>& right,
                                      const At<Eq, V>& at) {
    if constexpr (HasSolver<Eq>) {
        if (solver == Riemann::automatic) {
            return evolving<Eq, V>(eq.riemann(axis, left, right, at));
        }
    }
    return evolving<Eq, V>(two_waves<Eq, V>(eq, axis, solver == Riemann::rusanov, left, right, at));
}

} // namespace telar::amr
