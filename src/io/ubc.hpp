#pragma once

#include <telar/geometry/box.hpp>
#include <telar/io/table.hpp>

#include <cstddef>
#include <filesystem>
#include <vector>

namespace telar::io {

inline constexpr std::size_t ubc_axis_limit = 1'000'000;       ///< Cells along one axis.
inline constexpr std::size_t ubc_count_limit = 10'000'000'000; ///< Cells, or observations.

struct TensorMesh {
    std::vector<double> east, north, down; ///< Cell edges; `down` holds heights from the top.

    std::size_t cells() const { return (east.size() - 1) * (north.size() - 1) * (down.size() - 1); }

    /// Cells are numbered as in a model file: downward fastest, then east, then north.
    Box cell(std::size_t index) const;
};

TensorMesh read_ubc_mesh(const std::filesystem::path& path);

/// One column with a row for each cell, in the file's own unit. NaN is kept.
Table read_ubc_model(const std::filesystem::path& path, const TensorMesh& mesh);

/// Whether the text begins like a gravity, magnetic or gradient observation file.
bool is_ubc_observations(Lines lines);

/// Three columns: easting, northing and elevation.
Table read_ubc_stations(Lines lines);

} // namespace telar::io
