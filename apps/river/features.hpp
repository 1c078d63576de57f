#pragma once

// Streams and catchments as GeoJSON: in WGS 84 if the DEM has a place on the globe, and otherwise
// in its own coordinates.

#include "basin.hpp"

#include <telar/tasks/river/catchments.hpp>
#include <telar/tasks/river/streams.hpp>

namespace telar::app {

/// Their amounts are square metres.
void write_streams(const Path& path, const Basin& basin, const river::Streams& streams);

/// `properties` has an object for each.
void write_catchments(const Path& path, const Basin& basin,
                      std::span<const river::Catchment> catchments, const Json& properties);

} // namespace telar::app
