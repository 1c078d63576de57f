#include <telar/geometry/edges.hpp>
#include <telar/geometry/repair.hpp>
#include <telar/geometry/repair/steps.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/core.h>

namespace telar {
namespace {

using namespace repair;
using Indices = std::vector<std::uint32_t>;

/// Gaps up to these shares of the size are closed, the narrowest first and only while the surface
/// is open, so that true short edges survive. The widest covers files with six digits.
constexpr std::array gaps{1e-7, 1e-6, 1e-5};
/// Keeps the fourth powers of lengths finite.
constexpr double largest_coordinate = 1e30;
constexpr std::size_t examples_shown = 5;

std::string spell(const Point& at) {
    return fmt::format("({:.9g}, {:.9g}, {:.9g})", at[0], at[1], at[2]);
}

Point centroid(const Mesh& mesh, std::size_t triangle) {
    const auto [a, b, c] = mesh.corners(triangle);
    return point(1.0 / 3 * (vector(a) + vector(b) + vector(c)));
}

std::string face_at(const Mesh& mesh, std::size_t triangle) {
    return fmt::format("face {} at {}", mesh.face(triangle), spell(centroid(mesh, triangle)));
}

/// Counts the places that have one fault, and describes the first few.
class Faults {
public:
    void add(const auto& describe) {
        if (++count_ <= examples_shown) {
            examples_ += "\n  " + describe();
        }
    }

