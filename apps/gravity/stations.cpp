#include "inputs.hpp"
#include "plausible.hpp"

#include <telar/io/fields.hpp>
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

std::vector<double> parse_numbers(const std::string& text, std::size_t count,
                                  const std::string& name, const char* form) {
    io::Fields fields;
    if (io::split_fields(text, ',', fields) != io::Split::done || fields.size() != count) {
        io::fail_at(name, 0, std::string("expected ") + form);
    }
    std::vector<double> numbers;
    for (const std::string_view field : fields) {
        if (!std::isfinite(numbers.emplace_back(io::parse_number(field).value_or(NAN)))) {
            io::fail_at(name, 0, io::excerpt(field) + " is not a finite number");
        }
    }
    return numbers;
}

gravity::Polar parse_polar(const std::string& text, const char* option) {
    const std::vector<double> numbers =
        parse_numbers(text, 3, option, "STRENGTH,INCLINATION,DECLINATION");
    const gravity::Polar polar{numbers[0], numbers[1], numbers[2]};
    polar.check(option);
    return polar;
}

std::vector<Point> grid_stations(const std::string& text) {
    const std::string name = "the grid " + io::excerpt(text);
    const auto require = [&](bool condition, std::string_view cause) {
        if (!condition) {
            io::fail_at(name, 0, cause);
        }
    };
    const std::vector<double> numbers =
        parse_numbers(text, 7, name, "WEST,EAST,SOUTH,NORTH,NX,NY,UPWARD");
    const auto number = [&](std::size_t at) { return numbers[at]; };
    const Box box{{number(0), number(2), number(6)}, {number(1), number(3), number(6)}};
    check_coordinates(box.low, name, 0);
    check_coordinates(box.high, name, 0);
    require(box.side(0) >= 0 && box.side(1) >= 0, "WEST must not exceed EAST, nor SOUTH NORTH");
    const auto is_count = [](double value) { return value >= 1 && value == std::floor(value); };
    require(is_count(number(4)) && is_count(number(5)), "NX and NY must be whole numbers from 1");
    require(number(4) * number(5) <= grid_station_limit,
            fmt::format("more than the limit of {} stations", grid_station_limit));
    const auto nx = static_cast<std::size_t>(number(4));
    const auto ny = static_cast<std::size_t>(number(5));
    require((nx == 1) == (box.side(0) == 0) && (ny == 1) == (box.side(1) == 0),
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
