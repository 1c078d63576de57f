#pragma once

#include <telar/simd/native.hpp>

#include <array>
#include <bit>
#include <tuple>

namespace telar::simd {

/// Several registers that act as one wider vector. They share the constants of a formula, and
/// their independent chains hide its latency.
template <class V, int Parts>
struct Pack {
    using Part = V;
    static constexpr int parts = Parts;
    static constexpr int lanes = Parts * width<V>;

    std::array<V, Parts> part;

    Pack() = default;
    TELAR_PORTABLE Pack(Scalar<V> value) {
        unroll<Parts>([&](auto k) { part[k] = V(value); });
    }

    /// The pack whose part k is `make(k)`.
    template <class Make>
    TELAR_PORTABLE static Pack of(Make make) {
        Pack result;
        unroll<Parts>([&](auto k) { result.part[k] = make(k); });
        return result;
    }

    TELAR_PORTABLE friend Pack operator+(const Pack& a, const Pack& b) {
        return of([&](int k) { return a.part[k] + b.part[k]; });
    }
    TELAR_PORTABLE friend Pack operator-(const Pack& a, const Pack& b) {
        return of([&](int k) { return a.part[k] - b.part[k]; });
    }
    TELAR_PORTABLE friend Pack operator*(const Pack& a, const Pack& b) {
        return of([&](int k) { return a.part[k] * b.part[k]; });
    }
    TELAR_PORTABLE friend Pack rsqrt(const Pack& a) {
        return of([&](int k) { return simd::rsqrt(a.part[k]); });
    }
    TELAR_PORTABLE friend auto lowest(const Pack& a) {
        return std::apply([](auto... each) { return simd::lowest(each...); }, a.part);
    }
};

/// The same lanes in another precision.
template <class To, class V, int Parts>
TELAR_PORTABLE auto convert(const Pack<V, Parts>& from) {
    constexpr int lanes = Pack<V, Parts>::lanes;
    const auto source = std::bit_cast<std::array<Scalar<V>, lanes>>(from);
    std::array<To, lanes> target;
    for (int lane = 0; lane < lanes; ++lane) {
        target[lane] = static_cast<To>(source[lane]);
    }
    return std::bit_cast<Pack<Native<To>, lanes / width<Native<To>>>>(target);
}

/// Σ coefficient(k)·xᵏ for k = 0 … Degree, where k is a compile-time constant.
template <int Degree, class T, class Coefficient>
TELAR_PORTABLE T horner(const T& x, Coefficient coefficient) {
    T sum = coefficient(std::integral_constant<int, Degree>{});
    unroll<Degree>([&](auto step) {
        sum = sum * x +
              T(coefficient(std::integral_constant<int, Degree - 1 - decltype(step)::value>{}));
    });
    return sum;
}

} // namespace telar::simd
