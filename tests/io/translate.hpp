#pragma once

#include "../support/support.hpp"

namespace telar::test {

/// Converts a raster to `name` in `folder`; an empty path and a skip without GDAL's programs.
inline std::filesystem::path translate(const Folder& folder, const std::filesystem::path& source,
                                       const std::string& options, const std::string& name) {
    const Outcome outcome = shell("gdal_translate -q " + options + " '" + source.string() + "' '" +
                                  (folder / name).string() + "'");
    if (outcome.status == 127) {
        skip("no gdal_translate");
        return {};
    }
    REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
    return folder / name;
}

} // namespace telar::test
