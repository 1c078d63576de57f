#include <telar/io/gdal/drivers.hpp>
#include <telar/io/module.hpp>
#include <telar/io/unit.hpp>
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

/// Gives cells in the file's type. GDAL's own ways to that are far slower.
struct Converter {
    bool wide;
    Stored stored = Stored::real;
    std::vector<double> room{};

    void* operator()(Cells cells, std::size_t count) {
        if (cells.wide == wide && stored == Stored::real) {
            return const_cast<void*>(cells.data);
        }
        room.resize(count);
        if (stored == Stored::real) {
            wide ? convert<double>(cells) : convert<float>(cells);
        } else {
            stored == Stored::byte ? convert<std::uint8_t>(cells) : convert<std::uint32_t>(cells);
        }
        return room.data();
    }

    template <class T>
    void convert(Cells cells) {
        const auto from = [&](const auto* first) {
            std::transform(first, first + room.size(), reinterpret_cast<T*>(room.data()),
                           [](auto value) {
                               return std::is_integral_v<T> && std::isnan(value)
                                          ? std::numeric_limits<T>::max()
                                          : static_cast<T>(value);
                           });
        };
        cells.wide ? from(static_cast<const double*>(cells.data))
                   : from(static_cast<const float*>(cells.data));
    }
};

OGRSpatialReference system_of(const RasterPlan& plan) {
    OGRSpatialReference system(plan.reference_system.c_str());
    if (plan.reference_system.empty() && plan.geographic) {
        system.SetWellKnownGeogCS("WGS84");
    }
    system.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    return system;
}

void write_geotiff(const std::string& name, const RasterPlan& plan, const Producer& produce) {
    const auto& [x, y] = plan.frame;
    const auto columns = static_cast<int>(x.cells);
    const auto kind = static_cast<std::size_t>(plan.stored);
    const std::array<const char*, 4> options{"INTERLEAVE=BAND", "BIGTIFF=IF_SAFER", "BLOCKYSIZE=1",
                                             nullptr};
    const GDALDatasetUniquePtr file(driver("GTiff").Create(
        name.c_str(), columns, static_cast<int>(y.cells), static_cast<int>(plan.bands.size()),
        std::array{type_of(!plan.single), GDT_Byte, GDT_UInt32}[kind],
        const_cast<char**>(options.data())));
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
        band.SetNoDataValue(std::array<double, 3>{NAN, UINT8_MAX, UINT32_MAX}[kind]);
    }
    Converter converter{!plan.single, plan.stored};
    produce([&](std::size_t layer, Range rows, Cells cells) {
        GDALRasterBand& band = *file->GetRasterBand(static_cast<int>(layer) + 1);
        for (std::size_t row = rows.begin; row < rows.end; ++row) {
            void* line = converter(cells.from((row - rows.begin) * x.cells), x.cells);
            require(band.WriteBlock(0, static_cast<int>(row), line) == CE_None);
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
    require(*names[2] == 0 || array->SetUnit(names[2]));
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

const char* length_unit(const RasterPlan& plan, const OGRSpatialReference& system) {
    if (system.IsProjected() == 0) {
        return spells(plan.coordinate_unit, Unit::metre) ? "m" : plan.coordinate_unit.c_str();
    }
    const char* foot = std::abs(system.GetLinearUnits() - 0.3048) < 1e-9 ? "ft" : "US_survey_foot";
    return system.GetLinearUnits() == 1 ? "m" : foot;
}

/// Through the interface for arrays: that for rasters would name unreferenced axes lon and lat.
void write_netcdf(const std::string& name, const RasterPlan& plan, const Producer& produce) {
    const GDALDatasetUniquePtr file(
        driver("netCDF").CreateMultiDimensional(name.c_str(), nullptr, nullptr));
    require(file != nullptr);
    const auto root = file->GetRootGroup();
    const OGRSpatialReference system = system_of(plan);
    const bool degrees = system.IsGeographic() != 0;
    const char* unit = length_unit(plan, system);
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
        if (std::ranges::count(
                std::array{"x", "y", "lon", "lat", "time", "time_bounds", "ends", "crs"}, label) >
            0) {
            label += "_value";
        }
        const auto& array = arrays.emplace_back(
            root->CreateMDArray(label, axes, GDALExtendedDataType::Create(type_of(!plan.single))));
        require(array && (own_unit.empty() || array->SetUnit(own_unit)) &&
                array->SetNoDataValue(double{NAN}));
        // CF has no name for some projections, such as the Swiss one.
        if ((system.IsProjected() != 0 || degrees) && !array->SetSpatialRef(&system)) {
            if (arrays.size() == 1) {
                char* text = nullptr;
                system.exportToWkt(&text);
                const std::unique_ptr<char, decltype(&VSIFree)> owned(text, VSIFree);
                note(*root->CreateMDArray("crs", {}, GDALExtendedDataType::Create(GDT_Int32)),
                     "crs_wkt", text);
            }
            note(*array, "grid_mapping", "crs");
        }
    }
    Converter converter{!plan.single};
    produce([&](std::size_t layer, Range rows, Cells cells) {
        const std::array<GUInt64, 3> start{layer, rows.begin, 0};
        const std::array<std::size_t, 3> counts{1, rows.size(), plan.frame.x.cells};
        const int skipped = series ? 0 : 1;
        require(
            arrays[series ? 0 : layer]->Write(&start[skipped], &counts[skipped], nullptr, nullptr,
                                              GDALExtendedDataType::Create(type_of(!plan.single)),
                                              converter(cells, counts[1] * counts[2])));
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
