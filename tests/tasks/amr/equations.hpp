#pragma once

#include <telar/codelets/amr/equation.hpp>

namespace telar::test {

/// q drifts in from the left, and decays at a rate that is stored beside it.
struct Fading {
    static constexpr int dimensions = 1;
    static constexpr std::array names{"q", "rate"};
    static constexpr int auxiliary = 1;
    double speed = 1;
    double feedback = 0;

    TELAR_PORTABLE auto flux(int, const auto& w, const auto&) const {
        return std::array{speed * w[0], w[1]};
    }
    TELAR_PORTABLE double max_speed(int, const auto&, const auto&) const { return speed; }
    TELAR_PORTABLE auto source(const auto& w, const auto&) const {
        return std::array{(feedback * w[0] - w[1]) * w[0], w[1]};
    }
    TELAR_PORTABLE static double exact(double x, double t) {
        return std::sin(6 * (x - t)) * std::exp(-0.5 * x * x);
    }
    TELAR_PORTABLE static auto boundary(int, double, const auto&, const auto& at) {
        return std::array{exact(at.x[0], at.t), at.x[0]};
    }
    TELAR_PORTABLE static auto indicator(const auto&, const auto& at) {
        return 1 - amr::abs(at.x[0] - at.t);
    }
};

/// A polytrope in a field of force, in a channel whose width varies.
struct Atmosphere {
    static constexpr int dimensions = 2;
    static constexpr std::array names{"rho", "mx", "my"};

    static bool odd(int axis, int field) { return field == 1 + axis; }
    TELAR_PORTABLE static auto flux(int axis, const auto& u, const auto& at) {
        const auto speed = (1 + 0.1 * (at.x[0] + at.x[1])) * u[1 + axis] / u[0];
        std::array f{speed * u[0], speed * u[1], speed * u[2]};
        f[1 + axis] += amr::pow(u[0], 1.4);
        return f;
    }
    TELAR_PORTABLE static auto max_speed(int axis, const auto& u, const auto&) {
        return 2 + 2 * amr::abs(u[1 + axis] / u[0]);
    }
    TELAR_PORTABLE static auto source(const auto& u, const auto& at) {
        return std::array{0 * u[0], u[0] * (0.5 - at.x[0]),
                          amr::copysign(0.3, -u[0]) * amr::pow(u[0], 1)};
    }
};

} // namespace telar::test
