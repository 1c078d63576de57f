#pragma once

#include <algorithm>
#include <array>
#include <limits>

namespace telar {

/// x east, y north, z up.
using Point = std::array<double, 3>;

/// A closed, axis-aligned box. The default one is empty.
struct Box {
    static constexpr double far = std::numeric_limits<double>::infinity();
    Point low{far, far, far};
    Point high{-far, -far, -far};

    constexpr void include(const Point& point) {
        for (int axis = 0; axis < 3; ++axis) {
            low[axis] = std::min(low[axis], point[axis]);
            high[axis] = std::max(high[axis], point[axis]);
        }
    }

    constexpr bool contains(const Point& point) const {
        return low[0] <= point[0] && point[0] <= high[0] && low[1] <= point[1] &&
               point[1] <= high[1] && low[2] <= point[2] && point[2] <= high[2];
    }

    constexpr double side(int axis) const { return high[axis] - low[axis]; }
    constexpr double centre(int axis) const { return (low[axis] + high[axis]) / 2; }
    constexpr double volume() const { return side(0) * side(1) * side(2); }
};

} // namespace telar
