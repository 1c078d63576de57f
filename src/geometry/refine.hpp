#pragma once

#include <telar/geometry/mesh.hpp>

namespace telar {

enum class Refinement {
    bisect, ///< Halves only the edges that are too long, each triangle's longest first.
    uniform ///< Cuts every triangle into four, as often as the longest edge needs.
};

/// The same surface with no edge longer than `longest_edge`, and no hanging vertex. A triangle's
/// parts take its place in the order, and keep its orientation, its tag and its face. O(N).
/// Throws InputError, before it allocates, if the result would be beyond `check_mesh_size`.
Mesh refine(const Mesh& mesh, double longest_edge, Refinement how = Refinement::bisect);

} // namespace telar
