#pragma once

// Multipole expansions in solid harmonics, whose order is chosen at run time, and their transposes.
//
// On a harmonic function the derivatives are ∂z = w, ∂x + i∂y = wζ and ∂x − i∂y = −w/ζ for two
// commuting symbols. A step y then differentiates by y·∇ = w (y_z + aζ − ā/ζ), a = (y_x − i y_y)/2.
// With y from each mass to the centre, in radii, the moment (n, m) is the coefficient of wⁿζᵐ in
// Σ mass·exp(y·∇), and the potential is the sum of the moments times wⁿζᵐ(1/r), over −n ≤ m ≤ n.
// The term −m is (−1)ᵐ times the conjugate of the term m.

#include <telar/codelets/blocks/squad.hpp>
#include <telar/geometry/box.hpp>

namespace telar::laplace::harmonics {

using Term = simd::Complex<double>;

inline constexpr int top_order = 22;

/// The row of degree n holds m from −2 to n + 4, so that two derivatives can read past its ends.
TELAR_PORTABLE constexpr int place(int n, int m) {
    return n * (n + 13) / 2 + 2 + m;
}
TELAR_PORTABLE constexpr int size(int order) {
    return place(order + 1, -2);
}

/// Fills the ends of a row from its terms 0 … n.
TELAR_PORTABLE inline void pad(Term* terms, int n) {
    Term* row = terms + place(n, 0);
    unroll<4>([&](int past) { row[n + 1 + past] = Term::zero(); });
    row[-1] = {-row[1].re, row[1].im};
    row[-2] = conjugate(row[2]);
}

/// From a child's centre to its parent's, and the child's radius, in the parent's radii.
struct Step {
    Point to_parent;
    double ratio;
};

namespace detail {

using Row = std::array<Term, top_order + 3>;

/// row[m] = z·row[m] + below·row[m − 1] + above·row[m + 1] + factor·added[m], for m ≤ n.
TELAR_PORTABLE inline void horner_step(Row& row, int n, double z, Term below, Term above,
                                       double factor, const Term* added) {
    Term before{-row[1].re, row[1].im};
    for (int m = 0; m <= n; ++m) {
        Term sum = z * row[m];
        if (added != nullptr) {
            sum.add(factor, added[m]);
        }
        sum.add(below, before);
        sum.add(above, row[m + 1]);
        before = row[m];
        row[m] = sum;
    }
}

} // namespace detail

/// Adds a child's moments to the row n of its parent's.
TELAR_PORTABLE inline void lift(const Term* child, int child_order, const Step& step, int n,
                                Term* parent) {
    const auto [x, y, z] = step.to_parent;
    detail::Row row{};
    row[0] = child[place(0, 0)];
    double power = 1;
    for (int k = 1; k <= n; ++k) {
        const double share = 1.0 / (n - k + 1);
        const Term a{share * x / 2, -share * y / 2};
        power *= step.ratio;
        detail::horner_step(row, k, share * z, a, {-a.re, a.im}, power,
                            k <= child_order ? child + place(k, 0) : nullptr);
    }
    for (int m = 0; m <= n; ++m) {
        parent[place(n, m)] = parent[place(n, m)] + row[m];
    }
}

/// The transpose of `lift`, for the row k of the child. Duals pair with moments over all m.
TELAR_PORTABLE inline void lower(const Term* parent, int parent_order, const Step& step, int k,
                                 Term* child) {
    const auto [x, y, z] = step.to_parent;
    detail::Row row{};
    for (int n = parent_order; n >= k; --n) {
        const double share = 1.0 / (n - k + 1);
        const Term a{share * x / 2, -share * y / 2};
        detail::horner_step(row, n, share * z, {-a.re, a.im}, a, 1, parent + place(n, 0));
    }
    double power = 1;
    for (int times = 0; times < k; ++times) {
        power *= step.ratio;
    }
    for (int m = 0; m <= k; ++m) {
        child[place(k, m)].add(power, row[m]);
    }
}

/// The norm of a degree, which no rotation changes. For a mass on the sphere it is that mass.
TELAR_PORTABLE inline double power(const Term* terms, int n) {
    double factor = 1;
    for (int k = 2; k <= n; ++k) {
        factor *= k * k;
    }
    double sum = 0;
    for (int m = 0; m <= n; ++m) {
        const Term term = terms[place(n, m)];
        sum += (m == 0 ? 1 : 2) * factor * (term.re * term.re + term.im * term.im);
        factor *= (n + m + 1.0) / std::max(n - m, 1);
    }
    return std::sqrt(sum);
}

/// The targets as an expansion sees them: their mirror images in its sphere.
template <class V>
struct Image {
    /// `offset` runs from the centre to the targets.
    TELAR_PORTABLE Image(const std::array<V, 3>& offset, V distance2, double radius)
        : inverse(simd::rsqrt(distance2)) {
        const V scale = V(-radius) * inverse * inverse;
        across = {scale * offset[0], scale * offset[1]};
        along = scale * offset[2];
        square = scale * V(-radius);
    }

