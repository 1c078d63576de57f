#pragma once

// The far field of a prism: its multipole series about the centre.
//
// With half-sides h and S = x² + y² + z² from the centre,
//   U/m = Π_axes Σ_k (h∂)²ᵏ/(2k + 1)!  applied to S^(−1/2).
// Laplace's equation replaces ∂z² by −∂x² − ∂y², which leaves a function F(X, Y, S) of X = x², Y =
// y²:
//   F = Σ_n Σ_{i+j≤n} C(n, i, j) Xⁱ Yʲ (d/dS)^(n+i+j) S^(−1/2).
// Each derivative of F is a power of S times a polynomial in t = d²/S, u = X/S and v = Y/S, where d
// is the half-diagonal. A series of degree N keeps n ≤ N, that is, multipoles up to order 2N.

#include <telar/codelets/gravity/fields.hpp>
#include <telar/geometry/box.hpp>
#include <telar/simd/pack.hpp>

namespace telar::gravity::multipole {

/// The highest degree that is still cheaper than the exact form.
constexpr int top_degree(FieldSet fields) {
    return fields.has_any(tensor) ? 4 : 5;
}

/// The squared distance, in half-diagonals, beyond which a degree is within half the tolerance.
/// The first order left out, l, changes T by at most (l + 2)/2·(d/R)ˡ of its norm, and g and U by
/// less.
inline double reach(int degree, double tolerance) {
    return std::pow((2 * degree + 4) / tolerance, 1.0 / (degree + 1));
}

/// How often F is differentiated by X, by Y and by S.
struct Derivative {
    int x;
    int y;
    int s;
};

enum Name : int { f, f_s, f_x, f_y, f_ss, f_xs, f_ys, f_xy, f_xx, name_count };

constexpr Derivative derivative(int name) {
    return std::array<Derivative, name_count>{{{0, 0, 0},
                                               {0, 0, 1},
                                               {1, 0, 0},
                                               {0, 1, 0},
                                               {0, 0, 2},
                                               {1, 0, 1},
                                               {0, 1, 1},
                                               {1, 1, 0},
                                               {2, 0, 0}}}[name];
}

constexpr bool is_needed(FieldSet fields, int name) {
    if (name == f) {
        return fields.has(Field::potential);
    }
    return name == f_s || fields.has_any(tensor) || (name <= f_y && fields.has(Field::g_e));
}

/// Where the coefficient of tᵏ uⁱ vʲ lies among those of one polynomial.
constexpr int place(int k, int i, int j) {
    return k * (k + 1) * (k + 2) / 6 + i * (k + 1) - i * (i - 1) / 2 + j;
}

/// Where a polynomial starts in the table; for `name_count`, the table's size.
constexpr int start(FieldSet fields, int name) {
    int sum = 0;
    for (int earlier = 0; earlier < name; ++earlier) {
        const int degree = top_degree(fields) - derivative(earlier).x - derivative(earlier).y;
        sum += is_needed(fields, earlier) ? place(degree + 1, 0, 0) : 0;
    }
    return sum;
}

template <FieldSet Fields, class Real>
using Table = std::array<Real, start(Fields, name_count)>;

/// first·(first − 1)·…, with `count` factors.
constexpr double falling(double first, int count) {
    double product = 1;
    for (int k = 0; k < count; ++k) {
        product *= first - k;
    }
    return product;
}

constexpr double factorial(int n) {
    return falling(n, n);
}

/// ∂x²ᵖ f(S) = Σ_i chain(p, i) Xⁱ (d/dS)^(p+i) f(S).
constexpr double chain(int p, int i) {
    return factorial(2 * p) * (1 << 2 * i) / (factorial(p - i) * factorial(2 * i));
}

/// Calls `step(i, j)` for i + j ≤ N, with constants.
template <int N, class Step>
TELAR_PORTABLE void triangle(Step step) {
    unroll<N + 1>([&](auto i) { unroll<N + 1 - decltype(i)::value>([&](auto j) { step(i, j); }); });
}

/// C(n, i, j), for half-sides whose squares, in half-diagonals, are `squares`.
template <int Degree>
TELAR_PORTABLE auto coefficients(const Point& squares) {
    std::array<std::array<double, Degree + 1>, 3> series; // h²ᵏ/(2k + 1)!; along z with sign (−1)ᵏ
    unroll<3>([&](auto axis) {
        series[axis][0] = 1;
        unroll<Degree>([&](auto k) {
            constexpr double factor =
                (decltype(axis)::value == 2 ? -1.0 : 1.0) / falling(2 * decltype(k)::value + 3, 2);
            series[axis][k + 1] = series[axis][k] * (squares[axis] * factor);
        });
    });
    std::array<double, place(Degree + 1, 0, 0)> result{};
    triangle<Degree>([&](auto p_, auto q_) {
        constexpr int p = decltype(p_)::value;
        constexpr int q = decltype(q_)::value;
        double weight = 0; // of ∂x²ᵖ ∂y²ᵠ
        unroll<(p + 1) * (q + 1)>([&](auto pair) {
            constexpr int i = decltype(pair)::value / (q + 1);
            constexpr int j = decltype(pair)::value % (q + 1);
            constexpr double binomial = falling(i + j, i) / factorial(i);
            weight += series[0][p - i] * series[1][q - j] * (binomial * series[2][i + j]);
        });
        unroll<(p + 1) * (q + 1)>([&](auto pair) {
            constexpr int i = decltype(pair)::value / (q + 1);
            constexpr int j = decltype(pair)::value % (q + 1);
            constexpr double factor = chain(p, i) * chain(q, j);
            result[place(p + q, i, j)] += factor * weight;
        });
    });
    return result;
}

/// Fills the table of a prism's polynomials. Each includes a factor 2 for each differentiation.
template <FieldSet Fields, class Real>
TELAR_PORTABLE void expand(const Point& squares, Table<Fields, Real>& table) {
    constexpr int degree = top_degree(Fields);
    const auto c = coefficients<degree>(squares);
    unroll<name_count>([&](auto name_) {
        constexpr int name = decltype(name_)::value;
        if constexpr (is_needed(Fields, name)) {
            constexpr int dx = derivative(name).x;
            constexpr int dy = derivative(name).y;
            constexpr int ds = derivative(name).s;
            unroll<degree + 1 - dx - dy>([&](auto k_) {
                constexpr int k = decltype(k_)::value;
                triangle<k>([&](auto i_, auto j_) {
                    constexpr int n = k + dx + dy;
                    constexpr int i = decltype(i_)::value + dx;
                    constexpr int j = decltype(j_)::value + dy;
                    constexpr double factor = falling(i, dx) * falling(j, dy) *
                                              falling(-0.5, n + i + j + ds) * (1 << (dx + dy + ds));
                    constexpr int target = start(Fields, name) + place(k, i - dx, j - dy);
                    table[target] = static_cast<Real>(factor * c[place(n, i, j)]);
                });
            });
        }
    });
}

/// A prism's series of one degree, at one station.
template <FieldSet Fields, int Degree, class T, class Real>
struct Series {
    const Table<Fields, Real>& table;
    T t;
    T u;
    T v;

