#pragma once

#include <cmath>
#include <numbers>
#include <utility>

namespace telar {

/// The node of the Gauss-Legendre rule with so many points, counted from +1, and its weight.
inline std::pair<double, double> gauss_legendre(int points, int index) {
    double x = std::cos(std::numbers::pi * (index + 0.75) / (points + 0.5));
    double slope = 1;
    for (int step = 0; step < 5; ++step) {
        double value = 1;
        double before = 0;
        for (int l = 0; l < points; ++l) {
            before = std::exchange(value, ((2 * l + 1) * x * value - l * before) / (l + 1));
        }
        slope = points * (before - x * value) / (1 - x * x);
        x -= value / slope;
    }
    return {x, 2 / ((1 - x * x) * slope * slope)};
}

} // namespace telar
