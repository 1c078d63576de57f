#pragma once

#include "../support/support.hpp"

#include <telar/runtime/error.hpp>

#include <string>

namespace telar::test {

/// The message of the exception that `action` throws.
template <class Exception = InputError>
std::string message_of(const auto& action) {
    try {
        action();
    } catch (const Exception& error) {
        return error.what();
    }
    return "nothing was thrown";
}

/// Whether an optional module was built. If not, the test counts as skipped.
inline bool has_module(const std::string& name) {
    const bool found = std::filesystem::exists(built("src/libtelar-" + name + ".so"));
    if (!found) {
        skip("no " + name + " module");
    }
    return found;
}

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

#define CHECK_HAS(text, part) CHECK(doctest::String((text).c_str()) == doctest::Contains(part))
