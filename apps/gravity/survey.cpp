#include "survey.hpp"

#include <telar/io/picture.hpp>
#include <telar/io/raster.hpp>
#include <telar/io/table.hpp>

#include <fmt/core.h>

#include <cmath>

namespace telar::app {

void Survey::describe(Json& report) const {
    report["choices"]["method"] = "direct";
    report["choices"].update(Json(result.choices));
    report["error_estimate"] = result.error_estimate;
    Json& summary = report["result"];
    summary["stations"] = stations.size();
    summary["buried_stations"] = result.buried_stations;
    summary["singular_stations"] = result.singular_stations;
    summary["axes"] = "coordinates in m: east, north, up; fields: east, north, down";
    for (std::size_t column = 0; column < fields.size(); ++column) {
        double least = NAN;
        double most = NAN;
        for (std::size_t index = column; index < result.values.size(); index += fields.size()) {
            least = std::fmin(least, result.values[index]);
            most = std::fmax(most, result.values[index]);
        }
        const gravity::FieldInfo& field = gravity::info(fields[column]);
        summary["fields"][std::string(field.name)] = {
            {"unit", field.unit}, {"min", least}, {"max", most}};
    }
}

void Survey::write_table(std::ostream& stream) const {
    std::vector<std::string> names{"easting", "northing", "upward"};
    for (const gravity::Field field : fields) {
        names.emplace_back(gravity::info(field).name);
    }
    io::write_table(stream, names, stations.size(), [&](std::size_t row, std::size_t column) {
        return column < 3 ? stations[row][column] : result.values[row * fields.size() + column - 3];
    });
}

void Survey::write_grid(const Path& path, const std::string& reference_system) const {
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
    for (const gravity::Field field : fields) {
        grid.bands.push_back(
            {std::string(gravity::info(field).name), std::string(gravity::info(field).unit)});
    }
    io::write_grid(path, grid);
}

void Survey::draw(const Path& png, const std::string& title,
                  const std::vector<gravity::Field>& shown) const {
    io::Map map{title, {}, {}, {}};
    for (const Point& station : stations) {
        map.x.push_back(station[0]);
        map.y.push_back(station[1]);
    }
    for (const gravity::Field field : shown) {
        io::MapPanel panel{
            std::string(gravity::info(field).name), std::string(gravity::info(field).unit), {}};
        for (std::size_t index = std::ranges::find(fields, field) - fields.begin();
             index < result.values.size(); index += fields.size()) {
            panel.values.push_back(result.values[index]);
        }
        map.panels.push_back(std::move(panel));
    }
    io::write_map(png, map);
}

} // namespace telar::app
