#pragma once

// Everything here is a pair of dipoles, electric and magnetic: a facet, and a part of a probe.
// Lengths are in wavelengths, and fields lack the factor −jk²/4π. By reciprocity a receiver (p, m)
// reads p·E − m·ηH, so the transposed product is the same one with the two ends exchanged.

#include <telar/geometry/vector.hpp>
#include <telar/simd/across.hpp>

namespace telar::antenna {

using simd::Complex;

template <class V>
using Triple = std::array<Complex<V>, 3>;

/// Two vectors: the dipoles p and m, or the fields E and ηH. A table of them has a row for each
/// site, and a column for each right-hand side.
template <class T>
struct alignas(16) Dual {
    std::array<Triple<T>, 2> part;
};

/// A position, in a form that one instruction loads.
template <class T>
struct alignas(4 * sizeof(T)) Place : Vector<T> {};

template <class V, class T>
TELAR_PORTABLE Triple<V> in_lanes(const Triple<T>& triple) {
    return {triple[0].template as<V>(), triple[1].template as<V>(), triple[2].template as<V>()};
}

template <class V>
TELAR_PORTABLE Complex<V> along(const Vector<V>& axis, const Triple<V>& triple) {
    Complex<V> sum = axis.x * triple[0];
    sum.add(axis.y, triple[1]);
    sum.add(axis.z, triple[2]);
    return sum;
}

template <class V>
TELAR_PORTABLE void add_along(Triple<V>& sum, const Vector<V>& axis, const Complex<V>& amount) {
    sum[0].add(axis.x, amount);
    sum[1].add(axis.y, amount);
    sum[2].add(axis.z, amount);
}

template <class V>
TELAR_PORTABLE Triple<V> turned(const Vector<V>& axis, const Triple<V>& triple) {
    return {axis.y * triple[2] - axis.z * triple[1], axis.z * triple[0] - axis.x * triple[2],
            axis.x * triple[1] - axis.y * triple[0]};
}

/// The part of a vector that lies across a direction.
template <class V>
TELAR_PORTABLE Triple<V> transverse(const Vector<V>& direction, Triple<V> triple) {
    add_along(triple, V(-1) * direction, along(direction, triple));
    return triple;
}

/// The far field of two dipoles, without their phase.
template <class V>
TELAR_PORTABLE Triple<V> pattern_of(const Vector<V>& direction, const Triple<V>& p,
                                    const Triple<V>& m) {
    Triple<V> electric = transverse(direction, p);
    Triple<V> magnetic = turned(direction, m);
    return {electric[0] - magnetic[0], electric[1] - magnetic[1], electric[2] - magnetic[2]};
}

/// What the fields of all dipoles at one place share at another: one root and one phasor.
template <class V>
struct Path {
    Vector<V> gap; ///< From the source.
    Complex<V> parallel, radial, crossed;

    /// The three stages that make a path. A core takes each over a batch of paths, as their chains
    /// of dependent steps are too long to overlap otherwise.
    TELAR_PORTABLE void span(const Vector<V>& from, const Vector<V>& to) {
        gap = to - from;
        V square = dot(gap, gap);
        V inverse = simd::rsqrt(square);
        crossed = {inverse, square * inverse};
    }
    TELAR_PORTABLE void turn() { parallel = simd::phasor(-crossed.im); }
    TELAR_PORTABLE void weigh() {
        using T = simd::Scalar<V>;
        V inverse = crossed.re;
        V t = V(T(0.5 / std::numbers::pi)) * inverse;
        Complex<V> g = t * parallel;
        Complex<V> curl{g.re + t * g.im, g.im - t * g.re};
        parallel = curl - (t * t) * g;
        radial = (inverse * inverse) * (g + g - V(3) * parallel);
        crossed = inverse * curl;
    }

    /// Adds E of an electric dipole, or ηH of a magnetic one; and calls `between` on the way.
    template <class Between>
    TELAR_PORTABLE void add_like(Triple<V>& field, const Triple<V>& dipole, Between between) const {
        Complex<V> lengthwise = radial * along(gap, dipole);
        if constexpr (simd::width<V> == 1) {
            unroll<3>([&](auto axis) { field[axis].add(parallel, dipole[axis]); });
            add_along(field, gap, lengthwise);
            between();
        } else { // a core has adders to spare, and a shorter chain then leads from sum to sum
            Triple<V> own{parallel * dipole[0], parallel * dipole[1], parallel * dipole[2]};
            add_along(own, gap, lengthwise);
            between();
            unroll<3>([&](auto axis) { field[axis] = field[axis] + own[axis]; });
        }
    }

    /// Adds ηH of an electric dipole if `Sign` is 1, and E of a magnetic one if it is −1.
    template <int Sign>
    TELAR_PORTABLE void add_unlike(Triple<V>& field, const Triple<V>& dipole) const {
        Triple<V> curl = turned(gap, dipole);
        unroll<3>([&](auto axis) {
            field[axis].add(Sign > 0 ? crossed : Complex<V>{-crossed.re, -crossed.im}, curl[axis]);
        });
    }

    /// `Kinds` is 1 for the electric dipole alone; the fields are E alone, or both.
    template <int Kinds, std::size_t Fields, class T>
    TELAR_PORTABLE void add(std::array<Triple<V>, Fields>& fields, const Dual<T>& dipoles) const {
        Triple<V> p = in_lanes<V>(dipoles.part[0]);
        Triple<V> m = in_lanes<V>(dipoles.part[1]);
        add_like(fields[0], p, [&] {
            if constexpr (Fields == 2) {
                add_unlike<1>(fields[1], p);
            }
            if constexpr (Kinds == 2) {
                add_unlike<-1>(fields[0], m);
            }
        });
        if constexpr (Kinds == 2 && Fields == 2) {
            add_like(fields[1], m, [] {});
        }
    }
};

} // namespace telar::antenna
