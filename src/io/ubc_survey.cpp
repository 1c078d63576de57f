#include <telar/io/ubc.hpp>
#include <telar/io/ubc_survey.hpp>
#include <telar/io/ubc_words.hpp>

namespace telar::io {
namespace {

using namespace ubc;

/// The lines before the count of observations: the components of a gradient file, or the two
/// directions of a magnetic one.
int preamble_lines(const Lines& lines) {
    Words words;
    if (Lines(lines).next_words(words) && folded(words.front()).starts_with("datacomp")) {
        return 1;
    }
    return has_shape(lines, {3, 3, 1}) || has_shape(lines, {3, 2, 1}) ? 2 : 0;
}

void read_preamble(Lines& lines, UbcSurvey& survey) {
    Words words;
    if (const int count = preamble_lines(lines); count == 1) {
        lines.next_words(words);
        const std::string line = folded({words.front().begin(), words.back().end()});
        for (std::size_t at = line.find('=');
             (at = line.find_first_not_of("=, \t", at)) != std::string::npos;) {
            at += survey.components.emplace_back(line, at, line.find_first_of(", \t", at) - at)
                      .size();
        }
    } else if (count == 2) {
        const auto at = [&](std::size_t word) { return number(lines, words[word]); };
        lines.next_words(words);
        UbcSurvey::Magnetic magnetic{at(0), at(1), at(2), {}};
        lines.next_words(words);
        if (words.size() == 2 || at(2) != 0) {
            magnetic.anomaly = {at(0), at(1)};
        }
        survey.magnetic = magnetic;
    }
}

} // namespace

bool is_ubc_observations(Lines lines) {
    if (preamble_lines(lines) > 0) {
        return true;
    }
    // The title of a table may be a number too, but then names follow it.
    Words words;
    return has_shape(lines, {1}) && lines.next_words(words) &&
           (!lines.next_words(words) || parse_number(words.front()).has_value());
}

UbcSurvey read_ubc_survey(Lines lines, bool data) {
    UbcSurvey survey;
    read_preamble(lines, survey);
    Words words = expect(lines, 1, "the number of observations");
    const std::size_t stations = count(lines, words.front(), 0, ubc_count_limit);
    const std::size_t count_line = lines.number();
    Table& table = survey.table;
    table.columns.resize(3);
    std::size_t width = 0;
    while (lines.next_words(words)) {
        if (words.size() < 3) {
            lines.fail("expected easting, northing and elevation, with blanks between them");
        }
        if (table.rows() > 0 && words.size() != width) {
            lines.fail(fmt::format("{} values where earlier rows have {}", words.size(), width));
        }
        width = words.size();
        table.columns.resize(data ? width : 3);
        for (std::size_t column = 0; column < table.columns.size(); ++column) {
            table.columns[column].push_back(number(lines, words[column], column >= 3));
        }
        table.lines.push_back(lines.number());
    }
    if (table.rows() != stations) {
        fail_at(lines.path(), count_line,
                fmt::format("the count is {}, but {} observations follow", stations, table.rows()));
    }
    return survey;
}

} // namespace telar::io
