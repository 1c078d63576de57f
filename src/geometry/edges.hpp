#pragma once

#include <telar/geometry/mesh.hpp>

namespace telar {

/// Side 3t + c of a mesh runs from corner c of triangle t to its next corner.
inline std::uint32_t side_start(const Mesh& mesh, std::size_t side) {
    return mesh.triangles[side / 3][side % 3];
}
inline std::uint32_t side_end(const Mesh& mesh, std::size_t side) {
    return mesh.triangles[side / 3][(side + 1) % 3];
}
inline std::uint32_t side_apex(const Mesh& mesh, std::size_t side) {
    return mesh.triangles[side / 3][(side + 2) % 3];
}

/// For each side, the next one between the same two vertices, in a ring: the side itself on an
/// open edge, its twin on a manifold one. A ring is ordered by apex and then by side, so that
/// repeated triangles follow one another. Linear in time, for bounded valence.
std::vector<std::uint32_t> edge_rings(const Mesh& mesh);

} // namespace telar
