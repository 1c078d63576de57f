#pragma once

#include <telar/geometry/box_tree.hpp>

#include <span>

namespace telar::gravity {

/// Stations in Morton order, so that those of a register or a warp are neighbours.
struct Stations {
    Stations(const Crew& crew, std::span<const Point> given);

    /// The squared distance to the nearest, or somewhat less.
    double clearance2(const Point& point) const;
    /// About how many lie within a distance, counted up to `enough`.
    std::size_t count_within(const Point& point, double distance2, std::size_t enough) const;

    std::vector<std::size_t> order; ///< The caller's index of each.
    std::vector<Point> points;
    BoxTree tree;
};

/// Throws InputError for a station beyond the limit of coordinates.
void check_stations(std::span<const Point> stations);

} // namespace telar::gravity
