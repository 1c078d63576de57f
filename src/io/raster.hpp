#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace telar::io {

inline constexpr std::size_t raster_cell_limit = 4'000'000'000;
inline constexpr std::size_t raster_side_limit = 10'000'000;

struct Raster {
    std::vector<double> x_edges, y_edges; ///< Ascending, whatever the order in the file.
    std::vector<double> values;           ///< East fastest, from the south; NaN is no data.
    bool geographic = false;              ///< The coordinates are longitude and latitude.
    std::string coordinate_unit;          ///< As the file spells it; empty if it states none.
    std::string value_unit;               ///< Likewise.
    std::string reference_system;         ///< As well-known text, or empty.

    std::size_t columns() const { return x_edges.size() - 1; }
    std::size_t rows() const { return y_edges.size() - 1; }
};

/// The first band of a local file, with its scale and offset applied. Throws InputError for a bad
/// or rotated grid, and Error if the GDAL module is absent.
Raster read_raster(const std::filesystem::path& path);

/// Fields at the nodes of an even grid, in metres unless its system is geographic.
struct NodeGrid {
    struct Band {
        std::string name, unit;
    };

    std::vector<double> x, y; ///< Ascending, and at least two of each.
    std::vector<Band> bands;
    std::span<const double> values; ///< Bands fastest, then east, then north.
    std::string reference_system;   ///< As well-known text, or empty.
};

/// Whether the extension is that of GeoTIFF (.tif, .tiff) or of netCDF (.nc).
bool names_grid(const std::filesystem::path& path);

/// Throws Error if the GDAL module is absent.
void check_grids();

/// In doubles. A failure leaves an earlier file whole.
void write_grid(const std::filesystem::path& path, const NodeGrid& grid);

} // namespace telar::io
