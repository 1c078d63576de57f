#pragma once

#include <telar/geometry/frame.hpp>
#include <telar/io/gaps.hpp>

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace telar::io {

inline constexpr std::size_t raster_cell_limit = 4'000'000'000;
inline constexpr std::size_t raster_side_limit = 10'000'000;

/// What a file says of its grid.
struct Georeference {
    bool geographic = false;      ///< The coordinates are longitude and latitude.
    std::string coordinate_unit;  ///< As the file spells it; empty if it states none.
    std::string value_unit;       ///< Likewise.
    std::string reference_system; ///< As well-known text, or empty.
};

/// One band of an open file, in the file's order, with its scale and offset applied.
struct RasterFile : GridSource, Georeference {
    std::size_t bands = 1;
    Gaps gaps; ///< Beside the file's own mark. They are in its stored numbers, before any scale.
};

/// A local file. Throws InputError for a bad or rotated grid, and Error if the GDAL module is
/// absent.
std::unique_ptr<RasterFile> open_raster(const std::filesystem::path& path, std::size_t band = 1);

struct Raster : Georeference {
    std::vector<double> x_edges, y_edges; ///< Ascending, whatever the order in the file.
    std::vector<double> values;           ///< East fastest, from the south; NaN is no data.

    std::size_t columns() const { return x_edges.size() - 1; }
    std::size_t rows() const { return y_edges.size() - 1; }
};

/// The whole first band.
Raster read_raster(const std::filesystem::path& path);

struct Band {
    std::string name, unit;
};

/// How a GeoTIFF holds its values. For whole numbers without a sign, the largest marks no data.
enum class Stored { real, byte, word };

/// What a file of maps is to hold.
struct RasterPlan {
    Frame frame;
    std::vector<Band> bands;
    std::string reference_system{}; ///< As well-known text, or empty.
    bool geographic = false;        ///< Without a system, this stands for WGS 84.
    std::string coordinate_unit{};  ///< Of a plane without a system.
    bool single = false;            ///< Floats, and not doubles.
    /// If set, the bands are this one quantity at several times, and these are when each begins and
    /// ends, in days from 1970.
    std::string quantity{};
    std::vector<std::array<double, 2>> times{};
    std::vector<std::pair<std::string, std::string>> notes{};
    Stored stored = Stored::real;
};

/// Throws InputError if it has no cell, or more than the limits.
void check_frame(const std::filesystem::path& name, const Frame& frame);

/// Throws InputError unless the extension is .tif, .tiff, .nc, .asc or .csv, and can hold the plan.
void check_raster(const std::filesystem::path& path, const RasterPlan& plan);

/// `produce` gives the sink all cells, in any order. A failure leaves an earlier file whole.
using Producer = std::function<void(const GridSink&)>;
void write_raster(const std::filesystem::path& path, const RasterPlan& plan,
                  const Producer& produce);

/// Fields at the nodes of an even grid, in metres unless its system is geographic.
struct NodeGrid {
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
