#include "body.hpp"

#include "job.hpp"

#include <telar/geometry/sphere.hpp>
#include <telar/io/mesh.hpp>
#include <telar/io/text.hpp>

#include <fmt/format.h>

#include <cmath>

namespace telar::app {
namespace {

constexpr double largest_coordinate = 1e10;
constexpr double smallest_edge = 1e-15;

void check_scale(double scale) {
    if (!std::isfinite(scale) || scale <= 0) {
        throw InputError(fmt::format("--scale must be a positive number, not {}", scale));
    }
}

/// Scales a closed mesh to metres.
Body scaled(Mesh mesh, const Repairs& repairs, const Path& name, double scale) {
    for (Point& vertex : mesh.vertices) {
        for (double& coordinate : vertex) {
            coordinate *= scale;
            if (std::abs(coordinate) > largest_coordinate) {
                io::fail_at(name, 0,
                            fmt::format("a coordinate is {:.3g} m, beyond ±{:g}; check --scale",
                                        coordinate, largest_coordinate));
            }
        }
    }
    const MeshSummary summary = summarise(mesh);
    if (summary.shortest_edge < smallest_edge) {
        io::fail_at(name, 0,
                    fmt::format("an edge is under {:g} m long; check --scale", smallest_edge));
    }
    return {std::move(mesh), repairs, summary, std::nullopt};
}

std::string vertices(std::size_t count, const char* kind) {
    return fmt::format("{} {}{}", count, kind, count == 1 ? "vertex" : "vertices");
}

} // namespace

std::vector<std::string> Body::notes() const {
    std::vector<std::string> done;
    const auto note = [&](std::size_t count, std::string text) {
        if (count > 0) {
            done.push_back(std::move(text));
        }
    };
    note(repairs.welded_vertices, "welded " + vertices(repairs.welded_vertices, ""));
    note(repairs.unused_vertices, "dropped " + vertices(repairs.unused_vertices, "unused "));
    note(repairs.degenerate_faces,
         "dropped " + counted(repairs.degenerate_faces, "face") + " of no area");
    note(repairs.duplicate_faces, "dropped " + counted(repairs.duplicate_faces, "repeated face"));
    note(repairs.flipped_faces, "turned " + counted(repairs.flipped_faces, "face") + " outwards");
    std::vector<std::string> lines;
    if (!done.empty()) {
        lines.push_back(fmt::format("repaired the mesh: {}", fmt::join(done, ", ")));
    }
    lines.push_back(
        fmt::format("{}{}: {:.4g} × {:.4g} × {:.4g} m, {:.4g} m², edges from {:.3g} to {:.3g} m",
                    counted(mesh.triangles.size(), "triangle"),
                    repairs.components > 1 ? fmt::format(" in {} bodies", repairs.components) : "",
                    summary.box.side(0), summary.box.side(1), summary.box.side(2), summary.area,
                    summary.shortest_edge, summary.longest_edge));
    return lines;
}

std::vector<std::string> Body::warnings() const {
    std::vector<std::string> lines;
    if (repairs.slivers > 0) {
        lines.push_back(fmt::format("the mesh has {}, over {:g} times as long as high, which can "
                                    "cost accuracy and iterations",
                                    counted(repairs.slivers, "sliver"), 1 / sliver_ratio));
    }
    // A head in millimetres is about 200 units long, and few scatterers are that many metres.
    const double size = std::max({summary.box.side(0), summary.box.side(1), summary.box.side(2)});
    if (size > 100 && !sphere_radius) {
        lines.push_back(fmt::format(
            "the body is {:.4g} m long; if the mesh is in millimetres, give --scale 0.001", size));
    }
    return lines;
}

void Body::refine(double longest_edge, Refinement how) {
    if (summary.longest_edge <= longest_edge) {
        return;
    }
    if (sphere_radius && longest_edge > 0) {
        const double frequency = std::ceil(geodesic_edge * *sphere_radius / longest_edge);
        check_mesh_size(20 * frequency * frequency, 0);
        mesh = geodesic_sphere(static_cast<int>(frequency), *sphere_radius);
    } else {
        mesh = telar::refine(mesh, longest_edge, how);
    }
    summary = summarise(mesh);
}

Body make_body(Mesh mesh, const Path& name, double scale) {
    check_scale(scale);
    Repairs repairs;
    try {
        // Before scaling, so that a refusal gives positions as the user's modeller shows them.
        repairs = close_surface(mesh);
    } catch (const InputError& error) {
        io::fail_at(name, 0, error.what());
    }
    return scaled(std::move(mesh), repairs, name, scale);
}

Body read_body(const Path& name, double scale) {
    check_scale(scale);
    constexpr std::string_view sphere = "sphere:";
    if (!name.native().starts_with(sphere)) {
        return make_body(io::read_mesh(name), name, scale);
    }
    const auto frequency = static_cast<double>(
        io::parse_count(std::string_view(name.native()).substr(sphere.size())).value_or(0));
    if (frequency == 0) {
        io::fail_at(name, 0, "NU in sphere:NU must be a whole number from 1");
    }
    check_mesh_size(20 * frequency * frequency, 0);
    Body body =
        scaled(geodesic_sphere(static_cast<int>(frequency)), {.components = 1}, name, scale);
    body.sphere_radius = scale;
    return body;
}

} // namespace telar::app
