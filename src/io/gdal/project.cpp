#include <telar/io/module.hpp>
#include <telar/runtime/error.hpp>

#include <cpl_conv.h>
#include <ogr_spatialref.h>
#include <ogr_srs_api.h>

#include <cmath>

namespace telar::io {
namespace {

OGRSpatialReference parsed(const std::string& text) {
    OGRSpatialReference system;
    if (system.importFromWkt(text.empty() ? SRS_WKT_WGS84_LAT_LONG : text.c_str()) != OGRERR_NONE) {
        throw InputError("the reference system cannot be read");
    }
    system.StripVertical();
    system.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    return system;
}

std::string text_of(const OGRSpatialReference& system) {
    char* text = nullptr;
    const std::array<const char*, 2> options{"FORMAT=WKT2", nullptr};
    system.exportToWkt(&text, options.data());
    const std::unique_ptr<char, decltype(&VSIFree)> owned(text, VSIFree);
    return text;
}

OGRSpatialReference datum_of(const std::string& text) {
    const OGRSpatialReference own = parsed(text);
    OGRSpatialReference system;
    if (system.CopyGeogCSFrom(&own) != OGRERR_NONE) {
        throw InputError("the reference system has no longitude and latitude");
    }
    return system;
}

std::string of_code(int code) {
    const CPLErrorHandlerPusher quiet(CPLQuietErrorHandler);
    OGRSpatialReference system;
    char* text = nullptr;
    if (system.importFromEPSG(code) != OGRERR_NONE || system.exportToWkt(&text) != OGRERR_NONE) {
        throw InputError("there is no reference system EPSG:" + std::to_string(code));
    }
    const std::unique_ptr<char, decltype(&VSIFree)> owned(text, VSIFree);
    return text;
}

std::string geographic(const std::string& system) {
    const CPLErrorHandlerPusher quiet(CPLQuietErrorHandler);
    return text_of(datum_of(system));
}

std::string local(const std::string& text, double longitude, double latitude) {
    const CPLErrorHandlerPusher quiet(CPLQuietErrorHandler);
    OGRSpatialReference system = datum_of(text);
    system.SetLAEA(latitude, longitude, 0, 0);
    return text_of(system);
}

bool on_the_globe(const std::string& text) {
    const CPLErrorHandlerPusher quiet(CPLQuietErrorHandler);
    const OGRSpatialReference system = parsed(text);
    return system.IsProjected() != 0 || system.IsGeographic() != 0;
}

bool same(const std::string& first, const std::string& second) {
    const CPLErrorHandlerPusher quiet(CPLQuietErrorHandler);
    const OGRSpatialReference other = parsed(second);
    return parsed(first).IsSame(&other) != 0;
}

Projector::Transformer transformer(const std::string& from, const std::string& to) {
    const CPLErrorHandlerPusher quiet(CPLQuietErrorHandler);
    OSRSetPROJEnableNetwork(0);
    const OGRSpatialReference source = parsed(from);
    const OGRSpatialReference target = parsed(to);
    const std::shared_ptr<OGRCoordinateTransformation> change(
        OGRCreateCoordinateTransformation(&source, &target));
    if (!change) {
        throw InputError("no transformation is known between the reference systems");
    }
    return [change](std::span<Point> points) {
        const CPLErrorHandlerPusher quiet(CPLQuietErrorHandler);
        for (auto& [x, y, z] : points) {
            x = change->Transform(1, &x, &y) != 0 ? x : NAN;
        }
    };
}

} // namespace

const Projector* telar_projector() {
    static const Projector projector{of_code, geographic, local, on_the_globe, same, transformer};
    return &projector;
}

} // namespace telar::io
