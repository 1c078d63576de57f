#pragma once

// The layer potentials of one flat triangle with a constant density, at receivers in lanes.
// With G = e^{−jkr}/4πr and R = receiver − source:
//   S = ∫G,  D = ∫∂G/∂n_y,  D′ = ∫∂G/∂n_x,  H = ∫∂²G/∂n_x∂n_y.

#include <telar/codelets/acoustics/panel.hpp>
#include <telar/simd/pack.hpp>

namespace telar::acoustics {

template <class V>
struct Layers {
    Complex<V> dipole;   ///< D + βH.
    Complex<V> monopole; ///< S + βD′.

    /// What the receiver gets of the field Dp − Sq.
    TELAR_PORTABLE Complex<V> of(const Coupling<simd::Scalar<V>>& coupling) const {
        return dipole * coupling.pressure.template as<V>() -
               monopole * coupling.gradient.template as<V>();
    }
};

/// Calls `visit(from_centre, weight)` for the points of a rule of degree 2, or of degree 5 on each
/// part of the panel. The weights add up to the area over 4π.
template <class T, class Visit>
TELAR_PORTABLE void for_each_point(const Panel<T>& panel, bool fine, Visit visit) {
    const T whole = panel.area * T(1 / (4 * pi));
    const Vector<T> third = T(-1) * (panel.first + panel.second);
    const auto three = [&](const Vector<T>& middle, T towards, T weight) {
        visit(middle + towards * panel.first, weight);
        visit(middle + towards * panel.second, weight);
        visit(middle + towards * third, weight);
    };
    if (!fine) {
        three({-0.0F, -0.0F, -0.0F}, T(0.5), whole * T(1.0 / 3));
        return;
    }
    constexpr double root = 3.872983346207417; // √15
    const int splits = static_cast<int>(panel.splits);
    const T size = T(1) / splits;
    for (int part = 0; part < splits * splits; ++part) {
        const int row = part / splits;
        // The square's second half folds back, onto the parts that point the other way.
        const bool inverted = row + part % splits >= splits;
        const T a = (row + T(1.0 / 3)) * size;
        const T b = (part % splits + T(1.0 / 3)) * size;
        const Vector<T> middle = third + (inverted ? 1 - a : a) * (panel.first - third) +
                                 (inverted ? 1 - b : b) * (panel.second - third);
        const T weight = whole * size * size;
        visit(middle, weight * T(9.0 / 40));
        for (const double sign : {1.0, -1.0}) {
            three(middle, (inverted ? -size : size) * T((1 + sign * root) / 7),
                  weight * T((155 - sign * root) / 1200));
        }
    }
}

/// By quadrature, for receivers at `away` from the centre.
template <class V, class T>
TELAR_PORTABLE Layers<V> regular_layers(const Panel<T>& panel, const Vector<V>& away,
                                        const Vector<V>& slant, T wavenumber, bool fine) {
    const V k(wavenumber);
    const V height = dot(away, panel.normal.template as<V>());
    const V facing = dot(slant, panel.normal.template as<V>());
    Layers<V> sum{Complex<V>::zero(), Complex<V>::zero()};
    for_each_point(panel, fine, [&](const Vector<T>& point, T weight) {
        const Vector<V> ray = away - point.template as<V>();
        const V squared = dot(ray, ray);
        const V inverse = simd::inverse_root(squared);
        const Complex<V> green =
            V(weight) * inverse * simd::phasor(squared * inverse * V(wavenumber * T(-0.5 / pi)));
        const V a = dot(ray, slant) * inverse;
        const V b = height * inverse;
        const V t = inverse * (facing - V(3) * a * b);
        const V rest = V(1) - k * a;
        sum.dipole.add(green, {inverse * b + k * t, k * b * rest - inverse * t});
        sum.monopole.add(green, {rest, inverse * a});
    });
    return sum;
}

/// Integrals over the triangle that have no wave in them, with m the receiver's slant.
template <class V>
struct Statics {
    V height;        ///< R·n.
    V single;        ///< ∫1/r.
    V solid;         ///< ∫R·n/r³.
    V adjoint;       ///< −∫R·m/r³.
    V hypersingular; ///< ∫(m·n − 3 R·m R·n/r²)/r³, its finite part.
    V distance;      ///< ∫r.
    V direction;     ///< ∫R·m/r.
};

/// Only the receiver's coordinates along each edge need double precision: all that follows is free
/// of cancellation, however thin the triangle and however close the receiver.
template <class V>
TELAR_PORTABLE Statics<V> statics(const Corners& corners, const Receiver<V>& receiver,
                                  V off_panel) {
    using T = simd::Scalar<V>;
    using simd::select;
    const auto high = std::bit_cast<std::array<std::array<T, simd::width<V>>, 3>>(receiver.at.high);
    const auto low = std::bit_cast<std::array<std::array<T, simd::width<V>>, 3>>(receiver.at.low);
    const auto towards = [&](const Vector3& corner, const Vector3& axis) {
        return simd::by_lane<V>([&](int l) {
            return dot(corner - Vector3{1.0 * high[0][l] + low[0][l], 1.0 * high[1][l] + low[1][l],
                                        1.0 * high[2][l] + low[2][l]},
                       axis);
        });
    };
    Vector3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    normal = 1 / length(normal) * normal;
    const V z = -off_panel * towards(corners[0], normal);
    const V facing = dot(receiver.slant, normal.as<V>());
    Statics<V> sum{z, V(0), V(0), V(0), V(0), V(0), V(0)};
    Complex<V> half_angle{V(1), V(0)};
    unroll<3>([&](auto edge) {
        const Vector3& from = corners[edge];
        const Vector3& to = corners[(edge + 1) % 3];
        const double side = length(to - from);
        const Vector3 tangent = 1 / side * (to - from);
        const Vector3 outward = cross(tangent, normal);
        const V start = towards(from, tangent);
        const V end = towards(to, tangent);
        const V inside = towards(from, outward);
        const V span(static_cast<T>(side));
        const V gap = inside * inside + z * z + V(static_cast<T>(1e-24 * side * side));
        const V a = simd::sqrt(start * start + gap);
        const V b = simd::sqrt(end * end + gap);
        const V cosine = start * end + gap;
        // |A||B| + A·B, which vanishes on the edge.
        const V w = select(cosine < V(0), span * span / (a * b - cosine) * gap, a * b + cosine);
        const V ratio = span * (a + b) / w;
        const V line = simd::log1p(ratio + span * span / w);
        const V moment = V(0.5) * (end * b - start * a + gap * line);
        const V leaning = dot(receiver.slant, outward.as<V>());
        half_angle = half_angle * Complex<V>{V(1), span * inside / (w + simd::abs(z) * (a + b))};
        sum.single = sum.single + inside * line;
        sum.adjoint = sum.adjoint - leaning * line;
        sum.hypersingular = sum.hypersingular - (inside * facing + z * leaning) * ratio / (a * b);
        sum.distance = sum.distance + inside * moment;
        sum.direction = sum.direction - leaning * moment;
    });
    V angle = V(2) * simd::atan2(half_angle.im, half_angle.re);
    angle = select(angle < V(T(-pi)), angle + V(T(4 * pi)), angle);
    sum.solid = select(z > V(0), angle, select(z < V(0), -angle, V(0)));
    sum.single = sum.single - z * sum.solid;
    sum.adjoint = sum.adjoint - facing * sum.solid;
    sum.distance = (z * z * sum.single + sum.distance) * V(T(1.0 / 3));
    sum.direction = sum.direction + z * facing * sum.single;
    return sum;
}

constexpr double inverse_factorial(int n) {
    double value = 1;
    for (int factor = 2; factor <= n; ++factor) {
        value /= factor;
    }
    return value;
}

/// Element n is Σ (−x²)ᵐ/(2m + n)!: what is left of the cosine or the sine after its first terms.
template <class V>
TELAR_PORTABLE std::array<V, 7> tails(V x) {
    using T = simd::Scalar<V>;
    constexpr int degree = sizeof(T) == 4 ? 7 : 13;
    const V minus = -x * x;
    std::array<V, 7> c;
    unroll<2>([&](auto step) {
        c[5 + step] = simd::horner<degree>(minus, [](auto m) {
            constexpr T term = inverse_factorial(2 * m + 5 + decltype(step)::value);
            return V(term);
        });
    });
    unroll<5>([&](auto step) {
        constexpr int n = 4 - step;
        constexpr T first = inverse_factorial(n);
        c[n] = V(first) + minus * c[n + 2];
    });
    // There the recurrence is stable the other way.
    if (const auto large = x > V(4); simd::some(large)) {
        const Complex<V> wave = simd::phasor(x * V(T(0.5 / pi)));
        const V inverse = V(1) / minus;
        c[0] = simd::select(large, wave.re, c[0]);
        c[1] = simd::select(large, wave.im / x, c[1]);
        unroll<5>([&](auto n) {
            constexpr T first = inverse_factorial(n);
            c[n + 2] = simd::select(large, (c[n] - V(first)) * inverse, c[n + 2]);
        });
    }
    return c;
}

#ifdef __CUDACC__
#define TELAR_APART __noinline__
#else
#define TELAR_APART [[gnu::noinline, gnu::flatten]]
#endif

/// The kernels' series in k, in closed form as far as their terms are rough, and the rest by
/// quadrature. A receiver at the very centre lies on the panel, and gets the limit from inside.
template <class V, class T>
TELAR_APART TELAR_PORTABLE Layers<V> close_layers(const Panel<T>& panel, const Corners& corners,
                                                  const Receiver<V>& receiver, T wavenumber) {
    const Vector<V> away = receiver.at - panel.centre.template as<V>();
    const V off_panel = simd::select(dot(away, away) > V(0), V(1), V(0));
    const Statics<V> s = statics(corners, receiver, off_panel);
    const V k(wavenumber);
    const V z = s.height;
    const V facing = dot(receiver.slant, panel.normal.template as<V>());
    const V k2 = V(0.5) * k * k;
    const V k3 = k * k * k;
    const V k4 = V(0.5) * k2 * k2;
    const V scale(T(1 / (4 * pi)));
    const V jump = V(0.5) * (V(1) - off_panel);
    Complex<V> single{scale * (s.single - k2 * s.distance), V(0)};
    Complex<V> dipole{scale * (s.solid + z * (k2 * s.single - k4 * s.distance)) - jump, V(0)};
    Complex<V> adjoint{scale * (s.adjoint - k2 * s.direction) + jump * facing, V(0)};
    Complex<V> hyper{scale * (s.hypersingular + k2 * (facing * s.single + z * s.adjoint) -
                              k4 * (facing * s.distance + z * s.direction)),
                     V(0)};
    const bool fine = panel.fine_within > T(4) * panel.closed_within;
    for_each_point(panel, fine, [&](const Vector<T>& point, T weight) {
        const Vector<V> ray = away - point.template as<V>();
        const V x = k * simd::sqrt(dot(ray, ray));
        const V leaning = dot(ray, receiver.slant);
        const auto c = tails(x);
        const V cube = x * x * x;
        const Complex<V> first{cube * (c[5] - c[6]), c[3] - c[2]};
        const Complex<V> second{x * (V(3) * (c[6] - c[5]) + c[4]), V(3) * (c[5] - c[4]) + c[3]};
        const V w = V(weight) * k3;
        single.add(V(weight) * k, {cube * c[4], -c[1]});
        dipole.add(w * z, first);
        adjoint.add(-w * leaning, {first.re - V(0.125) * x, first.im});
        hyper.add(w * facing, first);
        hyper.add(w * z * leaning * k * k, second);
    });
    return {{dipole.re + hyper.im, dipole.im - hyper.re},
            {single.re + adjoint.im, single.im - adjoint.re}};
}

/// By the cheapest rule that is right for every lane. `corners()` is called only if one is close.
template <class V, class T, class GetCorners>
TELAR_PORTABLE Layers<V> layers(const Panel<T>& panel, const Receiver<V>& receiver, T wavenumber,
                                GetCorners corners) {
    const Vector<V> away = receiver.at - panel.centre.template as<V>();
    const V squared = dot(away, away);
    const auto close = squared < V(panel.closed_within);
    Layers<V> result{Complex<V>::zero(), Complex<V>::zero()};
    if (simd::some(close)) {
        result = close_layers(panel, corners(), receiver, wavenumber);
        // The series serves its neighbours too, until its terms grow and cancel.
        const T reach = std::min(16 * panel.closed_within, 36 / (wavenumber * wavenumber));
        if (!simd::some(squared >= V(std::max(reach, panel.closed_within)))) {
            return result;
        }
    }
    const Layers<V> far = regular_layers(panel, away, receiver.slant, wavenumber,
                                         simd::some(squared < V(panel.fine_within)));
    const auto either = [&](const Complex<V>& near, const Complex<V>& other) {
        return Complex<V>{simd::select(close, near.re, other.re),
                          simd::select(close, near.im, other.im)};
    };
    return {either(result.dipole, far.dipole), either(result.monopole, far.monopole)};
}

/// Adds the form factor's terms from order N on. `h` ends with h(N − 1).
template <int N, class V>
TELAR_PORTABLE void add_orders(Complex<V>& mean, V e2, V e3, std::array<V, 3> h, int order) {
    constexpr simd::Scalar<V> even = (N % 4 == 0 ? 2 : -2) * inverse_factorial(N + 2);
    h = {h[2], e2 * h[1] + e3 * h[0], e2 * h[2] + e3 * h[1]};
    mean = {mean.re + V(even) * h[1], mean.im + V(even / (N + 3)) * h[2]};
    if constexpr (N < 20) {
        if (order > N + 1) {
            add_orders<N + 2>(mean, e2, e3, h, order);
        }
    }
}

/// The mean of e^{jξ·y} over a triangle about its centre, to this order in ξ, from the phases at
/// two corners. Its terms are 2 jⁿ hₙ/(n + 2)!, in the complete symmetric polynomials of all three.
template <class V>
TELAR_PORTABLE Complex<V> form_factor(V first, V second, int order) {
    using T = simd::Scalar<V>;
    const V product = first * second;
    const V sum = first + second;
    const V e2 = sum * sum - product;
    const V e3 = -product * sum;
    Complex<V> mean{V(1) - V(T(1.0 / 12)) * e2, V(T(-1.0 / 60)) * e3};
    if (order > 3) {
        add_orders<4>(mean, e2, e3, {V(0), e2, e3}, order);
    }
    return mean;
}

} // namespace telar::acoustics
