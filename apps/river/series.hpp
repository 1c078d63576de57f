#pragma once

// Tables of values against time, read and written.

#include "../common/job.hpp"
#include "../common/labels.hpp"
#include "units.hpp"

#include <telar/io/picture.hpp>
#include <telar/tasks/river/balance.hpp>

namespace telar::app {

/// The date at which a run's time is 0, if it has one.
using Origin = std::optional<io::Date>;

Option start_option(std::string& text);
Origin parse_origin(const std::string& text);

/// Its times are dates, or numbers with a unit. They must rise.
class SeriesFile {
public:
    SeriesFile(const Path& path, const std::vector<std::string>& marks);
    SeriesFile(const SeriesFile&) = delete;
    SeriesFile& operator=(const SeriesFile&) = delete;

    /// The column of a place's discharge, if there is one. The `only` place may go unnamed.
    std::optional<std::size_t> add_discharge(const std::string& place, bool only);
    /// With one of these names, or else the only other one, unless that is named as something else.
    std::size_t add_value(std::vector<std::string> names);

    /// Dates count from the origin. If there is none, the first becomes it, unless it is `needed`.
    void read(Origin& origin, bool needed = false);
    /// In SI. Throws InputError for what seems to mark a gap, if no marks were given.
    std::vector<double> values(std::size_t column, Measure measure) const;
    /// The same, where no gap is allowed. A day's value stands at its noon.
    river::Series series(std::size_t column, Measure measure) const;

    Sheaf sheaf;
    std::vector<double> times;
    std::optional<io::Date::Detail>
        detail;            ///< Of the dates. The first days of months stand for months.
    double last_month = 0; ///< Then, its seconds.

private:
    void read_dates(DateColumns& columns, Origin& origin, bool needed);

    std::optional<DateColumns> dates_;
    double time_unit_ = 1;
    bool declared_;
};

/// Results at even times.
struct Timetable {
    Origin origin;
    double first = 0, step = 0;
    std::size_t rows = 0;
    std::vector<std::string> names{};
    std::function<double(std::size_t row, std::size_t column)> value{};

    double time(std::size_t row) const { return first + step * static_cast<double>(row); }
    river::Series series(std::size_t column) const;
    /// With its times in the unit of `time_label`.
    io::Curve curve(std::string label, const river::Series& series) const;
    std::string time_label() const;
    void write(const Path& path) const;
};

/// Discharges to compare with.
class Observed {
public:
    /// Without a path there are none. Throws InputError if it has none of the places.
    Observed(const Path& path, const std::vector<std::string>& marks,
             const std::vector<std::string>& places, Origin origin,
             std::optional<std::size_t> unnamed);

    /// Prints a place's scores, and adds them to its entry in the report, if it has observations.
    void score(const Job& job, std::size_t place, const river::Series& simulated,
               Json& entry) const;
    /// Of the first few places, and those with observations before others. The table's first
    /// columns are their discharges.
    io::CurvePanel panel(const Timetable& table, std::vector<std::size_t>& shown) const;

private:
    std::vector<std::string> places_;
    std::vector<river::Series> series_;
    bool daily_ = false;
};

/// Prints it, and returns it for the report. `inflow` is the name of what came.
Json tell_balance(const Job& job, const river::Balance& balance, const std::string& inflow);

} // namespace telar::app
