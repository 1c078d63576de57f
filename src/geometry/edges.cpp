#include <telar/geometry/edges.hpp>

#include <numeric>
#include <span>

namespace telar {
namespace {

/// A side, in the list of its lower vertex.
struct Use {
    std::uint32_t upper;
    std::uint32_t side;
};

void link(const Mesh& mesh, std::span<Use> uses, std::vector<std::uint32_t>& next) {
    std::ranges::sort(uses, {}, &Use::upper);
    for (auto first = uses.begin(); first != uses.end();) {
        const auto last = std::find_if(first, uses.end(),
                                       [&](const Use& use) { return use.upper != first->upper; });
        if (last - first > 2) {
            std::ranges::sort(first, last, {}, [&](const Use& use) {
                return std::pair(side_apex(mesh, use.side), use.side);
            });
        }
        for (std::uint32_t previous = last[-1].side; first != last; ++first) {
            next[previous] = first->side;
            previous = first->side;
        }
    }
}

} // namespace

std::vector<std::uint32_t> edge_rings(const Mesh& mesh) {
    const std::size_t sides = 3 * mesh.triangles.size();
    std::vector<std::uint32_t> cursor(mesh.vertices.size());
    for (const auto& [a, b, c] : mesh.triangles) {
        ++cursor[std::min(a, b)];
        ++cursor[std::min(b, c)];
        ++cursor[std::min(c, a)];
    }
    std::exclusive_scan(cursor.begin(), cursor.end(), cursor.begin(), std::uint32_t{0});
    std::vector<Use> uses(sides);
    std::uint32_t side = 0;
    for (const auto& [a, b, c] : mesh.triangles) {
        uses[cursor[std::min(a, b)]++] = {std::max(a, b), side++};
        uses[cursor[std::min(b, c)]++] = {std::max(b, c), side++};
        uses[cursor[std::min(c, a)]++] = {std::max(c, a), side++};
    }
    std::vector<std::uint32_t> next(sides);
    std::uint32_t begin = 0;
    for (const std::uint32_t end : cursor) {
        link(mesh, std::span(uses).subspan(begin, end - begin), next);
        begin = end;
    }
    return next;
}

} // namespace telar
