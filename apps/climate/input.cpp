#include "input.hpp"

#include "../common/words.hpp"

#include <telar/tasks/blocks/median.hpp>

#include <fmt/format.h>

namespace telar::app {

std::vector<Option> ClimateInput::options() {
    return {
        {"--data,file", &given.file, "FILE",
         "A table with a row for each value, or with a column for each station"},
        {"--stations", &given.stations, "FILE",
         "A table of their names and positions, if the data have none"},
        {"--value", &given.value, "COLUMN",
         "The column of the values; for a wide table, the name of the quantity"},
        {"--id", &given.id, "COLUMN", "The column of the stations' names (default: station or id)"},
        {"--date", &given.date, "COLUMN",
         "The column of the dates (default: date, or year, month and day)"},
        coordinates_option(given.coordinates),
        {"--missing", &given.missing, "VALUE,...", "Numbers or words that mark a gap"},
        {"--merge", &given.merge, "RULE",
         "For two values of one station and date: mean, first or last"},
        {"--from", &from_, "DATE", "Leave out earlier dates"},
        {"--to", &to_, "DATE", "Leave out later dates"},
        {"--metric", &metric, "NAME", "plane or sphere (default: sphere for lon and lat)"},
        {"--nearest", &nearest_, "K", "Use only the K nearest stations that have a value"},
        {"--radius", &weighting.radius, "R",
         "Use only the stations within R: in metres on the sphere"},
        {"--min-stations", &least_, "N", "Give no value from fewer"},
        {"--smoothing", &weighting.smoothing, "D", "Weigh by (d² + D²)^(-p/2)"},
        {"--lapse", &lapse_, "RATE|fit",
         "The change for each metre of elevation, as -0.0065, or that of each step's data"},
        {"--by", &by_, "GROUP",
         "Choose an exponent for all (default), or for each year, season or month"},
        {"--exponents", &exponents_, "FIRST,LAST,STEP",
         "Those that the search tries (default 0,25,0.1)"}};
}

std::vector<Path> ClimateInput::files() const {
    refuse_if(given.file.empty(), "name a file that holds the stations' values");
    return {given.file, given.stations};
}

void ClimateInput::read() {
    const Words words("--exponents", exponents_, "FIRST,LAST,STEP, or one exponent");
    words.expect(1, 3);
    scan = {words.number(0), 0, 1};
    if (words.size() == 3) {
        scan.step = words.number(2);
        const double steps = (words.number(1) - scan.first) / scan.step;
        words.require(scan.step > 0 && steps >= 0 && steps < climate::scan_limit,
                      "they must ascend, and be at most 10,000");
        scan.count = static_cast<std::size_t>(steps + 1e-9) + 1;
    }
    refuse_if(nearest_.value_or(1) < 1 || least_ < 1,
              "--nearest and --min-stations must be 1 or more");
    weighting.nearest = nearest_.value_or(0);
    weighting.least = least_;
    if (!lapse_.empty()) {
        weighting.lapse =
            io::folded(lapse_) == "fit" ? climate::Lapse::regressed : climate::Lapse::given;
        const Words rate("--lapse", lapse_, "one number, or fit");
        rate.expect(1, 1);
        weighting.rate = weighting.lapse == climate::Lapse::given ? rate.number(0) : 0;
    }
    const Grouping grouping =
        std::array{Grouping::all, Grouping::year, Grouping::season,
                   Grouping::month}[pick("--by", by_, {"all", "year", "season", "month"})];
    given.heights = !lapse_.empty();
    records = read_records(given);
    if (!metric.empty()) {
        records.network.geographic = pick("--metric", metric, {"plane", "sphere"}) == 1;
    }
    keep_dates();
    climate::check(records.network, weighting);
    inspect_stations();
    groups = spans_of(records.dates, grouping, true);
}

void ClimateInput::keep_dates() {
    if (from_.empty() && to_.empty()) {
        return;
    }
    std::vector<io::Date>& dates = records.dates;
    const auto date = [](const char* option, const std::string& text) {
        return io::parse_dates({&text, 1}, option, std::array<std::size_t, 1>{})[0];
    };
    const auto first = from_.empty() ? dates.begin()
                                     : std::ranges::lower_bound(dates, date("--from", from_).time,
                                                                {}, &io::Date::time);
    auto end = dates.end();
    if (!to_.empty()) {
        const io::Date last = date("--to", to_);
        end = std::ranges::lower_bound(dates,
                                       std::max(end_of(last), last.time + std::chrono::seconds(1)),
                                       {}, &io::Date::time);
    }
    refuse_if(first >= end, "the data have no date between --from and --to");
    std::vector<double>& values = records.network.values;
    const auto stations = std::ssize(records.names);
    values = {values.begin() + (first - dates.begin()) * stations,
              values.begin() + (end - dates.begin()) * stations};
    dates = {first, end};
}

void ClimateInput::inspect_stations() {
    const climate::Network& network = records.network;
    const std::size_t count = network.stations();
    std::vector<std::pair<double, double>> places(count);
    std::ranges::transform(network.x, network.y, places.begin(),
                           [](double x, double y) { return std::pair(x, y); });
    std::ranges::sort(places);
    const std::size_t shared = std::ranges::unique(places).size();
    refuse_if(records.dates.empty() && 2 * shared > count && count > 8 && given.merge.empty(),
              given.file.string() + ": most rows repeat a position, and no column of dates is "
                                    "known; name it with --date, or give --merge mean");
    if (shared > 0) {
        records.notices.push_back(
            fmt::format("note: {} at the position of another", counted(shared, "station")));
    }
    const auto across = [&](double x, double from) {
        return network.geographic ? std::remainder(x - from, 360) : x - from;
    };
    std::vector<double> gaps(count);
    std::ranges::transform(network.x, gaps.begin(),
                           [&](double x) { return across(x, network.x[0]); });
    const std::array middle{network.x[0] + median(gaps), median(network.y)};
    const auto gap = [&](double x, double y) {
        return std::hypot(across(x, middle[0]), y - middle[1]);
    };
    std::ranges::transform(network.x, network.y, gaps.begin(), gap);
    const double usual = median(gaps);
    std::vector<std::string> strays;
    for (std::size_t at = 0; at < count && usual > 0; ++at) {
        if (gaps[at] > 30 * usual ||
            (gaps[at] > 8 * usual && gap(network.y[at], network.x[at]) < 4 * usual)) {
            strays.push_back(io::excerpt(records.names[at]));
        }
    }
    if (!strays.empty()) {
        records.notices.push_back(fmt::format(
            "warning: {} far from the others; check whether the coordinates are swapped: {}",
            counted(strays.size(), "station"),
            fmt::join(std::span(strays).first(std::min<std::size_t>(strays.size(), 5)), ", ")));
    }
}

std::string ClimateInput::describe() const {
    std::string text = records.network.geographic ? "great circle" : "plane";
    text += weighting.nearest > 0 ? fmt::format(", {} nearest", weighting.nearest) : "";
    text += std::isfinite(weighting.radius) ? fmt::format(", within {}{}", weighting.radius,
                                                          records.network.geographic ? " m" : "")
                                            : "";
    text += weighting.least > 1 ? fmt::format(", at least {}", weighting.least) : "";
    text += weighting.smoothing > 0 ? fmt::format(", smoothing {}", weighting.smoothing) : "";
    return text + (lapse_.empty() ? "" : ", lapse " + lapse_);
}

void ClimateInput::tell(Job& job) const {
    for (const std::string& notice : records.notices) {
        if (!notice.empty()) {
            job.say(notice);
        }
    }
    const climate::Network& network = records.network;
    std::size_t empty = 0;
    for (std::size_t step = 0; step < network.steps(); ++step) {
        empty +=
            std::ranges::all_of(network.step(step), [](double value) { return std::isnan(value); })
                ? 1
                : 0;
    }
    if (empty > 0) {
        job.say(fmt::format("note: {} without any value", counted(empty, "step")));
    }
    job.report["result"] = {{"stations", network.stations()},
                            {"steps", network.steps()},
                            {"empty_steps", empty},
                            {"weighting", describe()}};
}

std::vector<climate::Curve> ClimateInput::search(Job& job, Runtime& runtime) const {
    std::vector<climate::Steps> steps(groups.size());
    std::ranges::transform(groups, steps.begin(), &Span::steps);
    std::vector<climate::Curve> curves =
        climate::search(runtime, records.network, steps, scan, weighting);
    for (std::size_t group = 0; group < groups.size(); ++group) {
        const climate::Curve& curve = curves[group];
        const climate::Errors& errors = curve.errors[curve.best];
        const bool at_end =
            scan.count > 1 && errors.count > 0 && (curve.best == 0 || curve.best + 1 == scan.count);
        job.report["result"]["groups"].push_back(
            {{"name", groups[group].name},
             {"exponent", errors.count > 0 ? scan[curve.best] : NAN},
             {"mae", errors.mae()},
             {"rmse", errors.rmse()},
             {"bias", errors.bias()},
             {"count", static_cast<std::size_t>(errors.count)},
             {"skipped", curve.skipped},
             {"at_end", at_end}});
        if (at_end) {
            job.say(fmt::format("note: for {}, the best exponent is at an end of those tried",
                                groups[group].name));
        }
    }
    refuse_if(std::ranges::all_of(
                  curves, [](const climate::Curve& curve) { return curve.errors[0].count == 0; }),
              "no value can be estimated from other stations: none has enough others in reach at "
              "its date");
    return curves;
}

} // namespace telar::app
