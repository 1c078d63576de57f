#pragma once

// Reference systems are well-known text. Longitude comes before latitude. All of these need the
// GDAL module, and throw InputError where a system is unknown or a point has no place in it.

#include <telar/geometry/box.hpp>
#include <telar/io/raster.hpp>

#include <optional>

namespace telar::io {

/// That with a code of the EPSG.
std::string system_of_code(int code);

/// Longitude and latitude on the datum of a system, or on WGS 84 if it is empty.
std::string geographic_system(const std::string& system);

/// Metres on an equal-area map about a longitude and a latitude, on the datum of a system.
std::string local_system(const std::string& system, double longitude, double latitude);

/// It is not, if it is empty, or a site's own grid.
bool is_on_the_globe(const std::string& system);

bool same_system(const std::string& first, const std::string& second);

/// Leaves the heights as they are.
void transform(std::span<Point> points, const std::string& from, const std::string& to);

/// The largest share by which a system in metres changes lengths at a point. It is 0 off the globe.
double distortion(const std::string& system, const Point& at);

/// The part of a raster within a window of another system, which may be endless, on cells of about
/// the same size. It is bilinear, but for the nearest value beside gaps and borders. With
/// `rim` it reaches a cell further, so that tiles overlap. None if it lies outside the window.
std::optional<Raster> resample(const Raster& raster, const std::string& to, const Box& window,
                               bool rim);

} // namespace telar::io
