#include <telar/io/gdal/drivers.hpp>

#include <cpl_string.h>
#include <gdal.h>

#include <mutex>

namespace telar::io {
namespace {

/// GDAL opens a file's companions (masks, overviews) with any driver it has, so the others go.
/// A program that uses GDAL itself keeps them.
void register_drivers() {
    const bool shared = GDALGetDriverCount() > 0;
    GDALAllRegister();
    for (int index = shared ? 0 : GDALGetDriverCount(); index-- > 0;) {
        GDALDriverH driver = GDALGetDriver(index);
        if (CSLFindString(gdal_drivers.data(), GDALGetDriverShortName(driver)) < 0) {
            GDALDeregisterDriver(driver);
            GDALDestroyDriver(driver);
        }
    }
}

} // namespace

void prepare_gdal() {
    static std::once_flag registered;
    std::call_once(registered, register_drivers);
    CPLErrorReset();
}

std::string local_name(const std::filesystem::path& path) {
    return "/." + std::filesystem::absolute(path).string();
}

} // namespace telar::io
