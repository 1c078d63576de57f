#pragma once

#include <telar/geometry/repair.hpp>
#include <telar/geometry/triangle_tree.hpp>

namespace telar::repair {

/// Vertices that are to become one. The earliest of a set stands for it.
class Merger {
public:
    explicit Merger(std::size_t vertices);

    void join(std::uint32_t a, std::uint32_t b);
    /// Renumbers the triangles' corners, and returns how many vertices that leaves unused.
    std::size_t apply(Mesh& mesh);

private:
    std::uint32_t root(std::uint32_t vertex);

    std::vector<std::uint32_t> parent_;
    std::size_t joined_ = 0;
};

/// Merges those of the `chosen` vertices that are within `tolerance`, and returns how many went.
std::size_t weld(Mesh& mesh, const std::vector<bool>& chosen, double tolerance);

std::vector<bool> used_vertices(const Mesh& mesh);

/// These two keep the order of what is left, and return how many went.
std::size_t drop_unused_vertices(Mesh& mesh);
std::size_t drop_triangles(Mesh& mesh, const std::vector<bool>& dropped);

/// Fills `Mesh::faces`, before triangles move.
void number_faces(Mesh& mesh);

/// Drops the triangles that have a vertex twice.
std::size_t drop_collapsed(Mesh& mesh);

/// Takes out triangles of no area without opening the surface, and returns whether there were any.
/// That can leave others, or repeated triangles, so the caller looks again.
bool remove_degenerate(Mesh& mesh, const Resolution& resolution, Repairs& repairs);

/// Whether two triangles cross, or touch other than in the vertices and the edge that they share.
bool intersect(const Mesh& mesh, std::uint32_t first, std::uint32_t second, double contact);

} // namespace telar::repair
