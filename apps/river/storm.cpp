#include "storm.hpp"

#include <fmt/core.h>

namespace telar::app {
namespace {

std::optional<Amount> as_amount(const std::string& text) {
    std::error_code absent;
    const auto amount = parse_amount(text);
    return amount && amount->unit.find('.') == std::string::npos &&
                   !std::filesystem::exists(text, absent)
               ? amount
               : std::nullopt;
}

bool is_table(const Path& path) {
    return std::ranges::count(std::array{".csv", ".tsv", ".txt", ".dat", ""},
                              io::folded(path.extension().string())) > 0;
}

/// The intervals of a series.
struct Rhythm {
    explicit Rhythm(const SeriesFile& file) {
        std::vector<double> lengths(file.times.size() - 1);
        std::transform(file.times.begin() + 1, file.times.end(), file.times.begin(),
                       lengths.begin(), std::minus());
        first = lengths.front();
        last = lengths.back();
        std::ranges::sort(lengths);
        const bool even = lengths.size() > 1 && lengths.front() == lengths.back();
        usual = file.detail == io::Date::Detail::day && !even ? 86400 : lengths[lengths.size() / 4];
        const auto alike = std::ranges::count_if(
            lengths, [&](double length) { return std::abs(length / usual - 1) < 0.11; });
        regular = file.detail || (lengths.size() >= 4 && 4 * alike >= 3 * std::ssize(lengths));
        if (regular) {
            first = usual;
            last = file.detail == io::Date::Detail::month ? file.last_month : usual;
        }
    }

