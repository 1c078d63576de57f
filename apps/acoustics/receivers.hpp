#pragma once

#include <telar/geometry/box.hpp>

#include <string>
#include <vector>

namespace telar::app {

inline constexpr std::size_t receiver_limit = 100'000'000;

/// Each item is a table, or plane:…, ring:… or sphere:…; the points follow in that order.
std::vector<Point> read_receivers(const std::vector<std::string>& items);

struct Angles {
    double theta, phi; ///< In degrees.
};

/// A table, or grid:STEP for all directions at steps of so many degrees.
std::vector<Angles> read_directions(const std::string& text);

} // namespace telar::app
