#pragma once

#include <telar/geometry/cell.hpp>
#include <telar/geometry/lists.hpp>

#include <bit>
#include <span>
#include <vector>

namespace telar {

/// An adaptive tree over sources, which have a size, and targets, which are points.
struct Octree {
    struct Shape {
        /// Some level has this side, and all cells above it are split.
        double side = 0;
        /// Below it a cell is split while its neighbourhood has more sources times targets than the
        /// square of this. Judging the neighbourhood keeps large leaves away from crowded cells.
        double crowd = std::numeric_limits<double>::infinity();
        /// A source goes no deeper than the last level where its radius is at most so many sides.
        double overhang = 0.3;
    };

    struct Level {
        Lattice lattice;
        Buffer<Cell> cells{};              ///< In Morton order.
        Lists<std::uint32_t> neighbours{}; ///< The cells that touch each, and itself.
        std::size_t far_pairs = 0;         ///< Cells that do not touch, though their parents do.
        std::size_t own_sources = 0;
        std::size_t leaf_targets = 0;
        double largest_radius = 0; ///< Of its own sources.
    };

    /// `sources` and `targets` may be the same array, which is then sorted once.
    Octree(std::span<const Point> sources, std::span<const float> radii,
           std::span<const Point> targets, const Shape& shape, const Crew& crew = {});

    std::vector<Level> levels;
    Buffer<std::uint32_t> source_order; ///< The caller's index at each of the tree's places.
    Buffer<std::uint32_t> target_order;
};

using Offset = std::array<std::int32_t, 3>;

inline Offset offset(const Cell& target, const Cell& source) {
    return {target.at[0] - source.at[0], target.at[1] - source.at[1], target.at[2] - source.at[2]};
}
inline bool touching(const Offset& offset) {
    return std::max({std::abs(offset[0]), std::abs(offset[1]), std::abs(offset[2])}) <= 1;
}

// A multipole method that starts at level `top` joins each source to each target exactly once,
// through one of these two.

/// Calls `visit(source)` for each cell of the same level whose sources reach this cell's targets
/// through their expansion.
template <class Visit>
void for_each_far(const Octree& tree, std::size_t top, std::size_t level, const Cell& target,
                  Visit visit) {
    const Buffer<Cell>& cells = tree.levels[level].cells;
    const auto among = [&](std::uint32_t first, std::size_t count) {
        for (std::uint32_t source = first; source < first + count; ++source) {
            if (cells[source].sources.size() > 0 && !touching(offset(target, cells[source]))) {
                visit(source);
            }
        }
    };
    if (target.targets.size() > 0 && level == top) {
        among(0, cells.size());
    } else if (target.targets.size() > 0) {
        const Octree::Level& above = tree.levels[level - 1];
        for (const std::uint32_t uncle : above.neighbours[target.parent]) {
            among(above.cells[uncle].first_child, std::popcount(above.cells[uncle].children));
        }
    }
}

/// Appends the sources that reach a leaf's targets directly.
void append_near(const Octree& tree, std::size_t top, std::size_t level, std::uint32_t leaf,
                 std::vector<Run>& runs);

} // namespace telar
