#include <telar/io/header.hpp>
#include <telar/io/meter.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace telar::io {
namespace {

namespace fs = std::filesystem;

/// Those that are refused are here too, so that a header such as "p_dBm" is told why.
constexpr std::string_view unit_words =
    " s sec secs second seconds ms msec millisecond milliseconds us µs μs ns min minutes h hours "
    "w watt watts mw kw uw µw μw v volt volts mv kv a amp amps ampere amperes ma ka ua µa μa "
    "va kva var wh kwh j dbm dbw vrms arms ";

/// Seconds since 1970 reach this in the year 5138.
constexpr double latest_time = 1e11;

struct Quantity {
    std::vector<std::string> names;
    std::string_view spellings; ///< Of its SI unit, as for `is_among`.

    Column column() const { return {names, Unit::any, unit_words}; }
};

struct Prefix {
    std::string_view text;
    double factor;
};

/// M is left out: where it is found, it is more likely milli in capitals than mega.
constexpr std::array<Prefix, 11> prefixes{{{"", 1},
                                           {"k", 1e3},
                                           {"K", 1e3},
                                           {"kilo", 1e3},
                                           {"m", 1e-3},
                                           {"milli", 1e-3},
                                           {"u", 1e-6},
                                           {"µ", 1e-6},
                                           {"μ", 1e-6},
                                           {"micro", 1e-6},
                                           {"n", 1e-9}}};

double factor_to_si(const fs::path& path, const Quantity& quantity, std::string_view unit) {
    if (unit.empty()) {
        return 1;
    }
    for (const auto& [text, factor] : prefixes) {
        if (unit.starts_with(text) && is_among(unit.substr(text.size()), quantity.spellings)) {
            return factor;
        }
    }
    if (quantity.names.front() == "t") {
        if (is_among(unit, " min minutes ")) {
            return 60;
        }
        if (is_among(unit, " h hours ")) {
            return 3600;
        }
    }
    fail_at(
        path, 0,
        fmt::format("the unit of {} is given as {}; use s, W, V or A, alone or after k, m, µ or n",
                    quantity.names.front(), excerpt(unit)));
}

/// The time, and then the power or its two factors, in SI units.
Table read_samples(const fs::path& path) {
    const Quantity time{{"t", "time", "seconds", "elapsed", "elapsed_time", "timestamp"},
                        " s sec secs second seconds "};
    const Quantity watts{{"watts", "power", "active_power", "watt", "p", "w"}, " w watt watts "};
    const Quantity volts{{"volts", "voltage", "volt", "v", "u"}, " v volt volts "};
    const Quantity amps{{"amps", "current", "amperes", "amp", "a", "i"},
                        " a amp amps ampere amperes "};

    const Text text(path);
    const Lines lines(text);
    std::vector quantities{time, watts};
    std::vector columns{time.column(), watts.column()};
    if (!has_columns(lines, columns) && (has_columns(lines, std::array{volts.column()}) ||
                                         has_columns(lines, std::array{amps.column()}))) {
        quantities = {time, volts, amps};
        columns = {time.column(), volts.column(), amps.column()};
    }
    Table table = read_table(lines, columns);
    for (std::size_t column = 0; column < columns.size(); ++column) {
        const double factor = factor_to_si(path, quantities[column], table.units[column]);
        for (double& value : table.columns[column]) {
            // Division keeps whole milliseconds correctly rounded.
            value = factor < 1 ? value / std::round(1 / factor) : value * factor;
        }
    }
    return table;
}

void check_times(const fs::path& path, const Table& table) {
    const std::vector<double>& times = table.columns.front();
    if (const auto back = std::ranges::is_sorted_until(times); back != times.end()) {
        fail_at(path, table.lines[back - times.begin()],
                fmt::format("the time goes backwards, from {} s to {} s", back[-1], back[0]));
    }
    if (times.empty() || times.front() == times.back()) {
        fail_at(path, 0, "a meter's file needs readings at two times or more");
    }
    if (times.back() > latest_time) {
        fail_at(path, table.lines.back(),
                fmt::format("{} is too late to be in seconds; give the unit, as in \"t (ms)\"",
                            times.back()));
    }
}

} // namespace

MeterReading read_meter(const fs::path& path, std::optional<std::array<double, 2>> window) {
    const Table table = read_samples(path);
    check_times(path, table);
    const std::vector<double>& times = table.columns.front();
    const auto [begin, end] = window.value_or(std::array{times.front(), times.back()});
    const bool covered = times.front() <= begin && begin <= end && end <= times.back();
    if (!covered) {
        fail_at(path, 0,
                fmt::format("the readings go from {} s to {} s, and do not cover {} s to {} s",
                            times.front(), times.back(), begin, end));
    }
    const auto power = [&](std::size_t row) {
        return table.columns[1][row] * (table.columns.size() == 3 ? table.columns[2][row] : 1);
    };
    double joules = 0;
    for (std::size_t row = 1; row < times.size(); ++row) {
        const double from = std::max(times[row - 1], begin);
        const double to = std::min(times[row], end);
        if (from < to) {
            const double middle = ((from - times[row - 1]) + (to - times[row - 1])) /
                                  (2 * (times[row] - times[row - 1]));
            joules += (to - from) * std::lerp(power(row - 1), power(row), middle);
        }
    }
    if (!std::isfinite(joules)) {
        fail_at(path, 0, "the readings are too large to add up");
    }
    return {joules, end - begin};
}

} // namespace telar::io
