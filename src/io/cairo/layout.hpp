#pragma once

#include <telar/io/cairo/scale.hpp>
#include <telar/io/picture.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace telar::io {

/// The stations seen from above, at one scale on both axes.
struct Plan {
    static constexpr auto empty = static_cast<std::size_t>(-1);

    Range x, y;
    int width = 0, height = 0;         ///< In pixels.
    std::vector<std::size_t> stations; ///< The one shown at each pixel, by rows from the top.
};

/// Fits the stations in a square of `side` pixels.
Plan plan_view(const Map& map, int side);

/// The horizontal axis for stations that lie on one line.
struct Profile {
    std::string name;
    bool is_length = true;
    std::vector<double> positions;
    std::vector<std::size_t> order; ///< Stations by ascending position.
};

std::optional<Profile> profile_view(const Map& map);

} // namespace telar::io
