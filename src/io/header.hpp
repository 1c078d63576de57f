#pragma once

#include <telar/io/table.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace telar::io {

struct Header {
    char separator = ',';
    std::size_t width = 0;              ///< Fields up to the last one with a name.
    std::vector<std::size_t> positions; ///< The field of each column asked for.
    std::vector<std::string> names{};   ///< Of all fields, as they are written.
    std::vector<std::string> units{};   ///< Of those columns, without brackets; empty if unstated.
};

/// Finds the line that names all the columns and checks their units. Leaves `lines` after it, and
/// after the row of units if there is one.
Header read_header(Lines& lines, std::span<const Column> columns);

/// Whether the header that names the `required` columns also names this one.
bool has_column(const Lines& lines, std::span<const Column> required, const Column& column);

/// Whether some header names all these columns.
bool has_columns(const Lines& lines, std::span<const Column> columns);

} // namespace telar::io
