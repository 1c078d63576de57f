#pragma once

#include <telar/geometry/box.hpp>
#include <telar/io/table.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

namespace telar::io {

inline constexpr std::size_t ubc_axis_limit = 1'000'000;       ///< Cells along one axis.
inline constexpr std::size_t ubc_count_limit = 10'000'000'000; ///< Cells, or observations.

/// A tensor mesh, or an octree whose base is one.
struct UbcMesh {
    /// A cube of base cells: the first of them east, north and down, from 0, and its side.
    using Octant = std::array<std::uint32_t, 4>;

    std::vector<double> east, north, down; ///< Cell edges; `down` holds heights from the top.
    std::vector<Octant> octants{};         ///< None in a tensor mesh.

    std::size_t cells() const {
        return octants.empty() ? (east.size() - 1) * (north.size() - 1) * (down.size() - 1)
                               : octants.size();
    }

    /// Cells are numbered as in a model file: in an octree's order, or else downward fastest, then
    /// east, then north.
    Box cell(std::size_t index) const;
};

UbcMesh read_ubc_mesh(const std::filesystem::path& path);

/// One column with a row for each cell, in the file's own unit. NaN is kept.
Table read_ubc_model(const std::filesystem::path& path, const UbcMesh& mesh);

void write_ubc_model(const std::filesystem::path& path, std::span<const double> values);

} // namespace telar::io
