#pragma once

#include <telar/geometry/box.hpp>
#include <telar/io/table.hpp>

namespace telar::app {

inline constexpr double coordinate_limit = 1e10;

std::vector<io::Column> position_columns(); ///< x, y, z.
std::vector<io::Column> angle_columns();    ///< theta_deg, phi_deg.

/// The `required` columns and then the `optional` ones, of which those that the file lacks are
/// empty. Throws InputError for a table without rows.
io::Table read_rows(const std::filesystem::path& path, const std::vector<io::Column>& required,
                    const std::vector<io::Column>& optional = {});

/// Throws InputError for a point beyond the limit; `line` may be 0.
Point checked_position(const Point& point, const std::filesystem::path& name, std::size_t line);

} // namespace telar::app
