#include "records.hpp"

#include "../common/job.hpp"

#include <fmt/format.h>

#include <map>
#include <unordered_map>

namespace telar::app {
namespace {

/// Of stations times steps.
constexpr double value_limit = 2e9;

/// The different texts of a column, in the order in which they first come.
class Labels {
public:
    void add(std::string_view text) {
        // Files are mostly sorted by one of their labels.
        if (!rows.empty() && texts[rows.back()] == text) {
            rows.push_back(rows.back());
            return;
        }
        const auto [found, fresh] = index.try_emplace(std::string(text), texts.size());
        if (fresh) {
            texts.emplace_back(text);
            firsts.push_back(rows.size());
        }
        rows.push_back(found->second);
    }
    auto taker() {
        return [this](std::string_view text) { add(text); };
    }

    std::vector<std::string> texts;
    std::vector<std::size_t> firsts; ///< The row in which each comes first.
    std::vector<std::uint32_t> rows; ///< The text of each row.
    std::unordered_map<std::string, std::uint32_t> index;
};

/// The columns of a date: one, perhaps with a time beside it, or a year with its month and day.
class DateColumns {
public:
    DateColumns(Sheaf& sheaf, const std::string& given) {
        const std::vector<std::string> whole =
            given.empty() ? std::vector<std::string>{"date", "datetime", "timestamp"}
                          : std::vector{given};
        if (!given.empty() || sheaf.has(whole)) {
            add(sheaf, whole, "");
            given.empty() && sheaf.has({"time"}) ? add(sheaf, {"time"}, " ") : void();
        } else if (sheaf.has({"year"})) {
            for (const auto& [name, joint] :
                 {std::pair("year", ""), {"month", "-"}, {"day", "-"}, {"hour", " "}}) {
                if (!sheaf.has({name})) {
                    break;
                }
                add(sheaf, {name}, joint);
            }
        } else if (sheaf.has({"time", "day", "month"})) {
            add(sheaf, {"time", "day", "month"}, "");
        }
    }

    bool exist() const { return count_ > 0; }

    /// The step of each row. It sets the dates.
    std::vector<std::uint32_t> steps(const Sheaf& sheaf, std::vector<io::Date>& dates) {
        if (!exist()) {
            return std::vector<std::uint32_t>(sheaf.table.rows());
        }
        std::vector<std::size_t> lines(labels_.texts.size());
        std::ranges::transform(labels_.firsts, lines.begin(),
                               [&](std::size_t row) { return sheaf.table.lines[row]; });
        const std::vector<io::Date> parsed = io::parse_dates(labels_.texts, sheaf.text.path, lines);
        dates = parsed;
        std::ranges::sort(dates, {}, &io::Date::time);
        dates.erase(std::ranges::unique(dates, {}, &io::Date::time).begin(), dates.end());
        std::vector<std::uint32_t> places(parsed.size());
        std::ranges::transform(parsed, places.begin(), [&](const io::Date& date) {
            return std::ranges::lower_bound(dates, date.time, {}, &io::Date::time) - dates.begin();
        });
        std::ranges::for_each(labels_.rows, [&](std::uint32_t& label) { label = places[label]; });
        return std::move(labels_.rows);
    }

private:
    /// A row's columns come in the order in which they were added.
    void add(Sheaf& sheaf, const std::vector<std::string>& names, const char* joint) {
        sheaf.add(names, [this, joint, place = count_++](std::string_view text) {
            text_.resize(place == 0 ? 0 : text_.size());
            text_.append(joint).append(text).append(place == 3 ? ":00" : "");
            if (place + 1 == count_) {
                labels_.add(text_);
            }
        });
    }

