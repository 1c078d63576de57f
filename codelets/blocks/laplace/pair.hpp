#pragma once

// The pull of one point mass on another.

#include <telar/geometry/vector.hpp>
#include <telar/simd/across.hpp>
#include <telar/simd/powers.hpp>

namespace telar::laplace {

struct alignas(16) Mass {
    Vector3 at;
    double mass;
};

/// Σ m d/r³ and Σ m/r: the acceleration, and minus the potential.
template <class V>
struct alignas(std::is_arithmetic_v<V> ? 16 : alignof(V)) Field {
    Vector<V> pull;
    V depth;

    TELAR_PORTABLE static Field zero() { return {{V(0), V(0), V(0)}, V(0)}; }
    TELAR_PORTABLE friend Field operator+(const Field& a, const Field& b) {
        return {a.pull + b.pull, a.depth + b.depth};
    }
    /// The field whose every part is `change` of this one's.
    template <class Change>
    TELAR_PORTABLE auto each(Change change) const {
        return Field<decltype(change(depth))>{{change(pull.x), change(pull.y), change(pull.z)},
                                              change(depth)};
    }
    /// Summed over the lanes.
    TELAR_PORTABLE auto total() const {
        return each([](const V& part) { return simd::total(part); });
    }
    TELAR_PORTABLE auto lane(int index) const {
        return each([&](const V& part) { return simd::spread(part)[index]; });
    }
};

using Pull = Field<double>;

/// The kernels' frame, in which the system has a size and a mass near 1 so that single precision
/// does not overflow; and the softening in it.
struct Law {
    Vector3 origin{};
    double scale = 1;      ///< Lengths are multiplied by this power of two,
    double mass_scale = 1; ///< and masses by this one.
    double constant = 1;   ///< G.
    double plummer = 0;    ///< ε².
    double support = 0;    ///< The spline's h.
    bool skips = false;    ///< A source that lies on a target, and is not softened, is left out.

    TELAR_PORTABLE Mass framed(const Mass& body) const {
        return {scale * (body.at - origin), mass_scale * body.mass};
    }
    template <class T>
    TELAR_PORTABLE Pull unframed(const Field<T>& field) const {
        const double factor = constant * (scale / mass_scale);
        return {factor * scale * field.pull.template as<double>(), factor * field.depth};
    }
};

/// Where massless padding lies: on no body, yet not so far that a pull on it is subnormal.
inline constexpr float remote = 9.87654e8F;

/// What multiplies the mass: in the depth, in the pull, and with d·u in the jerk. Without softening
/// they are 1/r, 1/r³ and −3/r⁵.
template <class V>
struct Strength {
    V first, third, fifth;

    template <class Mask>
    TELAR_PORTABLE Strength where(Mask mask, const Strength& other = {V(0), V(0), V(0)}) const {
        return {simd::select(mask, first, other.first), simd::select(mask, third, other.third),
                simd::select(mask, fifth, other.fifth)};
    }
};

/// A Law's softening, in the precision T.
template <class T>
struct Softening {
    T plummer, support_squared, inverse_support;
    T least; ///< A squared distance at or under this is skipped.

    TELAR_PORTABLE explicit Softening(const Law& law)
        : plummer(static_cast<T>(law.plummer)),
          support_squared(static_cast<T>(law.support * law.support)),
          inverse_support(static_cast<T>(law.support > 0 ? 1 / law.support : 0)),
          least(law.skips && law.support == 0 ? 0 : -1) {}

    template <int Axes = 3, class V>
    TELAR_PORTABLE V squared(const Vector<V>& d) const {
        const V planar = d.x * d.x + (d.y * d.y + V(plummer));
        return Axes == 2 ? planar : d.z * d.z + planar;
    }

    /// If `Monic`, it is for masses that hold `simd::monic_factor`, and has no jerk.
    template <bool Spline, bool Monic = false, class V>
    TELAR_PORTABLE Strength<V> strength(V squared) const {
        static_assert(!Spline || !Monic);
        auto [first, third] = simd::inverse_powers<Monic>(squared);
        Strength<V> newton{first, third, V(-3) * third * first * first};
        if (Spline && simd::some(squared < V(support_squared))) {
            return spline(squared).where(squared < V(support_squared), newton);
        }
        return newton;
    }

    /// The same, and nothing where `other` is false or the source is skipped.
    template <bool Spline, bool Monic = false, class V, class Mask>
    TELAR_PORTABLE Strength<V> guarded(V squared, Mask other) const {
        return strength<Spline, Monic>(squared).where(other && !(squared <= V(least)));
    }

private:
    template <class V>
    TELAR_PORTABLE Strength<V> spline(V squared) const {
        const auto c = [](double value) { return V(static_cast<T>(value)); };
        const V q = simd::sqrt(squared) * V(inverse_support);
        const V q2 = q * q;
        const V over = V(1) / q;
        const V over3 = over * over * over;
        Strength<V> inner{c(2.8) + q2 * (c(-16.0 / 3) + q2 * (c(9.6) - c(6.4) * q)),
                          c(32.0 / 3) + q2 * (c(32) * q - c(38.4)), c(96) * q - c(76.8)};
        Strength<V> outer{c(3.2) - c(1.0 / 15) * over +
                              q2 * (c(-32.0 / 3) + q * (c(16) + q * (c(32.0 / 15) * q - c(9.6)))),
                          c(64.0 / 3) - c(1.0 / 15) * over3 +
                              q * (c(-48) + q * (c(38.4) - c(32.0 / 3) * q)),
                          c(76.8) - c(32) * q + over * (c(0.2) * over3 * over - c(48))};
        auto [first, third, fifth] = inner.where(q < c(0.5), outer);
        const V h(inverse_support);
        return {h * first, h * h * h * third, h * h * h * fifth * h * h};
    }
};

/// Adds the pull of a mass at the offset d; or, on that mass, the opposite one.
template <int Axes = 3, bool Depth = true, int Sign = 1, class V>
TELAR_PORTABLE void add(Field<V>& field, const Vector<V>& d, const Strength<V>& strength, V mass) {
    const auto put = [factor = mass * strength.third](V& sum, const V& part) {
        sum = Sign > 0 ? sum + factor * part : sum - factor * part;
    };
    put(field.pull.x, d.x);
    put(field.pull.y, d.y);
    if constexpr (Axes == 3) {
        put(field.pull.z, d.z);
    }
    if constexpr (Depth) {
        field.depth = field.depth + mass * strength.first;
    }
}

} // namespace telar::laplace
