#pragma once

// What the dense kernels need of a real or a complex number.

#include <telar/simd/complex.hpp>

namespace telar::dense {

using Complex = simd::Complex<double>;

template <class T>
inline constexpr bool is_complex = !std::is_arithmetic_v<T>;

/// A real T drops the imaginary part.
template <class T>
TELAR_PORTABLE T number(double re, [[maybe_unused]] double im = 0) {
    if constexpr (is_complex<T>) {
        return {static_cast<decltype(T::re)>(re), static_cast<decltype(T::im)>(im)};
    } else {
        return static_cast<T>(re);
    }
}

TELAR_PORTABLE inline Complex widened(double value) {
    return {value, 0};
}
TELAR_PORTABLE inline Complex widened(Complex value) {
    return value;
}

template <class T>
TELAR_PORTABLE double squared(T value) {
    if constexpr (is_complex<T>) {
        return value.re * value.re + value.im * value.im;
    } else {
        return value * value;
    }
}

/// How a matrix's upper triangle follows from its lower one.
enum class Symmetry { none, symmetric, hermitian };

/// The entry across the diagonal.
template <class T>
TELAR_PORTABLE T mirrored(T value, Symmetry symmetry) {
    const Complex wide = widened(value);
    return number<T>(wide.re, symmetry == Symmetry::hermitian ? -wide.im : wide.im);
}

} // namespace telar::dense
