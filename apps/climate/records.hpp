#pragma once

// A network from its tables: long, with a row for each value, or wide, with a column for each
// station.

#include "../common/places.hpp"

#include <telar/io/dates.hpp>
#include <telar/tasks/climate/network.hpp>

namespace telar::app {

struct RecordOptions {
    Path file, stations;
    std::string value, id, date, merge;
    std::vector<std::string> coordinates, missing;
    bool heights = false; ///< The stations' elevations are needed.
};

struct Records {
    climate::Network network;
    std::vector<std::string> names; ///< Of the stations.
    std::vector<io::Date> dates;    ///< Of the steps, ascending. Empty for one step without a date.
    std::string quantity, unit, coordinate_unit;
    bool degrees = false; ///< The columns are named so, whatever the metric.
    std::vector<std::string> notices;
};

Records read_records(const RecordOptions& options);

inline const std::vector<std::string> station_names{
    "station", "station_id", "id", "site", "site_id", "code", "station_name", "name"};

/// Of land, in metres.
inline bool is_elevation(double height) {
    return height > -999 && height < 9999;
}

/// Adds a column of elevations in metres, and returns what takes them from the table once it is
/// read.
std::function<std::vector<double>()> add_heights(Sheaf& sheaf);

} // namespace telar::app
