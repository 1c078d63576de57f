#include <telar/geometry/summary.hpp>
#include <telar/geometry/vector.hpp>
#include <telar/io/mesh/polygons.hpp>
#include <telar/io/text.hpp>

#include <fmt/core.h>

#include <span>
#include <utility>

namespace telar::io {
namespace {

/// Ear clipping takes the square of this.
constexpr std::size_t most_corners = 10'000;

/// Cuts off ears, because a fan would leave a polygon that is not convex. The corners are seen
/// along the polygon's mean normal.
void triangulate(std::vector<std::uint32_t> ring, Mesh& mesh) {
    const auto at = [&](std::uint32_t vertex) { return vector(mesh.vertices[vertex]); };
    const auto area = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        return cross(at(b) - at(a), at(c) - at(a));
    };
    Vector3 normal{};
    for (std::size_t corner = 2; corner < ring.size(); ++corner) {
        normal = normal + area(ring[0], ring[corner - 1], ring[corner]);
    }
    // A corner within rounding of a line is on it: it makes no ear, and no cut may pass through it.
    const double nothing = 1e-12 * dot(normal, normal);
    const auto is_ear = [&](const Triangle& ear) {
        const auto in_the_way = [&](std::uint32_t vertex) {
            return dot(area(ear[2], ear[0], vertex), normal) >= -nothing &&
                   dot(area(ear[0], ear[1], vertex), normal) >= -nothing &&
                   dot(area(ear[1], ear[2], vertex), normal) >= -nothing &&
                   std::ranges::none_of(ear, [&](std::uint32_t corner) {
                       return mesh.vertices[corner] == mesh.vertices[vertex];
                   });
        };
        return dot(area(ear[0], ear[1], ear[2]), normal) > nothing &&
               std::ranges::none_of(ring, in_the_way);
    };
    // A quadrilateral tries its shorter diagonal first.
    std::size_t start =
        length(at(ring[2]) - at(ring[0])) <= length(at(ring[3]) - at(ring[1])) ? 0 : 1;
    // One that crosses itself runs out of ears. It is cut anyhow, and `close_surface` refuses it.
    for (std::size_t misses = 0; ring.size() > 3; start = (start + 1) % ring.size()) {
        const std::size_t tip = (start + 1) % ring.size();
        const Triangle ear{ring[start], ring[tip], ring[(tip + 1) % ring.size()]};
        const bool given_up = misses > ring.size();
        if (given_up || is_ear(ear)) {
            mesh.triangles.push_back(ear);
            ring.erase(ring.begin() + static_cast<std::ptrdiff_t>(tip));
            misses = given_up ? misses : 0;
        } else {
            ++misses;
        }
    }
    mesh.triangles.push_back({ring[0], ring[1], ring[2]});
}

} // namespace

void Polygons::add_vertex(const Point& point) {
    if (!std::ranges::all_of(point, [](double value) { return std::isfinite(value); })) {
        scanner_->fail(
            fmt::format("the vertex ({}, {}, {}) is not finite", point[0], point[1], point[2]));
    }
    mesh_.vertices.push_back(point);
}

void Polygons::add_corner(std::int64_t vertex) {
    if (!std::in_range<std::uint32_t>(vertex)) {
        scanner_->fail("a face has a vertex number that is out of range");
    }
    if (vertex > highest_corner_) {
        highest_corner_ = vertex;
        highest_mark_ = scanner_->mark();
    }
    corners_.push_back(vertex);
}

void Polygons::end_face(std::int64_t tag) {
    const std::size_t count = corners_.size() - (ends_.empty() ? 0 : ends_.back());
    if (count < 3 || count > most_corners) {
        scanner_->fail(fmt::format("a face has {} corners; it needs 3 to {}", count, most_corners));
    }
    ends_.push_back(corners_.size());
    tags_.push_back(checked_tag(tag));
}

std::int32_t Polygons::checked_tag(std::int64_t tag) const {
    if (!std::in_range<std::int32_t>(tag)) {
        scanner_->fail(fmt::format("the tag {} does not fit in 32 bits", tag));
    }
    return static_cast<std::int32_t>(tag);
}

void Polygons::name_tag(std::int64_t tag, std::string_view name) {
    mesh_.tag_names[checked_tag(tag)] = name;
}

std::int32_t Polygons::tag_named(std::string_view name) {
    if (name.empty()) {
        return 0;
    }
    auto group = groups_.find(name);
    if (group == groups_.end()) {
        group = groups_.emplace(name, static_cast<std::int32_t>(groups_.size() + 1)).first;
        name_tag(group->second, name);
    }
    return group->second;
}

Mesh Polygons::finish() && {
    if (ends_.empty()) {
        fail_at(scanner_->path(), 0, "the file has no triangles or other surface faces");
    }
    if (std::cmp_greater_equal(highest_corner_, vertices())) {
        scanner_->fail(highest_mark_,
                       fmt::format("a face has a vertex beyond the {} in the file", vertices()));
    }
    const std::size_t triangles = corners_.size() - 2 * ends_.size();
    if (triangles > most_triangles) {
        fail_at(scanner_->path(), 0, fmt::format("there are over {} triangles", most_triangles));
    }
    const bool tagged = std::ranges::any_of(tags_, [](std::int32_t tag) { return tag != 0; });
    mesh_.triangles.reserve(triangles);
    std::size_t begin = 0;
    for (std::size_t face = 0; face < ends_.size(); begin = ends_[face++]) {
        const auto ring = std::span(corners_).subspan(begin, ends_[face] - begin);
        if (ring.size() == 3) {
            mesh_.triangles.push_back({ring[0], ring[1], ring[2]});
        } else {
            triangulate({ring.begin(), ring.end()}, mesh_);
        }
        if (triangles > ends_.size()) {
            mesh_.faces.resize(mesh_.triangles.size(), face);
        }
        if (tagged) {
            mesh_.tags.resize(mesh_.triangles.size(), tags_[face]);
        }
    }
    return std::move(mesh_);
}

} // namespace telar::io
