#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace telar::io {

/// The start of a year, a month, a day or a moment, in the Gregorian calendar.
struct Date {
    enum class Detail { year, month, day, time };

    std::chrono::sys_seconds time;
    Detail detail = Detail::day;
    std::optional<std::chrono::seconds>
        zone{}; ///< Of that clock, east of Greenwich, if it is stated.

    std::chrono::year_month_day day() const { return std::chrono::floor<std::chrono::days>(time); }
    /// As ISO 8601 has it.
    std::string text() const;
};

/// Reads a column of dates; docs/files.md lists the spellings. Whether the day or the month comes
/// first must show in some of them. Throws InputError with the line of the first that is wrong.
std::vector<Date> parse_dates(std::span<const std::string> texts, const std::filesystem::path& path,
                              std::span<const std::size_t> lines);

} // namespace telar::io
