#include <telar/io/gdal/drivers.hpp>
#include <telar/io/module.hpp>
#include <telar/runtime/error.hpp>

#include <cpl_conv.h>
#include <cpl_string.h>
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

GDALDataType type_of(bool wide) {
    return wide ? GDT_Float64 : GDT_Float32;
}

OGRSpatialReference system_of(const RasterPlan& plan) {
    OGRSpatialReference system(plan.reference_system.c_str());
    if (plan.reference_system.starts_with("EPSG:")) {
        CPLErrorReset();
        if (system.importFromEPSG(std::atoi(&plan.reference_system[5])) != OGRERR_NONE) {
            throw InputError("there is no reference system " + plan.reference_system);
        }
    } else if (plan.reference_system.empty() && plan.geographic) {
        system.SetWellKnownGeogCS("WGS84");
    }
    system.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    return system;
}

void write_geotiff(const std::string& name, const RasterPlan& plan, const Producer& produce) {
    const auto& [x, y] = plan.frame;
    const auto columns = static_cast<int>(x.cells);
    const std::array<const char*, 4> options{"INTERLEAVE=BAND", "BIGTIFF=IF_SAFER", "BLOCKYSIZE=4",
                                             nullptr};
    const GDALDatasetUniquePtr file(driver("GTiff").Create(
        name.c_str(), columns, static_cast<int>(y.cells), static_cast<int>(plan.bands.size()),
        type_of(!plan.single), const_cast<char**>(options.data())));
    require(file != nullptr);
    std::array transform{x.edge, x.step, 0.0, y.edge, 0.0, y.step};
    file->SetGeoTransform(transform.data());
    if (const OGRSpatialReference system = system_of(plan); !system.IsEmpty()) {
        file->SetSpatialRef(&system);
    }
    for (const auto& [key, value] : plan.notes) {
        file->SetMetadataItem(key.c_str(), value.c_str());
    }
    for (int index = 0; const auto& [label, unit] : plan.bands) {
        GDALRasterBand& band = *file->GetRasterBand(++index);
        band.SetDescription(label.c_str());
        band.SetUnitType(unit.c_str());
        band.SetNoDataValue(NAN);
    }
    produce([&](std::size_t layer, Range rows, Cells cells) {
        GDALRasterBand& band = *file->GetRasterBand(static_cast<int>(layer) + 1);
        // A few rows at a time, so that GDAL's copies of them stay in the cache.
        for (std::size_t row = rows.begin; row < rows.end;) {
            const auto count = static_cast<int>(std::min(rows.end, (row / 16 + 1) * 16) - row);
            require(band.RasterIO(GF_Write, 0, static_cast<int>(row), columns, count,
                                  const_cast<void*>(cells.from((row - rows.begin) * x.cells).data),
                                  columns, count, type_of(cells.wide), 0, 0) == CE_None);
            row += count;
            for (std::size_t block = (row - count) / 4; block < row / 4; ++block) {
                require(band.FlushBlock(0, static_cast<int>(block)) == CE_None);
            }
        }
    });
}

void note(GDALIHasAttribute& owner, const std::string& key, const std::string& value) {
    const auto attribute = owner.CreateAttribute(key, {}, GDALExtendedDataType::CreateString());
    require(attribute && attribute->Write(value.c_str()));
}

using Dimension = std::shared_ptr<GDALDimension>;

std::shared_ptr<GDALMDArray> add_array(GDALGroup& root, const char* name,
                                       const std::vector<Dimension>& axes, const void* values) {
    const auto real = GDALExtendedDataType::Create(GDT_Float64);
    auto array = root.CreateMDArray(name, axes, real);
    const std::array<GUInt64, 2> start{};
    const std::array<std::size_t, 2> counts{axes.front()->GetSize(), axes.back()->GetSize()};
    require(array && array->Write(start.data(), counts.data(), nullptr, nullptr, real, values));
    return array;
}

/// `names` are its own, CF's, and its unit.
Dimension add_axis(GDALGroup& root, std::array<const char*, 3> names, const char* kind,
                   const Ruler& ruler) {
    std::vector<double> nodes(ruler.cells);
    std::ranges::generate(nodes, [&, at = std::size_t{0}]() mutable { return ruler[at++]; });
    Dimension dimension = root.CreateDimension(names[0], kind, "", nodes.size());
    const auto array = add_array(root, names[0], {dimension}, nodes.data());
    note(*array, "standard_name", names[1]);
    require(array->SetUnit(names[2]));
    return dimension;
}

