#include <telar/io/fields.hpp>
#include <telar/io/header.hpp>
#include <telar/io/table.hpp>

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <ostream>

namespace telar::io {
namespace {

constexpr auto none = std::string_view::npos;

/// Tells decimal marks from thousands marks, which one number such as 1,234 cannot do alone.
class DecimalMarks {
public:
    void note_point(std::string_view number, std::size_t line) { point_.note(number, line); }
    void note_comma(std::string_view number, std::size_t line) { comma_.note(number, line); }

    /// Files with semicolons come from places that write a thousand as 1.000.
    void check(const std::filesystem::path& path, char separator) const {
        if (point_.line != 0 && comma_.line != 0) {
            fail_at(path, comma_.line,
                    fmt::format("{} has a comma but {} on line {} has a point; use one decimal "
                                "mark and no thousands marks",
                                excerpt(comma_.first), excerpt(point_.first), point_.line));
        }
        const Use& use = comma_.line == 0 && separator == ';' ? point_ : comma_;
        if (use.line != 0 && !use.decimal) {
            fail_at(path, use.line,
                    fmt::format("the '{}' in {} may mark decimals or thousands; remove thousands "
                                "marks, or save with decimal points and commas between values",
                                use.mark, excerpt(use.first)));
        }
    }

private:
    struct Use {
        char mark;
        std::string_view first;
        std::size_t line = 0;
        bool decimal = false; ///< Some number proves that the mark is no thousands mark.

        void note(std::string_view number, std::size_t at) {
            if (decimal || number.find(mark) == none) {
                return;
            }
            if (line == 0) {
                first = number;
                line = at;
            }
            number.remove_prefix(number.find_first_of("0123456789.,"));
            const auto whole = number.find(mark);
            decimal = whole == 0 || whole > 3 || number.front() == '0' ||
                      number.size() != whole + 4 || number.find_first_of("eEdD") != none;
        }
    };

    Use point_{'.', {}};
    Use comma_{',', {}};
};

class RowReader {
public:
    /// `lines` are after the header.
    RowReader(Lines lines, Header header, std::span<const Column> columns, bool allow_nan)
        : lines_(lines), columns_(columns), allow_nan_(allow_nan), header_(std::move(header)) {
        for (std::size_t column = 0; column < columns.size(); ++column) {
            if (!columns[column].take_text) {
                numeric_.push_back(header_.positions[column]);
            }
        }
        std::ranges::sort(numeric_);
    }

    Table read() {
        Table table;
        table.columns.resize(columns_.size());
        // A value takes two bytes at least, which bounds this for a file of empty lines.
        const std::string_view rest = lines_.rest();
        const std::size_t most =
            std::min<std::size_t>(std::ranges::count(rest, '\n'),
                                  rest.size() / std::max<std::size_t>(2 * header_.width, 1));
        table.lines.reserve(most);
        table.units = header_.units;
        for (std::size_t column = 0; column < columns_.size(); ++column) {
            table.columns[column].reserve(columns_[column].take_text ? 0 : most);
        }
        while (const auto line = lines_.next()) {
            line_ = lines_.number();
            if (is_comment(*line)) {
                check_comment(trim(*line));
            } else if (!is_filler(*line)) {
                split_record(*line);
                check_width();
                check_label();
                add_row(table);
            }
        }
        marks_.check(lines_.path(), header_.separator);
        return table;
    }

private:
    [[noreturn]] void fail(std::string_view cause) const { fail_at(lines_.path(), line_, cause); }

    bool is_read(std::size_t position) const {
        return std::ranges::binary_search(numeric_, position);
    }

    void add_row(Table& table) {
        for (std::size_t column = 0; column < columns_.size(); ++column) {
            if (columns_[column].take_text) {
                columns_[column].take_text(fields_[header_.positions[column]]);
            } else {
                table.columns[column].push_back(value(column));
            }
        }
        table.lines.push_back(line_);
    }

    /// A row whose label is "#12" looks like a row that was commented out.
    void check_comment(std::string_view line) {
        if (is_read(0) || line.size() < 2 || is_blank(line[1])) {
            return;
        }
        split_fields(line, header_.separator, fields_);
        const auto is_number = [&](std::size_t at) {
            return parse_number(fields_[at], ',').has_value();
        };
        if (fields_.size() >= header_.width && std::ranges::all_of(numeric_, is_number)) {
            fail(fmt::format("{} may be a label or start a comment; put the label in quotes, or a "
                             "blank after the '{}'",
                             excerpt(fields_.front()), line.front()));
        }
    }

    void split_record(std::string_view record) {
        Split split = split_fields(record, header_.separator, fields_);
        while (split == Split::open_quote) {
            const auto more = lines_.next();
            if (!more) {
                fail("a quote is never closed");
            }
            record = {record.begin(), more->end()};
            if (more->find('"') != none) {
                split = split_fields(record, header_.separator, fields_);
            }
        }
        if (split == Split::text_after_quote) {
            fail("text follows a closing quote");
        }
    }

