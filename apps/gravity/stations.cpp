#include "../common/words.hpp"
#include "inputs.hpp"
#include "plausible.hpp"

#include <telar/io/table.hpp>
#include <telar/io/ubc_survey.hpp>

#include <fmt/format.h>

#include <cmath>

namespace telar::app {
namespace {

/// The last position is `high` itself, which the formula can miss by a rounding.
double grid_position(double low, double high, std::size_t index, std::size_t count) {
    return index + 1 == count
               ? high
               : low + (high - low) * static_cast<double>(index) / static_cast<double>(count - 1);
}

} // namespace

std::vector<io::Column> station_columns() {
    return {{{"easting", "x"}, io::Unit::metre},
            {{"northing", "y"}, io::Unit::metre},
            {{"upward", "elevation", "z", "height"}, io::Unit::metre}};
}

std::vector<Point> positions_of(const io::Table& table, const std::filesystem::path& path,
                                std::vector<std::string>& warnings, bool in_metres) {
    std::vector<Point> stations(table.rows());
    Box extent;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        stations[row] = {table.columns[0][row], table.columns[1][row], table.columns[2][row]};
        check_coordinates(stations[row], path, table.lines[row]);
        extent.include(stations[row]);
    }
    for (const Sentinel& sentinel : find_sentinels(table.columns[2])) {
        if (sentinel.isolated && sentinel.value <= -999) {
            warnings.push_back(fmt::format("{}:{}: the height {}, at {} of the stations, looks "
                                           "like a no-data mark",
                                           path.string(), table.lines[sentinel.first],
                                           sentinel.value, sentinel.count));
        }
    }
    if (in_metres) {
        warn_of_degrees(extent, path, warnings);
    }
    return stations;
}

StationFile read_stations(const std::filesystem::path& path, std::vector<std::string>& warnings) {
    // Read once, because a pipe cannot be opened again.
    const io::Text text(path);
    const io::Lines lines(text);
    const io::UbcSurvey survey = io::is_ubc_observations(lines)
                                     ? io::read_ubc_survey(lines, false)
                                     : io::UbcSurvey{io::read_table(lines, station_columns())};
    return stations_of(survey, path, warnings);
}

StationFile stations_of(const io::UbcSurvey& survey, const std::filesystem::path& path,
                        std::vector<std::string>& warnings) {
    StationFile file{positions_of(survey.table, path, warnings)};
    if (survey.magnetic) {
        const auto& [inclination, declination, strength, anomaly] = *survey.magnetic;
        file.inducing.emplace(strength, inclination, declination)
            .check(path.string() + ": the inducing field");
        file.own_directions = !anomaly;
        if (anomaly && *anomaly != std::array{inclination, declination}) {
            file.anomaly.emplace(1, anomaly->front(), anomaly->back())
                .check(path.string() + ": the anomaly");
        }
    }
    return file;
}

void check_inducing(const gravity::Polar& field, std::vector<std::string>& warnings) {
    if (field.strength < 15'000 || field.strength > 80'000) {
        warnings.push_back(
            fmt::format("the inducing field of {} nT is unlike the Earth's, of 22,000 to 67,000 nT",
                        field.strength));
    }
}

gravity::Polar parse_polar(const std::string& text, const char* option) {
    const Words words(option, text, "STRENGTH,INCLINATION,DECLINATION");
    words.expect(3, 3);
    const gravity::Polar polar{words.number(0), words.number(1), words.number(2)};
    polar.check(option);
    return polar;
}

std::vector<Point> grid_stations(const std::string& text) {
    const Words words("--grid", text, "WEST,EAST,SOUTH,NORTH,NX,NY,UPWARD");
    words.expect(7, 7);
    const Box box{{words.number(0), words.number(2), words.number(6)},
                  {words.number(1), words.number(3), words.number(6)}};
    check_coordinates(box.low, "--grid", 0);
    check_coordinates(box.high, "--grid", 0);
    words.require(box.side(0) >= 0 && box.side(1) >= 0,
                  "WEST must not exceed EAST, nor SOUTH NORTH");
    const std::size_t nx = words.count(4);
    const std::size_t ny = words.count(5);
    words.require(nx <= grid_station_limit / ny,
                  fmt::format("more than the limit of {} stations", grid_station_limit));
    words.require((nx == 1) == (box.side(0) == 0) && (ny == 1) == (box.side(1) == 0),
                  "an axis has one station if its ends are equal, and at least two if they differ");

    std::vector<Point> stations;
    stations.reserve(nx * ny);
    for (std::size_t j = 0; j < ny; ++j) {
        for (std::size_t i = 0; i < nx; ++i) {
            stations.push_back({grid_position(box.low[0], box.high[0], i, nx),
                                grid_position(box.low[1], box.high[1], j, ny), box.low[2]});
        }
    }
    return stations;
}

} // namespace telar::app
