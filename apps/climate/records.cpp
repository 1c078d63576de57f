#include "records.hpp"

#include "../common/job.hpp"
#include "../common/labels.hpp"

#include <fmt/format.h>

#include <map>

namespace telar::app {
namespace {

/// Of stations times steps.
constexpr double value_limit = 2e9;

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
            dated ? ids.add(fmt::format("{} {}", all.x[row], all.y[row]))
                  : ids.add_new(fmt::format("line {}", sheaf.table.lines[row]));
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
          rule_(static_cast<Rule>(
              pick("--merge", options.merge, {"refuse", "mean", "first", "last"}))) {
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
        if (lines_[at] == 0 || rule_ == Rule::last) {
            kept = value;
            lines_[at] = static_cast<std::uint32_t>(line);
        } else if (rule_ == Rule::mean) {
            kept += (value - kept) / (++repeats_[at] + 1);
        } else if (rule_ == Rule::refuse && kept != value) {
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
    enum class Rule { refuse, mean, first, last };

    Records& records_;
    Path file_;
    Rule rule_;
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
        const std::string own = io::folded(name.substr(0, name.find_first_of(" ([")));
        return options.heights && (own == "z" || std::ranges::count(height_names, own) > 0);
    });
    refuse_if(names.size() != 1,
              fmt::format("{}: say with --value which column holds the values{}{}",
                          options.file.string(), names.empty() ? "" : ": ",
                          fmt::join(names, ", ")));
    return names[0];
}

std::vector<std::string> id_names(const RecordOptions& options) {
    return options.id.empty() ? station_names : std::vector{options.id};
}

/// From a table that has been read. `station(column, row)` says whose each value in the columns is.
Records fill(Sheaf& sheaf, DateColumns& dates, const Register& stations,
             const RecordOptions& options, Range columns,
             const std::function<std::size_t(std::size_t, std::size_t)>& station) {
    Records records;
    records.names = stations.ids.texts;
    const std::vector<std::uint32_t> steps = dates.steps(sheaf, records.dates);
    Filler filler(records, options);
    for (std::size_t column = columns.begin; column < columns.end; ++column) {
        std::vector<double>& values = sheaf.table.columns[column];
        sheaf.gaps.screen(std::span(values));
        for (std::size_t row = 0; row < values.size(); ++row) {
            filler.put(steps[row], station(column - columns.begin, row), values[row],
                       sheaf.table.lines[row]);
        }
    }
    if (sheaf.table.others.empty()) {
        records.quantity = sheaf.name(columns.begin);
        records.unit = sheaf.table.units[columns.begin];
    } else {
        records.quantity = options.value.empty() ? "value" : options.value;
    }
    return records;
}

/// A long table with the positions in it.
Records read_placed(Sheaf& sheaf, Register& stations, const RecordOptions& options) {
    if (!sheaf.add_places(options.coordinates, !options.coordinates.empty())) {
        io::fail_at(options.file, 0,
                    "no header names x and y, or lon and lat; name the columns with --coordinates, "
                    "or a table of them with --stations");
    }
    if (!options.id.empty() || sheaf.has(station_names)) {
        sheaf.add(id_names(options), stations.ids.taker());
    }
    DateColumns dates(sheaf, options.date, false);
    const std::size_t column = sheaf.add({value_column(sheaf, options)});
    stations.read(sheaf, options.heights, dates.exist());
    return fill(sheaf, dates, stations, options, {column, column + 1},
                [&](std::size_t, std::size_t row) { return stations.ids.rows[row]; });
}

/// A long or a wide table that names its stations.
Records read_named(Sheaf& sheaf, Register& stations, const RecordOptions& options) {
    Labels ids;
    const bool wide = !sheaf.has(id_names(options));
    if (!wide) {
        sheaf.add(id_names(options), ids.taker());
    }
    DateColumns dates(sheaf, options.date, wide);
    if (wide && !dates.exist()) {
        io::fail_at(
            options.file, 0,
            "no header names a column of stations or of dates; name them with --id or --date");
    }
    if (wide) {
        sheaf.read_whole();
    } else {
        sheaf.add({value_column(sheaf, options)});
        sheaf.read();
    }
    const io::Table& table = sheaf.table;
    std::vector<std::uint32_t> known;
    for (const std::string& name : wide ? table.others : ids.texts) {
        known.push_back(
            stations.find(name, options.file, wide ? 0 : table.lines[ids.firsts[known.size()]]));
    }
    if (known.empty()) {
        io::fail_at(options.file, 0, "the file holds no value");
    }
    return fill(
        sheaf, dates, stations, options,
        {table.columns.size() - (wide ? known.size() : 1), table.columns.size()},
        [&](std::size_t column, std::size_t row) { return known[wide ? column : ids.rows[row]]; });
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
        sheaf.require(column, is_elevation, "is no elevation in metres");
        return sheaf.table.columns[column];
    };
}

Records read_records(const RecordOptions& options) {
    Register stations;
    if (!options.stations.empty()) {
        Sheaf table(options.stations);
        table.add_places(options.coordinates);
        table.add(table.has(id_names(options)) ? id_names(options) : station_names,
                  stations.ids.taker());
        stations.read(table, options.heights, false);
    }
    Sheaf sheaf(options.file, options.missing);
    Records records = options.stations.empty() ? read_placed(sheaf, stations, options)
                                               : read_named(sheaf, stations, options);
    if (std::ranges::all_of(records.network.values,
                            [](double value) { return std::isnan(value); })) {
        io::fail_at(options.file, 0, "the file holds no value");
    }
    records.network = {std::move(stations.places.x), std::move(stations.places.y),
                       std::move(stations.elevations), stations.places.degrees,
                       std::move(records.network.values)};
    records.degrees = stations.places.degrees;
    records.coordinate_unit = stations.places.unit;
    records.notices.push_back(sheaf.gaps.warning("--missing"));
    return records;
}

} // namespace telar::app
