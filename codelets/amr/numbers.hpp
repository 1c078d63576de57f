#pragma once

// What a formula may do with its numbers, which are doubles or SIMD vectors of them.

#include <telar/simd/lanes.hpp>

namespace telar::amr {

using std::abs, std::atan, std::cos, std::exp, std::log, std::sin, std::sqrt, std::tan, std::tanh;
#ifndef __CUDACC__
using xsimd::abs, xsimd::atan, xsimd::cos, xsimd::exp, xsimd::log, xsimd::sin, xsimd::sqrt,
    xsimd::tan, xsimd::tanh;
#endif

template <class V>
inline constexpr int width = sizeof(V) / sizeof(double); // NOLINT(bugprone-sizeof-expression)

/// Both sides are computed.
template <class Mask, class A, class B>
TELAR_PORTABLE auto select(const Mask& mask, const A& yes, const B& no) {
    if constexpr (std::is_same_v<Mask, bool>) {
        using V = decltype(yes + no);
        return mask ? V(yes) : V(no);
    } else {
        using V = typename Mask::batch_type;
        return simd::select(mask, V(yes), V(no));
    }
}

template <class A, class B>
TELAR_PORTABLE auto max(const A& a, const B& b) {
    using V = decltype(a + b);
    if constexpr (std::is_arithmetic_v<V>) {
        return a < b ? V(b) : V(a);
    } else {
        return simd::max(V(a), V(b));
    }
}

template <class A, class B>
TELAR_PORTABLE auto min(const A& a, const B& b) {
    using V = decltype(a + b);
    if constexpr (std::is_arithmetic_v<V>) {
        return b < a ? V(b) : V(a);
    } else {
        return simd::least(V(a), V(b));
    }
}

template <class A, class B>
TELAR_PORTABLE auto pow(const A& base, const B& exponent) {
    using V = decltype(base * exponent * 1.0);
    using std::pow;
    return pow(V(base * 1.0), V(exponent * 1.0));
}

template <class A, class B>
TELAR_PORTABLE auto copysign(const A& size, const B& sign) {
    using V = decltype(size * sign * 1.0);
    using std::copysign;
    return copysign(V(size * 1.0), V(sign * 1.0));
}

/// 1/x and √x within 2 ulp, for a normal x. On some devices they are quicker than / and `sqrt`.
template <class V>
TELAR_PORTABLE V inverse(const V& x) {
    if constexpr (std::is_same_v<V, simd::Native<double>>) {
        return simd::quotient(V(1), x);
    } else {
        return 1 / x;
    }
}

template <class V>
TELAR_PORTABLE V root(const V& x) {
    if constexpr (std::is_same_v<V, simd::Native<double>>) {
        return simd::root(x);
    } else {
        return sqrt(x);
    }
}

template <class Mask>
TELAR_PORTABLE bool every(const Mask& mask) {
    if constexpr (std::is_same_v<Mask, bool>) {
        return mask;
    } else {
        return simd::all(mask);
    }
}

template <class V>
TELAR_PORTABLE V load(const double* from) {
    if constexpr (width<V> == 1) {
        return *from;
    } else {
        return simd::load<V>(from);
    }
}

template <class V>
TELAR_PORTABLE void store(double* to, const V& value) {
    if constexpr (width<V> == 1) {
        *to = value;
    } else {
        simd::store<V>(to, value);
    }
}

/// 0, 1, 2 and so on, across the lanes.
template <class V>
TELAR_PORTABLE V lane_numbers() {
    std::array<double, width<V>> numbers{};
    unroll<width<V>>([&](int lane) { numbers[lane] = lane; });
    return std::bit_cast<V>(numbers);
}

/// The array whose entry k is `value(k)`.
template <int Count, class Value>
TELAR_PORTABLE auto fieldwise(const Value& value) {
    return [&]<int... Index>(std::integer_sequence<int, Index...>) {
        return std::array<decltype(value(0)), Count>{value(Index)...};
    }(std::make_integer_sequence<int, Count>{});
}

template <class V>
TELAR_PORTABLE double highest_lane(const V& value) {
    const auto lanes = std::bit_cast<std::array<double, width<V>>>(value);
    double highest = lanes[0];
    unroll<width<V>>([&](int lane) { highest = amr::max(highest, lanes[lane]); });
    return highest;
}

/// a + factor·b.
template <class V, std::size_t Count>
TELAR_PORTABLE std::array<V, Count> plus(const std::array<V, Count>& a,
                                         const std::array<V, Count>& b, double factor = 1) {
    return fieldwise<Count>([&](int field) { return a[field] + factor * b[field]; });
}

template <class V, std::size_t Count>
TELAR_PORTABLE std::array<V, Count> minus(const std::array<V, Count>& a,
                                          const std::array<V, Count>& b) {
    return fieldwise<Count>([&](int field) { return a[field] - b[field]; });
}

template <class V, std::size_t Count>
TELAR_PORTABLE std::array<V, Count> choose(const auto& mask, const std::array<V, Count>& yes,
                                           const std::array<V, Count>& no) {
    return fieldwise<Count>([&](int field) { return amr::select(mask, yes[field], no[field]); });
}

} // namespace telar::amr
