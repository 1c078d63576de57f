#include <telar/io/gdal/drivers.hpp>
#include <telar/io/gdal/text_grid.hpp>
#include <telar/io/module.hpp>
#include <telar/io/text.hpp>

#include <cpl_conv.h>
#include <cpl_string.h>
#include <fmt/format.h>
#include <gdal_priv.h>
#include <ogr_spatialref.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>

namespace telar::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_in_gdal(const fs::path& path) {
    const std::string_view cause = CPLGetLastErrorMsg();
    fail_at(path, 0,
            fmt::format("cannot read as a raster: {}",
                        cause.empty() ? "the format is not supported, or the header is damaged"
                                      : cause));
}

std::vector<double> edges(double origin, double step, int cells) {
    std::vector<double> result(static_cast<std::size_t>(cells) + 1);
    for (std::size_t index = 0; index < result.size(); ++index) {
        result[index] = origin + step * static_cast<double>(index);
    }
    return result;
}

void read_edges(const fs::path& path, GDALDataset& dataset, Raster& raster) {
    std::array<double, 6> transform{};
    if (dataset.GetGeoTransform(transform.data()) != CE_None) {
        fail_at(path, 0,
                "the raster does not say where its cells are, or they are not evenly spaced");
    }
    const auto [x, x_step, x_skew, y, y_skew, y_step] = transform;
    if (!std::isfinite(x + x_step + x_skew + y + y_skew + y_step)) {
        fail_at(path, 0, "the raster's position or cell size is not finite");
    }
    constexpr double rounding = 1e-12;
    if (std::abs(x_skew) > rounding * std::abs(x_step) ||
        std::abs(y_skew) > rounding * std::abs(y_step)) {
        fail_at(path, 0, "the grid is rotated; resample it north-up with gdalwarp");
    }
    if (x_step == 0 || y_step == 0) {
        fail_at(path, 0, "the cell size is zero");
    }
    raster.x_edges = edges(x, x_step, dataset.GetRasterXSize());
    raster.y_edges = edges(y, y_step, dataset.GetRasterYSize());
}

/// Grows row by row, so that a short file with a large header fails before it takes the memory.
void read_values(const fs::path& path, GDALRasterBand& band, Raster& raster) {
    const int columns = band.GetXSize();
    const double scale = band.GetScale();
    const double offset = band.GetOffset();
    std::vector<double> values(columns);
    std::vector<GByte> valid(columns);
    for (int row = 0; row < band.GetYSize(); ++row) {
        const auto read_row = [&](GDALRasterBand& source, void* data, GDALDataType type) {
            if (source.RasterIO(GF_Read, 0, row, columns, 1, data, columns, 1, type, 0, 0) !=
                CE_None) {
                fail_in_gdal(path);
            }
        };
        read_row(band, values.data(), GDT_Float64);
        read_row(*band.GetMaskBand(), valid.data(), GDT_Byte);
        for (int column = 0; column < columns; ++column) {
            raster.values.push_back(valid[column] != 0 ? values[column] * scale + offset
                                                       : std::numeric_limits<double>::quiet_NaN());
        }
    }
}

void make_ascending(Raster& raster) {
    const auto reverse_each_row = [&] {
        for (std::size_t row = 0; row < raster.rows(); ++row) {
            std::ranges::reverse(
                std::span(raster.values).subspan(row * raster.columns(), raster.columns()));
        }
    };
    if (raster.y_edges.front() > raster.y_edges.back()) {
        std::ranges::reverse(raster.y_edges);
        std::ranges::reverse(raster.values);
        reverse_each_row();
    }
    if (raster.x_edges.front() > raster.x_edges.back()) {
        std::ranges::reverse(raster.x_edges);
        reverse_each_row();
    }
}

void read_units(GDALDataset& dataset, Raster& raster) {
    raster.value_unit = dataset.GetRasterBand(1)->GetUnitType();
    if (const OGRSpatialReference* system = dataset.GetSpatialRef()) {
        raster.geographic = system->IsGeographic() != 0;
        const char* unit = nullptr;
        if (raster.geographic) {
            system->GetAngularUnits(&unit);
        } else if (system->GetLinearUnits(&unit) == 1) {
            unit = "metre";
        }
        raster.coordinate_unit = unit ? unit : "unknown";
        return;
    }
    // Without its table of ER Mapper's projections, GDAL only passes their names on.
    if (const char* projection = dataset.GetMetadataItem("PROJ", "ERS")) {
        raster.geographic = std::string_view(projection) == "GEODETIC";
        const char* unit = dataset.GetMetadataItem("UNITS", "ERS");
        raster.coordinate_unit = unit ? unit : "";
    }
    // A netCDF file may give units to its axes and have no reference system.
    for (const char* key : {"x#units", "easting#units", "lon#units", "longitude#units"}) {
        if (const char* unit = dataset.GetMetadataItem(key)) {
            raster.coordinate_unit = unit;
            raster.geographic = raster.coordinate_unit.starts_with("degree");
        }
    }
    // GDAL itself writes "degrees" into any netCDF file that has no reference system.
    if (raster.geographic && std::max(-raster.y_edges.front(), raster.y_edges.back()) > 100) {
        raster.geographic = false;
        raster.coordinate_unit.clear();
    }
}

} // namespace

void telar_read_raster(const fs::path& path, Raster& raster) {
    const CPLErrorHandlerPusher quiet(CPLQuietErrorHandler);
    const CPLConfigOptionSetter esri_doubles("AAIGRID_DATATYPE", "Float64", false);
    const CPLConfigOptionSetter geosoft_doubles("GXF_DATATYPE", "Float64", false);
    const CPLConfigOptionSetter vertical_units("GTIFF_REPORT_COMPD_CS", "YES", false);
    prepare_gdal();
    const GDALDatasetUniquePtr dataset(GDALDataset::Open(
        local_name(path).c_str(), GDAL_OF_RASTER | GDAL_OF_READONLY, gdal_drivers.data()));
    if (!dataset) {
        fail_in_gdal(path);
    }
    if (dataset->GetRasterCount() == 0) {
        fail_at(path, 0, "the file holds several grids or none; extract one with gdal_translate");
    }
    const std::size_t columns = dataset->GetRasterXSize();
    const std::size_t rows = dataset->GetRasterYSize();
    if (columns * rows > raster_cell_limit || std::max(columns, rows) > raster_side_limit) {
        fail_at(path, 0,
                fmt::format("{} × {} cells are more than the limit of {}, or {} a side", columns,
                            rows, raster_cell_limit, raster_side_limit));
    }
    check_text_grid(path, dataset->GetDriverName(), columns * rows);
    read_edges(path, *dataset, raster);
    read_values(path, *dataset->GetRasterBand(1), raster);
    make_ascending(raster);
    read_units(*dataset, raster);
    raster.reference_system = dataset->GetProjectionRef();
}

} // namespace telar::io
