#include <telar/io/gdal/drivers.hpp>
#include <telar/io/module.hpp>
#include <telar/runtime/error.hpp>

#include <cpl_conv.h>
#include <gdal_priv.h>
#include <ogr_spatialref.h>

#include <cmath>

namespace telar::io {
namespace {

void require(bool done) {
    if (!done) {
        throw Error(CPLGetLastErrorMsg());
    }
}

GDALDriver& driver(const char* name) {
    GDALDriver* found = GetGDALDriverManager()->GetDriverByName(name);
    if (found == nullptr) {
        throw Error(std::string("this GDAL has no driver for ") + name);
    }
    return *found;
}

double spacing(const std::vector<double>& nodes) {
    return (nodes.back() - nodes.front()) / static_cast<double>(nodes.size() - 1);
}

/// Rows run from the north, and each node is the middle of its cell.
void write_geotiff(const std::string& name, const NodeGrid& grid) {
    const auto columns = static_cast<int>(grid.x.size());
    const auto rows = static_cast<int>(grid.y.size());
    const auto bands = static_cast<int>(grid.bands.size());
    const GDALDatasetUniquePtr file(
        driver("GTiff").Create(name.c_str(), columns, rows, bands, GDT_Float64, nullptr));
    require(file != nullptr);
    const double dx = spacing(grid.x);
    const double dy = spacing(grid.y);
    std::array transform{grid.x.front() - dx / 2, dx, 0.0, grid.y.back() + dy / 2, 0.0, -dy};
    file->SetGeoTransform(transform.data());
    file->SetProjection(grid.reference_system.c_str());
    for (int index = 0; index < bands; ++index) {
        GDALRasterBand& band = *file->GetRasterBand(index + 1);
        band.SetDescription(grid.bands[index].name.c_str());
        band.SetUnitType(grid.bands[index].unit.c_str());
        band.SetNoDataValue(NAN);
    }
    constexpr GSpacing number = sizeof(double);
    const double* north = &grid.values[grid.values.size() - grid.x.size() * bands];
    require(file->RasterIO(GF_Write, 0, 0, columns, rows, const_cast<double*>(north), columns, rows,
                           GDT_Float64, bands, nullptr, number * bands, -number * bands * columns,
                           number, nullptr) == CE_None);
}

/// Through the interface for arrays: that for rasters would name unreferenced axes lon and lat.
void write_netcdf(const std::string& name, const NodeGrid& grid) {
    const GDALDatasetUniquePtr file(
        driver("netCDF").CreateMultiDimensional(name.c_str(), nullptr, nullptr));
    require(file != nullptr);
    const auto root = file->GetRootGroup();
    const auto real = GDALExtendedDataType::Create(GDT_Float64);
    const std::array<GUInt64, 2> start{};
    OGRSpatialReference system(grid.reference_system.c_str());
    system.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    const bool degrees = system.IsGeographic() != 0;
    const auto axis = [&](std::array<const char*, 3> names, const char* kind,
                          const std::vector<double>& nodes) {
        const auto [label, standard_name, unit] = names;
        auto dimension = root->CreateDimension(label, kind, "", nodes.size());
        const auto array = root->CreateMDArray(label, {dimension}, real);
        const std::size_t count = nodes.size();
        require(array && array->Write(start.data(), &count, nullptr, nullptr, real, nodes.data()));
        const auto role =
            array->CreateAttribute("standard_name", {}, GDALExtendedDataType::CreateString());
        require(role && role->Write(standard_name) && array->SetUnit(unit));
        return dimension;
    };
    const std::vector axes{axis(degrees ? std::array{"lat", "latitude", "degrees_north"}
                                        : std::array{"y", "projection_y_coordinate", "m"},
                                GDAL_DIM_TYPE_HORIZONTAL_Y, grid.y),
                           axis(degrees ? std::array{"lon", "longitude", "degrees_east"}
                                        : std::array{"x", "projection_x_coordinate", "m"},
                                GDAL_DIM_TYPE_HORIZONTAL_X, grid.x)};
    const std::array counts{grid.y.size(), grid.x.size()};
    const auto bands = static_cast<GPtrDiff_t>(grid.bands.size());
    const std::array strides{bands * static_cast<GPtrDiff_t>(grid.x.size()), bands};
    for (const double* first = grid.values.data(); const auto& [label, unit] : grid.bands) {
        const auto array = root->CreateMDArray(label, axes, real);
        require(array && array->SetUnit(unit) && array->SetNoDataValue(double{NAN}) &&
                ((system.IsProjected() == 0 && !degrees) || array->SetSpatialRef(&system)) &&
                array->Write(start.data(), counts.data(), nullptr, strides.data(), real, first++));
    }
}

} // namespace

void telar_write_grid(const std::filesystem::path& path, const NodeGrid& grid, bool netcdf) {
    const CPLErrorHandlerPusher quiet(CPLQuietErrorHandler);
    const CPLConfigOptionSetter no_companion("GDAL_PAM_ENABLED", "NO", false);
    prepare_gdal();
    (netcdf ? write_netcdf : write_geotiff)(local_name(path), grid);
    require(CPLGetLastErrorType() != CE_Failure); // closing writes too
}

} // namespace telar::io
