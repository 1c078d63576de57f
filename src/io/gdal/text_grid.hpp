#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

namespace telar::io {

/// GDAL takes a bad word in an ESRI or Surfer text grid for zero, or skips it, and ignores values
/// that are left over. This throws InputError for those. Files of other drivers pass.
void check_text_grid(const std::filesystem::path& path, std::string_view driver, std::size_t cells);

} // namespace telar::io
