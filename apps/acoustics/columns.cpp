#include "columns.hpp"

#include <telar/io/header.hpp>

#include <cmath>

namespace telar::app {

std::vector<io::Column> position_columns() {
    return {{{"x"}, io::Unit::metre}, {{"y"}, io::Unit::metre}, {{"z"}, io::Unit::metre}};
}

std::vector<io::Column> angle_columns() {
    return {{{"theta_deg", "theta"}, io::Unit::degree}, {{"phi_deg", "phi"}, io::Unit::degree}};
}

io::Table read_rows(const std::filesystem::path& path, const std::vector<io::Column>& required,
                    const std::vector<io::Column>& optional) {
    const io::Text text(path);
    const io::Lines lines(text);
    std::vector<io::Column> present = required;
    std::vector<std::ptrdiff_t> absent;
    for (const io::Column& column : optional) {
        if (io::has_column(lines, required, column)) {
            present.push_back(column);
        } else {
            absent.push_back(std::ssize(present) + std::ssize(absent));
        }
    }
    io::Table table = io::read_table(lines, present);
    if (table.rows() == 0) {
        io::fail_at(path, 0, "the table has no rows");
    }
    for (const std::ptrdiff_t column : absent) {
        table.columns.emplace(table.columns.begin() + column);
    }
    return table;
}

Point checked_position(const Point& point, const std::filesystem::path& name, std::size_t line) {
    if (!std::ranges::all_of(point, [](double at) { return std::abs(at) <= coordinate_limit; })) {
        io::fail_at(name, line, "a coordinate is beyond the limit of ±1e10 m");
    }
    return point;
}

} // namespace telar::app
