#pragma once

#include <telar/codelets/gravity/tree/cluster.hpp>
#include <telar/tasks/blocks/replicated.hpp>
#include <telar/tasks/gravity/stations.hpp>

namespace telar::gravity::tree {

/// The accuracy of expansions that makes a sum meet a tolerance.
Accuracy accuracy_for(double tolerance, int derivatives);

/// The orders that serve any densities.
class Orders {
public:
    explicit Orders(const Accuracy& accuracy);

    /// The lowest at a squared distance in radii, or one above the top order if none serves.
    int at(double distance2) const;
    /// The squared distance in radii from which the top order serves.
    double nearest() const { return reach_.back(); }

private:
    std::vector<double> reach_;
};

/// A binary tree of boxes, which is fine only where stations are near, and its tiles on every rank.
class Clusters {
public:
    /// A cluster is split while its prisms times the stations too near for it exceed `leaf_pairs`.
    Clusters(Runtime& runtime, std::size_t count, const std::function<Box(std::size_t)>& box,
             const Stations& stations, const Accuracy& accuracy, double leaf_pairs);

    /// Submits the moments of these densities, which are in the tree's order.
    void expand(Hints hints, const Tile<Term>& moments, const Tile<double>& densities) const;
    /// Submits the transpose, added to `result`.
    void contract(Hints hints, const Tile<double>& result, const Tile<Term>& duals) const;

    std::vector<Cluster> all;
    Buffer<std::uint32_t> order; ///< The caller's index of each sorted box.
    std::size_t terms = 0;       ///< Of all expansions.
    Replicated<Cluster> clusters;
    Replicated<Box> boxes;

private:
    /// Links the clusters, and returns them by rounds.
    std::vector<std::uint32_t> link();

    Runtime& runtime_;
    int top_order_;
    Rounds rounds_;
    Replicated<std::uint32_t> schedule_;
    Replicated<double> table_;
};

} // namespace telar::gravity::tree
