#pragma once

#include <telar/geometry/summary.hpp>

namespace telar {

/// What `close_surface` did and found.
struct Repairs {
    std::size_t welded_vertices = 0;  ///< Merged into an earlier one.
    std::size_t unused_vertices = 0;  ///< Dropped, as no triangle has them.
    std::size_t degenerate_faces = 0; ///< Dropped, as they have no area.
    std::size_t duplicate_faces = 0;  ///< Dropped, as an earlier one has their vertices.
    std::size_t flipped_faces = 0;
    std::size_t components = 0;
    std::size_t slivers = 0; ///< Triangles less than `sliver_ratio` as high as they are long.
};

constexpr double sliver_ratio = 0.02;

/// Makes the mesh the outward boundary of one or more separate solids: welds, drops faces that
/// have no area or are repeated, and orients. `Mesh::faces` traces what is left to the file.
/// A mesh that needs none of this keeps its vertices and triangles exactly. O(N log N).
/// Throws InputError, with face numbers and positions, for an empty mesh, a coordinate that is not
/// finite, a hole, a non-manifold edge, a self-intersection, or one body inside another.
Repairs close_surface(Mesh& mesh);

} // namespace telar
