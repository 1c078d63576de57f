#include "inputs.hpp"
#include "plausible.hpp"

#include <telar/io/fields.hpp>
#include <telar/io/table.hpp>
#include <telar/io/ubc.hpp>

#include <fmt/format.h>

#include <cmath>

namespace telar::app {
namespace {

io::Table read_positions(const std::filesystem::path& path) {
    // Read once, because a pipe cannot be opened again.
    const io::Text text(path);
    const io::Lines lines(text);
    if (io::is_ubc_observations(lines)) {
        return io::read_ubc_stations(lines);
    }
    const std::vector<io::Column> columns{
        {{"easting", "x"}, io::Unit::metre},
        {{"northing", "y"}, io::Unit::metre},
        {{"upward", "elevation", "z", "height"}, io::Unit::metre}};
    return io::read_table(lines, columns);
}

/// The last position is `high` itself, which the formula can miss by a rounding.
double grid_position(double low, double high, std::size_t index, std::size_t count) {
    return index + 1 == count
               ? high
               : low + (high - low) * static_cast<double>(index) / static_cast<double>(count - 1);
}

} // namespace

std::vector<Point> read_stations(const std::filesystem::path& path,
                                 std::vector<std::string>& warnings) {
    const io::Table table = read_positions(path);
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
    warn_of_degrees(extent, path, warnings);
    return stations;
}

std::vector<Point> grid_stations(const std::string& text) {
    const std::string name = "the grid " + io::excerpt(text);
    const auto require = [&](bool condition, std::string_view cause) {
        if (!condition) {
            io::fail_at(name, 0, cause);
        }
    };
    io::Fields fields;
    require(io::split_fields(text, ',', fields) == io::Split::done && fields.size() == 7,
            "expected WEST,EAST,SOUTH,NORTH,NX,NY,UPWARD");
    const auto number = [&](std::size_t at) {
        const double value = io::parse_number(fields[at]).value_or(NAN);
        require(std::isfinite(value), io::excerpt(fields[at]) + " is not a finite number");
        return value;
    };
    const Box box{{number(0), number(2), number(6)}, {number(1), number(3), number(6)}};
    check_coordinates(box.low, name, 0);
    check_coordinates(box.high, name, 0);
    require(box.side(0) >= 0 && box.side(1) >= 0, "WEST must not exceed EAST, nor SOUTH NORTH");
    const std::size_t nx = io::parse_count(fields[4]).value_or(0);
    const std::size_t ny = io::parse_count(fields[5]).value_or(0);
    require(nx > 0 && ny > 0, "NX and NY must be whole numbers from 1");
    require(number(4) * number(5) <= grid_station_limit,
            fmt::format("more than the limit of {} stations", grid_station_limit));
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
