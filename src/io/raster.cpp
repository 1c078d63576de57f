#include <telar/io/module.hpp>
#include <telar/io/output.hpp>
#include <telar/io/raster.hpp>
#include <telar/io/text.hpp>
#include <telar/runtime/error.hpp>

namespace telar::io {

namespace {

namespace fs = std::filesystem;

auto grid_writer() {
    return reinterpret_cast<decltype(&telar_write_grid)>(
        module_function("gdal", "telar_write_grid", "writing a grid"));
}

} // namespace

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

bool names_grid(const fs::path& path) {
    const std::string extension = folded(path.extension().string());
    return extension == ".tif" || extension == ".tiff" || extension == ".nc";
}

void check_grids() {
    grid_writer();
}

void write_grid(const fs::path& path, const NodeGrid& grid) {
    if (!names_grid(path) || grid.x.size() < 2 || grid.y.size() < 2 || grid.bands.empty() ||
        grid.values.size() != grid.x.size() * grid.y.size() * grid.bands.size()) {
        fail_at(path, 0,
                "a grid needs .tif or .nc, two nodes each way, and a value of each band at each");
    }
    write_file_by_name(path, [&, write = grid_writer()](const fs::path& temporary) {
        try {
            write(temporary, grid, folded(path.extension().string()) == ".nc");
        } catch (const Error& error) {
            throw Error(path.string() + ": cannot write: " + error.what());
        }
    });
}

} // namespace telar::io
