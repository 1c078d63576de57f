#include <telar/geometry/edges.hpp>
#include <telar/geometry/repair/steps.hpp>

#include <numeric>
#include <optional>

namespace telar::repair {
namespace {

/// A triangle of no area. A needle has a side of no length. Any other is a cap: its apex lies on
/// its longest side, where it closes a T-junction.
struct Flat {
    bool needle = false;
    std::size_t side = 0; ///< A needle's shortest, a cap's longest.
    double length = 0;
};

std::optional<Flat> flat(const Mesh& mesh, std::size_t triangle, const Resolution& resolution) {
    const auto [a, b, c] = mesh.corners(triangle);
    const std::array sides{vector(b) - vector(a), vector(c) - vector(b), vector(a) - vector(c)};
    const std::array lengths{length(sides[0]), length(sides[1]), length(sides[2])};
    const double longest = std::ranges::max(lengths);
    // Single precision leaves a flat triangle about 10⁻⁷ of the body high. The second bound spares
    // one that is merely small.
    const double height =
        std::max(std::min(1e-7 * resolution.size, 1e-4 * longest), resolution.contact());
    if (length(cross(sides[0], sides[1])) > height * longest) {
        return std::nullopt;
    }
    const bool needle = std::ranges::min(lengths) <= 2 * height;
    const auto* const side =
        needle ? std::ranges::min_element(lengths) : std::ranges::max_element(lengths);
    return Flat{needle, 3 * triangle + (side - lengths.data()), *side};
}

/// Removes caps one by one, and keeps track of the sides around them as it does.
class CapRemover {
public:
    CapRemover(Mesh& mesh, std::span<const Flat> caps)
        : mesh_(mesh), on_cap_(mesh.vertices.size()), dropped_(mesh.triangles.size()) {
        number_faces(mesh);
        for (const Flat& cap : caps) {
            for (const std::uint32_t vertex : mesh.triangles[cap.side / 3]) {
                on_cap_[vertex] = true;
            }
        }
        for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
            enter(triangle);
        }
    }

    /// The triangle across the long side is cut at the cap's apex, and one half takes the cap's
    /// place. A cap with no single such neighbour closes nothing, and just goes.
    void remove(std::size_t side) {
        const std::size_t cap = side / 3;
        const std::uint32_t middle = side_apex(mesh_, side);
        leave(cap);
        if (sides_.count(edge(side)) != 1) {
            dropped_[cap] = true;
            return;
        }
        const std::size_t across = sides_.find(edge(side))->second;
        const std::size_t neighbour = across / 3;
        leave(neighbour);
        mesh_.triangles[cap] = {middle, side_end(mesh_, across), side_apex(mesh_, across)};
        mesh_.triangles[neighbour][(across + 1) % 3] = middle;
        mesh_.faces[cap] = mesh_.faces[neighbour];
        if (!mesh_.tags.empty()) {
            mesh_.tags[cap] = mesh_.tags[neighbour];
        }
        enter(cap);
        enter(neighbour);
    }

    const std::vector<bool>& dropped() const { return dropped_; }

private:
    using Edge = std::pair<std::uint32_t, std::uint32_t>;

    Edge edge(std::size_t side) const {
        return std::minmax({side_start(mesh_, side), side_end(mesh_, side)});
    }

    void enter(std::size_t triangle) {
        for (std::size_t side = 3 * triangle; side < 3 * triangle + 3; ++side) {
            if (on_cap_[side_start(mesh_, side)] || on_cap_[side_end(mesh_, side)]) {
                sides_.emplace(edge(side), side);
            }
        }
    }

    void leave(std::size_t triangle) {
        for (std::size_t side = 3 * triangle; side < 3 * triangle + 3; ++side) {
            const auto [first, last] = sides_.equal_range(edge(side));
            const auto own =
                std::find_if(first, last, [&](const auto& entry) { return entry.second == side; });
            if (own != last) {
                sides_.erase(own);
            }
        }
    }

    Mesh& mesh_;
    std::vector<bool> on_cap_;
    std::vector<bool> dropped_;
    std::multimap<Edge, std::size_t> sides_;
};

} // namespace

void number_faces(Mesh& mesh) {
    if (mesh.faces.empty()) {
        mesh.faces.resize(mesh.triangles.size());
        std::iota(mesh.faces.begin(), mesh.faces.end(), 0);
    }
}

std::size_t drop_triangles(Mesh& mesh, const std::vector<bool>& dropped) {
    const auto count = static_cast<std::size_t>(std::count(dropped.begin(), dropped.end(), true));
    const auto compact = [&](auto& values) {
        std::size_t kept = 0;
        for (std::size_t index = 0; index < values.size(); ++index) {
            if (!dropped[index]) {
                values[kept++] = values[index];
            }
        }
        values.resize(kept);
    };
    if (count > 0) {
        number_faces(mesh);
        compact(mesh.triangles);
        compact(mesh.tags);
        compact(mesh.faces);
    }
    return count;
}

std::size_t drop_collapsed(Mesh& mesh) {
    std::vector<bool> collapsed(mesh.triangles.size());
    for (std::size_t triangle = 0; triangle < collapsed.size(); ++triangle) {
        const auto& [a, b, c] = mesh.triangles[triangle];
        if (a == b || b == c || c == a) {
            collapsed[triangle] = true;
        }
    }
    return drop_triangles(mesh, collapsed);
}

bool remove_degenerate(Mesh& mesh, const Resolution& resolution, Repairs& repairs) {
    std::vector<Flat> needles;
    std::vector<Flat> caps;
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        if (const auto found = flat(mesh, triangle, resolution)) {
            (found->needle ? needles : caps).push_back(*found);
        }
    }
    if (!needles.empty()) {
        Merger merger(mesh.vertices.size());
        for (const Flat& needle : needles) {
            merger.join(side_start(mesh, needle.side), side_end(mesh, needle.side));
        }
        repairs.welded_vertices += merger.apply(mesh);
        return true;
    }
    if (caps.empty()) {
        return false;
    }
    // Where caps lie on one another, only the longest has a true triangle across its long side.
    std::ranges::stable_sort(caps, std::greater{}, &Flat::length);
    CapRemover remover(mesh, caps);
    for (const Flat& cap : caps) {
        const auto still = flat(mesh, cap.side / 3, resolution);
        if (still && !still->needle) {
            remover.remove(still->side);
            ++repairs.degenerate_faces;
        }
    }
    drop_triangles(mesh, remover.dropped());
    return true;
}

} // namespace telar::repair
