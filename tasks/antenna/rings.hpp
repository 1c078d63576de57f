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

    std::vector<Circle> circles; ///< From the bottom up.
    std::vector<Run> members;    ///< Each one's rows.
    Buffer<std::uint32_t> order; ///< The point in each row.
    Buffer<double> turns;        ///< Its φ, from −½ to ½.
};

} // namespace telar::antenna
