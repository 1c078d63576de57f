#include <telar/io/mesh/formats.hpp>

namespace telar::io {

void read_off(Scanner& in, Polygons& polygons) {
    in.allow_comments();
    // Prefixes announce texture coordinates, colours and normals, which end each line.
    std::string_view word = in.word();
    const std::size_t magic = word.find_first_not_of("STCN");
    if (magic == std::string_view::npos || word.substr(magic, 3) != "OFF") {
        in.unexpected(word, "OFF");
    }
    word.remove_prefix(magic + 3); // some writers leave no blank before the first count
    word = word.empty() ? in.word() : word;
    if (word == "BINARY") {
        in.fail("binary OFF files are not read; save it as text or as PLY");
    }
    const std::size_t vertices = in.count(in.integer(word, "a count of vertices"), "vertices");
    const std::size_t faces = in.count(in.value<int>("a count of faces"), "faces");
    in.line();
    for (std::size_t vertex = 0; vertex < vertices; ++vertex, in.line()) {
        polygons.add_vertex({in.value<double>("a coordinate"),
                             in.number(in.word_on_line(), "a coordinate"),
                             in.number(in.word_on_line(), "a coordinate")});
    }
    for (std::size_t face = 0; face < faces; ++face, in.line()) {
        for (auto left = in.value<int>("a count of corners"); left > 0; --left) {
            polygons.add_corner(in.integer(in.word_on_line(), "a vertex number"));
        }
        polygons.end_face();
    }
}

void write_off(Printer& out, const Mesh& mesh) {
    out.text("OFF\n{} {} 0\n", mesh.vertices.size(), mesh.triangles.size());
    for (const auto& [x, y, z] : mesh.vertices) {
        out.text("{} {} {}\n", x, y, z);
    }
    for (const auto& [a, b, c] : mesh.triangles) {
        out.text("3 {} {} {}\n", a, b, c);
    }
}

} // namespace telar::io
