#pragma once

#include <telar/simd/native.hpp>

namespace telar::simd {

/// x^−½ and x^−³⁄₂. Neither is finite for x = 0.
template <class V>
struct InversePowers {
    V first, third;
};

/// From a guess of x^−½, by so many terms of the binomial series in its error. A `Monic` series is
/// divided by its leading coefficient, which saves an operation.
template <int Terms, bool Monic, class V>
TELAR_PORTABLE InversePowers<V> powers_from(V x, V guess) {
    const V square = guess * guess;
    const V error = V(1) - x * square;
    V series = V(1) + error * V(1.5);
    if constexpr (Terms == 1 && Monic) {
        series = V(5.0 / 3) - x * square;
    } else if constexpr (Terms == 2) {
        const V shifted = x * square - V(1.4);
        series =
            Monic ? shifted * shifted + V(28.0 / 75) : V(1) + error * (V(1.5) + error * V(1.875));
    } else if constexpr (Terms == 3) {
        series = V(1) + error * (V(1.5) + error * (V(1.875) + error * V(2.1875)));
    }
    const V third = guess * square * series;
    return {x * third, third};
}

// `inverse_powers` is within a few ulp; in single precision without AVX-512, within 1e-6.
// If `Monic`, both are still to be multiplied by `monic_factor<T>`.

#ifdef __CUDACC__

template <class T>
constexpr double monic_factor = sizeof(T) == 4 ? 1 : 1.875;

template <bool Monic = false>
TELAR_PORTABLE InversePowers<float> inverse_powers(float x) {
    const float first = rsqrt(x);
    return {first, first * first * first};
}
template <bool Monic = false>
TELAR_PORTABLE InversePowers<double> inverse_powers(double x) {
    double guess = 1 / sqrt(x);
    TELAR_ON_GPU(asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));)
    return powers_from<2, Monic>(x, guess);
}

#else

template <class T>
constexpr double monic_factor = sizeof(T) == 4 ? 1.5 : 1;

template <std::floating_point T>
T rsqrt(T x) {
    return 1 / std::sqrt(x);
}

template <bool Monic = false>
InversePowers<Native<float>> inverse_powers(Native<float> x) {
#ifdef __AVX512F__
    return powers_from<1, Monic, Native<float>>(x, _mm512_maskz_rsqrt14_ps(0xffff, x));
#elif defined(__AVX__)
    return powers_from<1, Monic, Native<float>>(x, _mm256_rsqrt_ps(x));
#else
    return powers_from<1, Monic>(x, rsqrt(x));
#endif
}
template <bool Monic = false>
InversePowers<Native<double>> inverse_powers(Native<double> x) {
#ifdef __AVX512F__
    return powers_from<3, false, Native<double>>(x, _mm512_maskz_rsqrt14_pd(0xff, x));
#else
    const Native<double> third = 1.0 / (x * sqrt(x));
    return {x * third, third};
#endif
}

#endif

} // namespace telar::simd
