#include <telar/geometry/vector.hpp>
#include <telar/io/mesh/formats.hpp>
#include <telar/io/text.hpp>

namespace telar::io {
namespace {

constexpr std::size_t title_bytes = 80;
constexpr std::size_t facet_bytes = 50;

/// Many binary files begin with "solid" too, but text has no zero byte, and the count of facets
/// has one below 2²⁴. Above that, the first facets' attributes do.
bool is_text(std::string_view content) {
    const std::string start = folded(content.substr(0, 512), " \t\r\n");
    return start.starts_with("solid") && start.find('\0') == std::string::npos;
}

void add_corner(Polygons& polygons, const Point& point) {
    polygons.add_corner(static_cast<std::int64_t>(polygons.vertices()));
    polygons.add_vertex(point);
}

void read_binary(Scanner& in, Polygons& polygons) {
    in.begin_binary(false);
    in.bytes(title_bytes, "\"solid\" or the header of a binary STL file");
    const auto facets = static_cast<std::size_t>(in.value<std::uint32_t>("a count of facets"));
    // A few bytes of padding are harmless. More would be facets that the count leaves out.
    if (facets != in.rest().size() / facet_bytes) {
        in.fail(fmt::format("this binary STL file claims {} facets, and has room for {}", facets,
                            in.rest().size() / facet_bytes));
    }
    for (std::size_t facet = 0; facet < facets; ++facet) {
        in.bytes(3 * sizeof(float), "a normal");
        for (int corner = 0; corner < 3; ++corner) {
            add_corner(polygons,
                       {in.value<float>("x"), in.value<float>("y"), in.value<float>("z")});
        }
        polygons.end_face();
        in.bytes(2, "an attribute");
    }
}

void read_facet(Scanner& in, Polygons& polygons, std::int32_t tag) {
    // The normal is often missing, zero or nan, and the order of the corners says the same.
    for (std::string word; (word = folded(in.word())) != "loop";) {
        if (word.empty() || word == "vertex") {
            in.unexpected(word, "outer loop");
        }
    }
    for (std::string word; (word = folded(in.word())) != "endloop";) {
        if (word != "vertex") {
            in.unexpected(word, "vertex or endloop");
        }
        add_corner(polygons, in.point_on_line());
    }
    polygons.end_face(tag);
    in.expect("endfacet");
}

} // namespace

void read_stl(Scanner& in, Polygons& polygons) {
    if (!is_text(in.rest())) {
        read_binary(in, polygons);
        return;
    }
    for (std::string word; !(word = folded(in.word())).empty(); in.line()) {
        if (word != "solid") {
            in.unexpected(word, "solid");
        }
        const std::int32_t tag = polygons.tag_named(in.line());
        while ((word = folded(in.word())) != "endsolid") {
            if (word != "facet") {
                in.unexpected(word, "facet or endsolid");
            }
            read_facet(in, polygons, tag);
        }
    }
}

/// As text, because the binary form has neither double precision nor groups.
void write_stl(Printer& out, const Mesh& mesh) {
    for (std::size_t triangle = 0; triangle < mesh.triangles.size();) {
        const std::int32_t tag = tag_of(mesh, triangle);
        out.text("solid {}\n", group_name(mesh, tag));
        for (; triangle < mesh.triangles.size() && tag_of(mesh, triangle) == tag; ++triangle) {
            const std::array<Point, 3> at = mesh.corners(triangle);
            const Vector3 area =
                cross(vector(at[1]) - vector(at[0]), vector(at[2]) - vector(at[0]));
            const auto normal = (1 / std::max(length(area), 1e-300) * area).as<float>();
            out.text("facet normal {} {} {}\nouter loop\n", normal.x, normal.y, normal.z);
            for (const auto& [x, y, z] : at) {
                out.text("vertex {} {} {}\n", x, y, z);
            }
            out.text("endloop\nendfacet\n");
        }
        out.text("endsolid {}\n", group_name(mesh, tag));
    }
}

} // namespace telar::io