    void refuse(std::string_view cause) const {
        if (count_ > 0) {
            throw InputError(fmt::format("{}. In {} place{}, with faces counted from 0:{}{}", cause,
                                         count_, count_ == 1 ? "" : "s", examples_,
                                         count_ > examples_shown ? "\n  ..." : ""));
        }
    }

private:
    std::size_t count_ = 0;
    std::string examples_;
};

void check_numbers(const Mesh& mesh) {
    const std::size_t count = mesh.triangles.size();
    if (count == 0 || count > most_triangles) {
        throw InputError(
            fmt::format("the mesh has {} triangles; it needs 4 to {}", count, most_triangles));
    }
    if ((!mesh.tags.empty() && mesh.tags.size() != count) ||
        (!mesh.faces.empty() && mesh.faces.size() != count)) {
        throw InputError(fmt::format("the mesh has {} triangles, but {} tags and {} face numbers",
                                     count, mesh.tags.size(), mesh.faces.size()));
    }
    const auto sound = [](double value) { return std::abs(value) <= largest_coordinate; };
    for (std::size_t triangle = 0; triangle < count; ++triangle) {
        for (const std::uint32_t vertex : mesh.triangles[triangle]) {
            if (vertex >= mesh.vertices.size()) {
                throw InputError(fmt::format("face {} has vertex {}, and there are only {}",
                                             mesh.face(triangle), vertex, mesh.vertices.size()));
            }
            if (!std::ranges::all_of(mesh.vertices[vertex], sound)) {
                throw InputError(fmt::format(
                    "face {} has a corner at {}; coordinates must be within ±{}",
                    mesh.face(triangle), spell(mesh.vertices[vertex]), largest_coordinate));
            }
        }
    }
}

/// Drops collapsed and repeated triangles, and returns the edge rings of the rest.
Indices connect(Mesh& mesh, Repairs& repairs) {
    repairs.degenerate_faces += drop_collapsed(mesh);
    if (mesh.triangles.empty()) {
        throw InputError("no face of the mesh has an area");
    }
    Indices next = edge_rings(mesh);
    std::vector<bool> repeated(mesh.triangles.size());
    for (std::size_t side = 0; side < next.size(); ++side) {
        if (next[side] > side && side_apex(mesh, side) == side_apex(mesh, next[side])) {
            repeated[next[side] / 3] = true;
        }
    }
    const std::size_t dropped = drop_triangles(mesh, repeated);
    repairs.duplicate_faces += dropped;
    if (dropped > 0) {
        next = edge_rings(mesh);
    }
    return next;
}

/// Welds and drops. Returns the edge rings of the result.
Indices mend(Mesh& mesh, Repairs& repairs) {
    const Resolution resolution(mesh);
    repairs.welded_vertices = weld(mesh, used_vertices(mesh), resolution.contact());
    Indices next = connect(mesh, repairs);
    for (const double gap : gaps) {
        std::vector<bool> on_rim;
        for (std::size_t side = 0; side < next.size(); ++side) {
            if (next[side] == side) {
                on_rim.resize(mesh.vertices.size());
                on_rim[side_start(mesh, side)] = on_rim[side_end(mesh, side)] = true;
            }
        }
        if (on_rim.empty()) {
            break;
        }
        repairs.welded_vertices += weld(mesh, on_rim, resolution.relative(gap));
        next = connect(mesh, repairs);
    }
    constexpr int most_rounds = 50;
    for (int round = 0; remove_degenerate(mesh, resolution, repairs); ++round) {
        if (round == most_rounds) {
            throw InputError(
                "the mesh has faces of no area that cannot be taken out; mesh it anew");
        }
        next = connect(mesh, repairs);
    }
    repairs.unused_vertices = drop_unused_vertices(mesh) - repairs.welded_vertices;
    return next;
}

void check_manifold(const Mesh& mesh, const Indices& next) {
    Faults open;
    Faults crowded;
    std::vector<bool> seen(next.size());
    for (std::uint32_t side = 0; side < next.size(); ++side) {
        if ((next[side] != side && next[next[side]] == side) || seen[side]) {
            continue;
        }
        std::string faces;
        for (std::size_t on = side, count = 0; !seen[on]; on = next[on], ++count) {
            seen[on] = true;
            if (count < examples_shown) {
                faces += (count == 0 ? "" : ", ") + std::to_string(mesh.face(on / 3));
            }
        }
        (next[side] == side ? open : crowded).add([&] {
            return fmt::format("face{} {}: the edge from {} to {}", next[side] == side ? "" : "s",
                               faces, spell(mesh.vertices[side_start(mesh, side)]),
                               spell(mesh.vertices[side_end(mesh, side)]));
        });
    }
    crowded.refuse("the surface is not manifold: more than two faces share an edge");
    open.refuse("the surface has a hole or is an open sheet: an edge has only one face");
}

struct Components {
    Indices of_triangle;
    Indices first_triangle;
};

/// Walks each component, turning neighbours to agree, and then all of it if its volume is negative.
Components orient(Mesh& mesh, const Indices& twin, Repairs& repairs) {
    constexpr std::uint32_t unseen = -1;
    const std::size_t count = mesh.triangles.size();
    Components components{Indices(count, unseen), {}};
    std::vector<bool> turned(count);
    std::vector<bool> inward;
    Indices stack;
    for (std::uint32_t seed = 0; seed < count; ++seed) {
        if (components.of_triangle[seed] != unseen) {
            continue;
        }
        components.of_triangle[seed] = components.first_triangle.size();
        components.first_triangle.push_back(seed);
        // About a point of the component, so that nothing cancels far from the origin.
        const Vector3 origin = vector(mesh.corners(seed)[0]);
        double volume = 0;
        for (stack.assign(1, seed); !stack.empty();) {
            const std::size_t triangle = stack.back();
            stack.pop_back();
            const auto [a, b, c] = mesh.corners(triangle);
            volume += (turned[triangle] ? -1 : 1) *
                      dot(vector(a) - origin, cross(vector(b) - vector(a), vector(c) - vector(a)));
            for (std::size_t side = 3 * triangle; side < 3 * triangle + 3; ++side) {
                const std::uint32_t neighbour = twin[side] / 3;
                const bool turn =
                    turned[triangle] != (side_start(mesh, side) == side_start(mesh, twin[side]));
                if (components.of_triangle[neighbour] == unseen) {
                    components.of_triangle[neighbour] = components.of_triangle[seed];
                    turned[neighbour] = turn;
                    stack.push_back(neighbour);
                } else if (turned[neighbour] != turn) {
                    throw InputError("the surface is one-sided, so it intersects itself; see " +
                                     face_at(mesh, neighbour));
                }
            }
        }
        inward.push_back(volume < 0);
    }
    for (std::size_t triangle = 0; triangle < count; ++triangle) {
        if (turned[triangle] != inward[components.of_triangle[triangle]]) {
            std::swap(mesh.triangles[triangle][1], mesh.triangles[triangle][2]);
            ++repairs.flipped_faces;
        }
    }
    repairs.components = inward.size();
    return components;
}

void check_intersections(const Mesh& mesh, const TriangleTree& tree) {
    const double contact = tree.resolution().contact();
    Faults faults;
    tree.visit_pairs([&](std::uint32_t a, std::uint32_t b) {
        if (intersect(mesh, a, b, contact)) {
            faults.add([&] {
                return face_at(mesh, std::min(a, b)) + " and " + face_at(mesh, std::max(a, b));
            });
        }
    });
    faults.refuse("the surface intersects itself: two faces cross or touch");
}

/// As no surfaces cross, one point of a component tells where all of it is.
void check_nesting(const Mesh& mesh, const TriangleTree& tree, const Components& components) {
    Faults faults;
    for (const std::uint32_t first : components.first_triangle) {
        std::map<std::uint32_t, int> crossed;
        for (const std::uint32_t triangle : crossings(mesh, tree, centroid(mesh, first))) {
            ++crossed[components.first_triangle[components.of_triangle[triangle]]];
        }
        crossed.erase(first);
        const auto around =
            std::ranges::find_if(crossed, [](const auto& body) { return body.second % 2 == 1; });
        if (around != crossed.end()) {
            faults.add([&] {
                return fmt::format("the body of {} is inside that of {}", face_at(mesh, first),
                                   face_at(mesh, around->first));
            });
        }
    }
    faults.refuse("bodies are nested: keep only the outer surface");
}

std::size_t count_slivers(const Mesh& mesh) {
    std::size_t count = 0;
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        const auto [a, b, c] = mesh.corners(triangle);
        const Vector3 u = vector(b) - vector(a);
        const Vector3 v = vector(c) - vector(a);
        const double longest_squared = std::max({dot(u, u), dot(v, v), dot(u - v, u - v)});
        count += length(cross(u, v)) < sliver_ratio * longest_squared ? 1 : 0;
    }
    return count;
}

} // namespace

Repairs close_surface(Mesh& mesh) {
    check_numbers(mesh);
    Repairs repairs;
    Indices next = mend(mesh, repairs);
    check_manifold(mesh, next);
    const Components components = orient(mesh, next, repairs);
    next = Indices(); // makes room for the tree
    const TriangleTree tree(mesh);
    check_intersections(mesh, tree);
    check_nesting(mesh, tree, components);
    repairs.slivers = count_slivers(mesh);
    return repairs;
}

} // namespace telar
