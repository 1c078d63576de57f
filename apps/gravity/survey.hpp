#pragma once

#include "../common/job.hpp"

#include <telar/tasks/gravity/forward.hpp>

namespace telar::app {

struct Quantity {
    std::string name, unit;
};

std::vector<Quantity> columns_of(const std::vector<gravity::Field>& fields);

/// Values at stations, and the ways to present them.
struct Survey {
    std::span<const Point> stations;
    std::vector<Quantity> columns;
    gravity::ForwardResult result{};
    std::string reference_system{}; ///< Of the stations, as well-known text.
    bool in_degrees = false;
    std::span<const Point> on_map = stations; ///< The same in metres.

    /// Adds the choices, the error and each column's unit and range to a report.
    void describe(Json& report) const;
    void write_table(std::ostream& stream) const;
    /// The stations are a grid, east fastest.
    void write_grid(const Path& path) const;
    /// The columns from `first` on.
    void draw(const Path& png, const std::string& title, std::size_t first = 0) const;
};

} // namespace telar::app
