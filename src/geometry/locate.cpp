#include <telar/geometry/locate.hpp>
#include <telar/geometry/triangle_tree.hpp>

namespace telar {
namespace {

double distance(const Point& point, const std::array<Point, 3>& at) {
    const Vector3 normal = cross(vector(at[1]) - vector(at[0]), vector(at[2]) - vector(at[0]));
    bool over_face = true;
    double to_edges = Box::far;
    for (int corner = 0; corner < 3; ++corner) {
        const Vector3 edge = vector(at[(corner + 1) % 3]) - vector(at[corner]);
        const Vector3 offset = vector(point) - vector(at[corner]);
        const double along = std::clamp(dot(offset, edge) / dot(edge, edge), 0.0, 1.0);
        to_edges = std::min(to_edges, length(offset - along * edge));
        over_face = over_face && dot(cross(edge, offset), normal) > 0;
    }
    return over_face ? std::abs(dot(vector(point) - vector(at[0]), normal)) / length(normal)
                     : to_edges;
}

} // namespace

Locator::Locator(const Mesh& mesh)
    : mesh_(&mesh), tree_(std::make_shared<TriangleTree>(mesh)),
      tolerance_(tree_->resolution().relative(1e-7)) {}

Location Locator::operator()(const Point& point) const {
    const Box& whole = tree_->resolution().box;
    Box near;
    for (int axis = 0; axis < 3; ++axis) {
        near.low[axis] = point[axis] - tolerance_;
        near.high[axis] = point[axis] + tolerance_;
        const bool within =
            near.low[axis] <= whole.high[axis] && whole.low[axis] <= near.high[axis];
        if (!within) {
            return {};
        }
    }
    Location location;
    double nearest = tolerance_;
    tree_->visit_box(near, [&](std::uint32_t triangle) {
        const double gap = distance(point, mesh_->corners(triangle));
        if (gap <= nearest) {
            nearest = gap;
            location = {Side::surface, triangle};
        }
    });
    if (location.side != Side::surface && crossings(*mesh_, *tree_, point).size() % 2 == 1) {
        location.side = Side::inside;
    }
    return location;
}

} // namespace telar
