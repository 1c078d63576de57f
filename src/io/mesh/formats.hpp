#pragma once

#include <telar/io/mesh/polygons.hpp>
#include <telar/io/mesh/printer.hpp>

namespace telar::io {

void read_gmsh(Scanner& in, Polygons& polygons);
void read_obj(Scanner& in, Polygons& polygons);
void read_off(Scanner& in, Polygons& polygons);
void read_ply(Scanner& in, Polygons& polygons);
void read_stl(Scanner& in, Polygons& polygons);

void write_gmsh(Printer& out, const Mesh& mesh);
void write_obj(Printer& out, const Mesh& mesh);
void write_off(Printer& out, const Mesh& mesh);
void write_ply(Printer& out, const Mesh& mesh);
void write_stl(Printer& out, const Mesh& mesh);

inline std::int32_t tag_of(const Mesh& mesh, std::size_t triangle) {
    return mesh.tags.empty() ? 0 : mesh.tags[triangle];
}

/// A tag's name on one line, or its number if it has none. Empty for an unnamed tag 0.
std::string group_name(const Mesh& mesh, std::int32_t tag);

} // namespace telar::io
