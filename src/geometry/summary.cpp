#include <telar/geometry/summary.hpp>
#include <telar/geometry/vector.hpp>
#include <telar/runtime/error.hpp>
#include <telar/runtime/machine.hpp>

#include <fmt/core.h>
#include <unistd.h>

namespace telar {

MeshSummary summarise(const Mesh& mesh) {
    MeshSummary summary;
    if (mesh.triangles.empty()) {
        return summary;
    }
    summary.shortest_edge = Box::far;
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        const std::array<Point, 3> at = mesh.corners(triangle);
        std::array<Vector3, 3> sides{};
        for (int corner = 0; corner < 3; ++corner) {
            summary.box.include(at[corner]);
            sides[corner] = vector(at[(corner + 1) % 3]) - vector(at[corner]);
            const double edge = length(sides[corner]);
            summary.shortest_edge = std::min(summary.shortest_edge, edge);
            summary.longest_edge = std::max(summary.longest_edge, edge);
            summary.mean_edge += edge;
        }
        summary.area += length(cross(sides[0], sides[1])) / 2;
    }
    summary.mean_edge /= 3 * static_cast<double>(mesh.triangles.size());
    return summary;
}

void check_mesh_size(double triangles, double bytes_per_triangle) {
    if (std::isnan(triangles) || triangles > most_triangles) {
        throw InputError(
            fmt::format("the mesh would have {:.3g} triangles or more, and the limit is {}",
                        triangles, most_triangles));
    }
    const double installed =
        static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    const double memory = std::min(installed, read_quota().memory_bytes.value_or(installed));
    if (triangles * bytes_per_triangle > memory) {
        throw InputError(fmt::format("the mesh would have {:.3g} triangles or more, which take "
                                     "{:.3g} GB, and this machine has {:.3g} GB",
                                     triangles, triangles * bytes_per_triangle / 1e9,
                                     memory / 1e9));
    }
}

} // namespace telar
