#include "shape.hpp"

#include "../common/body.hpp"
#include "../common/job.hpp"
#include "../common/words.hpp"

#include <telar/io/mesh.hpp>

#include <fmt/core.h>

namespace telar::app {
namespace {

using antenna::Surface;

constexpr const char* box_form = "X0,X1,Y0,Y1,Z0,Z1";

Surface from_mesh(const Path& path, double scale, double cell, std::vector<std::string>& notes) {
    Mesh mesh = io::read_mesh(path);
    std::optional<Body> body;
    try {
        body = make_body(mesh, path, scale);
    } catch (const InputError& fault) {
        notes.push_back(fmt::format("the mesh is taken as an open surface: {}", fault.what()));
    }
    if (body) {
        std::ranges::copy(body->notes(), std::back_inserter(notes));
        return Surface::of(std::move(body->mesh), true, cell);
    }
    std::ranges::transform(mesh.vertices, mesh.vertices.begin(),
                           [&](const Point& at) { return point(scale * vector(at)); });
    if (const std::size_t dropped = mesh.triangles.size() - Surface::of(mesh, false).facets.size();
        dropped > 0) {
        notes.push_back("dropped " + counted(dropped, "face") + " of no area");
    }
    return Surface::of(std::move(mesh), false, cell);
}

} // namespace

Box parse_box(std::string_view option, const std::string& text) {
    const Words words(option, text, box_form);
    words.expect(6, 6);
    const Box box{{words.number(0), words.number(2), words.number(4)},
                  {words.number(1), words.number(3), words.number(5)}};
    words.require(std::min({box.side(0), box.side(1), box.side(2)}) >= 0,
                  "each low bound comes before its high one");
    return box;
}

std::vector<Option> ShapeOptions::options(bool any_shape, const char* default_cell) {
    std::vector<Option> all{{"--box", &box, box_form, "The currents flow on this box, in metres"}};
    if (any_shape) {
        all.insert(
            all.end(),
            {{"--plane", &plane, box_form, "Or on a rectangle: a box with two equal bounds"},
             {"--cylinder", &cylinder, "R,Z0,Z1", "Or on a cylinder about the z axis"},
             {"--sphere", &sphere, "R[,X,Y,Z]", "Or on a sphere"},
             {"--mesh", &mesh, "FILE", "Or on a mesh: .stl, .obj, .ply, .off or .msh"},
             {"--mesh-scale", &mesh_scale, "S", "The metres in one of its units (default 1)"}});
    }
    all.push_back(
        {"--cell", &cell, "METRES",
         fmt::format("The longest side of a facet (default: {} of the shortest wavelength)",
                     default_cell)});
    return all;
}

void ShapeOptions::check() const {
    refuse_if(std::ranges::count(std::array{box, plane, cylinder, sphere, mesh.string()}, "") != 4,
              "give one surface round the antenna: --box, --plane, --cylinder, --sphere or --mesh");
    refuse_if(mesh_scale && (mesh.empty() || !(*mesh_scale > 0) || !std::isfinite(*mesh_scale)),
              "--mesh-scale is a positive number, and applies to --mesh alone");
    refuse_if(cell && (!(*cell > 0) || !std::isfinite(*cell)), "--cell must be a positive number");
}

Surface ShapeOptions::surface(double default_cell, std::vector<std::string>& notes) const {
    const double side = cell.value_or(default_cell);
    if (!mesh.empty()) {
        return from_mesh(mesh, mesh_scale.value_or(1), side, notes);
    }
    if (!cylinder.empty()) {
        const Words words("--cylinder", cylinder, "R,Z0,Z1");
        words.expect(3, 3);
        return Surface::cylinder(words.number(0), words.number(1), words.number(2), side);
    }
    if (!sphere.empty()) {
        const Words words("--sphere", sphere, "R or R,X,Y,Z");
        words.expect(1, 4);
        return Surface::sphere(words.size() == 4 ? words.point(1) : Point{}, words.number(0), side);
    }
    const Box bounds = plane.empty() ? parse_box("--box", box) : parse_box("--plane", plane);
    refuse_if(!plane.empty() && bounds.volume() != 0,
              "--plane needs two equal bounds along one axis");
    return Surface::box(bounds, side);
}

} // namespace telar::app