    std::size_t count_ = 0;
    std::string text_;
    Labels labels_;
};

/// Stations by their names, from a table that may list each several times.
struct Register {
    /// Reads the sheaf, to which the `ids`, if there are any, and the places were added.
    void read(Sheaf& sheaf, bool heights, bool dated) {
        const auto take_heights = heights ? add_heights(sheaf) : nullptr;
        sheaf.read();
        const Places all = sheaf.take_places();
        const std::vector<double> levels =
            heights ? take_heights() : std::vector<double>(all.x.size());
        for (std::size_t row = ids.rows.size(); row < all.x.size(); ++row) {
            ids.add(dated ? fmt::format("{} {}", all.x[row], all.y[row])
                          : fmt::format("line {}", sheaf.table.lines[row]));
        }
        for (std::size_t row = 0; row < all.x.size(); ++row) {
            const std::size_t first = ids.firsts[ids.rows[row]];
            if (first == row) {
                places.x.push_back(all.x[row]);
                places.y.push_back(all.y[row]);
                elevations.push_back(levels[row]);
            } else if (all.x[row] != all.x[first] || all.y[row] != all.y[first] ||
                       levels[row] != levels[first]) {
                io::fail_at(
                    sheaf.text.path, sheaf.table.lines[row],
                    fmt::format(
                        "station {} has another position on line {}; if they are two stations, "
                        "name the column that tells them apart with --id",
                        io::excerpt(ids.texts[ids.rows[row]]), sheaf.table.lines[first]));
            }
        }
        places.degrees = all.degrees;
        places.unit = all.unit;
    }

    /// As it is spelt, or else as the only one that differs in its letters' case.
    std::uint32_t find(const std::string& name, const Path& file, std::size_t line) {
        for (std::size_t at = folded.empty() ? 0 : ids.texts.size(); at < ids.texts.size(); ++at) {
            folded.emplace(io::folded(ids.texts[at]), at);
        }
        if (ids.index.contains(name)) {
            return ids.index.at(name);
        }
        if (folded.count(io::folded(name)) != 1) {
            io::fail_at(file, line,
                        fmt::format("the table of stations has no {}", io::excerpt(name)));
        }
        return folded.find(io::folded(name))->second;
    }

    Labels ids;
    Places places;
    std::vector<double> elevations;
    std::multimap<std::string, std::uint32_t> folded;
};

/// Puts values in their places, and settles two for one place.
class Filler {
public:
    Filler(Records& records, const RecordOptions& options)
        : records_(records), file_(options.file),
          rule_(pick("--merge", options.merge, {"refuse", "mean", "first", "last"})) {
        const std::size_t steps = std::max<std::size_t>(1, records.dates.size());
        refuse_if(static_cast<double>(steps * records.names.size()) > value_limit,
                  fmt::format("{}: {} stations at {} times are more than the limit of {:g} values",
                              file_.string(), records.names.size(), steps, value_limit));
        records.network.values.assign(steps * records.names.size(), NAN);
        lines_.resize(records.network.values.size());
    }

