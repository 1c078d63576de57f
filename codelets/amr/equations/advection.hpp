#pragma once

// A scalar q that a given flow carries.

#include <telar/codelets/amr/equation.hpp>

namespace telar::amr {

template <int Dimensions>
struct Advection {
    static constexpr int dimensions = Dimensions;
    static constexpr std::array names{"q"};
    Point velocity{1, 1, 1};

    TELAR_PORTABLE auto flux(int axis, const auto& q, const auto&) const {
        return std::array{velocity[axis] * q[0]};
    }
    TELAR_PORTABLE double max_speed(int axis, const auto&, const auto&) const {
        return velocity[axis];
    }
};

/// A vortex in the unit square, which winds up until t = 1 and has unwound at t = 2.
struct Vortex {
    static constexpr int dimensions = 2;
    static constexpr std::array names{"q"};

    template <class V>
    TELAR_PORTABLE static std::array<V, 2> factors(int, const V& x, double t) {
        const V sine = sin(std::numbers::pi * x);
        return {sine * sine * std::cos(0.5 * std::numbers::pi * t), sin(2 * std::numbers::pi * x)};
    }
    TELAR_PORTABLE static auto max_speed(int axis, const auto&, const auto& at) {
        const auto product = at.factors[axis][0] * at.factors[1 - axis][1];
        return axis == 0 ? -product : product;
    }
};

/// A face has its mean velocity, so that the flow has no divergence on any level or between two.
struct Swirl : Vortex {
    TELAR_PORTABLE static auto flux(int axis, const auto& q, const auto& at) {
        const double xx =
            std::numbers::pi * std::numbers::pi * at.spacing[1 - axis] * at.spacing[1 - axis];
        const double sinc = 1 - xx * (1.0 / 6 - xx * (1.0 / 120 - xx * (1.0 / 5040)));
        return std::array{sinc * max_speed(axis, q, at) * q[0]};
    }
};

/// The same on point values.
struct PointSwirl : Vortex {
    TELAR_PORTABLE static auto rhs(const auto& q, const auto& at) {
        return std::array{-max_speed(0, q, at) * q.first(0, 0) -
                          max_speed(1, q, at) * q.first(1, 0)};
    }
};

} // namespace telar::amr
