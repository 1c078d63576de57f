#pragma once

#include <telar/geometry/cell.hpp>
#include <telar/runtime/crew.hpp>

#include <span>

namespace telar::antenna {

/// Points, in groups of the same height and the same distance from an upright axis.
struct Rings {
    struct Circle {
        double rho, z; ///< From the centre.
    };

    Rings() = default;
    /// Heights or distances within the tolerance count as the same.
    Rings(const Crew& crew, std::span<const Point> points, const Point& centre, double tolerance);

    std::vector<Circle> circles; ///< From the top down.
    std::vector<Run> members;    ///< Each one's rows.
    Buffer<std::uint32_t> order; ///< The point in each row.
    double spread = 0;           ///< The furthest that a point lies from its circle.
    Buffer<double> turns;        ///< Its φ, from −½ to ½.
};

} // namespace telar::antenna
