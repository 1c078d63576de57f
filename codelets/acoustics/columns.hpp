#pragma once

// Between the caller's arrays, one for each configuration, and the kernels' columns.

#include <telar/codelets/acoustics/panel.hpp>

namespace telar::acoustics {

/// Column c of x becomes `scale` times tile c of `values`, in this order.
template <class T>
struct JoinColumns {
    static constexpr auto name = "join_columns";
    static double cost(Out<Complex<T>> x, auto...) { return 20.0 * x.size(); }

    template <class Loops>
    static void run(Loops& loops, Out<Complex<T>> x, Across<Complex<double>> values,
                    In<std::uint32_t> order, double scale) {
        loops.each(x.size(), [=] TELAR_STEP(std::size_t index) {
            x[index] = (scale * values.tiles[index % x.columns][order[index / x.columns]])
                           .template as<T>();
        });
    }
};

/// Adds `factor` times a column of y to `values`, whose element i is in row `rows[i]`. y holds the
/// two parts of a number side by side, as one element or as two.
template <class Element>
struct AddColumn {
    static constexpr auto name = "add_column";
    static double cost(InOut<Complex<double>> values, auto...) {
        return 20.0 * static_cast<double>(values.rows);
    }

    template <class Loops>
    static void run(Loops& loops, InOut<Complex<double>> values, Across<Element> y,
                    In<std::uint32_t> rows, std::size_t side, Complex<double> factor) {
        loops.each(values.rows, [=] TELAR_STEP(std::size_t index) {
            values[index].add(factor, number(y.row(rows[index]), side));
        });
    }

    TELAR_PORTABLE static Complex<double> number(const Element* row, std::size_t side) {
        if constexpr (std::is_same_v<Element, double>) {
            return {row[2 * side], row[2 * side + 1]};
        } else {
            return row[side].template as<double>();
        }
    }
};

} // namespace telar::acoustics
