#pragma once

// A cross-section is made of parts, such as a channel and two banks, each with its own conveyance.
// A part is a stack of layers, within which its sides are straight.

#include <algorithm>
#include <cmath>
#include <span>

namespace telar::river {

struct Layer {
    double depth;                 ///< Of its floor, above the section's lowest point.
    double area, top, perimeter;  ///< Just above its floor.
    double widening, lengthening; ///< Of the top and the perimeter, for a metre of depth.
    double manning;
    std::size_t above = 0; ///< The layers of its part that follow it.
    /// The conveyance does not fall below this, where rough ground gets wet.
    double least = 0;
};

/// A section at one depth.
struct Wetted {
    double area = 0, top = 0, conveyance = 0;
    double growth = 0; ///< Of the conveyance, for a metre of depth.
    /// The flux of momentum over that of the mean speed, and its growth. It is above 1 where parts
    /// flow at different speeds.
    double beta = 1, beta_growth = 0;
};

inline Wetted wetted(std::span<const Layer> layers, double depth) {
    Wetted sum;
    int wet_parts = 0;
    double flux = 0;
    double flux_growth = 0;
    for (; !layers.empty(); layers = layers.subspan(layers[0].above + 1)) {
        const auto part = layers.first(layers[0].above + 1);
        const auto next = std::ranges::lower_bound(part, depth, {}, &Layer::depth);
        if (next == part.begin()) {
            continue;
        }
        const Layer& layer = next[-1];
        const double rise = depth - layer.depth;
        const double top = layer.top + layer.widening * rise;
        const double area = layer.area + 0.5 * (layer.top + top) * rise;
        const double perimeter = layer.perimeter + layer.lengthening * rise;
        if (area > 0) {
            const double root = std::cbrt(area / perimeter);
            const double own = area * root * root / layer.manning;
            const double conveyance = std::max(own, layer.least);
            const double rate =
                own < layer.least ? 0 : (5 * top / area - 2 * layer.lengthening / perimeter) / 3;
            sum = {sum.area + area, sum.top + top, sum.conveyance + conveyance,
                   sum.growth + conveyance * rate};
            flux += conveyance * conveyance / area;
            flux_growth += conveyance * conveyance / area * (2 * rate - top / area);
            ++wet_parts;
        }
    }
    if (wet_parts > 1) {
        sum.beta = flux * sum.area / (sum.conveyance * sum.conveyance);
        sum.beta_growth =
            sum.beta * (sum.top / sum.area + flux_growth / flux - 2 * sum.growth / sum.conveyance);
    }
    return sum;
}

/// The least depth at which a test holds, if it does so from there on.
template <class Test>
double depth_where(Test holds, double low = 0, double high = 1) {
    while (!holds(high) && high < 1e6) {
        high *= 2;
    }
    for (int halving = 0; halving < 80; ++halving) {
        const double middle = 0.5 * (low + high);
        (holds(middle) ? high : low) = middle;
    }
    return high;
}

} // namespace telar::river
