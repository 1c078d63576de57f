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
#include <mutex>
#include <span>

namespace telar::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_in_gdal(const fs::path& path, std::string_view otherwise) {
    const std::string_view cause = CPLGetLastErrorMsg();
    fail_at(path, 0, fmt::format("cannot read as a raster: {}", cause.empty() ? otherwise : cause));
}

Frame read_frame(const fs::path& path, GDALDataset& dataset) {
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
    const std::size_t columns = dataset.GetRasterXSize();
    const std::size_t rows = dataset.GetRasterYSize();
    return {{columns, x, x_step}, {rows, y, y_step}};
}

void read_units(GDALDataset& dataset, RasterFile& raster) {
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
    if (raster.geographic && std::max(std::abs(raster.frame.y[0]),
                                      std::abs(raster.frame.y[raster.frame.y.cells - 1])) > 100) {
        raster.geographic = false;
        raster.coordinate_unit.clear();
    }
}

GDALDatasetUniquePtr open(const fs::path& path) {
    const CPLConfigOptionSetter esri_doubles("AAIGRID_DATATYPE", "Float64", false);
    const CPLConfigOptionSetter geosoft_doubles("GXF_DATATYPE", "Float64", false);
    const CPLConfigOptionSetter uncached("GTIFF_DIRECT_IO", "YES", false);
    GDALDatasetUniquePtr dataset(GDALDataset::Open(
        local_name(path).c_str(), GDAL_OF_RASTER | GDAL_OF_READONLY, gdal_drivers.data()));
    if (!dataset) {
        fail_in_gdal(path, "the format is not supported, or the header is damaged");
    }
    return dataset;
}

/// A dataset serves one thread at a time. Threads open a GeoTIFF again, and wait for any other
/// file.
class File final : public RasterFile {
public:
    File(const fs::path& path, std::size_t band) : path_(path), band_(static_cast<int>(band)) {
        const CPLConfigOptionSetter vertical_units("GTIFF_REPORT_COMPD_CS", "YES", false);
        GDALDataset& dataset = *idle_.emplace_back(open(path));
        bands = dataset.GetRasterCount();
        if (bands == 0) {
            fail_at(path, 0,
                    "the file holds several grids or none; extract one with gdal_translate");
        }
        if (band < 1 || band > bands) {
            fail_at(path, 0, fmt::format("there is no band {}; the file has {}", band, bands));
        }
        frame = read_frame(path, dataset);
        check_frame(path, frame);
        check_text_grid(path, dataset.GetDriverName(), frame.cells());
        read_units(dataset, *this);
        reference_system = dataset.GetProjectionRef();
        GDALRasterBand& own = *dataset.GetRasterBand(band_);
        value_unit = own.GetUnitType();
        scale_ = own.GetScale();
        offset_ = own.GetOffset();
        whole.wide = GDALDataTypeUnion(own.GetRasterDataType(), GDT_Float32) != GDT_Float32 ||
                     scale_ != 1 || offset_ != 0;
        shared_ = std::string_view(dataset.GetDriverName()) != "GTiff";
    }

    void read(Range rows, void* cells, bool wide) const override {
        const CPLErrorHandlerPusher quiet(CPLQuietErrorHandler);
        std::unique_lock lock(mutex_);
        GDALDatasetUniquePtr dataset = idle_.empty() ? open(path_) : std::move(idle_.back());
        idle_.resize(idle_.size() - std::min<std::size_t>(idle_.size(), 1));
        if (!shared_) {
            lock.unlock();
        }
        GDALRasterBand& band = *dataset->GetRasterBand(band_);
        wide ? read_as(band, rows, static_cast<double*>(cells))
             : read_as(band, rows, static_cast<float*>(cells));
        // The cache would otherwise grow to a share of the machine's memory.
        if (GDALGetCacheUsed64() > 64 << 20) {
            dataset->FlushCache();
        }
        if (!shared_) {
            lock.lock();
        }
        idle_.push_back(std::move(dataset));
    }

private:
    void fetch(GDALRasterBand& band, Range rows, void* data, GDALDataType type) const {
        const auto count = static_cast<int>(rows.size());
        CPLErrorReset();
        if (band.RasterIO(GF_Read, 0, static_cast<int>(rows.begin), band.GetXSize(), count, data,
                          band.GetXSize(), count, type, 0, 0) != CE_None) {
            fail_in_gdal(path_, "the file is cut short or damaged");
        }
    }

    template <class T>
    void read_as(GDALRasterBand& band, Range rows, T* cells) const {
        const std::span<T> values(cells, rows.size() * frame.x.cells);
        constexpr T missing = std::numeric_limits<T>::quiet_NaN();
        fetch(band, rows, cells, sizeof(T) == 4 ? GDT_Float32 : GDT_Float64);
        const bool floats = band.GetRasterDataType() == GDT_Float32;
        if (band.GetMaskFlags() == GMF_NODATA) {
            blank(values, band.GetNoDataValue(), floats);
        } else if (band.GetMaskFlags() != GMF_ALL_VALID) {
            std::vector<GByte> valid(values.size());
            fetch(*band.GetMaskBand(), rows, valid.data(), GDT_Byte);
            std::ranges::transform(values, valid, cells, [=](T value, GByte mask) {
                return mask != 0 ? value : missing;
            });
        }
        gaps.screen(values, floats);
        if (scale_ != 1 || offset_ != 0) {
            std::ranges::transform(
                values, cells, [&](T value) { return static_cast<T>(value * scale_ + offset_); });
        }
    }

    fs::path path_;
    int band_;
    double scale_ = 1, offset_ = 0;
    bool shared_ = true;
    mutable std::mutex mutex_;
    mutable std::vector<GDALDatasetUniquePtr> idle_;
};

} // namespace

RasterFile* telar_open_raster(const fs::path& path, std::size_t band) {
    const CPLErrorHandlerPusher quiet(CPLQuietErrorHandler);
    prepare_gdal();
    return new File(path, band);
}

} // namespace telar::io