    double usual = 0;
    double first = 0, last = 0; ///< Before the first row, and after the last.
    bool regular = false;       ///< An interval that is longer means that rows are missing.
};

/// Adds what falls from time 0 on.
void add(river::Rain& rain, double from, double to, double depth) {
    if (to > std::max(from, 0.0)) {
        rain.ends.push_back(to);
        rain.depths.push_back(depth * (to - std::max(from, 0.0)) / (to - from));
    }
}

} // namespace

std::vector<Option> Storm::options() {
    return {{"--rain", &sources_, "AMOUNT|FILE",
             "As 10mm/h or 80mm; a series in .csv; or rasters, each band an interval"},
            {"--rain-for", &interval_, "TIME",
             "How long an amount, or each band, lasts: 600, 90min, 3h, 2d"},
            {"--rain-unit", &unit_, "UNIT", "mm, mm/h, mm/d, in or in/h, where a file states none"},
            {"--rain-column", &column_, "NAME", "Of a series with several"},
            {"--rain-stamps", &stamps_, "start|end",
             "Which end of its interval a row's time is (default: start)"},
            {"--rain-gaps", &gaps_, "refuse|zero|span",
             "Missing values and rows are errors (default), or dry; or a row lasts to the next"},
            start_option(start_)};
}

std::vector<Path> Storm::files() const {
    refuse_if(sources_.empty(), "give the --rain, as in --rain 10mm/h --rain-for 3h, or a file");
    std::vector<Path> paths;
    std::ranges::copy_if(sources_, std::back_inserter(paths),
                         [](const std::string& text) { return !as_amount(text); });
    return paths;
}

double Storm::interval() const {
    refuse_if(interval_.empty(),
              "say with --rain-for how long the rain, or each of its bands, lasts");
    return seconds_of("--rain-for", interval_);
}

Storm::Depth Storm::depth_by(const std::string& stated, const std::string& what) const {
    const std::string& unit = unit_.empty() ? stated : unit_;
    const auto size = [](const std::string& text) {
        return std::pair(size_of(text, Measure::depth), size_of(text, Measure::rain_rate));
    };
    const auto own = size(unit);
    refuse_if(
        !own.first && !own.second,
        fmt::format("{} {}; state it as mm, mm/h, mm/d, in or in/h, there or with --rain-unit",
                    what, unit.empty() ? "has no unit" : "is in " + io::excerpt(unit)));
    refuse_if(size(stated) != size("") && size(stated) != own,
              fmt::format("{} is in {}, and --rain-unit says {}", what, io::excerpt(stated),
                          io::excerpt(unit)));
    return [=](double seconds) { return own.first.value_or(own.second.value_or(0) * seconds); };
}

river::Rain Storm::from_table(const Basin& basin) {
    SeriesFile file(sources_[0], basin.marks);
    const Path& path = file.sheaf.text.path;
    const std::size_t column = column_.empty()
                                   ? file.add_value({"rain", "rainfall", "precipitation", "precip",
                                                     "prcp", "intensity", "p"})
                                   : file.sheaf.add({column_});
    const bool starts_itself = !origin.has_value();
    file.read(origin);
    const auto depth =
        depth_by(std::exchange(file.sheaf.table.units[column], ""), path.string() + ": the rain");
    const std::vector<double> values = file.values(column, Measure::depth);
    refuse_if(values.size() < 2 || !interval_.empty(),
              path.string() + ": a series needs two rows or more, and no --rain-for");
    const Rhythm rhythm(file);
    std::vector<double> times = file.times;
    // Times that begin one interval after 0 leave no gap only if they are ends.
    const bool ends = stamps_.empty() ? !file.detail && std::abs(2 * times[0] / times[1] - 1) < 0.03
                                      : pick("--rain-stamps", stamps_, {"start", "end"}) == 1;
    if (ends) {
        const double before = times[0] - rhythm.first;
        times.insert(times.begin(),
                     std::abs(before) < 0.1 * rhythm.first && !file.detail ? 0 : before);
    } else {
        times.push_back(times.back() + rhythm.last);
    }
    if (origin && starts_itself) {
        origin->time += std::chrono::seconds(std::llround(times[0]));
        std::ranges::for_each(times, [shift = times[0]](double& time) { time -= shift; });
    }
    source_ = fmt::format("column {}, each row for the time {} it",
                          io::excerpt(file.sheaf.name(column)), ends ? "before" : "after");
    return spread(file, times, values, depth,
                  rhythm.regular && gaps() != Gaps::span ? rhythm.usual : HUGE_VAL, ends);
}

river::Rain Storm::spread(const SeriesFile& file, std::span<const double> times,
                          std::span<const double> values, const Depth& depth, double usual,
                          bool ends) const {
    const auto allow_gap = [&](bool gap, std::size_t row, const char* cause,
                               const char* more = "") {
        if (gap && gaps() != Gaps::zero) {
            io::fail_at(file.sheaf.text.path, file.sheaf.table.lines[row],
                        fmt::format("{}; give --rain-gaps zero if none fell{}", cause, more));
        }
    };
    river::Rain rain;
    allow_gap(times[0] > 0, 0, "the rain before this row is missing");
    add(rain, 0, times[0], 0);
    for (std::size_t row = 0; row < values.size(); ++row) {
        const bool gap = times[row + 1] - times[row] > 1.5 * usual;
        const double from = gap && ends ? times[row + 1] - usual : times[row];
        const double to = gap && !ends ? times[row] + usual : times[row + 1];
        allow_gap(gap && times[row + 1] > 0, row,
                  ends ? "rows are missing before this one" : "rows are missing after this one",
                  ", or --rain-gaps span if it stands for all that time");
        allow_gap(std::isnan(values[row]) && to > 0, row, "the rain is missing");
        add(rain, times[row], from, 0);
        add(rain, from, to, std::isnan(values[row]) ? 0 : values[row] * depth(to - from));
        add(rain, to, times[row + 1], 0);
    }
    refuse_if(rain.ends.empty(), file.sheaf.text.path.string() + ": it ends before the run starts");
    return rain;
}

std::string Storm::describe(const river::Rain& rain, double fallen) const {
    return fmt::format("{:.6g} mm of rain fell in the run, from {} of {:g} h in all{}{}",
                       1000 * fallen, counted(rain.ends.size(), "interval"),
                       rain.ends.back() / 3600, source_.empty() ? "" : ": ", source_);
}

river::Rain Storm::from_rasters(const Basin& basin) const {
    struct Band {
        Path path;
        std::size_t number;
        double depth;
    };
    std::vector<Band> bands;
    river::Rain rain;
    for (const std::string& path : sources_) {
        const auto raster = basin.open_beside(path, 1);
        const double depth = depth_by(raster->file->value_unit, path)(interval());
        for (std::size_t number = 1; number <= raster->file->bands; ++number) {
            bands.push_back({path, number, depth});
            rain.ends.push_back(interval() * static_cast<double>(bands.size()));
        }
    }
    rain.grid = [&basin, bands, fills = gaps() == Gaps::zero](std::size_t interval,
                                                              std::span<double> cells) {
        const auto raster = basin.open_beside(bands[interval].path, bands[interval].number);
        raster->scale(bands[interval].depth);
        raster->read({0, raster->frame.y.cells}, cells.data(), true);
        raster->require_declared_gaps();
        std::ranges::replace_if(
            cells.first(fills ? cells.size() : 0), [](double depth) { return std::isnan(depth); },
            0);
    };
    return rain;
}

river::Rain Storm::read(const Basin& basin) {
    origin = parse_origin(start_);
    const std::optional<Amount> amount = as_amount(sources_[0]);
    if (!amount && !is_table(sources_[0])) {
        return from_rasters(basin);
    }
    refuse_if(sources_.size() > 1, "only rasters can be given as several --rain");
    if (!amount) {
        return from_table(basin);
    }
    refuse_if(amount->number < 0, "the rain cannot be negative");
    return {{interval()}, {amount->number * depth_by(amount->unit, "--rain")(interval())}};
}

} // namespace telar::app
