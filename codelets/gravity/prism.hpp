#pragma once

#include <telar/geometry/box.hpp>

namespace telar::gravity {

/// A box of constant density: metres with z up, and kg/m³ (a contrast may be negative).
struct Prism {
    Box box;
    double density = 0;
};

/// The largest coordinate in metres, and the largest density in kg/m³. Within them no
/// intermediate overflows, in single precision either.
inline constexpr double coordinate_limit = 1e10;
inline constexpr double density_limit = 1e12;

constexpr bool within_limit(const Point& point) {
    return std::ranges::all_of(
        point, [](double x) { return -coordinate_limit <= x && x <= coordinate_limit; });
}

constexpr bool is_legal(const Prism& prism) {
    const Box& box = prism.box;
    return within_limit(box.low) && within_limit(box.high) && box.contains(box.low) &&
           -density_limit <= prism.density && prism.density <= density_limit;
}

} // namespace telar::gravity
