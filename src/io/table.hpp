#pragma once

#include <telar/io/text.hpp>
#include <telar/io/unit.hpp>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <span>
#include <string>
#include <vector>

namespace telar::io {

struct Column {
    std::vector<std::string> names; ///< The canonical name, then aliases in order of preference.
    Unit unit = Unit::any;          ///< A file that states another unit is refused.
    std::string_view unit_words{};  ///< More units to know in this file, as for `is_among`.
    /// If set, it is given each field, which need not be a number, and no values are kept.
    std::function<void(std::string_view)> take_text{};
    std::span<const std::string>
        gap_words{}; ///< More fields that stand for no value, in lower case.
};

struct Table {
    std::vector<std::vector<double>> columns; ///< In the order asked for.
    std::vector<std::size_t> lines;           ///< The line of each row in its file, from 1.
    std::vector<std::string> units{};         ///< Of each column, as the file states them.
    std::vector<std::string> others{};        ///< The names of the columns after those asked for.

    std::size_t rows() const { return lines.size(); }
};

/// Reads the named columns of a delimited text file; docs/files.md lists the accepted forms.
/// With `allow_nan`, empty cells, `nan` and `NA` give NaN. Throws InputError "FILE:LINE: cause".
Table read_table(const std::filesystem::path& path, std::span<const Column> columns,
                 bool allow_nan = false);
Table read_table(Lines lines, std::span<const Column> columns, bool allow_nan = false);

/// The same with gaps, and with all other columns that have a name as numbers too. They share
/// the first column's words for gaps.
Table read_whole_table(Lines lines, std::span<const Column> columns);

/// The first so many numbers of each line, for a file without a header. None if it has one.
std::optional<Table> read_bare_table(Lines lines, std::size_t columns);

/// A field of CSV that holds any text, and that a spreadsheet will not take for a formula.
std::string text_field(std::string_view text);

/// Writes CSV whose numbers read back bit for bit. Names must not need quoting.
void write_table(std::ostream& stream, std::span<const std::string> names, std::size_t rows,
                 const std::function<double(std::size_t row, std::size_t column)>& value);

} // namespace telar::io
