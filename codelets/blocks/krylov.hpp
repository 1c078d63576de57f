#pragma once

// Vectors have a column for each right-hand side, and each column has its own scalars. `basis` is
// the same tile of several vectors.

#include <telar/codelets/blocks/loops.hpp>

namespace telar::krylov {

using simd::Complex;
using Scalar = Complex<double>;

template <class T>
struct Fill {
    static constexpr auto name = "fill";
    static double cost(auto...) { return 0; }

    template <class Loops>
    static void run(Loops& loops, Out<Complex<T>> vector, double value) {
        loops.each(vector.size(), [=] TELAR_STEP(std::size_t index) {
            vector[index] = {static_cast<T>(value), 0};
        });
    }
};

/// dots(j, c) = Σ conj(basis j)·w over the rows of column c.
template <class T>
struct Dots {
    static constexpr auto name = "dot";
    static double cost(Out<Scalar>, Across<Complex<T>> basis, auto...) {
        return 16.0 * basis.size();
    }

    template <class Loops>
    static void run(Loops& loops, Out<Scalar> dots, Across<Complex<T>> basis, In<Complex<T>> w) {
        constexpr std::size_t fan = 32;
        const std::size_t sides = w.columns;
        std::size_t parts = 1;
        while (4 * parts * dots.size() < Loops::threads && 2 * parts * fan < w.rows) {
            parts *= fan;
        }
        Scalar* partial =
            parts == 1 ? dots.data : loops.template workspace<Scalar>(2 * parts * dots.size());
        const std::size_t stride = parts * sides;
        loops.template each<roomy>(parts * dots.size(), [=] TELAR_STEP(std::size_t index) {
            const Complex<T>* vector = basis.tiles[index / stride];
            std::array<double, 4> sums{};
            const std::size_t terms = divide_up(w.size() - index % stride, stride);
            TELAR_OVERLAP
            for (std::size_t term = 0; term < terms; ++term) {
                const std::size_t i = index % stride + term * stride;
                const Scalar a = vector[i].template as<double>();
                const Scalar b = w[i].template as<double>();
                sums = {sums[0] + a.re * b.re, sums[1] + a.im * b.im, sums[2] + a.re * b.im,
                        sums[3] + a.im * b.re};
            }
            partial[index] = {sums[0] + sums[1], sums[2] - sums[3]};
        });
        for (; parts > 1; parts /= fan) {
            Scalar* next = parts == fan ? dots.data : partial + parts * dots.size();
            const std::size_t left = parts / fan * sides;
            loops.template each<roomy>(left * dots.rows, [=] TELAR_STEP(std::size_t index) {
                Scalar sum{0, 0};
                for (std::size_t term = 0; term < fan; ++term) {
                    sum = sum + partial[(index / left * fan + term) * left + index % left];
                }
                next[index] = sum;
            });
            partial = next;
        }
    }
};

/// Adds up tiles of one shape, such as the tiles' dots, in their order.
template <class Element>
struct Total {
    static constexpr auto name = "total";
    static double cost(Out<Element>, Across<Element> parts) {
        return 2.0 * static_cast<double>(parts.size());
    }

    template <class Loops>
    static void run(Loops& loops, Out<Element> total, Across<Element> parts) {
        loops.each(total.size(), [=] TELAR_STEP(std::size_t index) {
            Element sum{};
            for (std::size_t part = 0; part < parts.rows / total.rows; ++part) {
                sum = sum + parts.tiles[part][index];
            }
            total[index] = sum;
        });
    }
};

/// The most columns of a Blend.
inline constexpr std::size_t most_columns = 64;

/// A real factor for each column, which may take in squared norms that the host has not read.
struct Blending {
    enum class Times { one, root_of_top, top_over_bottom };

    std::array<double, most_columns> factors{};
    Times times = Times::one;
    bool scales_y = false;
};

/// y += factor·x, or y = x + factor·y. A ratio to zero is zero.
template <class T>
struct Blend {
    static constexpr auto name = "update";
    static double cost(InOut<Complex<T>> y, auto...) { return 8.0 * y.size(); }

    template <class Loops>
    static void run(Loops& loops, InOut<Complex<T>> y, In<Complex<T>> x, In<Scalar> top,
                    In<Scalar> bottom, Blending blending) {
        const auto columns = static_cast<std::uint32_t>(y.columns);
        const bool scales_y = blending.scales_y;
        const auto factor_of = [=] TELAR_STEP(std::size_t column) {
            double factor = blending.factors[column];
            if (blending.times == Blending::Times::root_of_top) {
                factor *= std::sqrt(top[column].re);
            } else if (blending.times == Blending::Times::top_over_bottom) {
                factor *= bottom[column].re > 0 ? top[column].re / bottom[column].re : 0;
            }
            return static_cast<T>(factor);
        };
        // A core finds each factor once. A GPU would pay more for the launch that does.
        constexpr bool kept = Loops::threads == 1;
        T* factors = kept ? loops.template workspace<T>(columns) : nullptr;
        loops.each(kept ? columns : 0,
                   [=] TELAR_STEP(std::size_t column) { factors[column] = factor_of(column); });
        loops.each(y.size(), [=] TELAR_STEP(std::uint32_t index) {
            const std::uint32_t column = columns == 1 ? 0 : index % columns;
            const T factor = kept ? factors[column] : factor_of(column);
            y[index] = scales_y ? x[index] + factor * y[index] : y[index] + factor * x[index];
        });
    }
};

/// w += sign · Σ factors(j, c)·(basis j).
template <class T>
struct Combine {
    static constexpr auto name = "axpy";
    static double cost(InOut<Complex<T>>, Across<Complex<T>> basis, auto...) {
        return 16.0 * basis.size();
    }

    template <class Loops>
    static void run(Loops& loops, InOut<Complex<T>> w, Across<Complex<T>> basis, In<Scalar> factors,
                    double sign) {
        loops.each(w.size(), [=] TELAR_STEP(std::size_t index) {
            const std::size_t side = w.columns == 1 ? 0 : index % w.columns;
            Scalar sum{0, 0};
            for (std::size_t j = 0; j < factors.rows; ++j) {
                sum = sum + factors(j, side) * basis.tiles[j][index].template as<double>();
            }
            w[index] = (w[index].template as<double>() + sign * sum).template as<T>();
        });
    }
};

/// Divides each column by the root of its `squares`. A column of zeros stays so.
template <class T>
struct Normalise {
    static constexpr auto name = "normalise";
    static double cost(Out<Complex<T>> unit, auto...) { return 20.0 * unit.size(); }

    template <class Loops>
    static void run(Loops& loops, Out<Complex<T>> unit, In<Complex<T>> w, In<Scalar> squares) {
        loops.each(w.size(), [=] TELAR_STEP(std::size_t index) {
            const double square = squares[w.columns == 1 ? 0 : index % w.columns].re;
            const double scale = square > 0 ? 1 / std::sqrt(square) : 0;
            unit[index] = (scale * w[index].template as<double>()).template as<T>();
        });
    }
};

} // namespace telar::krylov
