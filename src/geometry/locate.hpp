#pragma once

#include <telar/geometry/mesh.hpp>

#include <memory>

namespace telar {

enum class Side { outside, inside, surface };

struct Location {
    Side side = Side::outside;
    std::size_t triangle = 0; ///< The nearest one, for a point on the surface.
};

class TriangleTree;

/// Tells where points lie against a closed mesh, in O(log N) each. The mesh must outlive it.
class Locator {
public:
    explicit Locator(const Mesh& mesh);
    explicit Locator(Mesh&&) = delete;

    /// A point within 10⁻⁷ of the body's size from a triangle is on the surface.
    Location operator()(const Point& point) const;

private:
    const Mesh* mesh_;
    std::shared_ptr<const TriangleTree> tree_;
    double tolerance_ = 0;
};

} // namespace telar