    void put(std::size_t step, std::size_t station, double value, std::size_t line) {
        const std::size_t at = step * records_.names.size() + station;
        double& kept = records_.network.values[at];
        if (std::abs(value) > 1e30) {
            io::fail_at(
                file_, line,
                fmt::format("{} is too large; if it marks a gap, give it with --missing", value));
        }
        if (std::isnan(value)) {
            return;
        }
        if (lines_[at] == 0 || rule_ == 3) {
            kept = value;
            lines_[at] = static_cast<std::uint32_t>(line);
        } else if (rule_ == 1) {
            kept += (value - kept) / (++repeats_[at] + 1);
        } else if (rule_ == 0 && kept != value) {
            const bool dated = !records_.dates.empty();
            io::fail_at(file_, line,
                        fmt::format("station {} has {} here, and {} on line {}, {}; remove one, or "
                                    "give --merge mean, first or last",
                                    io::excerpt(records_.names[station]), value, kept, lines_[at],
                                    dated ? "both for " + records_.dates[step].text()
                                          : "and no column of dates is known (see --date)"));
        }
    }

private:
    Records& records_;
    Path file_;
    std::size_t rule_;
    std::vector<std::uint32_t> lines_;
    std::map<std::size_t, int> repeats_;
};

/// The column that was given, or the only one that is left.
std::string value_column(const Sheaf& sheaf, const RecordOptions& options) {
    if (!options.value.empty() || sheaf.has({"value"})) {
        return options.value.empty() ? "value" : options.value;
    }
    std::vector<std::string> names = sheaf.others();
    std::erase_if(names, [&](const std::string& name) {
        return options.heights && std::ranges::count(height_names, io::folded(name)) > 0;
    });
    refuse_if(names.size() != 1,
              fmt::format("{}: say with --value which column holds the values{}{}",
                          options.file.string(), names.empty() ? "" : ": ",
                          fmt::join(names, ", ")));
    return names[0];
}

} // namespace

std::function<std::vector<double>()> add_heights(Sheaf& sheaf) {
    std::vector<std::string> names = height_names;
    names.emplace_back("z");
    return [&sheaf, column = sheaf.add(names)] {
        const std::string& unit = sheaf.table.units[column];
        refuse_if(!unit.empty() && !io::spells(unit, io::Unit::metre),
                  fmt::format("{}: elevations must be in metres, not {}", sheaf.text.path.string(),
                              io::excerpt(unit)));
        sheaf.require(
            column, [](double height) { return height > -999 && height < 1e5; },
            "is no elevation in metres");
        return sheaf.table.columns[column];
    };
}

Records read_records(const RecordOptions& options) {
    const std::vector<std::string> id_names =
        options.id.empty() ? station_names : std::vector{options.id};
    const bool listed = !options.stations.empty();
    Register stations;
    if (listed) {
        Sheaf table(options.stations);
        table.add_places(options.coordinates);
        table.add(table.has(id_names) ? id_names : station_names, stations.ids.taker());
        stations.read(table, options.heights, false);
    }
    Sheaf sheaf(options.file);
    if (!listed && !sheaf.add_places(options.coordinates, !options.coordinates.empty())) {
        io::fail_at(options.file, 0,
                    "no header names x and y, or lon and lat; name the columns with --coordinates, "
                    "or a table of them with --stations");
    }
    Labels own_ids;
    const bool has_ids = !options.id.empty() && !listed ? true : sheaf.has(id_names);
    if (has_ids) {
        sheaf.add(id_names, (listed ? own_ids : stations.ids).taker());
    }
    DateColumns dates(sheaf, options.date);
    const bool wide = listed && !has_ids;
    if (wide && !dates.exist()) {
        io::fail_at(
            options.file, 0,
            "no header names a column of stations or of dates; name them with --id or --date");
    }
    Records records;
    records.quantity = wide ? options.value : value_column(sheaf, options);
    const std::size_t first = wide ? 0 : sheaf.add({records.quantity});
    if (listed) {
        wide ? sheaf.read_whole() : sheaf.read();
    } else {
        stations.read(sheaf, options.heights, dates.exist());
    }
    io::Table& table = sheaf.table;
    const std::vector<std::uint32_t> steps = dates.steps(sheaf, records.dates);
    records.network = {std::move(stations.places.x), std::move(stations.places.y),
                       std::move(stations.elevations), stations.places.degrees};
    records.names = stations.ids.texts;
    records.quantity = records.quantity.empty() ? "value" : records.quantity;
    records.unit = wide ? "" : table.units[first];
    records.coordinate_unit = stations.places.unit;

    std::vector<std::uint32_t> known;
    for (const std::string& name : wide ? table.others : own_ids.texts) {
        known.push_back(stations.find(name, options.file,
                                      wide ? 0 : table.lines[own_ids.firsts[known.size()]]));
    }
    std::ranges::for_each(own_ids.rows, [&](std::uint32_t& label) { label = known[label]; });
    Sentinels sentinels;
    sentinels.declared = numbers_of("--missing", options.missing);
    Filler filler(records, options);
    const std::span columns = wide ? std::span(table.columns).last(known.size())
                                   : std::span(table.columns).subspan(first, 1);
    const std::vector<std::uint32_t>& owners = (listed ? own_ids : stations.ids).rows;
    for (std::size_t column = 0; column < columns.size(); ++column) {
        sentinels.screen(std::span(columns[column]));
        for (std::size_t row = 0; row < table.rows(); ++row) {
            filler.put(steps[row], wide ? known[column] : owners[row], columns[column][row],
                       table.lines[row]);
        }
    }
    if (std::ranges::all_of(records.network.values,
                            [](double value) { return std::isnan(value); })) {
        io::fail_at(options.file, 0, "the file holds no value");
    }
    records.notices.push_back(sentinels.warning("--missing"));
    return records;
}

} // namespace telar::app