    V inverse;
    simd::Complex<V> across;
    V along, square;
};

/// The harmonics of one m, from n = m upwards, over that of n = m. Half of m = 0 goes with m > 0.
template <class V>
struct Legendre {
    TELAR_PORTABLE Legendre(const Image<V>& image, int m)
        : value(m == 0 ? 0.5 : 1), a(V(2 * m + 1) * image.along), c(V(2 * m + 1) * image.square) {}

    TELAR_PORTABLE void advance(const Image<V>& image) {
        const V next = a * value - b * before;
        before = value;
        value = next;
        a += V(2) * image.along;
        b += c;
        c += V(2) * image.square;
    }

    V value, before = V(0);
    V a, b = V(0), c; ///< (2n + 1) z, (n² − m²) s, and the step of that.
};

/// Entry J + j is the half of w^K ζ^−j applied to the potential that has m ≥ 0, times radius^K.
/// The whole of it is that plus (−1)^j times the conjugate of entry J − j.
template <class V, int J>
using Halves = std::array<simd::Complex<V>, 2 * J + 1>;

template <int K, int J, class V>
TELAR_PORTABLE Halves<V, J> evaluate(const Term* moments, int order, const Image<V>& image) {
    Halves<V, J> sums = simd::zeros<V, 2 * J + 1>();
    for (int m = order + J; m >= 0; --m) {
        simd::Complex<V> turn = V(2 * m + 1) * image.across;
        unroll<2 * J + 1>([&](auto j) { sums[j] = sums[j] * turn; });
        Legendre<V> legendre(image, m);
        int n = m - K;
        for (; n < 0; ++n) {
            legendre.advance(image);
        }
        for (const Term* row = moments + place(n, m - J); n <= order; row += 7 + n++) {
            unroll<2 * J + 1>(
                [&](auto j) { sums[j].add(legendre.value, row[j].template as<V>()); });
            legendre.advance(image);
        }
    }
    unroll<2 * J + 1>([&](auto j) { sums[j] = image.inverse * sums[j]; });
    return sums;
}

/// The transpose of `evaluate`: Re Σ moments·raw grows by Re Σ weights·halves. `raw` is in the
/// squad's memory.
template <int K, int J, class V>
TELAR_PORTABLE void collect(Halves<V, J> weights, int order, const Image<V>& image,
                            simd::Complex<V>* raw) {
    unroll<2 * J + 1>([&](auto j) { weights[j] = image.inverse * weights[j]; });
    for (int m = 0; m <= order + J; ++m) {
        Legendre<V> legendre(image, m);
        int n = m - K;
        for (; n < 0; ++n) {
            legendre.advance(image);
        }
        for (simd::Complex<V>* row = raw + place(n, m - J); n <= order; row += 7 + n++) {
            unroll<2 * J + 1>([&](auto j) {
                Squad::deposit(row[j].re, legendre.value * weights[j].re);
                Squad::deposit(row[j].im, legendre.value * weights[j].im);
            });
            legendre.advance(image);
        }
        simd::Complex<V> turn = V(2 * m + 1) * image.across;
        unroll<2 * J + 1>([&](auto j) { weights[j] = weights[j] * turn; });
    }
}

/// The dual of the moment (n, m), from what `collect` has left.
template <class V>
TELAR_PORTABLE Term dual(const simd::Complex<V>* raw, int n, int m) {
    const auto at = [&](int own) {
        return Term{simd::lane_total(raw[place(n, own)].re),
                    simd::lane_total(raw[place(n, own)].im)};
    };
    return 0.5 * (m > 2 ? at(m) : at(m) + (m == 1 ? -1.0 : 1.0) * conjugate(at(-m)));
}

} // namespace telar::laplace::harmonics
