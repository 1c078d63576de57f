#pragma once

// For kernels in which a SIMD lane on a core is a thread on a GPU, and no lane needs another.

#include <telar/simd/complex.hpp>
#include <telar/simd/native.hpp>

#include <array>
#include <numbers>

namespace telar::simd {

// Both halves below give:
//   Narrow<T>          lanes that divide `narrow`, for data that comes in runs so short
//   load, store        of neighbouring numbers, at any alignment
//   some(mask)         whether a lane of this vector is set; threads of a warp may disagree
//   inverse_root       1/√x within 2 ulp, for normal and positive x
//   phasor(turns)      e^{2πj·turns}, within a few ulp of 1 once `turns` is exact
//   rough_phasor(angle) e^{j·angle}, within a few ulp of the angle
//   least              the smaller of two numbers, neither of which is NaN

inline constexpr int narrow = 8;

#ifdef __CUDACC__

template <class T>
using Narrow = T;

template <class V>
TELAR_PORTABLE V load(const V* from) {
    return *from;
}
template <class V>
TELAR_PORTABLE void store(V* to, V value) {
    *to = value;
}
TELAR_PORTABLE inline bool some(bool mask) {
    return mask;
}
template <class V>
TELAR_PORTABLE V inverse_root(V x) {
    return rsqrt(x);
}

TELAR_PORTABLE inline Complex<float> phasor(float turns) {
    // Adding and taking this rounds to a whole number, and spares the unit that the sines need.
    constexpr float whole = 0x1.8p23F;
    const float angle = 2 * std::numbers::pi_v<float> * (turns - ((turns + whole) - whole));
    TELAR_ON_GPU(return {__cosf(angle), __sinf(angle)};)
    return {std::cos(angle), std::sin(angle)};
}
TELAR_PORTABLE inline Complex<double> phasor(double turns) {
    Complex<double> result;
    sincospi(2 * turns, &result.im, &result.re);
    return result;
}
TELAR_PORTABLE inline Complex<float> rough_phasor(float angle) {
    TELAR_ON_GPU(return {__cosf(angle), __sinf(angle)};)
    return {std::cos(angle), std::sin(angle)};
}
template <class V>
TELAR_PORTABLE V least(V a, V b) {
    return std::fmin(a, b);
}

#else

template <class V>
V least(V a, V b) {
    return xsimd::min(a, b);
}

template <class T>
using Narrow = std::conditional_t<(width<Native<T>> > narrow), xsimd::make_sized_batch_t<T, narrow>,
                                  Native<T>>;

template <class V>
V load(const Scalar<V>* from) {
    return V::load_unaligned(from);
}
template <class V>
void store(Scalar<V>* to, V value) {
    value.store_unaligned(to);
}
template <class Mask>
bool some(Mask mask) {
    return any(mask);
}
template <class V>
V inverse_root(V x) {
    return V(1) / sqrt(x);
}

template <class Arch>
Complex<xsimd::batch<float, Arch>> phasor(xsimd::batch<float, Arch> turns) {
    // Fitted to 1e-7 on half a turn either way, so that no quadrant has to be found.
    const auto t = turns - xsimd::nearbyint(turns);
    const auto s = t * t;
    const auto cosine = 60.1712161F + s * (-25.9790717F + s * 6.54277809F);
    const auto sine = -76.5796879F + s * (41.2037436F + s * -12.2688599F);
    return {1.0F + s * (-19.7392057F + s * (64.9391567F + s * (-85.4506773F + s * cosine))),
            t * (6.28318279F + s * (-41.3414194F + s * (81.5961388F + s * sine)))};
}
template <class Arch>
Complex<xsimd::batch<double, Arch>> phasor(xsimd::batch<double, Arch> turns) {
    const auto [sine, cosine] =
        xsimd::sincos(2 * std::numbers::pi * (turns - xsimd::nearbyint(turns)));
    return {cosine, sine};
}

#endif

template <class V>
TELAR_PORTABLE Complex<V> rough_phasor(V angle) {
    return phasor(angle * V(static_cast<Scalar<V>>(0.5 / std::numbers::pi)));
}

/// The lanes as an array.
template <class V>
TELAR_PORTABLE auto spread(V value) {
    return std::bit_cast<std::array<Scalar<V>, width<V>>>(value);
}

/// The vector whose lane l is `value(l)`.
template <class V, class Value>
TELAR_PORTABLE V by_lane(Value value) {
    std::array<Scalar<V>, width<V>> lanes;
    for (int lane = 0; lane < width<V>; ++lane) {
        lanes[lane] = static_cast<Scalar<V>>(value(lane));
    }
    return std::bit_cast<V>(lanes);
}

/// Complex lanes whose imaginary parts lie `gap` numbers after the real ones.
template <class V>
TELAR_PORTABLE Complex<V> load(const Scalar<V>* from, std::size_t gap) {
    return {load<V>(from), load<V>(from + gap)};
}
template <class V>
TELAR_PORTABLE void store(Scalar<V>* to, std::size_t gap, const Complex<V>& value) {
    store<V>(to, value.re);
    store<V>(to + gap, value.im);
}

/// Stores complex lanes as neighbouring complex numbers.
template <class V>
TELAR_PORTABLE void interleave(Complex<Scalar<V>>* to, const Complex<V>& value) {
    const auto re = spread(value.re);
    const auto im = spread(value.im);
    for (int lane = 0; lane < width<V>; ++lane) {
        to[lane] = {re[lane], im[lane]};
    }
}

template <class V, int Count>
TELAR_PORTABLE std::array<Complex<V>, Count> zeros() {
    std::array<Complex<V>, Count> sums;
    unroll<Count>([&](auto index) { sums[index] = Complex<V>::zero(); });
    return sums;
}

} // namespace telar::simd
