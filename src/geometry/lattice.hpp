#pragma once

// Where the blocks of an adaptive mesh lie: on a box, or on the six panels of a cubed sphere.

#include <telar/geometry/box.hpp>
#include <telar/runtime/portable.hpp>

#include <algorithm>
#include <numbers>

namespace telar::amr {

/// Along an axis that a problem lacks, an index is 0 and a size is 1.
using Int3 = std::array<int, 3>;

/// The cells from `low` up to, and without, `high`.
struct Cuboid {
    Int3 low{0, 0, 0};
    Int3 high{1, 1, 1};

    TELAR_PORTABLE static constexpr Cuboid cube(int dimensions, int from, int to) {
        return {{from, dimensions > 1 ? from : 0, dimensions > 2 ? from : 0},
                {to, dimensions > 1 ? to : 1, dimensions > 2 ? to : 1}};
    }
    TELAR_PORTABLE constexpr int size(int axis) const { return high[axis] - low[axis]; }
    TELAR_PORTABLE constexpr int cells() const { return size(0) * size(1) * size(2); }
    TELAR_PORTABLE constexpr Cuboid along(int axis, int from, int to) const {
        Cuboid other = *this;
        other.low[axis] = from;
        other.high[axis] = to;
        return other;
    }
    /// With x fastest.
    TELAR_PORTABLE constexpr Int3 cell(int index) const {
        return {low[0] + index % size(0), low[1] + index / size(0) % size(1),
                low[2] + index / (size(0) * size(1))};
    }
    TELAR_PORTABLE constexpr int index(const Int3& cell) const {
        return cell[0] - low[0] + size(0) * (cell[1] - low[1] + size(1) * (cell[2] - low[2]));
    }
    /// Calls `visit(cell, index)`, in order.
    void each(const auto& visit) const {
        int index = 0;
        for (int z = low[2]; z < high[2]; ++z) {
            for (int y = low[1]; y < high[1]; ++y) {
                for (int x = low[0]; x < high[0]; ++x) {
                    visit(Int3{x, y, z}, index++);
                }
            }
        }
    }
    /// The least cuboid that holds both.
    TELAR_PORTABLE constexpr Cuboid with(const Cuboid& other) const {
        Cuboid both;
        unroll<3>([&](int axis) {
            both.low[axis] = std::min(low[axis], other.low[axis]);
            both.high[axis] = std::max(high[axis], other.high[axis]);
        });
        return both;
    }
    /// Its part in the block that lies `step` blocks away. A size may be 0 or less.
    TELAR_PORTABLE constexpr Cuboid within(const Int3& step, int side) const {
        Cuboid part;
        unroll<3>([&](int axis) {
            part.low[axis] = std::max(low[axis], step[axis] * side);
            part.high[axis] = std::min(high[axis], (step[axis] + 1) * side);
        });
        return part;
    }
    TELAR_PORTABLE constexpr bool empty() const {
        return size(0) <= 0 || size(1) <= 0 || size(2) <= 0;
    }
};

TELAR_PORTABLE constexpr int power(int base, int dimensions) {
    return base * (dimensions > 1 ? base : 1) * (dimensions > 2 ? base : 1);
}

/// A block's place on the lattice of its level. It covers one tile, which is half of its parent
/// along each axis.
struct Key {
    int panel = 0;
    Int3 at{};

    bool operator==(const Key& other) const { // comparing the arrays would call memcmp
        return ((panel ^ other.panel) | (at[0] ^ other.at[0]) | (at[1] ^ other.at[1]) |
                (at[2] ^ other.at[2])) == 0;
    }
    Key parent() const { return {panel, {at[0] >> 1, at[1] >> 1, at[2] >> 1}}; }
    /// Bit a of the tile is its half along axis a.
    Key child(int tile) const {
        return {panel, {2 * at[0] + tile % 2, 2 * at[1] + tile / 2 % 2, 2 * at[2] + tile / 4}};
    }
};

/// Panel p is the points n + tan(α)·u + tan(β)·v. Its normal n is axis p / 2, negated if p is odd;
/// u is the next axis, and v is n × u.
struct Seam {
    int panel;     ///< The one beyond an edge.
    int axis;      ///< There, the axis that crosses the edge,
    int side;      ///< its end at which the edge lies,
    bool reversed; ///< and whether the other axis runs against ours.

    TELAR_PORTABLE static constexpr Seam of(int panel, int axis, int side) {
        const int odd = panel % 2;
        const int other_odd = axis == 0 ? 1 - side : (1 - side) ^ odd;
        return {2 * ((panel / 2 + 1 + axis) % 3) + other_odd, 1 - axis,
                axis == 0 ? 1 - (odd ^ other_odd) : 1 - odd, (axis == 0 ? odd : other_odd) != 0};
    }
};

enum class Boundary { outflow, periodic, reflecting, user };

struct Domain {
    int dimensions = 1;
    Int3 cells{1, 1, 1}; ///< Of level 0; on the sphere, of one panel.
    int block = 16;      ///< A block's cells along each axis.
    Point low{0, 0, 0};
    Point high{1, 1, 1};
    /// By axis, at its low and its high end.
    std::array<std::array<Boundary, 2>, 3> boundaries{};
    /// The unit sphere. The axes are then the angles α and β of a panel, from −π/4 to π/4.
    bool sphere = false;

    bool operator==(const Domain&) const = default;

    double base_cells() const { return (sphere ? 6.0 : 1.0) * cells[0] * cells[1] * cells[2]; }
    TELAR_PORTABLE int block_cells() const { return power(block, dimensions); }
    TELAR_PORTABLE Cuboid interior() const { return Cuboid::cube(dimensions, 0, block); }
    TELAR_PORTABLE int cells_along(int axis, int level) const {
        return axis < dimensions ? cells[axis] << level : 1;
    }
    TELAR_PORTABLE int blocks_along(int axis, int level) const {
        return axis < dimensions ? cells_along(axis, level) / block : 1;
    }
    TELAR_PORTABLE double spacing(int axis, int level) const {
        return (high[axis] - low[axis]) / cells_along(axis, level);
    }

    /// The point so many cells from a block's low corner; on the sphere, a unit vector. Along an
    /// axis that the problem lacks it is 0.
    Point point(int level, const Key& key, const Point& offset) const;
    /// Of a cell; on the sphere, its area by the midpoint rule.
    double volume(int level, const Key& key, const Int3& cell) const;
};

} // namespace telar::amr
