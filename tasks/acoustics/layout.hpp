#pragma once

#include <telar/geometry/vector.hpp>
#include <telar/tasks/acoustics/surface.hpp>

namespace telar::acoustics {

/// The kernels' frame has the body in its unit ball, so that single precision serves a bubble or a
/// ship, wherever it lies. Wavenumbers and normal derivatives are multiplied by `unit` to match.
struct Surface::Layout {
    Mesh mesh;
    Vector3 centre{};
    double unit = 1;
    // In that frame:
    std::vector<Point> centroids{};
    std::vector<float> radii{}; ///< From the centroid to the farthest corner.
    Box box{};
    double area = 0;
    double mean_radius = 0;
    double openness = 1;

    Vector3 place(const Point& position) const { return 1 / unit * (vector(position) - centre); }
    std::size_t size() const { return centroids.size(); }
};

using Layout = Surface::Layout;

} // namespace telar::acoustics