    /// One derivative of F, less its factor t for each differentiation by X or Y.
    template <int Which>
    TELAR_PORTABLE T value() const {
        return simd::horner<Degree - derivative(Which).x - derivative(Which).y>(t, [&](auto k_) {
            constexpr int k = decltype(k_)::value;
            return simd::horner<k>(u, [&](auto i_) {
                constexpr int i = decltype(i_)::value;
                return simd::horner<k - i>(v, [&](auto j) {
                    constexpr int index = start(Fields, Which) + place(k, i, decltype(j)::value);
                    return T(table[index]);
                });
            });
        });
    }

    /// base + t·value, where the series is long enough to have that derivative.
    template <int Which>
    TELAR_PORTABLE T plus(const T& base) const {
        if constexpr (Degree >= derivative(Which).x + derivative(Which).y &&
                      is_needed(Fields, Which)) {
            return base + t * value<Which>();
        } else {
            return base;
        }
    }
};

/// Adds the fields of a prism of this mass, for G = 1 and z up. `offset` runs from its centre to
/// the station, and `distance2` is its square.
template <FieldSet Fields, int Degree, class T, class Real>
TELAR_PORTABLE void add(const Table<Fields, Real>& table, Real half_diagonal2, const T& mass,
                        const std::array<T, 3>& offset, const T& distance2, Sums<Fields, T>& sum) {
    const T inverse = rsqrt(distance2);
    const T s = inverse * inverse;
    const T x_s = offset[0] * s;
    const T y_s = offset[1] * s;
    const Series<Fields, Degree, T, Real> series{table, s * half_diagonal2, x_s * offset[0],
                                                 y_s * offset[1]};
    const T m_r = mass * inverse;
    const T m_r3 = m_r * s;
    const T mx_r3 = m_r3 * offset[0];
    const T mz_r3 = m_r3 * offset[2];

    constexpr bool steep = Fields.has_any(tensor);
    const T size = steep ? m_r3 : mass * s;
    sum.back() = sum.back() + size * size;

    if constexpr (Fields.has(Field::potential)) {
        accumulate<Fields, Field::potential>(sum, m_r * series.template value<f>());
    }
    const T along_z = series.template value<f_s>();
    const T along_x = series.template plus<f_x>(along_z);
    accumulate<Fields, Field::g_e>(sum, mx_r3 * along_x);
    accumulate<Fields, Field::g_n>(sum, m_r3 * offset[1] * series.template plus<f_y>(along_z));
    accumulate<Fields, Field::g_z>(sum, mz_r3 * along_z);

    if constexpr (Fields.has_any(tensor)) {
        const T zz = series.template value<f_ss>();
        T xz = zz;
        T yz = zz;
        T xy = zz;
        T xx = zz;
        if constexpr (Degree > 0) {
            const T by_x = series.template value<f_xs>();
            const T by_y = series.template value<f_ys>();
            xz = zz + series.t * by_x;
            yz = zz + series.t * by_y;
            xy = xz + series.t * series.template plus<f_xy>(by_y);
            xx = xz + series.t * series.template plus<f_xx>(by_x);
        }
        const T t_xx = along_x + series.u * xx;
        const T t_zz = along_z + offset[2] * s * offset[2] * zz;
        accumulate<Fields, Field::g_ee>(sum, m_r3 * t_xx);
        accumulate<Fields, Field::g_nn>(sum, m_r3 * (T(0) - t_xx - t_zz));
        accumulate<Fields, Field::g_zz>(sum, m_r3 * t_zz);
        accumulate<Fields, Field::g_en>(sum, mx_r3 * y_s * xy);
        accumulate<Fields, Field::g_ez>(sum, mz_r3 * x_s * xz);
        accumulate<Fields, Field::g_nz>(sum, mz_r3 * y_s * yz);
    }
}

/// The cost of `add`, counting two for each instruction.
constexpr double flops(FieldSet fields, int degree) {
    double instructions = 19 + 3.5 * fields.size();
    for (int name = 0; name < name_count; ++name) {
        const int own = degree - derivative(name).x - derivative(name).y;
        instructions += is_needed(fields, name) && own >= 0 ? place(own + 1, 0, 0) - 1 : 0;
    }
    return 2 * instructions;
}

} // namespace telar::gravity::multipole
