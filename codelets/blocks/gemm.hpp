#pragma once

#include <telar/codelets/blocks/dense/product.hpp>

namespace telar {

/// The form in which a device's `gemm` takes its factors and leaves its product.
template <class Loops, class T>
struct GemmFormat {
    static constexpr std::size_t room = 1; ///< The complex numbers that an entry of C takes.

    template <class V>
    TELAR_PORTABLE static simd::Complex<V> factor(const simd::Complex<V>& value) {
        return value;
    }
    TELAR_PORTABLE static simd::Complex<T> entry(const simd::Complex<T>* c, std::size_t row,
                                                 std::size_t column, std::size_t columns) {
        return c[row * columns + column];
    }
};

#ifdef __CUDACC__
/// For the tensor cores, each part of a factor is the sum of two bfloat16 numbers, which keeps 16
/// bits of it. One real product then gives all 4 × 4 terms of an entry.
template <>
struct GemmFormat<CardLoops, float> {
    static constexpr std::size_t room = 8;

    TELAR_PORTABLE static simd::Complex<float> factor(const simd::Complex<float>& value) {
        const auto split = [](float part) {
            const std::uint32_t high = (std::bit_cast<std::uint32_t>(part) + 0x8000) & 0xffff0000;
            const auto rest = std::bit_cast<std::uint32_t>(part - std::bit_cast<float>(high));
            return std::bit_cast<float>(high | (rest + 0x8000) >> 16);
        };
        return {split(value.re), split(value.im)};
    }
    TELAR_PORTABLE static simd::Complex<float> entry(const simd::Complex<float>* c, std::size_t row,
                                                     std::size_t column, std::size_t columns) {
        const auto terms = [&](int a, int b) {
            const simd::Complex<float>* at = c + (4 * row + 2 * a) * 2 * columns + 2 * column + b;
            return (at[0].re + at[0].im) + (at[2 * columns].re + at[2 * columns].im);
        };
        return {terms(0, 0) - terms(1, 1), terms(0, 1) + terms(1, 0)};
    }
};
#endif

/// C = Aᵀ·B, or C += Aᵀ·B, for complex matrices that lie row after row with no gaps, in the
/// GemmFormat.
template <class T>
struct Gemm {
    const simd::Complex<T>* a; ///< inner × rows.
    const simd::Complex<T>* b; ///< inner × columns.
    simd::Complex<T>* c;       ///< rows × columns.
    std::size_t rows, columns, inner;
    bool add;
};

template <class T>
void gemm(CoreLoops& loops, const Gemm<T>& product) {
    const auto [a, b, c, rows, columns, inner, add] = product;
    multiply(
        loops,
        Product<simd::Complex<T>>{
            {a, rows, Form::transposed}, {b, columns}, {c, columns}, rows, columns, inner, add});
}

#ifdef __CUDACC__
template <class T>
void gemm(CardLoops& loops, const Gemm<T>& product);
#endif

} // namespace telar
