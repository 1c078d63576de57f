#pragma once

// ∂φ/∂t = π and ∂π/∂t = c²Δφ.

#include <telar/codelets/amr/equation.hpp>

namespace telar::amr {

template <int Dimensions>
struct Wave {
    static constexpr int dimensions = Dimensions;
    static constexpr std::array names{"phi", "pi"};
    static constexpr bool linear = true;
    static constexpr bool own_outflow = true;
    double c = 1;

    static constexpr bool odd(int, int) { return false; }

    TELAR_PORTABLE auto rhs(const auto& u, const auto&) const {
        return std::array{u[1], c * c * u.laplacian(0)};
    }
    TELAR_PORTABLE double max_speed(int, const auto&, const auto&) const { return c; }
    /// Sommerfeld's condition, π + c·∂φ/∂n = 0.
    TELAR_PORTABLE auto boundary(int, double beyond, const auto& mirror, const auto&) const {
        return std::array{mirror[0] - 2 * abs(beyond) / c * mirror[1], mirror[1]};
    }
    /// The density of energy.
    TELAR_PORTABLE auto indicator(const auto& u, const auto&) const {
        auto sum = u[1] * u[1];
        unroll<Dimensions>([&](int axis) { sum += c * c * u.first(axis, 0) * u.first(axis, 0); });
        return 0.5 * sum;
    }
};

/// On the unit sphere, in the angles α and β of a panel.
struct SphereWave {
    static constexpr int dimensions = 2;
    static constexpr std::array names{"phi", "pi"};
    static constexpr bool linear = true;
    static constexpr bool sphere = true;
    static constexpr bool mixed = true;
    double c = 1;
    /// Above 0, the indicator is Ceballos's: twice the density of energy, over (φ·Δα·Δβ)². This is
    /// then the least φ².
    double floor = 0;

    template <class V>
    TELAR_PORTABLE static std::array<V, 3> factors(int, const V& angle, double) {
        const V x = tan(angle);
        return {x, 1 / (1 + x * x), x / (1 + x * x)};
    }
    TELAR_PORTABLE auto rhs(const auto& u, const auto& at) const {
        return std::array{u[1], contract(at, u.second(0, 0), u.mixed(0, 1, 0), u.second(1, 0))};
    }
    TELAR_PORTABLE auto max_speed(int axis, const auto&, const auto& at) const {
        return c * root(distance_squared(at) * at.factors[axis][1]);
    }
    TELAR_PORTABLE auto indicator(const auto& u, const auto& at) const {
        const auto a = u.first(0, 0);
        const auto b = u.first(1, 0);
        const auto twice = u[1] * u[1] + contract(at, a * a, a * b, b * b);
        const double area = at.spacing[0] * at.spacing[1];
        return floor > 0 ? twice / (max(u[0] * u[0], floor) * (area * area)) : 0.5 * twice;
    }

private:
    /// Of the panel's point, from the centre.
    template <class Eq, class V>
    TELAR_PORTABLE static V distance_squared(const At<Eq, V>& at) {
        return 1 + at.factors[0][0] * at.factors[0][0] + at.factors[1][0] * at.factors[1][0];
    }
    /// With c² times the inverse metric. The angles are harmonic, so the Laplacian has no more.
    template <class V>
    TELAR_PORTABLE V contract(const auto& at, const V& aa, const V& ab, const V& bb) const {
        return c * c * distance_squared(at) *
               (at.factors[0][1] * aa + at.factors[1][1] * bb +
                2 * at.factors[0][2] * at.factors[1][2] * ab);
    }
};

} // namespace telar::amr
