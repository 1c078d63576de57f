#pragma once

#include <telar/geometry/mesh.hpp>

namespace telar::bench {

/// A stand-in for an airliner, 73 m long, with 3,200 m² of skin: slender and flat ellipsoids that
/// nearly touch. It has about so many triangles, which are uneven and often stretched.
Mesh airframe(std::size_t triangles);

/// The frequency at which a wavelength is so many roots of a triangle's mean area, at 340 m/s.
double frequency_for(const Mesh& mesh, double per_wavelength);

Point centroid(const Mesh& mesh, std::size_t triangle);

} // namespace telar::bench
