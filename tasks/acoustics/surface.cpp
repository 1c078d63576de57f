#include <telar/geometry/openness.hpp>
#include <telar/runtime/error.hpp>
#include <telar/tasks/acoustics/layout.hpp>

#include <fmt/core.h>

namespace telar::acoustics {
namespace {

void find_frame(Layout& layout) {
    Box box;
    for (std::size_t index = 0; const Triangle& triangle : layout.mesh.triangles) {
        for (const std::uint32_t vertex : triangle) {
            if (vertex >= layout.mesh.vertices.size()) {
                throw InputError(fmt::format("triangle {} names vertex {}, of {}", index, vertex,
                                             layout.mesh.vertices.size()));
            }
            box.include(layout.mesh.vertices[vertex]);
        }
        ++index;
    }
    layout.centre = {box.centre(0), box.centre(1), box.centre(2)};
    double squared = 0;
    for (const Point& vertex : layout.mesh.vertices) {
        const Vector3 away = vector(vertex) - layout.centre;
        squared = box.contains(vertex) ? std::max(squared, dot(away, away)) : squared;
    }
    layout.unit = std::sqrt(squared);
    layout.box = {point(layout.place(box.low)), point(layout.place(box.high))};
}

} // namespace

Surface::Surface(Mesh mesh) {
    const auto layout = std::make_shared<Layout>(Layout{std::move(mesh)});
    const std::size_t size = layout->mesh.triangles.size();
    if (size == 0 || size >> 31 != 0) {
        throw InputError(fmt::format("a surface has from 1 to 2^31 triangles, not {}", size));
    }
    find_frame(*layout);
    layout->centroids.reserve(size);
    layout->radii.reserve(size);
    double volume = 0;
    for (std::size_t index = 0; index < size; ++index) {
        const auto corners = layout->mesh.corners(index);
        const Vector3 a = layout->place(corners[0]);
        const Vector3 b = layout->place(corners[1]);
        const Vector3 c = layout->place(corners[2]);
        const Vector3 centroid = 1.0 / 3 * (a + b + c);
        const Vector3 normal = cross(b - a, c - a);
        if (!(dot(normal, normal) > 0) || !std::isfinite(dot(normal, normal))) {
            throw InputError(fmt::format("triangle {} has no area", index));
        }
        const auto squared = [&](const Vector3& corner) {
            return dot(corner - centroid, corner - centroid);
        };
        layout->centroids.push_back(point(centroid));
        layout->radii.push_back(
            std::sqrt(static_cast<float>(std::max({squared(a), squared(b), squared(c)}))));
        layout->area += length(normal) / 2;
        layout->mean_radius += layout->radii.back() / static_cast<double>(size);
        volume += dot(centroid, normal);
    }
    if (!(volume > 0)) {
        throw InputError("the surface encloses no volume, or its normals point inwards");
    }
    layout->openness = openness(layout->mesh);
    layout_ = layout;
}

const Mesh& Surface::mesh() const {
    return layout_->mesh;
}

} // namespace telar::acoustics
