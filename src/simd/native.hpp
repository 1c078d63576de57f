#pragma once

// The lanes of one register, and the operations on them that differ by device. A formula written
// over a lane type serves SIMD (an xsimd batch) and CUDA (a plain number; the warp is the vector).
// All intrinsics are here.

#include <telar/runtime/portable.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

#ifdef __CUDACC__
#include <nv/target>
#else
// g++ 12 warns of the deliberately undefined operands in its own AVX-512 header.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored                                                                     \
    "-Wmaybe-uninitialized" // NOLINT(clang-diagnostic-unknown-warning-option)
#include <xsimd/xsimd.hpp>
#pragma GCC diagnostic pop
#endif

namespace telar::simd {

/// One step of third order towards 1/√x: it triples the correct bits of `guess`.
template <class V>
TELAR_PORTABLE V refine_rsqrt(V x, V guess) {
    const V error = V(1) - x * guess * guess;
    return guess + guess * error * (V(0.5) + V(0.375) * error);
}

/// The same towards 1/x.
template <class V>
TELAR_PORTABLE V refine_reciprocal(V x, V guess) {
    const V error = V(1) - x * guess;
    return guess + guess * (error + error * error);
}

// Both halves below give:
//   select, any, all                     on masks; `any` and `all` span the vector or the warp
//   rsqrt, root, quotient                within 2 ulp for normal, positive arguments or divisors
//   lowest(a, b), above(lowest, bound)   whether every lane of positive values exceeds a bound;
//                                        it may say no within a millionth of the bound
//   abs, max, sqrt, log, log1p, atan, atan2   the library's

#ifdef __CUDACC__

template <class T>
using Native = T;
template <class V>
using Scalar = V;

using std::abs, std::atan, std::atan2, std::log, std::log1p, std::max, std::sqrt;

// nvcc compiles portable code for the host as well, where a lane is alone.
#define TELAR_ON_GPU(...) NV_IF_TARGET(NV_IS_DEVICE, (__VA_ARGS__))

template <class V>
TELAR_PORTABLE V select(bool mask, V yes, V no) {
    return mask ? yes : no;
}
TELAR_PORTABLE inline bool any(bool mask) {
    TELAR_ON_GPU(mask = __any_sync(~0U, mask);)
    return mask;
}
TELAR_PORTABLE inline bool all(bool mask) {
    return !any(!mask);
}

TELAR_PORTABLE inline float rsqrt(float x) {
    float result = 1 / sqrt(x);
    TELAR_ON_GPU(asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));)
    return result;
}
TELAR_PORTABLE inline double rsqrt(double x) {
    double guess = 1 / sqrt(x);
    TELAR_ON_GPU(asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));)
    return refine_rsqrt(x, guess);
}
TELAR_PORTABLE inline double root(double x) {
    return x * rsqrt(x);
}
TELAR_PORTABLE inline double quotient(double top, double bottom) {
    double guess = 1 / bottom;
    TELAR_ON_GPU(asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(bottom));)
    return top * refine_reciprocal(bottom, guess);
}

// Positive numbers order as their leading bits do, and the integer units are idle anyway.
TELAR_PORTABLE inline int leading_bits(float x) {
    return std::bit_cast<int>(x);
}
TELAR_PORTABLE inline int leading_bits(double x) {
    return static_cast<int>(std::bit_cast<long long>(x) >> 32);
}
template <class... V>
TELAR_PORTABLE int lowest(V... values) {
    int least = 0x7fffffff;
    ((least = std::min(least, leading_bits(values))), ...);
    TELAR_ON_GPU(least = __reduce_min_sync(~0U, least);)
    return least;
}
template <class T>
TELAR_PORTABLE bool above(int least, T bound) {
    return least > leading_bits(bound);
}

#else

template <class T>
using Native = xsimd::batch<T>;
template <class V>
using Scalar = typename V::value_type;

using xsimd::abs, xsimd::all, xsimd::any, xsimd::atan, xsimd::atan2, xsimd::log, xsimd::log1p,
    xsimd::max, xsimd::select, xsimd::sqrt;

inline const char* instruction_set() {
    return xsimd::default_arch::name();
}

#ifdef __AVX512F__
// These processors divide slowly, and guess 14 bits quickly.
inline Native<float> rsqrt(Native<float> x) {
    return refine_rsqrt<Native<float>>(x, _mm512_maskz_rsqrt14_ps(0xffff, x));
}
inline Native<double> rsqrt(Native<double> x) {
    const Native<double> guess = _mm512_maskz_rsqrt14_pd(0xff, x);
    const Native<double> error = 1.0 - x * guess * guess;
    return guess + guess * error * (0.5 + error * (0.375 + 0.3125 * error));
}
inline Native<double> root(Native<double> x) {
    return x * rsqrt(x);
}
inline Native<double> quotient(Native<double> top, Native<double> bottom) {
    const Native<double> guess = _mm512_maskz_rcp14_pd(0xff, bottom);
    const Native<double> error = 1.0 - bottom * guess;
    const Native<double> first = top * guess + top * guess * error;
    return first + first * (error * error);
}
#else
// The divider works beside the multiply-add units, which have the rest to do.
template <class T>
Native<T> rsqrt(xsimd::batch<T> x) {
    return Native<T>(1) / sqrt(x);
}
inline Native<double> root(Native<double> x) {
    return sqrt(x);
}
inline Native<double> quotient(Native<double> top, Native<double> bottom) {
    return top / bottom;
}
#endif

template <class V, class... Rest>
V lowest(V first, Rest... rest) {
    ((first = xsimd::min(first, rest)), ...);
    return first;
}
template <class V>
bool above(V least, Scalar<V> bound) {
    return all(least > V(bound));
}

#endif

/// The position of the lowest bit that is set.
TELAR_PORTABLE inline int first_bit(unsigned bits) {
#ifdef __CUDA_ARCH__
    return __ffs(static_cast<int>(bits)) - 1;
#else
    return std::countr_zero(bits);
#endif
}

TELAR_PORTABLE inline unsigned count_bits(unsigned bits) {
#ifdef __CUDA_ARCH__
    return __popc(bits);
#else
    return std::popcount(bits);
#endif
}

template <class V>
inline constexpr int width = sizeof(V) / sizeof(Scalar<V>); // NOLINT(bugprone-sizeof-expression)

} // namespace telar::simd
