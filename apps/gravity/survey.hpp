#pragma once

#include "../common/job.hpp"

#include <telar/tasks/gravity/forward.hpp>

namespace telar::app {

/// A forward run, and the ways to present it.
struct Survey {
    std::span<const Point> stations;
    std::vector<gravity::Field> fields;
    gravity::ForwardResult result;

    /// Adds the choices, the error and each field's unit and range to a report.
    void describe(Json& report) const;
    void write_table(std::ostream& stream) const;
    /// The stations are a level grid, east fastest.
    void write_grid(const Path& path, const std::string& reference_system) const;
    void draw(const Path& png, const std::string& title,
              const std::vector<gravity::Field>& shown) const;
};

} // namespace telar::app
