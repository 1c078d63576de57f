#pragma once

#include <telar/tasks/river/flow.hpp>

namespace telar::river {

/// From a source or a confluence to the next.
struct Reach {
    std::vector<Cell> cells; ///< With the confluence at which it ends, if it does.
    std::optional<std::size_t> below{};
    int order = 1;     ///< Strahler's.
    double length = 0; ///< Metres.
    double amount = 0; ///< At its last cell before any confluence.
};

struct Streams {
    double threshold = 0;
    std::vector<Cell> cells{}; ///< Ascending.
    std::vector<std::uint8_t> orders{};
    std::vector<Reach> reaches{};
};

/// The cells with at least so much, of an amount that grows downstream. Every rank gets them all.
Streams find_streams(const Mosaic& grid, const Directions& codes, const Amounts& amounts,
                     double threshold);

/// Strahler's order, and 0 off the streams.
void write_orders(const Mosaic& grid, const Streams& streams, const Amounts& amounts,
                  const GridSink& sink);

/// The height above the first stream on each cell's way; no data if it meets none.
void write_heights_above(const Mosaic& grid, const Streams& streams, const Directions& codes,
                         const Heights& filled, const GridSink& sink);

} // namespace telar::river
