#pragma once

#include <telar/geometry/mesh.hpp>

#include <filesystem>

namespace telar::io {

/// Reads .stl, .obj, .ply, .off or .msh (Gmsh 2.2 and 4.1), by the extension in any letter case.
/// Polygons are cut into triangles. Nothing is welded or checked: `close_surface` does that.
/// Throws InputError with the file, the line and the cause.
Mesh read_mesh(const std::filesystem::path& path);

/// Writes any of those formats, or .vtu, with every digit of the coordinates.
void write_mesh(const std::filesystem::path& path, const Mesh& mesh);

/// Throws InputError unless `write_mesh` knows the extension.
void check_mesh_output(const std::filesystem::path& path);

} // namespace telar::io