    /// A stray separator shifts the row. If the last column is empty, the shift shows only as one
    /// more trailing separator than the first row has.
    void check_width() {
        const std::size_t count = fields_.size();
        if (first_count_ == 0) {
            first_count_ = count;
        }
        if (count < header_.width || filled_width(fields_) > header_.width) {
            fail(fmt::format("{} fields where the header has {}{}", count, header_.width,
                             count > header_.width && header_.separator == ','
                                 ? "; a comma inside a number or a label splits it"
                                 : ""));
        }
        if (count != first_count_ && !is_read(header_.width - 1)) {
            fail(fmt::format("{} fields where the first row has {}", count, first_count_));
        }
    }

    void check_label() const {
        if (!is_read(0) && fields_.front().size() == 5 && folded(fields_.front()) == "total") {
            fail("this looks like a row of totals; remove it, or change its label");
        }
    }

    double value(std::size_t column) {
        const std::string_view field = fields_[header_.positions[column]];
        if (const auto plain = parse_plain(field); plain && std::isfinite(*plain)) {
            marks_.note_point(field, line_);
            return *plain;
        }
        const auto number = parse_number(field, ',');
        if (number && std::isfinite(*number)) {
            marks_.note_point(field, line_);
            marks_.note_comma(field, line_);
            return *number;
        }
        constexpr std::array<std::string_view, 4> gaps{"", "na", "n/a", "#n/a"};
        const bool missing =
            number ? std::isnan(*number)
                   : std::ranges::count(gaps, folded(field)) +
                             std::ranges::count(columns_[column].gap_words, folded(field)) !=
                         0;
        if (missing && allow_nan_) {
            return std::numeric_limits<double>::quiet_NaN();
        }
        const std::string& name = columns_[column].names.front();
        fail(field.empty() ? fmt::format("{} is empty", name)
                           : fmt::format("{} is {}, not a finite number", name, excerpt(field)));
    }

    Lines lines_;
    std::span<const Column> columns_;
    bool allow_nan_;
    Header header_;
    std::vector<std::size_t> numeric_; ///< The fields that are read as numbers.
    Fields fields_;
    DecimalMarks marks_;
    std::size_t line_ = 0; ///< Where the record starts; a quoted field may run on.
    std::size_t first_count_ = 0;
};

} // namespace

Table read_table(Lines lines, std::span<const Column> columns, bool allow_nan) {
    Header header = read_header(lines, columns);
    return RowReader(lines, std::move(header), columns, allow_nan).read();
}

Table read_whole_table(Lines lines, std::span<const Column> columns) {
    Header header = read_header(lines, columns);
    std::vector<Column> all(columns.begin(), columns.end());
    std::vector<std::string> others;
    for (std::size_t at = 0; at < header.width; ++at) {
        if (!header.names[at].empty() &&
            std::ranges::count(std::span(header.positions).first(columns.size()), at) == 0) {
            all.push_back({.names = {others.emplace_back(header.names[at])},
                           .gap_words = columns[0].gap_words});
            header.positions.push_back(at);
        }
    }
    Table table = RowReader(lines, std::move(header), all, true).read();
    table.others = std::move(others);
    return table;
}

std::optional<Table> read_bare_table(Lines lines, std::size_t columns) {
    Lines ahead = lines;
    auto line = ahead.next();
    while (line && (is_comment(*line) || is_filler(*line))) {
        line = ahead.next();
    }
    Fields fields;
    for (const char separator : std::string_view(line ? ";\t, " : "")) {
        split_fields(line.value_or(""), separator, fields);
        fields.resize(filled_width(fields));
        if (fields.size() >= columns && std::ranges::all_of(fields, [](auto field) {
                return parse_number(field, ',').has_value();
            })) {
            Header header{separator, fields.size(), {}};
            std::vector<Column> all;
            for (std::size_t at = 0; at < columns; ++at) {
                all.push_back({{fmt::format("column {}", at + 1)}});
                header.positions.push_back(at);
            }
            return RowReader(lines, std::move(header), all, true).read();
        }
    }
    return std::nullopt;
}

std::string text_field(std::string_view text) {
    std::string field = text.find_first_of("=+-@\t\r") == 0 && !parse_number(text) ? "'" : "";
    for (const char letter : text) {
        field.append(letter == '"' ? 2 : 1, letter);
    }
    return text.find_first_of(",;\"\n\r\t") != none || is_comment(text) ? '"' + field + '"' : field;
}

Table read_table(const std::filesystem::path& path, std::span<const Column> columns,
                 bool allow_nan) {
    const Text text(path);
    return read_table(Lines(text), columns, allow_nan);
}

void write_table(std::ostream& stream, std::span<const std::string> names, std::size_t rows,
                 const std::function<double(std::size_t row, std::size_t column)>& value) {
    constexpr std::ptrdiff_t block_size = 65536;
    constexpr std::size_t longest_field = 32;
    stream << fmt::format("{}\n", fmt::join(names, ","));
    std::vector<char> block(block_size + longest_field * names.size());
    char* end = block.data();
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t column = 0; column < names.size(); ++column) {
            const double number = value(row, column);
            // fmt would print the sign of a NaN.
            end = fmt::format_to(end, FMT_COMPILE("{}"),
                                 std::isnan(number) ? std::abs(number) : number);
            *end++ = column + 1 < names.size() ? ',' : '\n';
        }
        if (end - block.data() >= block_size || row + 1 == rows) {
            stream.write(block.data(), end - block.data());
            end = block.data();
        }
    }
}

} // namespace telar::io
