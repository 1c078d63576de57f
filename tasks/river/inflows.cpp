#include <telar/tasks/river/inflows.hpp>

#include <map>

namespace telar::river {

Inflows::Inflows(const Mosaic& grid, const Directions& directions, std::vector<Cell> places,
                 std::span<const std::size_t> heads, std::size_t mouth, RoutingOptions& options)
    : above_(places.size()) {
    const Buffer<std::uint8_t> codes = grid.gather(directions);
    std::map<Cell, Cell> next;
    for (const std::size_t head : heads) {
        for (Cell cell = places[head]; cell != places[mouth] && !next.contains(cell);
             cell = next[cell]) {
            if (codes[cell] == outlet || codes[cell] == no_direction) {
                throw InputError("on this DEM the water from the river's head at " +
                                 grid.name(places[head]) + " does not pass its mouth at " +
                                 grid.name(places[mouth]));
            }
            next[cell] = grid.below(cell, codes[cell]);
        }
    }
    options.conduits = {places[mouth]};
    std::ranges::transform(next, std::back_inserter(options.conduits),
                           [](const auto& step) { return step.second; });
    Crew(grid.runtime).share(places.size(), 1, [&](Range one) {
        const Place own = grid.place(places[one.begin]);
        const Metric& metric = grid.metrics[own.row];
        if (one.begin != mouth && std::ranges::count(heads, one.begin) == 0) {
            places[one.begin] = std::ranges::min(options.conduits, {}, [&](Cell cell) {
                return std::pow((grid.place(cell).row - own.row) * metric.down, 2) +
                       std::pow((grid.place(cell).column - own.column) * metric.across, 2);
            });
        }
    });
    // Of sections in one cell, the first gets its inflow.
    std::map<Cell, std::size_t> firsts;
    for (std::size_t section = 0; section < places.size(); ++section) {
        if (const auto [first, fresh] = firsts.try_emplace(places[section], section); !fresh) {
            above_[section] = {first->second};
        }
    }
    for (const auto& [place, section] : firsts) {
        Cell cell = place;
        while (cell != places[mouth] && (cell == place || !firsts.contains(cell))) {
            cell = next[cell];
        }
        if (cell != place) {
            above_[firsts[cell]].push_back(section);
        }
    }
    options.outlets = {places[mouth]};
    options.gauges = std::move(places);
}

double Inflows::operator()(const Hydrographs& found, std::size_t record,
                           std::size_t section) const {
    const double* discharges = &found.discharges[record * found.columns];
    double inflow = discharges[section];
    for (const std::size_t above : above_[section]) {
        inflow -= discharges[above];
    }
    return std::max(inflow, 0.0);
}

} // namespace telar::river
