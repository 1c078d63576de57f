#pragma once

#include <telar/geometry/mesh.hpp>

namespace telar {

/// A geodesic sphere's longest edge, times its frequency and over its radius, rises to just below
/// this.
inline constexpr double geodesic_edge = 1.3232;

/// The icosahedron with each face cut into frequency² triangles, and the vertices projected on a
/// sphere about the origin: 20·ν² outward triangles on 10·ν² + 2 vertices.
/// Throws InputError unless both numbers are positive and the mesh is within `check_mesh_size`.
Mesh geodesic_sphere(int frequency, double radius = 1);

} // namespace telar
