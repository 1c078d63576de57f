#include <telar/tasks/river/inflows.hpp>

#include <map>

namespace telar::river {

namespace {

/// The cell below each one on the ways from the heads to the mouth.
using Ways = std::map<Cell, Cell>;

std::vector<Cell> way_from(const Ways& next, Cell head) {
    std::vector<Cell> way{head};
    for (auto step = next.find(head); step != next.end(); step = next.find(step->second)) {
        way.push_back(step->second);
    }
    return way;
}

Cell nearest(const Mosaic& grid, std::span<const Cell> cells, Cell to) {
    const Place own = grid.place(to);
    const Metric& metric = grid.metrics[own.row];
    return std::ranges::min(cells, {}, [&](Cell cell) {
        return std::pow((grid.place(cell).row - own.row) * metric.down, 2) +
               std::pow((grid.place(cell).column - own.column) * metric.across, 2);
    });
}

/// Moves the sections of a head's river onto its way, which ends before the river that it joins.
void settle(const Mosaic& grid, const Ways& next, std::span<const Section> sections,
            std::span<const std::size_t> above, std::size_t head, std::vector<Cell>& places) {
    std::vector<std::size_t> own;
    std::optional<std::size_t> joined = sections[head].below;
    for (std::size_t at = head; joined && above[*joined] == at; joined = sections[at].below) {
        own.push_back(at = *joined);
    }
    std::vector<Cell> way = way_from(next, places[head]);
    if (joined) {
        std::size_t source = *joined;
        while (above[source] != source) {
            source = above[source];
        }
        for (std::vector<Cell> other = way_from(next, places[source]);
             way.size() > 1 && !other.empty() && way.back() == other.back(); other.pop_back()) {
            way.pop_back();
        }
    }
    Crew(grid.runtime).share(own.size(), 1, [&](Range one) {
        places[own[one.begin]] = nearest(grid, way, places[own[one.begin]]);
    });
}

} // namespace

Inflows::Inflows(const Mosaic& grid, const Directions& codes, std::span<const Section> sections,
                 std::vector<Cell> places, RoutingOptions& options)
    : above_(places.size()) {
    const std::vector<std::size_t> above = main_stems(sections);
    const Cell mouth =
        places[std::ranges::find_if(sections, [](const Section& each) { return !each.below; }) -
               sections.begin()];
    const Buffer<std::uint8_t> all = grid.gather(codes);
    Ways next;
    for (std::size_t head = 0; head < above.size(); ++head) {
        for (Cell cell = places[head]; above[head] == head && cell != mouth && !next.contains(cell);
             cell = next[cell]) {
            if (all[cell] == outlet || all[cell] == no_direction) {
                throw InputError("on this DEM the water from section " + sections[head].name +
                                 ", at " + grid.name(places[head]) +
                                 ", does not pass the river's mouth at " + grid.name(mouth));
            }
            next[cell] = grid.below(cell, all[cell]);
        }
    }
    options.conduits = {mouth};
    std::ranges::transform(next, std::back_inserter(options.conduits), &Ways::value_type::second);
    for (std::size_t head = 0; head < above.size(); ++head) {
        if (above[head] == head) {
            settle(grid, next, sections, above, head, places);
        }
    }
    // Of sections in one cell, the first gets its inflow.
    std::map<Cell, std::size_t> firsts;
    for (std::size_t section = 0; section < places.size(); ++section) {
        if (const auto [first, fresh] = firsts.try_emplace(places[section], section); !fresh) {
            above_[section] = {first->second};
        }
    }
    for (const auto& [place, section] : firsts) {
        Cell cell = place;
        while (cell != mouth && (cell == place || !firsts.contains(cell))) {
            cell = next[cell];
        }
        if (cell != place) {
            above_[firsts[cell]].push_back(section);
        }
    }
    options.outlets = {mouth};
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
