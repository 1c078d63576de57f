#pragma once

#include <telar/geometry/mesh.hpp>
#include <telar/geometry/vector.hpp>
#include <telar/io/cairo/scale.hpp>

namespace telar::io {

/// A parallel projection with z up.
struct Camera {
    /// Where the eye is, in degrees: from +x towards +y, and above the xy plane.
    Camera(double azimuth, double elevation);

    Vector3 towards_eye, right, up;
};

/// What the vertices span along a unit vector.
Range extent(const Mesh& mesh, const Vector3& along);

struct Sight {
    static constexpr auto empty = static_cast<std::uint32_t>(-1);

    int width = 0, height = 0;
    std::vector<std::uint32_t> triangles; ///< The nearest at each pixel, by rows from the top.
};

/// Centres a closed, outward mesh in a picture whose pixels have the side `pixel`.
Sight look_at(const Mesh& mesh, const Camera& camera, int width, int height, double pixel);

} // namespace telar::io
