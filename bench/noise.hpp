#pragma once

// Random numbers that depend on their index alone, so that any rank or thread can make any of them.

#include <cmath>
#include <cstdint>
#include <numbers>

namespace telar::bench {

/// Between 0 and 1.
inline double uniform(std::uint64_t index, std::uint64_t seed = 0) {
    std::uint64_t bits = index + (seed << 44);
    for (int round = 0; round < 3; ++round) {
        bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15 + 0x632be59bd9b4e019;
    }
    return (static_cast<double>(bits >> 12) + 0.5) * 0x1p-52;
}

inline double gaussian(std::uint64_t index, std::uint64_t seed = 0) {
    return std::sqrt(-2 * std::log(uniform(2 * index, seed))) *
           std::cos(2 * std::numbers::pi * uniform(2 * index + 1, seed));
}

} // namespace telar::bench
