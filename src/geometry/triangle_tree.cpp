#include <telar/geometry/triangle_tree.hpp>

namespace telar {
namespace {

constexpr std::size_t leaf_size = 8;

/// Twice the area of (0, a, b) seen along x. Kahan's determinant gets its sign exactly.
double area_seen(const Vector3& a, const Vector3& b) {
    const double product = a.z * b.y;
    return std::fma(a.y, b.z, -product) + std::fma(-a.z, b.y, product);
}

/// The sign of that area once the ray has moved by (ε, ε²), which settles every tie.
int turn(double area, const Vector3& a, const Vector3& b) {
    for (const double term : {area, a.z - b.z, b.y - a.y}) {
        if (term != 0) {
            return term > 0 ? 1 : -1;
        }
    }
    return 0;
}

} // namespace

Resolution::Resolution(const Mesh& mesh) {
    if (mesh.triangles.empty()) {
        return;
    }
    for (const Triangle& triangle : mesh.triangles) {
        for (const std::uint32_t vertex : triangle) {
            box.include(mesh.vertices[vertex]);
        }
    }
    size = length(vector(box.high) - vector(box.low));
    rounding = 4 * std::numeric_limits<double>::epsilon() *
               std::max(length(vector(box.low)), length(vector(box.high)));
}

void TriangleTree::Bounds::include(const Bounds& other) {
    for (int axis = 0; axis < 3; ++axis) {
        low[axis] = std::min(low[axis], other.low[axis]);
        high[axis] = std::max(high[axis], other.high[axis]);
    }
}

TriangleTree::Bounds TriangleTree::bounds(const Box& box) const {
    const double scale = resolution_.size > 0 ? 1 / resolution_.size : 1;
    const double margin = resolution_.contact();
    Bounds result{};
    for (int axis = 0; axis < 3; ++axis) {
        const double centre = resolution_.box.centre(axis);
        result.low[axis] = static_cast<float>((box.low[axis] - centre - margin) * scale);
        result.high[axis] = static_cast<float>((box.high[axis] - centre + margin) * scale);
    }
    return result;
}

TriangleTree::TriangleTree(const Mesh& mesh) : resolution_(mesh) {
    items_.reserve(mesh.triangles.size());
    for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        Box box;
        for (const Point& corner : mesh.corners(triangle)) {
            box.include(corner);
        }
        items_.push_back({bounds(box), triangle});
    }
    if (!items_.empty()) {
        nodes_.reserve(items_.size() / 2);
        nodes_.emplace_back();
        build(0, items_);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is logarithmic
void TriangleTree::build(std::size_t node, std::span<Item> items) {
    // Boxes are tight at the leaves. Above them a sample is enough to choose the cut.
    const std::size_t stride = items.size() / (2 * leaf_size) + 1;
    Bounds around = items.front().bounds;
    for (std::size_t index = stride; index < items.size(); index += stride) {
        around.include(items[index].bounds);
    }
    if (items.size() <= leaf_size) {
        nodes_[node] = {around, static_cast<std::uint32_t>(items.data() - items_.data()),
                        static_cast<std::uint32_t>(items.size())};
        return;
    }
    const int axis = std::ranges::max(
        {0, 1, 2}, {}, [&](int along) { return around.high[along] - around.low[along]; });
    const auto position = [axis](const Item& item) {
        return item.bounds.low[axis] + item.bounds.high[axis];
    };
    const float middle = around.low[axis] + around.high[axis];
    std::size_t left = 0;
    for (Item& item : items) { // a partition with no branch to mispredict
        const bool before = position(item) < middle;
        std::swap(item, items[left]);
        left += static_cast<std::size_t>(before);
    }
    // The median bounds the depth where the middle would not.
    if (std::min(left, items.size() - left) <= items.size() / 8) {
        left = items.size() / 2;
        std::ranges::nth_element(items, items.subspan(left).begin(), {}, position);
    }
    const auto child = static_cast<std::uint32_t>(nodes_.size());
    nodes_.resize(child + 2);
    build(child, items.first(left));
    build(child + 1, items.subspan(left));
    nodes_[node] = {nodes_[child].bounds, child, 0};
    nodes_[node].bounds.include(nodes_[child + 1].bounds);
}

std::vector<std::uint32_t> crossings(const Mesh& mesh, const TriangleTree& tree,
                                     const Point& start) {
    std::vector<std::uint32_t> crossed;
    tree.visit_box({start, {Box::far, start[1], start[2]}}, [&](std::uint32_t triangle) {
        const std::array<Point, 3> at = mesh.corners(triangle);
        int turns = 0;
        double ahead = 0;
        for (int corner = 0; corner < 3; ++corner) {
            const Vector3 a = vector(at[(corner + 1) % 3]) - vector(start);
            const Vector3 b = vector(at[(corner + 2) % 3]) - vector(start);
            const double weight = area_seen(a, b);
            turns += turn(weight, a, b);
            ahead += weight * (at[corner][0] - start[0]);
        }
        if (std::abs(turns) == 3 && ahead * turns > 0) {
            crossed.push_back(triangle);
        }
    });
    return crossed;
}

} // namespace telar
