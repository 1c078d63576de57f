#pragma once

#include <telar/tasks/river/mosaic.hpp>

namespace telar::river {

/// A piece of the river tree. Its nodes are sorted by their steps to the first, and the donors of
/// each lie together.
struct Subbasin {
    /// For a node that joins outlets, or that stands for the sub-basin above it.
    static constexpr std::uint32_t no_cell = ~0U;

    struct Inlet {
        std::uint32_t node, subbasin;
    };

    Buffer<std::uint32_t> cells;
    Buffer<std::int32_t> parents; ///< The first node has none.
    std::vector<Inlet> inlets;
};

/// Joins these outlets, or all, into one tree, and cuts that into pieces of at least about so many
/// cells. Each comes before those that flow into it. `codes` is the whole grid's, without a cycle.
std::vector<Subbasin> cut(const Mosaic& grid, const Buffer<std::uint8_t>& codes,
                          std::span<const Cell> outlets, std::size_t size);

} // namespace telar::river
