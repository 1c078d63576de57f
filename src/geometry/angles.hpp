#pragma once

#include <telar/geometry/box.hpp>

#include <cmath>
#include <numbers>

namespace telar {

/// The unit vector at θ from +z and φ from +x towards +y, in degrees. Right angles are exact.
inline Point direction(double theta, double phi) {
    const auto cosine = [](double angle) {
        return std::abs(std::remainder(angle, 180)) == 90
                   ? 0
                   : std::cos(angle * std::numbers::pi / 180);
    };
    const double across = cosine(theta - 90);
    // Adding zero turns −0 into 0.
    return {across * cosine(phi) + 0.0, across * cosine(phi - 90) + 0.0, cosine(theta)};
}

} // namespace telar
