#pragma once

#include <telar/geometry/mesh.hpp>

namespace telar {

struct MeshSummary {
    Box box;
    double area = 0;
    double shortest_edge = 0;
    double mean_edge = 0;
    double longest_edge = 0;
};

/// Vertices that no triangle uses do not count.
MeshSummary summarise(const Mesh& mesh);

/// Three corners of each of so many triangles can still be numbered in 32 bits.
constexpr std::size_t most_triangles = std::size_t{1} << 30;

/// Throws InputError if a mesh that is yet to be made would have more than `most_triangles`, or
/// would not fit in this machine's memory.
void check_mesh_size(double triangles, double bytes_per_triangle);

} // namespace telar
