#pragma once

#include <telar/io/dates.hpp>
#include <telar/tasks/climate/network.hpp>

namespace telar::app {

enum class Grouping { step, month, season, year, all };

/// Steps that belong together.
struct Span {
    std::string name;
    climate::Steps steps;
    std::array<double, 2> days; ///< When it begins and ends, from 1970.
    double years = 1;           ///< That a pooled one has, by the months in which it has dates.
};

/// In the order of time. December counts with the January after it. If they are `pooled`, the
/// months or the seasons of all years are one, in the calendar's order. Without dates there is one
/// span.
std::vector<Span> spans_of(const std::vector<io::Date>& dates, Grouping kind, bool pooled);

/// When what a date names is over. A moment is over at once.
std::chrono::sys_seconds end_of(const io::Date& date);

} // namespace telar::app
