#include <telar/io/fields.hpp>
#include <telar/io/header.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace telar::io {
namespace {

constexpr auto none = std::string_view::npos;
constexpr std::string_view separators = ",;\t ";
constexpr std::size_t title_line_limit = 1000;

struct Label {
    std::string name;
    std::string_view unit;
};

std::string plain_name(std::string_view text) {
    return folded(text, " _'");
}

bool is_unit_of(std::string_view text, std::span<const Column> columns) {
    return is_unit(text) || std::ranges::any_of(columns, [&](const Column& column) {
               return is_among(text, column.unit_words);
           });
}

/// Reads "x (m)", "x [m]", "x_m", "x/m" and "x m". Without brackets only a known unit counts, so
/// that "x_error" stays another column.
Label parse_label(std::string_view field, std::span<const Column> columns) {
    if (const auto open = field.find_first_of("(["); open != none) {
        return {plain_name(field.substr(0, open)), field.substr(open)};
    }
    for (auto at = field.find_first_of(" _/"); at != none;
         at = field.find_first_of(" _/", at + 1)) {
        if (is_unit_of(field.substr(at + 1), columns)) {
            return {plain_name(field.substr(0, at)), field.substr(at + 1)};
        }
    }
    return {plain_name(field), {}};
}

/// A line read as a header, with one choice of separator.
struct Candidate {
    Lines after;
    std::string_view line;
    char separator = ',';
    Fields fields;
    std::vector<Label> labels;
    std::vector<std::size_t> positions; ///< `none` for a column that is missing.