Dimension add_time(GDALGroup& root, const std::vector<std::array<double, 2>>& times) {
    std::vector<double> starts(times.size());
    std::ranges::transform(times, starts.begin(), [](const auto& span) { return span[0]; });
    Dimension dimension = root.CreateDimension("time", GDAL_DIM_TYPE_TEMPORAL, "", times.size());
    const auto array = add_array(root, "time", {dimension}, starts.data());
    require(array->SetUnit("days since 1970-01-01 00:00:00"));
    note(*array, "standard_name", "time");
    note(*array, "calendar", "proleptic_gregorian");
    note(*array, "bounds", "time_bounds");
    add_array(root, "time_bounds", {dimension, root.CreateDimension("ends", "", "", 2)},
              times.data());
    return dimension;
}

/// Through the interface for arrays: that for rasters would name unreferenced axes lon and lat.
void write_netcdf(const std::string& name, const RasterPlan& plan, const Producer& produce) {
    const GDALDatasetUniquePtr file(
        driver("netCDF").CreateMultiDimensional(name.c_str(), nullptr, nullptr));
    require(file != nullptr);
    const auto root = file->GetRootGroup();
    const OGRSpatialReference system = system_of(plan);
    const bool degrees = system.IsGeographic() != 0;
    const char* unit = "m";
    if (system.IsProjected() != 0 && system.GetLinearUnits() != 1) {
        unit = std::abs(system.GetLinearUnits() - 0.3048) < 1e-9 ? "ft" : "US_survey_foot";
    }
    std::vector axes{add_axis(*root,
                              degrees ? std::array{"lat", "latitude", "degrees_north"}
                                      : std::array{"y", "projection_y_coordinate", unit},
                              GDAL_DIM_TYPE_HORIZONTAL_Y, plan.frame.y),
                     add_axis(*root,
                              degrees ? std::array{"lon", "longitude", "degrees_east"}
                                      : std::array{"x", "projection_x_coordinate", unit},
                              GDAL_DIM_TYPE_HORIZONTAL_X, plan.frame.x)};
    const bool series = !plan.times.empty();
    if (series) {
        axes.insert(axes.begin(), add_time(*root, plan.times));
    }
    for (const auto& [key, value] : plan.notes) {
        note(*root, key, value);
    }
    std::vector<std::shared_ptr<GDALMDArray>> arrays;
    for (auto [label, own_unit] :
         series ? std::vector<Band>{{plan.quantity, plan.bands[0].unit}} : plan.bands) {
        std::ranges::replace_if(
            label, [](unsigned char letter) { return letter < 128 && std::isalnum(letter) == 0; },
            '_');
        const auto& array = arrays.emplace_back(
            root->CreateMDArray(label, axes, GDALExtendedDataType::Create(type_of(!plan.single))));
        require(array && (own_unit.empty() || array->SetUnit(own_unit)) &&
                array->SetNoDataValue(double{NAN}));
        // CF has no name for some projections, such as the Swiss one.
        if ((system.IsProjected() != 0 || degrees) && !array->SetSpatialRef(&system)) {
            if (arrays.size() == 1) {
                char* text = nullptr;
                system.exportToWkt(&text);
                const CPLCharUniquePtr owned(text);
                note(*root->CreateMDArray("crs", {}, GDALExtendedDataType::Create(GDT_Int32)),
                     "crs_wkt", text);
            }
            note(*array, "grid_mapping", "crs");
        }
    }
    std::vector<std::byte> converted;
    produce([&](std::size_t layer, Range rows, Cells cells) {
        const std::array<GUInt64, 3> start{layer, rows.begin, 0};
        const std::array<std::size_t, 3> counts{1, rows.size(), plan.frame.x.cells};
        const GDALDataType type = type_of(!plan.single);
        // The driver would convert one cell at a time.
        if (cells.wide == plan.single) {
            converted.resize(counts[1] * counts[2] * sizeof(double));
            GDALCopyWords64(cells.data, type_of(cells.wide), static_cast<int>(cells.cell_bytes()),
                            converted.data(), type, GDALGetDataTypeSizeBytes(type),
                            static_cast<GPtrDiff_t>(counts[1] * counts[2]));
            cells.data = converted.data();
        }
        const int skipped = series ? 0 : 1;
        require(arrays[series ? 0 : layer]->Write(&start[skipped], &counts[skipped], nullptr,
                                                  nullptr, GDALExtendedDataType::Create(type),
                                                  cells.data));
    });
}

} // namespace

void telar_write_raster(const std::filesystem::path& path, const RasterPlan& plan, bool netcdf,
                        const Producer& produce) {
    const CPLErrorHandlerPusher quiet(CPLQuietErrorHandler);
    const CPLConfigOptionSetter no_companion("GDAL_PAM_ENABLED", "NO", false);
    prepare_gdal();
    (netcdf ? write_netcdf : write_geotiff)(local_name(path), plan, produce);
    require(CPLGetLastErrorType() != CE_Failure); // closing writes too
}

} // namespace telar::io
