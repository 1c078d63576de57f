#pragma once

#include <telar/runtime/portable.hpp>

namespace telar::simd {

/// A complex number whose parts may be the lanes of a register, which std::complex does not allow.
template <class V>
struct alignas(std::is_arithmetic_v<V> ? 2 * sizeof(V) : alignof(V)) Complex {
    V re, im;

    TELAR_PORTABLE friend Complex operator+(const Complex& a, const Complex& b) {
        return {a.re + b.re, a.im + b.im};
    }
    TELAR_PORTABLE friend Complex operator-(const Complex& a, const Complex& b) {
        return {a.re - b.re, a.im - b.im};
    }
    TELAR_PORTABLE friend Complex operator*(const V& factor, const Complex& a) {
        return {factor * a.re, factor * a.im};
    }
    TELAR_PORTABLE friend Complex operator*(const Complex& a, const Complex& b) {
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    }
    TELAR_PORTABLE friend Complex conjugate(const Complex& a) { return {a.re, -a.im}; }

    /// Adds a product, in four multiply-adds.
    TELAR_PORTABLE void add(const Complex& a, const Complex& b) {
        re = re + a.re * b.re - a.im * b.im;
        im = im + a.re * b.im + a.im * b.re;
    }
    TELAR_PORTABLE void add(const V& factor, const Complex& a) {
        re = re + factor * a.re;
        im = im + factor * a.im;
    }

    TELAR_PORTABLE static Complex zero() { return {V(0), V(0)}; }

    /// The same number in another precision, or in every lane.
    template <class To>
    TELAR_PORTABLE Complex<To> as() const {
        return {static_cast<To>(re), static_cast<To>(im)};
    }
};

} // namespace telar::simd
