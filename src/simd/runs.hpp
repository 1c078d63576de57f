#pragma once

// For loops over runs whose length is no multiple of the lanes.

#include <telar/simd/lanes.hpp>

namespace telar::simd {

/// The first `count` numbers, in the lanes' precision. Lanes beyond them get `rest`.
template <class V, class T>
TELAR_PORTABLE V load_some(const T* from, std::size_t count, Scalar<V> rest) {
    if (count >= width<V>) {
        return by_lane<V>([&](int lane) { return from[lane]; });
    }
    return by_lane<V>([&](std::size_t lane) { return lane < count ? from[lane] : rest; });
}

template <class V>
TELAR_PORTABLE void store_some(Scalar<V>* to, std::size_t count, V value) {
    if (count >= width<V>) {
        store<V>(to, value);
        return;
    }
    const auto lanes = spread(value);
    for (std::size_t lane = 0; lane < count; ++lane) {
        to[lane] = lanes[lane];
    }
}

template <class V>
TELAR_PORTABLE double sum_of_lanes(V value) {
    double sum = 0;
    for (const auto lane : spread(value)) {
        sum += lane;
    }
    return sum;
}

/// Room for so many numbers in vectors of any width.
TELAR_PORTABLE constexpr std::size_t padded(std::size_t count) {
    return 16 * divide_up(count, 16);
}

} // namespace telar::simd
