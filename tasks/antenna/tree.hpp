#pragma once

#include <telar/tasks/antenna/end.hpp>
#include <telar/tasks/blocks/waves/multipole.hpp>

namespace telar::antenna {

/// A tree whose leaves all have this side.
Octree tree_of(const Crew& crew, std::span<const Point> sources, std::span<const Point> targets,
               double leaf);

/// Joins one end, whose rows are in a tree's order, to the plane waves of that tree's leaves.
template <class T>
class Leaves {
public:
    /// `role` is `&Cell::sources` or `&Cell::targets`.
    Leaves(const End<T>& end, const Octree& tree, Run Cell::* role);

    /// Writes the outgoing waves of all levels: those of the dipoles, and zeros above the leaves.
    void send(const waves::Multipole<T>& multipole) const;
    /// Writes the end's fields from the leaves' incoming waves, times the gain.
    void receive(const waves::Multipole<T>& multipole, double gain) const;

    std::vector<Run> members; ///< Of each leaf.

private:
    const End<T>& end_;
    Replicated<Run> members_;
    Replicated<Place<T>> places_;
    std::vector<Share> shares_;
};

} // namespace telar::antenna
