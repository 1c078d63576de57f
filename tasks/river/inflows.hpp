#pragma once

#include <telar/tasks/river/channel.hpp>
#include <telar/tasks/river/routing.hpp>

namespace telar::river {

/// Has a routing give what enters a river at each of its sections, and leave the river itself to
/// `flow_down`.
class Inflows {
public:
    /// `places` has a cell for each section, whose shape does not matter. Those of the heads and
    /// the mouth lie on their streams; the others move to the nearest cell of their own river. This
    /// sets the options' gauges, outlets and conduits. Throws InputError if a head does not drain
    /// through the mouth.
    Inflows(const Mosaic& grid, const Directions& codes, std::span<const Section> sections,
            std::vector<Cell> places, RoutingOptions& options);

    /// At a head, all from above it; elsewhere, all that has entered since the sections above.
    double operator()(const Hydrographs& found, std::size_t record, std::size_t section) const;

private:
    std::vector<std::vector<std::size_t>> above_;
};

} // namespace telar::river
