#pragma once

#include <telar/io/bodies/gadget.hpp>
#include <telar/io/picture.hpp>
#include <telar/io/raster.hpp>

#include <functional>
#include <iosfwd>
#include <string_view>

namespace telar::io {

/// A function of libtelar-NAME.so, which lies beside libtelar and is never unloaded. Throws Error,
/// naming `purpose`, if it cannot be loaded.
void* module_function(std::string_view name, const char* function, std::string_view purpose);

/// The functions of projection.hpp. A transformer leaves a point that it cannot place not finite.
struct Projector {
    using Transformer = std::function<void(std::span<Point>)>;

    std::string (*of_code)(int code);
    std::string (*geographic)(const std::string& system);
    std::string (*local)(const std::string& system, double longitude, double latitude);
    bool (*on_the_globe)(const std::string& system);
    bool (*same)(const std::string& first, const std::string& second);
    Transformer (*transformer)(const std::string& from, const std::string& to);
};

// What the modules export. They are built with libtelar, so C++ types and exceptions may cross.
extern "C" {
RasterFile* telar_open_raster(const std::filesystem::path& path, std::size_t band);
void telar_write_raster(const std::filesystem::path& path, const RasterPlan& plan, bool netcdf,
                        const Producer& produce);
const Projector* telar_projector();
void telar_draw_map(const Map& map, std::ostream& png);
void telar_draw_surface(const SurfaceLevels& picture, std::ostream& png);
void telar_draw_polar(const PolarLevels& picture, std::ostream& png);
void telar_draw_charts(const Charts& charts, std::ostream& png);
void telar_draw_snapshot(const Snapshot& snapshot, std::ostream& png);
void telar_inspect_hdf5(const std::filesystem::path& path, GadgetHeader& header);
void telar_read_hdf5(const std::filesystem::path& path, const GadgetHeader& header, Bodies& bodies,
                     std::size_t first);
void telar_write_hdf5(const std::filesystem::path& path, const Bodies& bodies,
                      const Forces& forces);
}

} // namespace telar::io
