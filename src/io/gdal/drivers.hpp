#pragma once

#include <array>
#include <filesystem>
#include <string>

namespace telar::io {

// Formats that hold their own data. VRT and the web services would fetch it from elsewhere, and
// the XYZ driver rounds to single precision.
inline constexpr std::array<const char*, 17> gdal_drivers{
    "GTiff", "AAIGrid", "GSAG",    "GSBG", "GS7BG",   "netCDF", "HFA",  "EHdr", "ENVI",
    "ERS",   "SAGA",    "SRTMHGT", "DTED", "USGSDEM", "GXF",    "ZMap", nullptr};

/// Registers those drivers on the first call, and forgets GDAL's last error.
void prepare_gdal();

/// A name for the file that cannot pass for a URL, a /vsi path or a driver's prefix.
std::string local_name(const std::filesystem::path& path);

} // namespace telar::io
