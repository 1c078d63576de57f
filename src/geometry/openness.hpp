#pragma once

#include <telar/geometry/mesh.hpp>

namespace telar {

/// The share of the rays that escape from the most enclosed part of a closed, outward surface: 1 on
/// a convex body, and at most the neck's area over the wall's in a bottle. It is judged from 256
/// triangles, so it misses a cavity with under 1 % of them. Shares above 0.3 may be given as 1.
double openness(const Mesh& mesh);

} // namespace telar
