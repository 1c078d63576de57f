#pragma once

#include <telar/geometry/mesh.hpp>
#include <telar/geometry/vector.hpp>

#include <span>

namespace telar {

/// The lengths below which a mesh cannot tell points apart.
struct Resolution {
    explicit Resolution(const Mesh& mesh);

    /// This share of the size, but no less than the rounding of the coordinates.
    double relative(double share) const { return std::max(share * size, rounding); }
    /// Points this close are one, and faces this close touch.
    double contact() const { return relative(1e-12); }

    Box box;         ///< Of the vertices that triangles use.
    double size = 0; ///< The box's diagonal.
    double rounding = 0;
};

/// A hierarchy of boxes around the triangles of a mesh.
class TriangleTree {
public:
    explicit TriangleTree(const Mesh& mesh);

    const Resolution& resolution() const { return resolution_; }

    /// Calls `visit(triangle)` for those whose boxes meet `box`, and perhaps a few more.
    void visit_box(const Box& box, const auto& visit) const {
        if (!items_.empty()) {
            descend(0, bounds(box), visit);
        }
    }

    /// Calls `visit(triangle, other)` once for each pair whose boxes meet.
    void visit_pairs(const auto& visit) const {
        for (const Node& node : nodes_) {
            if (node.count == 0) {
                pairs(nodes_[node.first], nodes_[node.first + 1], visit);
            }
            for (std::uint32_t index = 1; index < node.count; ++index) {
                pairs(items_[node.first + index], items(node).first(index), visit);
            }
        }
    }

private:
    /// In single precision, about the centre. Rounding keeps order, so boxes that meet still do.
    struct Bounds {
        std::array<float, 3> low, high;

        bool meets(const Bounds& other) const {
            // One branch instead of six that cannot be predicted.
            float gap = -1;
            for (int axis = 0; axis < 3; ++axis) {
                gap = std::max({gap, low[axis] - other.high[axis], other.low[axis] - high[axis]});
            }
            return gap <= 0;
        }
        float girth() const { return high[0] - low[0] + high[1] - low[1] + high[2] - low[2]; }
        void include(const Bounds& other);
    };
    struct Item {
        Bounds bounds;
        std::uint32_t triangle;
    };
    /// A leaf has `count` items from `first`. Any other node has two children from `first`.
    struct Node {
        Bounds bounds;
        std::uint32_t first, count;
    };

    Bounds bounds(const Box& box) const;
    void build(std::size_t node, std::span<Item> items);
    std::span<const Item> items(const Node& leaf) const {
        return std::span(items_).subspan(leaf.first, leaf.count);
    }

    // NOLINTBEGIN(misc-no-recursion): the depth is logarithmic
    void descend(std::uint32_t index, const Bounds& query, const auto& visit) const {
        const Node& node = nodes_[index];
        if (!node.bounds.meets(query)) {
            return;
        }
        if (node.count == 0) {
            descend(node.first, query, visit);
            descend(node.first + 1, query, visit);
            return;
        }
        for (const Item& item : items(node)) {
            if (item.bounds.meets(query)) {
                visit(item.triangle);
            }
        }
    }

    static void pairs(const Item& item, std::span<const Item> others, const auto& visit) {
        for (const Item& other : others) {
            if (item.bounds.meets(other.bounds)) {
                visit(item.triangle, other.triangle);
            }
        }
    }

    void pairs(const Node& a, const Node& b, const auto& visit) const {
        if (!a.bounds.meets(b.bounds)) {
            return;
        }
        if (a.count > 0 && b.count > 0) {
            for (const Item& item : items(a)) {
                if (item.bounds.meets(b.bounds)) {
                    pairs(item, items(b), visit);
                }
            }
        } else if (b.count > 0 || (a.count == 0 && a.bounds.girth() > b.bounds.girth())) {
            pairs(nodes_[a.first], b, visit);
            pairs(nodes_[a.first + 1], b, visit);
        } else {
            pairs(a, nodes_[b.first], visit);
            pairs(a, nodes_[b.first + 1], visit);
        }
    }
    // NOLINTEND(misc-no-recursion)

    Resolution resolution_;
    std::vector<Item> items_;
    std::vector<Node> nodes_;
};

/// The triangles that the ray from `start` along +x passes through. A ray through an edge or a
/// vertex is taken to pass just beside it, so the count's parity is exact on a closed mesh.
std::vector<std::uint32_t> crossings(const Mesh& mesh, const TriangleTree& tree,
                                     const Point& start);

} // namespace telar
