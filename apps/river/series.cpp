#include "series.hpp"

#include <telar/io/header.hpp>

#include <fmt/compile.h>
#include <fmt/format.h>

#include <numeric>

namespace telar::app {
namespace {

constexpr double day = 86400;

/// The mean through a span, from samples no further apart than the series' own.
double mean_of(const river::Series& series, double from, double length) {
    const double step = series.times.size() > 1 ? series.times[1] - series.times[0] : length;
    const int count = static_cast<int>(std::clamp(std::ceil(length / step), 1.0, 1e5));
    double sum = 0;
    for (int at = 0; at < count; ++at) {
        sum += series(from + length * (at + 0.5) / count);
    }
    return sum / count;
}

} // namespace

Option start_option(std::string& text) {
    return {"--start", &text, "DATE",
            "The date and time at which the run begins (default: the first in its series)"};
}

Origin parse_origin(const std::string& text) {
    return text.empty() ? Origin()
                        : io::parse_dates({&text, 1}, "--start", std::array<std::size_t, 1>{})[0];
}

SeriesFile::SeriesFile(const Path& path, const std::vector<std::string>& marks)
    : sheaf(path, marks), declared_(!marks.empty()) {
    sheaf.unit_words = unit_words();
    const bool dated = sheaf.has({"date", "datetime", "timestamp", "year"});
    const std::vector<std::string> elapsed{"t", "time", "elapsed", "elapsed time"};
    std::string unit;
    if (!dated && sheaf.has(elapsed)) {
        io::Lines lines(sheaf.text);
        unit = io::read_header(lines, std::array{io::Column{elapsed, io::Unit::any, unit_words()}})
                   .units[0];
        if (size_of(unit, Measure::time)) {
            sheaf.add(elapsed);
        }
    }
    for (const char* name : {"seconds", "second", "minutes", "minute", "hours", "hour", "days"}) {
        if (!dated && !size_of(unit, Measure::time) && sheaf.has({name})) {
            sheaf.add({unit = name});
        }
    }
    time_unit_ = size_of(unit, Measure::time).value_or(0);
    if (time_unit_ == 0 && !dates_.emplace(sheaf, "", false).exist()) {
        io::fail_at(
            path, 0,
            "it has no column of times: name one date, or time with a unit, as in 'time (min)'");
    }
}

std::optional<std::size_t> SeriesFile::add_discharge(const std::string& place, bool only) {
    std::vector<std::string> names{"q_" + place + "_m3s", "q_" + place, place};
    if (only) {
        names.insert(names.end(), {"q", "discharge", "flow", "inflow", "streamflow", "observed",
                                   "q_obs", "q_main_outlet"});
    }
    return sheaf.has(names) ? std::optional(sheaf.add(names)) : std::nullopt;
}

std::size_t SeriesFile::add_value(std::vector<std::string> names) {
    const std::vector<std::string> others = sheaf.others();
    const auto says = [&](const char* word) {
        return io::folded(others[0]).find(word) != std::string::npos;
    };
    if (!sheaf.has(names) && others.size() == 1 &&
        std::ranges::none_of(std::array{"cum", "sum", "total", "tenth", "snow", "temp", "depth"},
                             says)) {
        names = others;
    }
    return sheaf.add(names);
}

void SeriesFile::read_dates(DateColumns& columns, Origin& origin, bool needed) {
    const std::string hint = "; times that are no dates need a unit, as in 'time (min)'";
    std::vector<io::Date> dates;
    std::vector<std::uint32_t> steps;
    try {
        steps = columns.steps(sheaf, dates);
    } catch (const InputError& error) {
        const std::string cause = error.what();
        throw InputError(cause + (cause.find("is not a date") == std::string::npos ? "" : hint));
    }
    const auto is_first = [](const io::Date& date) {
        return date.detail == io::Date::Detail::day && date.day().day() == std::chrono::day(1);
    };
    detail = dates.size() > 1 && std::ranges::all_of(dates, is_first) ? io::Date::Detail::month
                                                                      : dates[0].detail;
    const std::chrono::year_month_day last = dates.back().day();
    last_month =
        day * static_cast<unsigned>((last.year() / last.month() / std::chrono::last).day());
    refuse_if(detail == io::Date::Detail::year,
              sheaf.text.path.string() + ": it has years alone" + hint);
    refuse_if(needed && !origin,
              sheaf.text.path.string() + " has dates, and the run has none; give --start");
    // A time without a zone is on the clock of those that have one.
    io::Date zero = origin.value_or(dates[0]);
    zero.zone = zero.zone ? zero.zone : dates[0].zone;
    origin = zero;
    for (const std::uint32_t step : steps) {
        const io::Date& date = dates[step];
        const std::chrono::seconds ahead =
            date.zone && zero.zone ? *date.zone - *zero.zone : std::chrono::seconds();
        times.push_back(static_cast<double>((date.time - ahead - zero.time).count()));
    }
}

void SeriesFile::read(Origin& origin, bool needed) {
    sheaf.read();
    refuse_if(sheaf.table.rows() == 0, sheaf.text.path.string() + ": it has no rows");
    if (dates_) {
        read_dates(*dates_, origin, needed);
    } else {
        sheaf.require(0, [](double time) { return std::abs(time) < 1e12; }, "is no time");
        std::ranges::transform(sheaf.table.columns[0], std::back_inserter(times),
                               [&](double time) { return time * time_unit_; });
    }
    if (const auto late = std::ranges::adjacent_find(times, std::greater_equal());
        late != times.end()) {
        io::fail_at(sheaf.text.path, sheaf.table.lines[late - times.begin() + 1],
                    "its time is not after that of the row before");
    }
}

std::vector<double> SeriesFile::values(std::size_t column, Measure measure) const {
    const double unit = require_unit(sheaf.table.units[column], measure,
                                     sheaf.text.path.string() + ": " + sheaf.name(column));
    std::vector<double> all = sheaf.table.columns[column];
    sheaf.gaps.screen(std::span(all));
    const std::vector<double> suspects = declared_ ? std::vector<double>() : sheaf.gaps.noted();
    for (std::size_t row = 0; row < all.size(); ++row) {
        if (std::isinf(all[row]) || (measure != Measure::length && all[row] < 0) ||
            std::ranges::count(suspects, all[row]) > 0) {
            io::fail_at(sheaf.text.path, sheaf.table.lines[row],
                        fmt::format("{} cannot be {}; if that marks a gap, give it with --no-data",
                                    sheaf.name(column), all[row]));
        }
        all[row] *= unit;
    }
    return all;
}

river::Series SeriesFile::series(std::size_t column, Measure measure) const {
    river::Series whole{times, values(column, measure)};
    if (const auto gap =
            std::ranges::find_if(whole.values, [](double value) { return std::isnan(value); });
        gap != whole.values.end()) {
        io::fail_at(sheaf.text.path, sheaf.table.lines[gap - whole.values.begin()],
                    sheaf.name(column) + " is missing");
    }
    if (detail == io::Date::Detail::day) {
        std::ranges::for_each(whole.times, [](double& time) { time += day / 2; });
        whole.times.insert(whole.times.begin(), times.front());
        whole.times.push_back(times.back() + day);
        whole.values.insert(whole.values.begin(), double{whole.values.front()});
        whole.values.push_back(whole.values.back());
    }
    return whole;
}

river::Series Timetable::series(std::size_t column) const {
    river::Series all;
    for (std::size_t row = 0; row < rows; ++row) {
        all.times.push_back(time(row));
        all.values.push_back(value(row, column));
    }
    return all;
}

std::string Timetable::time_label() const {
    const char* unit = time(rows) > 5 * day ? "Days" : "Hours";
    return origin ? fmt::format("{} from {}", unit,
                                io::Date{origin->time, io::Date::Detail::time}.text())
                  : unit;
}

io::Curve Timetable::curve(std::string label, const river::Series& series) const {
    io::Curve curve{std::move(label), {}, {}};
    for (std::size_t at = 0; at < series.times.size(); ++at) {
        if (series.times[at] >= 0 && series.times[at] <= time(rows)) {
            curve.x.push_back(series.times[at] / (time(rows) > 5 * day ? day : 3600));
            curve.y.push_back(series.values[at]);
        }
    }
    return curve;
}

void Timetable::write(const Path& path) const {
    const bool dated = origin && step == std::round(step);
    write_or_print(path, [&](std::ostream& stream) {
        std::string line = dated ? "t_s,date" : "t_s";
        for (const std::string& name : names) {
            line += ',' + io::text_field(name);
        }
        for (std::size_t row = 0; row < rows; ++row) {
            stream << line << '\n';
            line = fmt::format("{:.15g}", time(row));
            if (dated) {
                line += ',' + io::Date{origin.value_or(io::Date()).time +
                                           std::chrono::seconds(std::llround(time(row))),
                                       io::Date::Detail::time}
                                  .text();
            }
            for (std::size_t column = 0; column < names.size(); ++column) {
                fmt::format_to(std::back_inserter(line), FMT_COMPILE(",{}"), value(row, column));
            }
        }
        stream << line << '\n';
    });
}

Observed::Observed(const Path& path, const std::vector<std::string>& marks,
                   const std::vector<std::string>& places, Origin origin,
                   std::optional<std::size_t> unnamed)
    : places_(places), series_(places.size()) {
    if (path.empty()) {
        return;
    }
    SeriesFile file(path, marks);
    std::vector<std::pair<std::size_t, std::size_t>> columns;
    for (std::size_t place = 0; place < places.size(); ++place) {
        if (const auto column = file.add_discharge(places[place], place == unnamed)) {
            columns.emplace_back(place, *column);
        }
    }
    refuse_if(columns.empty(),
              fmt::format("{}: no column is named after a place of this run, such as {}",
                          path.string(), io::excerpt(places[0])));
    file.read(origin, true);
    daily_ = file.detail == io::Date::Detail::day;
    for (const auto& [place, column] : columns) {
        const std::vector<double> values = file.values(column, Measure::discharge);
        for (std::size_t row = 0; row < values.size(); ++row) {
            if (!std::isnan(values[row])) {
                series_[place].times.push_back(file.times[row] + (daily_ ? day / 2 : 0));
                series_[place].values.push_back(values[row]);
            }
        }
    }
}

void Observed::score(const Job& job, std::size_t place, const river::Series& simulated,
                     Json& entry) const {
    const river::Series& all = series_[place];
    if (all.times.empty()) {
        return;
    }
    const double reach = daily_ ? day / 2 : 0;
    std::vector<double> own;
    std::vector<double> observed;
    for (std::size_t at = 0; at < all.times.size(); ++at) {
        if (all.times[at] >= reach && all.times[at] + reach <= simulated.times.back()) {
            own.push_back(mean_of(simulated, all.times[at] - reach, 2 * reach));
            observed.push_back(all.values[at]);
        }
    }
    const river::Scores scores = river::score(own, observed);
    entry.update({{"observations", own.size()},
                  {"nse", scores.nse},
                  {"kge", scores.kge},
                  {"correlation", scores.correlation},
                  {"variability", scores.variability},
                  {"bias", scores.bias}});
    job.say(
        std::isnan(scores.nse)
            ? fmt::format("{}: no score, as it has {} within the run, and needs two that differ",
                          io::excerpt(places_[place]), counted(own.size(), "observation"))
            : fmt::format("{}: NSE {:.4f} and KGE {:.4f}, over {}", io::excerpt(places_[place]),
                          scores.nse, scores.kge,
                          counted(own.size(), daily_ ? "daily mean" : "observation")));
}

io::CurvePanel Observed::panel(const Timetable& table, std::vector<std::size_t>& shown) const {
    std::ranges::stable_partition(shown,
                                  [&](std::size_t place) { return !series_[place].times.empty(); });
    shown.resize(std::min<std::size_t>(shown.size(), 4));
    io::CurvePanel panel{"", table.time_label(), "Discharge (m³/s)"};
    for (const std::size_t place : shown) {
        panel.curves.push_back(table.curve(places_[place], table.series(place)));
    }
    for (const std::size_t place : shown) {
        if (io::Curve curve = table.curve(places_[place] + ", observed", series_[place]);
            !curve.x.empty()) {
            panel.curves.push_back(std::move(curve));
        }
    }
    return panel;
}

Json tell_balance(const Job& job, const river::Balance& balance, const std::string& inflow) {
    job.say(fmt::format("water balance in m³: {} {:.7g} − losses {:.7g} − outflow {:.7g} − change "
                        "of storage {:.7g} = {:.2g} ({:.1e} of the {})",
                        inflow, balance.inflow, balance.losses, balance.outflow, balance.stored,
                        balance.residual(), std::abs(balance.relative()), inflow));
    return {{inflow + "_m3", balance.inflow},    {"losses_m3", balance.losses},
            {"outflow_m3", balance.outflow},     {"storage_change_m3", balance.stored},
            {"residual_m3", balance.residual()}, {"relative", balance.relative()}};
}

} // namespace telar::app
