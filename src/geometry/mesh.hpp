#pragma once

#include <telar/geometry/box.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace telar {

/// Indices of vertices. The normal is along (v1 − v0) × (v2 − v0).
using Triangle = std::array<std::uint32_t, 3>;

/// A surface of flat triangles.
struct Mesh {
    std::vector<Point> vertices{};
    std::vector<Triangle> triangles{};
    /// For each triangle, its group: a Gmsh physical tag, an OBJ group, an STL solid. Empty if the
    /// mesh has no groups.
    std::vector<std::int32_t> tags{};
    std::map<std::int32_t, std::string> tag_names{};
    /// For each triangle, the face that it came from, counted from 0 in the order of the file.
    /// Empty while that is the triangle's own index.
    std::vector<std::uint32_t> faces{};

    std::array<Point, 3> corners(std::size_t triangle) const {
        const Triangle& at = triangles[triangle];
        return {vertices[at[0]], vertices[at[1]], vertices[at[2]]};
    }
    std::size_t face(std::size_t triangle) const {
        return faces.empty() ? triangle : faces[triangle];
    }
};

} // namespace telar
