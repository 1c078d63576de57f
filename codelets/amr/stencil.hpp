#pragma once

#include <telar/codelets/amr/band.hpp>
#include <telar/codelets/amr/equation.hpp>

namespace telar::amr {

/// The fields round a cell, and their centred derivatives of some order.
template <class Eq, class V, int Order>
struct Stencil {
    const double* centre;
    Cells<> cells;
    std::array<double, Eq::dimensions> per_cell;

    TELAR_PORTABLE V operator[](int field) const { return at(field, 0); }

    TELAR_PORTABLE V first(int axis, int field) const {
        return slope(axis, [&](int shift) { return at(field, shift); });
    }

    TELAR_PORTABLE V second(int axis, int field) const {
        constexpr std::array<std::array<double, 3>, 3> weights{
            {{1}, {4.0 / 3, -1.0 / 12}, {1.5, -0.15, 1.0 / 90}}};
        V sum(0.0);
        unroll<Order / 2>([&](auto k) {
            constexpr double weight = weights[Order / 2 - 1][k];
            sum += weight * bend(axis, field, k + 1);
        });
        return sum * (per_cell[axis] * per_cell[axis]);
    }

    TELAR_PORTABLE V mixed(int axis, int other, int field) const {
        static_assert(HasMixedDerivatives<Eq>,
                      "give the equation `static constexpr bool mixed = true`");
        return slope(axis, [&](int shift) {
            return slope(other, [&](int more) { return at(field, shift + more); });
        });
    }

    TELAR_PORTABLE V laplacian(int field) const {
        V sum(0.0);
        unroll<Eq::dimensions>([&](int axis) { sum += second(axis, field); });
        return sum;
    }

    /// Kreiss and Oliger's: the shortest wave loses its whole height as a signal crosses a cell.
    TELAR_PORTABLE V damping(int axis, int field) const {
        constexpr std::array<std::array<double, 4>, 3> weights{
            {{4, -1}, {15, -6, 1}, {56, -28, 8, -1}}};
        V sum(0.0);
        unroll<Order / 2 + 1>([&](auto k) {
            constexpr double weight = weights[Order / 2 - 1][k] / (4 << Order);
            sum += weight * bend(axis, field, k + 1);
        });
        return sum * per_cell[axis];
    }

private:
    TELAR_PORTABLE V at(int field, int shift) const {
        return load<V>(centre + (field * cells.field + shift));
    }
    TELAR_PORTABLE V bend(int axis, int field, int reach) const {
        const int shift = reach * cells.stride(axis);
        return at(field, shift) + at(field, -shift) - 2 * at(field, 0);
    }
    template <class Value>
    TELAR_PORTABLE V slope(int axis, const Value& value) const {
        constexpr std::array<std::array<double, 3>, 3> weights{
            {{0.5}, {2.0 / 3, -1.0 / 12}, {0.75, -0.15, 1.0 / 60}}};
        V sum(0.0);
        unroll<Order / 2>([&](auto k) {
            constexpr double weight = weights[Order / 2 - 1][k];
            const int shift = (k + 1) * cells.stride(axis);
            sum += weight * (value(shift) - value(-shift));
        });
        return sum * per_cell[axis];
    }
};

template <class Eq>
concept HasIndicator =
    requires(const Eq& eq, Stencil<Eq, double, 2> u, At<Eq, double> at) { eq.indicator(u, at); };

} // namespace telar::amr
