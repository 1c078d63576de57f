#pragma once

#include <telar/codelets/amr/equation.hpp>
#include <telar/codelets/amr/equations/names.hpp>

namespace telar::amr {

/// An ideal gas, which may carry passive scalars.
template <int Dimensions, int Scalars = 0>
struct Euler {
    static constexpr int dimensions = Dimensions;
    static constexpr auto names = first_names<1, Dimensions, 1, Scalars>(
        std::array{"rho"}, std::array{"mom_x", "mom_y", "mom_z"}, std::array{"energy"},
        std::array{"rho_q1", "rho_q2", "rho_q3", "rho_q4", "rho_q5", "rho_q6", "rho_q7", "rho_q8"});
    static constexpr auto primitive_names = first_names<1, Dimensions, 1, Scalars>(
        std::array{"rho"}, velocity_names, std::array{"p"}, scalar_names);
    static constexpr int p = Dimensions + 1; ///< Where pressure and energy are.
    template <class V>
    using Fields = std::array<V, p + 1 + Scalars>;

    double gamma = 1.4;
    double heat = 1 / (gamma - 1); ///< Internal energy over pressure.

    static constexpr bool odd(int axis, int field) { return field == 1 + axis; }

    template <class V>
    TELAR_PORTABLE Fields<V> primitive(const Fields<V>& u) const {
        Fields<V> w = scaled(u, inverse(u[0]));
        w[0] = u[0];
        w[p] = (gamma - 1) * (u[p] - 0.5 * dot(u, w));
        return w;
    }

    template <class V>
    TELAR_PORTABLE Fields<V> conserved(const Fields<V>& w) const {
        Fields<V> u = scaled(w, w[0]);
        u[0] = w[0];
        u[p] = heat * w[p] + 0.5 * dot(u, w);
        return u;
    }

    TELAR_PORTABLE static auto admissible(const auto& w) { return min(w[0], w[p]) > 0.0; }

    template <class V>
    TELAR_PORTABLE Fields<V> flux(int axis, const Fields<V>& w, const auto&) const {
        Fields<V> f = scaled(conserved(w), w[1 + axis]);
        f[1 + axis] += w[p];
        f[p] += w[p] * w[1 + axis];
        return f;
    }

    TELAR_PORTABLE auto max_speed(int axis, const auto& w, const auto&) const {
        return abs(w[1 + axis]) + sound(w);
    }
    TELAR_PORTABLE auto speeds(int axis, const auto& w, const auto&) const {
        return std::array{w[1 + axis] - sound(w), w[1 + axis] + sound(w)};
    }

    template <class V>
    TELAR_PORTABLE Fields<V> quasilinear(int axis, const Fields<V>& w, const Fields<V>& s) const {
        Fields<V> product = scaled(s, w[1 + axis]);
        product[0] += w[0] * s[1 + axis];
        product[1 + axis] += s[p] * inverse(w[0]);
        product[p] += gamma * w[p] * s[1 + axis];
        return product;
    }

    /// HLLC. Where all waves run one way, the contact takes the upwind speed, which gives the
    /// upwind flux.
    template <class V>
    TELAR_PORTABLE Fields<V> riemann(int axis, const Fields<V>& l, const Fields<V>& r,
                                     const auto&) const {
        const int n = 1 + axis;
        const V c = root(gamma * max(l[p] * r[0], r[p] * l[0]) * inverse(l[0] * r[0]));
        const V slowest = min(l[n], r[n]) - c;
        const V fastest = max(l[n], r[n]) + c;
        const V mass_l = l[0] * (slowest - l[n]);
        const V mass_r = r[0] * (fastest - r[n]);
        const V middle = l[n] + (l[p] - r[p] + mass_r * (r[n] - l[n])) * inverse(mass_r - mass_l);
        const auto supersonic = slowest * fastest >= 0.0;
        const auto from_left = amr::select(supersonic, slowest + fastest, middle) >= 0.0;
        const Fields<V> w = choose(from_left, l, r);
        const V wave = amr::select(from_left, slowest, fastest);
        const V contact = amr::select(supersonic, w[n], middle);
        const V mass = w[0] * (wave - w[n]);
        const V pressure = w[p] + mass * (contact - w[n]);
        const V z = contact * inverse(wave - contact);
        Fields<V> f = scaled(w, mass * z);
        f[0] = mass * z;
        f[n] = f[0] * contact + pressure;
        f[p] = z * ((heat * w[p] + 0.5 * w[0] * dot(w, w)) * (wave - w[n]) - w[p] * w[n] +
                    pressure * wave);
        return f;
    }

    template <class V>
    TELAR_PORTABLE Fields<V> to_waves(int axis, const Fields<V>& w, const Fields<V>& change) const {
        Fields<V> waves = minus(change, scaled(w, change[0]));
        const V pressure = (gamma - 1) * (change[p] - dot(w, change) + 0.5 * dot(w, w) * change[0]);
        const V push = sound(w) * waves[1 + axis];
        waves[0] = change[0] - pressure * w[0] * inverse(gamma * w[p]);
        waves[1 + axis] = 0.5 * (pressure + push);
        waves[p] = 0.5 * (pressure - push);
        return waves;
    }

    template <class V>
    TELAR_PORTABLE Fields<V> from_waves(int axis, const Fields<V>& w, Fields<V> waves) const {
        const V softness = w[0] * inverse(gamma * w[p]);
        const V pressure = waves[1 + axis] + waves[p];
        const V density = waves[0] + pressure * softness;
        waves[1 + axis] = (waves[1 + axis] - waves[p]) * sound(w) * softness;
        Fields<V> change = plus(waves, scaled(w, density));
        change[0] = density;
        change[p] = heat * pressure + dot(w, waves) + 0.5 * dot(w, w) * density;
        return change;
    }

private:
    template <class V>
    TELAR_PORTABLE V sound(const Fields<V>& w) const {
        return root(gamma * w[p] * inverse(w[0]));
    }
    template <class V>
    TELAR_PORTABLE static Fields<V> scaled(const Fields<V>& a, const V& factor) {
        return fieldwise<p + 1 + Scalars>([&](int field) { return factor * a[field]; });
    }
    /// Of the vectors in them.
    template <class V>
    TELAR_PORTABLE static V dot(const Fields<V>& a, const Fields<V>& b) {
        V sum = a[1] * b[1];
        unroll<Dimensions - 1>([&](int axis) { sum += a[2 + axis] * b[2 + axis]; });
        return sum;
    }
};

} // namespace telar::amr
