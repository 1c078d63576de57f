#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace telar::io {

inline constexpr std::size_t raster_cell_limit = 4'000'000'000;
inline constexpr std::size_t raster_side_limit = 10'000'000;

struct Raster {
    std::vector<double> x_edges, y_edges; ///< Ascending, whatever the order in the file.
    std::vector<double> values;           ///< East fastest, from the south; NaN is no data.
    bool geographic = false;              ///< The coordinates are longitude and latitude.
    bool mercator = false;                ///< Lengths are stretched away from the equator.
    std::string coordinate_unit;          ///< As the file spells it; empty if it states none.
    std::string value_unit;               ///< Likewise.

    std::size_t columns() const { return x_edges.size() - 1; }
    std::size_t rows() const { return y_edges.size() - 1; }
};

/// The first band of a local file, with its scale and offset applied. Throws InputError for a bad
/// or rotated grid, and Error if the GDAL module is absent.
Raster read_raster(const std::filesystem::path& path);

} // namespace telar::io
