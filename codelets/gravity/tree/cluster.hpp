#pragma once

#include <telar/codelets/blocks/laplace/harmonics.hpp>

namespace telar::gravity::tree {

namespace harmonics = laplace::harmonics;
using harmonics::Term;

/// A run of the sorted prisms. Clusters are numbered depth first, so the first of two children
/// follows its parent.
struct Cluster {
    Point centre;
    double radius;     ///< Of a sphere that holds the whole prisms.
    std::size_t terms; ///< Where its expansion starts.
    std::uint32_t first, count;
    std::uint32_t next; ///< The cluster after its descendants.
    std::uint32_t parent;
    int order; ///< Lower than the top order only where that is enough for every station.
    bool leaf;

    TELAR_PORTABLE harmonics::Step step_to(const Cluster& above) const {
        const auto along = [&](int axis) {
            return (above.centre[axis] - centre[axis]) / above.radius;
        };
        return {{along(0), along(1), along(2)}, radius / above.radius};
    }
};

inline constexpr int most_depth = 96;

/// A list of the clusters, cut into rounds: the leaves, and then those whose children are done.
struct Rounds {
    int count = 0;
    std::array<std::uint32_t, most_depth + 2> starts{};
};

/// When an expansion is good enough.
struct Accuracy {
    double error;    ///< Allowed, over the field of the cluster's strongest degree.
    int derivatives; ///< Of the potential.
    int top_order;

    /// The squared distance, in radii, beyond which a degree of this relative power can be left
    /// out. Nearer than 1.3 radii the powers that are known say too little of the rest.
    TELAR_PORTABLE double reach(int degree, double power = 1) const {
        const double growth = (degree + 1) * (derivatives == 2 ? (degree + 2) / 2.0 : 1);
        return std::max(1.7, std::pow(power * growth / error, 2.0 / degree));
    }
};

/// From a cluster's centre to some stations.
template <class V>
struct Ray {
    TELAR_PORTABLE Ray(const Point& centre, const std::array<V, 3>& station)
        : offset{station[0] - V(centre[0]), station[1] - V(centre[1]), station[2] - V(centre[2])},
          distance2(offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2]) {}

    std::array<V, 3> offset;
    V distance2;
};

} // namespace telar::gravity::tree
