#include <telar/io/mesh/formats.hpp>

namespace telar::io {
namespace {

/// Corners are `v`, `v/vt`, `v//vn` or `v/vt/vn`, counted from 1 or back from the last vertex.
void read_corners(Scanner& in, Polygons& polygons) {
    for (std::string_view word; !(word = in.word_on_line()).empty();) {
        const std::int64_t number = in.integer(word.substr(0, word.find('/')), "a vertex number");
        if (number == 0) {
            in.fail("a face has vertex 0, and OBJ counts from 1");
        }
        polygons.add_corner(number > 0 ? number - 1
                                       : static_cast<std::int64_t>(polygons.vertices()) + number);
    }
}

} // namespace

void read_obj(Scanner& in, Polygons& polygons) {
    in.allow_comments();
    // A group gets its number with its first face, as exporters name many that stay empty.
    std::string_view group;
    for (std::string_view word; !(word = in.word()).empty();) {
        if (word == "g" || word == "o") {
            group = in.line();
            continue;
        }
        if (word == "v") {
            polygons.add_vertex(in.point_on_line());
        } else if (word == "f") {
            read_corners(in, polygons);
            polygons.end_face(polygons.tag_named(group));
        } else if (word == "surf") {
            in.fail("free-form surfaces are not read; export them as polygons");
        }
        in.line();
    }
}

void write_obj(Printer& out, const Mesh& mesh) {
    for (const auto& [x, y, z] : mesh.vertices) {
        out.text("v {} {} {}\n", x, y, z);
    }
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        if (!mesh.tags.empty() &&
            (triangle == 0 || mesh.tags[triangle] != mesh.tags[triangle - 1])) {
            out.text("g {}\n", group_name(mesh, mesh.tags[triangle]));
        }
        const auto& [a, b, c] = mesh.triangles[triangle];
        out.text("f {} {} {}\n", a + 1, b + 1, c + 1);
    }
}

} // namespace telar::io
