#pragma once

// Test networks, and inverse distance weighting as plainly as it can be written.

#include <telar/tasks/climate/network.hpp>

#include <cstdint>

namespace telar::bench {

/// Stations strewn over a square from 0 to `side`, with values from 0 to about 30, and heights.
climate::Network random_network(std::size_t stations, std::size_t steps, double gaps,
                                double side = 1, std::uint64_t seed = 0);

/// NaN where there is no estimate. If it `leaves_out`, stations at the target take no part.
double plain_estimate(const climate::Network& network, const climate::Weighting& weighting,
                      std::size_t step, double exponent, double x, double y, double height = 0,
                      bool leaves_out = false);

} // namespace telar::bench
