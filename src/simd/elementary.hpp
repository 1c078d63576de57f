#pragma once

// Elementary functions of a pack, whose parts go through each step side by side.

#include <telar/simd/lanes.hpp>
#include <telar/simd/pack.hpp>

namespace telar::simd {

/// `power` keeps its result between 2 to the minus this, and 2 to this.
template <class T>
inline constexpr T widest_exponent = sizeof(T) == 4 ? 120 : 1000;

// Both halves below give:
//   reciprocal(x)   within a few ulp; it is not finite for 0
//   power(x, y)     x^y for a normal and positive x, within a few ulp of its logarithm

#ifdef __CUDACC__

using std::asin;

TELAR_PORTABLE inline float reciprocal(float x) {
    float result = 1 / x;
    TELAR_ON_GPU(asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));)
    return result;
}
TELAR_PORTABLE inline double reciprocal(double x) {
    return quotient(1, x);
}

TELAR_PORTABLE inline float binary_logarithm(float x) {
    TELAR_ON_GPU(return __log2f(x);)
    return std::log2(x);
}
TELAR_PORTABLE inline double binary_logarithm(double x) {
    return std::log2(x);
}

template <class T, int Parts>
TELAR_PORTABLE Pack<T, Parts> power(const Pack<T, Parts>& x, T y) {
    return Pack<T, Parts>::of([&](int k) {
        return std::exp2(std::fmax(
            -widest_exponent<T>, std::fmin(+widest_exponent<T>, y * binary_logarithm(x.part[k]))));
    });
}

#else

using xsimd::asin;

inline Native<float> reciprocal(Native<float> x) {
#ifdef __AVX512F__
    const Native<float> guess = _mm512_maskz_rcp14_ps(0xffff, x);
#elif defined(__AVX__)
    const Native<float> guess = _mm256_rcp_ps(x);
#else
    const Native<float> guess = 1.0F / x;
#endif
    return guess + guess * (1.0F - x * guess);
}
inline Native<double> reciprocal(Native<double> x) {
    return quotient(Native<double>(1), x);
}

template <class V, int Parts>
Pack<V, Parts> power(const Pack<V, Parts>& x, Scalar<V> y) {
    using T = Scalar<V>;
    using P = Pack<V, Parts>;
    using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    using Bits = xsimd::batch<Word>;
    constexpr int shift = std::numeric_limits<T>::digits - 1;
    constexpr T bias = std::numeric_limits<T>::max_exponent - 1;
    // Adding this rounds to a whole number, which then stands in the last bits.
    constexpr T whole = static_cast<T>(Word{3} << (shift - 1));
    const auto bits = [](V value) { return std::bit_cast<Bits>(value); };
    const auto value = [](Bits word) { return std::bit_cast<V>(word); };

    // x = 2^e·m with m between √½ and √2, and ln m = 2·atanh s.
    P e;
    P s;
    unroll<Parts>([&](auto k) {
        const Bits biased = bits(x.part[k] * std::numbers::sqrt2_v<T>) >> shift;
        const V m = value(bits(x.part[k]) - (biased << shift) + bits(V(1)));
        e.part[k] = value(biased | bits(V(whole))) - (whole + bias);
        s.part[k] = (m - T(1)) / (m + T(1));
    });
    P logarithm = e + s * horner < sizeof(T) == 4
                      ? 4
                      : 9 > (s * s, [](auto k) {
                            return static_cast<T>(2 * std::numbers::log2e / (2 * k + 1));
                        });
    P exponent = P::of([&](int k) {
        return xsimd::clip(y * logarithm.part[k], V(-widest_exponent<T>), V(widest_exponent<T>));
    });
    P rounded = exponent + P(whole);
    P fraction = horner < sizeof(T) == 4
                     ? 6
                     : 12 > (exponent - (rounded - P(whole)), [](auto k) {
                           double term = 1;
                           unroll<k>([&](auto at) { term *= std::numbers::ln2 / (at + 1); });
                           return static_cast<T>(term);
                       });
    return P::of(
        [&](int k) { return value(bits(fraction.part[k]) + (bits(rounded.part[k]) << shift)); });
}

#endif

} // namespace telar::simd
