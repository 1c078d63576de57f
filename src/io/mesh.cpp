#include <telar/io/mesh.hpp>
#include <telar/io/mesh/formats.hpp>
#include <telar/io/output.hpp>
#include <telar/io/text.hpp>
#include <telar/io/vtk.hpp>

namespace telar::io {
namespace {

namespace fs = std::filesystem;

struct Format {
    std::string_view extension;
    void (*read)(Scanner&, Polygons&);
    void (*write)(Printer&, const Mesh&);
};

constexpr std::array<Format, 5> formats{{{".stl", read_stl, write_stl},
                                         {".obj", read_obj, write_obj},
                                         {".ply", read_ply, write_ply},
                                         {".off", read_off, write_off},
                                         {".msh", read_gmsh, write_gmsh}}};

const Format* format_of(const fs::path& path) {
    const auto* const found =
        std::ranges::find(formats, folded(path.extension().string()), &Format::extension);
    return found == formats.end() ? nullptr : found;
}

} // namespace

std::string group_name(const Mesh& mesh, std::int32_t tag) {
    const auto named = mesh.tag_names.find(tag);
    if (named == mesh.tag_names.end()) {
        return tag == 0 ? "" : std::to_string(tag);
    }
    std::string name = named->second;
    std::ranges::replace_if(name, [](unsigned char letter) { return letter < ' '; }, ' ');
    return name;
}

Mesh read_mesh(const fs::path& path) {
    const Format* format = format_of(path);
    if (!format) {
        fail_at(path, 0, "a mesh must be a .stl, .obj, .ply, .off or .msh file");
    }
    Scanner scanner(path);
    Polygons polygons(scanner);
    format->read(scanner, polygons);
    return std::move(polygons).finish();
}

void check_mesh_output(const fs::path& path) {
    if (format_of(path) == nullptr && folded(path.extension().string()) != ".vtu") {
        fail_at(path, 0, "a mesh is written as a .stl, .obj, .ply, .off, .msh or .vtu file");
    }
}

void write_mesh(const fs::path& path, const Mesh& mesh) {
    check_mesh_output(path);
    const Format* format = format_of(path);
    if (!format) {
        write_vtu(path, mesh);
        return;
    }
    write_file(path, [&](std::ostream& stream) {
        Printer out(stream);
        format->write(out, mesh);
        out.flush();
    });
}

} // namespace telar::io
