#pragma once

// First guesses from the bits of a double, for iterations to refine.

#include <telar/simd/native.hpp>

#include <cstdint>

namespace telar::simd {
namespace rough {

#ifdef __CUDACC__
using Bits = std::uint64_t;
#else
using Bits = xsimd::batch<std::uint64_t>;
#endif

/// A number near this has 20 bits of fraction, and they are its last.
inline constexpr double shifter = 0x1p32;
/// The exponent's bias, less the mean error of a straight line between powers of two.
inline constexpr double bias = 1023 - 0.043;

} // namespace rough

/// Within 0.044, for a normal and positive number.
template <class V>
TELAR_PORTABLE V rough_log2(V x) {
    const auto bits =
        std::bit_cast<rough::Bits>(x) >> 32 | std::bit_cast<rough::Bits>(V(rough::shifter));
    return std::bit_cast<V>(bits) - V(rough::shifter + rough::bias);
}

/// Within 3.1 %, for a result that is normal.
template <class V>
TELAR_PORTABLE V rough_exp2(V x) {
    return std::bit_cast<V>(std::bit_cast<rough::Bits>(x + V(rough::shifter + rough::bias)) << 32);
}

} // namespace telar::simd
