#pragma once

#include <telar/tasks/river/routing.hpp>

#include <filesystem>

namespace telar::app {

struct SavedRouting {
    std::uint64_t fingerprint = 0; ///< Of the land and the options, and of uniform rain so far.
    double rain = 0;               ///< Its volume so far.
    river::RoutingState state{};
};

/// docs/river-routing.md has the layout.
SavedRouting read_routing(const std::filesystem::path& path);
void write_routing(const std::filesystem::path& path, const SavedRouting& saved);

/// Of all but the rain.
std::uint64_t fingerprint(const river::Mosaic& grid, const river::Directions& codes,
                          const river::Heights& filled, const river::Land& land,
                          const river::RoutingOptions& options);
/// With the intervals that have begun by a time, so that a series may grow.
std::uint64_t fingerprint(std::uint64_t rest, const river::Rain& rain, double time);

} // namespace telar::app
