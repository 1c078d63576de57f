#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace telar::app {

enum class Measure { time, length, area, depth, rain_rate, discharge };

/// The size in SI of a unit of that measure, if the text spells one.
std::optional<double> size_of(std::string_view unit, Measure measure);

/// The same, where no unit means SI. Throws InputError about `what` for any other text.
double require_unit(std::string_view unit, Measure measure, const std::string& what);

/// All spellings, as for `io::is_among`.
std::string_view unit_words();

/// A number, and the text after it.
struct Amount {
    double number;
    std::string unit;
};
std::optional<Amount> parse_amount(std::string_view text);

/// The file that an option names, or none if it is a number.
std::filesystem::path unless_number(const std::string& text);

/// Of an option such as "90min". It is above 0, and seconds unless it has a unit.
double seconds_of(const char* option, const std::string& text);

/// The longest round time step, such as 15 s or 10 min, that is within a limit.
double round_step(double limit);

} // namespace telar::app
