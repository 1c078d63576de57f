#pragma once

#include <telar/geometry/vector.hpp>

#include <cstdint>

namespace telar {

/// As Range, in half the bytes.
struct Run {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    TELAR_PORTABLE constexpr std::uint32_t size() const { return end - begin; }
};

/// A box of an octree that holds something.
struct Cell {
    std::array<std::int32_t, 3> at{}; ///< In sides of its level, from the root's low corner.
    std::uint32_t parent = 0;
    std::uint32_t first_child = 0;
    std::uint32_t children = 0; ///< A bit for each octant that has one, in their order.
    Run targets;
    Run sources;               ///< Those of its descendants too.
    std::uint32_t own_end = 0; ///< The sources before this go no deeper: all of a leaf's.

    TELAR_PORTABLE Run own() const { return {sources.begin, own_end}; }
    /// Its place in its parent.
    TELAR_PORTABLE int octant() const { return (at[0] & 1) | (at[1] & 1) << 1 | (at[2] & 1) << 2; }
};

/// Where the cells of one level lie.
struct Lattice {
    Vector3 corner{};
    double side = 0;

    TELAR_PORTABLE Vector3 centre(const Cell& cell) const {
        return corner + side * Vector3{cell.at[0] + 0.5, cell.at[1] + 0.5, cell.at[2] + 0.5};
    }
};

} // namespace telar