    std::ptrdiff_t missing() const { return std::ranges::count(positions, none); }
    /// With the wrong separator, the rest of the line may pass for part of a column's unit.
    std::pair<std::ptrdiff_t, std::ptrdiff_t> misfit() const {
        return {missing(), std::ranges::count_if(positions, [&](std::size_t at) {
                    const std::string_view unit = at == none ? "" : trim(labels[at].unit);
                    return !unit.empty() && unit.find_first_of(")]") < unit.size() - 1;
                })};
    }
};

std::size_t find_column(const Candidate& header, const Column& column) {
    for (const std::string& name : column.names) {
        // The name asked for may itself end in a unit, as theta_deg does.
        const std::string wanted = plain_name(name);
        for (std::size_t at = 0; at < header.labels.size(); ++at) {
            if (header.labels[at].name == wanted || plain_name(header.fields[at]) == wanted) {
                return at;
            }
        }
    }
    return none;
}

Candidate match(const Lines& after, std::string_view line, char separator,
                std::span<const Column> columns) {
    Candidate header{after, line, separator, {}, {}, {}};
    Fields fields;
    split_fields(line, separator, fields);
    for (const std::string_view field : fields) {
        if (separator == ' ' && !header.labels.empty() && field.find_first_of("([") == 0) {
            header.labels.back().unit = field;
        } else {
            header.fields.push_back(field);
            header.labels.push_back(parse_label(field, columns));
        }
    }
    for (const Column& column : columns) {
        header.positions.push_back(find_column(header, column));
    }
    return header;
}

Candidate best_match(const Lines& after, std::string_view line, std::span<const Column> columns) {
    if (is_comment(line)) {
        line.remove_prefix(std::min(line.find_first_not_of(" \t#%!/"), line.size()));
    }
    std::vector<Candidate> choices;
    for (const char separator : separators) {
        choices.push_back(match(after, line, separator, columns));
    }
    return *std::ranges::min_element(choices, {}, &Candidate::misfit);
}

bool holds_data(std::string_view line, std::size_t columns) {
    Fields fields;
    return std::ranges::any_of(separators, [&](char separator) {
        split_fields(line, separator, fields);
        const auto is_number = [](auto field) { return parse_number(field, ',').has_value(); };
        return static_cast<std::size_t>(std::ranges::count_if(fields, is_number)) >= columns;
    });
}

/// The line that names most columns. A comment may be the header, as NumPy writes it, but only
/// where no plain line does as well. A title may hold numbers, but a row of data ends the search.
std::optional<Candidate> search(Lines lines, std::span<const Column> columns) {
    std::optional<Candidate> best;
    for (auto line = lines.next(); line && lines.number() <= title_line_limit;
         line = lines.next()) {
        if (is_filler(*line)) {
            continue;
        }
        const bool comment = is_comment(*line);
        Candidate candidate = best_match(lines, *line, columns);
        if (!comment && candidate.missing() == 0) {
            return candidate;
        }
        const bool expects_data =
            (best && best->missing() == 0) || trim(*line).find_first_of("0123456789+-.\"") == 0;
        const bool data = !comment && expects_data && holds_data(*line, columns.size());
        if (!best || (!data && candidate.missing() <= best->missing())) {
            best = std::move(candidate);
        }
        if (data) {
            break;
        }
    }
    return best;
}

void check_unit(const Lines& lines, const Column& column, std::string_view unit) {
    if (!unit.empty() && !spells(unit, column.unit)) {
        lines.fail(fmt::format("{} must be in {}, but its unit is given as {}; convert the values",
                               column.names.front(), symbol(column.unit), excerpt(unit)));
    }
}

void check_column(const Candidate& header, const Column& column, std::size_t position) {
    if (position == none) {
        header.after.fail(fmt::format("no column named {} in the header {}",
                                      fmt::join(column.names, " or "), excerpt(trim(header.line))));
    }
    const Label& label = header.labels[position];
    if (std::ranges::count(header.labels, label.name, &Label::name) > 1) {
        header.after.fail(fmt::format("two columns are named {}; rename one", excerpt(label.name)));
    }
    check_unit(header.after, column, label.unit);
}

/// Two units for one column are both kept, so that neither is taken for the truth.
void note_unit(std::string& noted, std::string_view stated) {
    std::string unit(stated);
    std::erase_if(unit, [](char letter) { return std::string_view("()[] ").find(letter) != none; });
    if (!unit.empty() && unit != noted) {
        noted += noted.empty() ? unit : " and " + unit;
    }
}

void skip_units_row(Lines& lines, Header& header, std::span<const Column> columns) {
    Lines ahead = lines;
    Fields fields;
    while (const auto line = ahead.next()) {
        const bool comment = is_comment(*line);
        split_fields(comment ? trim(*line).substr(1) : *line, header.separator, fields);
        fields.resize(header.width);
        const auto states_unit = [&](std::size_t at) { return is_unit_of(fields[at], columns); };
        const auto is_number = [&](std::size_t at) { return parse_number(fields[at]).has_value(); };
        if (std::ranges::any_of(header.positions, states_unit) &&
            std::ranges::none_of(header.positions, is_number)) {
            for (std::size_t column = 0; column < columns.size(); ++column) {
                if (!comment || states_unit(header.positions[column])) {
                    check_unit(ahead, columns[column], fields[header.positions[column]]);
                }
                note_unit(header.units[column], fields[header.positions[column]]);
            }
            lines = ahead;
            return;
        }
        if (!comment && !is_filler(*line)) {
            return;
        }
    }
}

} // namespace

Header read_header(Lines& lines, std::span<const Column> columns) {
    const auto found = search(lines, columns);
    if (!found) {
        fail_at(lines.path(), 1,
                "the file is empty; a table needs a header that names its columns");
    }
    Header header{found->separator,
                  filled_width(found->fields),
                  found->positions,
                  {found->fields.begin(), found->fields.end()},
                  std::vector<std::string>(columns.size())};
    header.names.resize(header.width);
    for (std::size_t column = 0; column < columns.size(); ++column) {
        check_column(*found, columns[column], found->positions[column]);
        note_unit(header.units[column], found->labels[found->positions[column]].unit);
    }
    lines = found->after;
    skip_units_row(lines, header, columns);
    return header;
}

bool has_column(const Lines& lines, std::span<const Column> required, const Column& column) {
    const auto found = search(lines, required);
    return found && find_column(*found, column) != none;
}

bool has_columns(const Lines& lines, std::span<const Column> columns) {
    const auto found = search(lines, columns);
    return found && found->missing() == 0;
}

} // namespace telar::io
