#pragma once

#include <telar/geometry/mesh.hpp>
#include <telar/geometry/vector.hpp>

#include <optional>

namespace telar::antenna {

/// A position in metres, and two unit vectors at a right angle. The third axis is u × v.
struct Pose {
    Vector3 position;
    Vector3 u{1, 0, 0}, v{0, 1, 0};

    Vector3 axis(int index) const { return index == 2 ? cross(u, v) : std::array{u, v}[index]; }
};

inline constexpr std::size_t most_facets = 20'000'000;

/// Where the equivalent currents flow. The factories throw InputError for a shape of no area, or of
/// more than `most_facets`. `cell` is the longest side that a facet may have, in metres.
class Surface {
public:
    /// Rectangles on the six faces; or, if the box is flat along one axis, on that one plane.
    static Surface box(const Box& box, double cell);
    /// About the z axis, with both lids.
    static Surface cylinder(double radius, double bottom, double top, double cell);
    static Surface sphere(const Point& centre, double radius, double cell);
    /// Each triangle is a facet, cut further if it is larger than a square of side `cell`. Those of
    /// no area are dropped. A `closed` mesh must be outward, as `close_surface` leaves it.
    static Surface of(Mesh mesh, bool closed, double cell = Box::far);

    /// The same shape, moved outwards by one facet's side. Throws InputError if it is open.
    Surface grown() const;
    /// The normal, if all facets lie in one plane.
    std::optional<Vector3> flat_normal() const;

    Mesh mesh;                ///< `Mesh::face` gives a triangle's facet.
    std::vector<Pose> facets; ///< At their centroids; u × v is the normal, outward if closed.
    std::vector<double> areas;
    Box bounds;
    double side = 0; ///< Of the largest facet.
    bool closed = true;
    std::array<std::uint32_t, 3> cells{}; ///< Along each axis of a box or a plane; else zeros.

private:
    Surface(Mesh shape, bool closed, const std::array<std::uint32_t, 3>& cells = {});
};

} // namespace telar::antenna
