#pragma once

#include <telar/codelets/amr/equation.hpp>
#include <telar/codelets/amr/equations/names.hpp>

namespace telar::amr {

/// ∂v/∂t + ∇·(½vv) = 0, and ∂q/∂t + ∇·(qv) = 0 for each scalar.
template <int Dimensions, int Scalars = 0>
struct Burgers {
    static constexpr int dimensions = Dimensions;
    static constexpr auto names = first_names<Dimensions, Scalars>(velocity_names, scalar_names);

    static constexpr bool odd(int axis, int field) { return field == axis; }

    TELAR_PORTABLE static auto flux(int axis, const auto& w, const auto&) {
        return fieldwise<Dimensions + Scalars>(
            [&](int f) { return (f < Dimensions ? 0.5 * w[axis] : w[axis]) * w[f]; });
    }
    TELAR_PORTABLE static auto max_speed(int axis, const auto& w, const auto&) { return w[axis]; }
    TELAR_PORTABLE static auto speeds(int axis, const auto& w, const auto&) {
        if constexpr (Dimensions == 1) {
            return std::array{w[axis], w[axis]};
        } else {
            return std::array{min(w[axis], 0.5 * w[axis]), max(w[axis], 0.5 * w[axis])};
        }
    }
};

} // namespace telar::amr
