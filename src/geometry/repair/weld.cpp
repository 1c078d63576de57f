#include <telar/geometry/repair/steps.hpp>

#include <numeric>

namespace telar::repair {

Merger::Merger(std::size_t vertices) : parent_(vertices) {
    std::iota(parent_.begin(), parent_.end(), 0);
}

std::uint32_t Merger::root(std::uint32_t vertex) {
    while (parent_[vertex] != vertex) {
        parent_[vertex] = parent_[parent_[vertex]];
        vertex = parent_[vertex];
    }
    return vertex;
}

void Merger::join(std::uint32_t a, std::uint32_t b) {
    a = root(a);
    b = root(b);
    parent_[std::max(a, b)] = std::min(a, b);
    joined_ += a != b ? 1 : 0;
}

std::size_t Merger::apply(Mesh& mesh) {
    if (joined_ > 0) {
        for (Triangle& triangle : mesh.triangles) {
            triangle = {root(triangle[0]), root(triangle[1]), root(triangle[2])};
        }
    }
    return joined_;
}

std::size_t weld(Mesh& mesh, const std::vector<bool>& chosen, double tolerance) {
    // Close points are close along any line. No model has a flat face square to this one, so few
    // others lie between them.
    constexpr Vector3 direction{0.4483712906, 0.5910427318, 0.6705458913};
    const Vector3 origin = vector(mesh.vertices[mesh.triangles.front()[0]]);
    struct Projected {
        double along;
        std::uint32_t vertex;
    };
    std::vector<Projected> line;
    line.reserve(chosen.size());
    for (std::uint32_t vertex = 0; vertex < chosen.size(); ++vertex) {
        if (chosen[vertex]) {
            line.push_back({dot(vector(mesh.vertices[vertex]) - origin, direction), vertex});
        }
    }
    std::ranges::sort(line, {}, &Projected::along);
    Merger merger(mesh.vertices.size());
    for (auto one = line.begin(); one != line.end(); ++one) {
        for (auto other = one + 1; other != line.end() && other->along - one->along <= tolerance;
             ++other) {
            const double gap =
                length(vector(mesh.vertices[one->vertex]) - vector(mesh.vertices[other->vertex]));
            if (gap <= tolerance) {
                merger.join(one->vertex, other->vertex);
            }
            if (gap == 0) {
                break; // the copy will find the rest
            }
        }
    }
    return merger.apply(mesh);
}

std::vector<bool> used_vertices(const Mesh& mesh) {
    std::vector<bool> used(mesh.vertices.size());
    for (const auto& [a, b, c] : mesh.triangles) {
        used[a] = used[b] = used[c] = true;
    }
    return used;
}

std::size_t drop_unused_vertices(Mesh& mesh) {
    const std::vector<bool> used = used_vertices(mesh);
    std::vector<std::uint32_t> renumbered(used.size());
    std::uint32_t kept = 0;
    for (std::size_t vertex = 0; vertex < used.size(); ++vertex) {
        if (used[vertex]) {
            mesh.vertices[kept] = mesh.vertices[vertex];
            renumbered[vertex] = kept++;
        }
    }
    if (kept < used.size()) {
        mesh.vertices.resize(kept);
        mesh.vertices.shrink_to_fit();
        for (Triangle& triangle : mesh.triangles) {
            triangle = {renumbered[triangle[0]], renumbered[triangle[1]], renumbered[triangle[2]]};
        }
    }
    return used.size() - kept;
}

} // namespace telar::repair
