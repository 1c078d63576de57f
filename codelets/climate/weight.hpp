#pragma once

// The weight of a station at a target. Positions are in units of about the stations' spacing, which
// keeps weights near 1. On the sphere they are vectors, and a distance follows from its chord.

#include <telar/geometry/box.hpp>
#include <telar/simd/elementary.hpp>

namespace telar::climate {

struct Rule {
    double exponent = 2;
    double smoothing = 0; ///< δ².
    double curvature = 0; ///< 1/(2·radius)², or 0 on the plane.
    /// The stations at the target are left out, and do not decide alone.
    bool leave_out = false;
};

/// The targets whose weights are made together.
template <class T>
using Several = simd::Pack<simd::Native<T>, 4>;

/// The squares of the great circles over chords with these squares.
template <class T>
TELAR_PORTABLE Several<T> arcs_over(Several<T> chords, T curvature) {
    using V = simd::Native<T>;
    Several<T> h = chords * Several<T>(curvature);
    if (simd::some(simd::max(simd::max(h.part[0], h.part[1]), simd::max(h.part[2], h.part[3])) >
                   V(T(1) / 64))) {
        return Several<T>::of([&](int k) {
            const V angle = simd::asin(simd::least(simd::sqrt(h.part[k]), V(T(1))));
            return angle * angle * (1 / curvature);
        });
    }
    // The series of asin²(√h)/h.
    return chords * simd::horner < sizeof(T) == 4 ? 3 : 8 > (h, [](auto k) {
                                                            double term = 1;
                                                            for (int at = 1; at <= k; ++at) {
                                                                term *= 2.0 * at * at /
                                                                        ((at + 1) * (2 * at + 1));
                                                            }
                                                            return static_cast<T>(term);
                                                        });
}

/// A Rule in the precision of the loop. With `Square` its exponent is 2, and nothing is left out.
template <class T, bool Sphere, bool Square>
struct Weigher {
    explicit Weigher(const Rule& rule)
        : power(static_cast<T>(-rule.exponent / 2)), smoothing(static_cast<T>(rule.smoothing)),
          curvature(static_cast<T>(rule.curvature)), touching(rule.leave_out ? smoothing : 0),
          at_station(rule.leave_out ? 0 : std::exp2(simd::widest_exponent<T>)) {}

    /// From the square of the chord, to which a planar caller has added the smoothing.
    TELAR_PORTABLE Several<T> of_square(Several<T> square) const {
        using V = simd::Native<T>;
        if constexpr (Sphere) {
            square = arcs_over<T>(square, curvature) + Several<T>(smoothing);
        }
        if constexpr (Square) {
            return Several<T>::of([&](int k) { return simd::reciprocal(square.part[k]); });
        } else {
            Several<T> weight = simd::power(square, power);
            return Several<T>::of([&](int k) {
                return simd::select(square.part[k] <= V(touching), V(at_station), weight.part[k]);
            });
        }
    }

    template <class Site>
    TELAR_PORTABLE Several<T> operator()(const std::array<Several<T>, 3>& target,
                                         const Site& site) const {
        Several<T> dx = target[0] - Several<T>(site[0]);
        Several<T> dy = target[1] - Several<T>(site[1]);
        Several<T> dz = target[2] - Several<T>(site[2]);
        return of_square((Sphere ? dz * dz : Several<T>(smoothing)) + dx * dx + dy * dy);
    }

    T power, smoothing, curvature, touching, at_station;
};

/// Calls `use(weigher)` with the one that suits the rule.
template <class T, class Use>
void with_weigher(const Rule& rule, Use use) {
    const bool square = rule.exponent == 2 && !rule.leave_out;
    if (rule.curvature > 0) {
        square ? use(Weigher<T, true, true>(rule)) : use(Weigher<T, true, false>(rule));
    } else {
        square ? use(Weigher<T, false, true>(rule)) : use(Weigher<T, false, false>(rule));
    }
}

/// Whether a sum of weights is so far from overflow and underflow that its quotients hold.
template <class V>
TELAR_PORTABLE auto is_sound(V weights, V quotient) {
    using T = simd::Scalar<V>;
    constexpr auto most = static_cast<T>(sizeof(T) == 4 ? 1e25 : 1e250);
    return weights > V(1 / most) && weights < V(most) && simd::abs(quotient) < V(T(1e36));
}

struct Reading {
    Point at;
    bool present;
    double value;
};

/// The estimate as it is defined, for any range of weights: slow, and for the few targets that
/// `is_sound` rejects. `reading(j)` gives each station. NaN if none has a value.
template <class Readings>
TELAR_PORTABLE double by_definition(const Rule& rule, const Point& target, std::size_t count,
                                    Readings reading) {
    double nearest = Box::far;
    double weights = 0;
    double sum = 0;
    for (int pass = 0; pass < 2; ++pass) {
        for (std::size_t station = 0; station < count; ++station) {
            const Reading own = reading(station);
            double square = 0;
            for (int axis = 0; axis < 3; ++axis) {
                square += (target[axis] - own.at[axis]) * (target[axis] - own.at[axis]);
            }
            if (!own.present || (rule.leave_out && square == 0) || (nearest == 0 && square > 0)) {
                continue;
            }
            const double angle = std::asin(std::fmin(1.0, std::sqrt(square * rule.curvature)));
            square =
                rule.smoothing + (rule.curvature > 0 ? angle * angle / rule.curvature : square);
            nearest = std::fmin(nearest, square);
            if (pass == 1) {
                const double weight =
                    square == nearest ? 1 : std::pow(nearest / square, rule.exponent / 2);
                weights += weight;
                sum += weight * own.value;
            }
        }
    }
    return sum / weights;
}

} // namespace telar::climate
