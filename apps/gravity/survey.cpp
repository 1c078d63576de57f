#include "survey.hpp"

#include <telar/io/picture.hpp>
#include <telar/io/raster.hpp>
#include <telar/io/table.hpp>

#include <fmt/core.h>

#include <cmath>

namespace telar::app {

std::vector<Quantity> columns_of(const std::vector<gravity::Field>& fields) {
    std::vector<Quantity> columns(fields.size());
    std::ranges::transform(fields, columns.begin(), [](gravity::Field field) {
        return Quantity{std::string(gravity::info(field).name),
                        std::string(gravity::info(field).unit)};
    });
    return columns;
}

void Survey::describe(Json& report) const {
    report["choices"].update(Json(result.choices));
    report["error_estimate"] = result.error_estimate;
    Json& summary = report["result"];
    summary["stations"] = stations.size();
    summary["buried_stations"] = result.buried_stations;
    summary["singular_stations"] = result.singular_stations;
    summary["axes"] = "coordinates: east, north, up; gravity: east, north, down";
    for (std::size_t column = 0; column < columns.size(); ++column) {
        double least = NAN;
        double most = NAN;
        for (std::size_t index = column; index < result.values.size(); index += columns.size()) {
            least = std::fmin(least, result.values[index]);
            most = std::fmax(most, result.values[index]);
        }
        summary["fields"][columns[column].name] = {
            {"unit", columns[column].unit}, {"min", least}, {"max", most}};
    }
}

void Survey::write_table(std::ostream& stream) const {
    std::vector<std::string> names{in_degrees ? "longitude" : "easting",
                                   in_degrees ? "latitude" : "northing", "upward"};
    std::ranges::transform(columns, std::back_inserter(names), &Quantity::name);
    io::write_table(stream, names, stations.size(), [&](std::size_t row, std::size_t column) {
        return column < 3 ? stations[row][column]
                          : result.values[row * columns.size() + column - 3];
    });
}

void Survey::write_grid(const Path& path) const {
    io::NodeGrid grid;
    grid.values = result.values;
    grid.reference_system = reference_system;
    for (const Point& station : stations) {
        if (station[1] == stations[0][1]) {
            grid.x.push_back(station[0]);
        }
        if (station[0] == stations[0][0]) {
            grid.y.push_back(station[1]);
        }
    }
    for (const auto& [name, unit] : columns) {
        grid.bands.push_back({name, unit});
    }
    io::write_grid(path, grid);
}

void Survey::draw(const Path& png, const std::string& title, std::size_t first) const {
    io::Map map{title, {}, {}, {}};
    for (const Point& station : on_map) {
        map.x.push_back(station[0]);
        map.y.push_back(station[1]);
    }
    for (std::size_t column = first; column < columns.size(); ++column) {
        io::MapPanel panel{columns[column].name, columns[column].unit, {}};
        for (std::size_t index = column; index < result.values.size(); index += columns.size()) {
            panel.values.push_back(result.values[index]);
        }
        map.panels.push_back(std::move(panel));
    }
    io::write_map(png, map);
}

} // namespace telar::app
