#include <telar/io/module.hpp>
#include <telar/io/raster.hpp>
#include <telar/io/text.hpp>

namespace telar::io {

namespace fs = std::filesystem;

Raster read_raster(const fs::path& path) {
    std::error_code error;
    if (!fs::is_regular_file(path, error)) {
        fail_at(path, 0, "cannot read: " + (error ? error.message() : "not a regular file"));
    }
    static const auto read = reinterpret_cast<decltype(&telar_read_raster)>(
        module_function("gdal", "telar_read_raster", "reading a raster"));
    Raster raster;
    read(path, raster);
    return raster;
}

} // namespace telar::io
