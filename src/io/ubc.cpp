#include <telar/io/ubc.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace telar::io {
namespace {

using Words = std::vector<std::string_view>;

Words expect(Lines& lines, std::size_t count, std::string_view what) {
    Words words;
    if (!lines.next_words(words)) {
        lines.fail(fmt::format("the file ends before {}", what));
    }
    if (words.size() != count) {
        lines.fail(fmt::format("expected {}, but found {}", what,
                               excerpt({words.front().begin(), words.back().end()})));
    }
    return words;
}

double number(const Lines& lines, std::string_view word, bool allow_nan = false) {
    const auto value = parse_number(word);
    if (!value || std::isinf(*value) || (std::isnan(*value) && !allow_nan)) {
        lines.fail(fmt::format("{} is not a finite number", excerpt(word)));
    }
    return *value;
}

std::size_t count(const Lines& lines, std::string_view word, std::size_t least, std::size_t most) {
    const auto value = parse_count(word);
    if (!value || *value < least || *value > most) {
        lines.fail(fmt::format("the count {} is not a whole number from {} to {}", excerpt(word),
                               least, most));
    }
    return *value;
}

/// The widths may run over several lines, but must end with a line: else a count that is too
/// small would pass its last widths to the next axis.
std::vector<double> read_edges(Lines& lines, std::size_t cells, double origin, int direction,
                               std::string_view axis) {
    std::vector<double> edges{origin};
    long double offset = 0; // Keeps the rounding of a long sum below that of the edges.
    const std::size_t previous_line = lines.number();
    Words words;
    while (edges.size() <= cells) {
        if (!lines.next_words(words)) {
            lines.fail(fmt::format("the file ends after {} of the {} widths {}", edges.size() - 1,
                                   cells, axis));
        }
        for (std::string_view word : words) {
            std::size_t repeats = 1;
            if (const auto star = word.find('*'); star != std::string_view::npos) {
                repeats = count(lines, word.substr(0, star), 1, ubc_axis_limit);
                word.remove_prefix(star + 1);
            }
            const double width = number(lines, word);
            if (width < 0) {
                lines.fail(fmt::format("the width {} is negative", width));
            }
            if (edges.size() - 1 + repeats > cells) {
                lines.fail(fmt::format("the widths {}, which follow line {}, do not match their "
                                       "count of {}",
                                       axis, previous_line, cells));
            }
            for (; repeats > 0; --repeats) {
                offset += width;
                edges.push_back(static_cast<double>(origin + direction * offset));
            }
        }
    }
    // Decimal widths should give decimal edges, or a station on the ground lies a hair beneath it.
    const double size = std::max({std::abs(edges.front()), std::abs(edges.back()), 1e-9});
    const int decimals = std::max(0, 13 - static_cast<int>(std::floor(std::log10(size))));
    for (double& edge : edges) {
        edge = parse_plain(fmt::format("{:.{}f}", edge, decimals)).value_or(edge) + 0.0;
    }
    return edges;
}

TensorMesh read_tensor_mesh(Lines lines) {
    std::array<std::size_t, 3> cells{};
    std::ranges::transform(expect(lines, 3, "the three cell counts"), cells.begin(),
                           [&](auto word) { return count(lines, word, 1, ubc_axis_limit); });
    if (cells[0] * cells[1] * cells[2] > ubc_count_limit) {
        lines.fail(fmt::format("{} × {} × {} cells are more than the limit of {}", cells[0],
                               cells[1], cells[2], ubc_count_limit));
    }
    Point corner{};
    std::ranges::transform(expect(lines, 3, "the top south-west corner"), corner.begin(),
                           [&](auto word) { return number(lines, word); });
    TensorMesh mesh{read_edges(lines, cells[0], corner[0], 1, "to the east"),
                    read_edges(lines, cells[1], corner[1], 1, "to the north"),
                    read_edges(lines, cells[2], corner[2], -1, "downward")};
    if (Words words; lines.next_words(words)) {
        lines.fail(fmt::format("more than the {} widths downward that the header gives", cells[2]));
    }
    return mesh;
}

/// Whether the next lines hold these counts of numbers.
bool has_shape(Lines lines, std::initializer_list<std::size_t> counts) {
    Words words;
    return std::ranges::all_of(counts, [&](std::size_t expected) {
        return lines.next_words(words) && words.size() == expected &&
               std::ranges::all_of(words, [](auto word) { return parse_number(word).has_value(); });
    });
}

/// The lines before the count of observations: the components of a gradient file, or the two
/// directions of a magnetic one.
int preamble_lines(const Lines& lines) {
    Words words;
    if (Lines(lines).next_words(words) && folded(words.front()).starts_with("datacomp")) {
        return 1;
    }
    return has_shape(lines, {3, 3, 1}) || has_shape(lines, {3, 2, 1}) ? 2 : 0;
}

} // namespace

Box TensorMesh::cell(std::size_t index) const {
    const std::size_t layer = index % (down.size() - 1);
    const std::size_t column = index / (down.size() - 1);
    const std::size_t i = column % (east.size() - 1);
    const std::size_t j = column / (east.size() - 1);
    return {{east[i], north[j], down[layer + 1]}, {east[i + 1], north[j + 1], down[layer]}};
}

TensorMesh read_ubc_mesh(const std::filesystem::path& path) {
    const Text text(path);
    try {
        return read_tensor_mesh(Lines(text));
    } catch (const InputError&) {
        // Judged only now, because a tensor mesh of 3 × 1 × 4 cells has the same shape.
        if (has_shape(Lines(text), {3, 3, 3, 1, 4})) {
            fail_at(path, 0, "octree meshes are not supported; use a tensor mesh or a prism table");
        }
        throw;
    }
}

Table read_ubc_model(const std::filesystem::path& path, const TensorMesh& mesh) {
    const Text text(path);
    Lines lines(text);
    Table table;
    std::vector<double>& values = table.columns.emplace_back();
    const std::size_t cells = mesh.cells();
    values.reserve(std::min(cells, text.content.size() / 2));
    table.lines.reserve(values.capacity());
    for (Words words; lines.next_words(words);) {
        for (const std::string_view word : words) {
            values.push_back(number(lines, word, true));
            table.lines.push_back(lines.number());
        }
        if (values.size() > cells) {
            lines.fail(fmt::format("more values than the mesh's {} cells", cells));
        }
    }
    if (values.size() < cells) {
        lines.fail(fmt::format("{} values, but the mesh has {} cells", values.size(), cells));
    }
    return table;
}

bool is_ubc_observations(Lines lines) {
    if (preamble_lines(lines) > 0) {
        return true;
    }
    // The title of a table may be a number too, but then names follow it.
    Words words;
    return has_shape(lines, {1}) && lines.next_words(words) &&
           (!lines.next_words(words) || parse_number(words.front()).has_value());
}

Table read_ubc_stations(Lines lines) {
    Words words;
    for (int left = preamble_lines(lines); left > 0; --left) {
        lines.next_words(words);
    }
    words = expect(lines, 1, "the number of observations");
    const std::size_t stations = count(lines, words.front(), 0, ubc_count_limit);
    const std::size_t count_line = lines.number();
    Table table;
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
        for (std::size_t axis = 0; axis < 3; ++axis) {
            table.columns[axis].push_back(number(lines, words[axis]));
        }
        table.lines.push_back(lines.number());
    }
    if (table.rows() != stations) {
        fail_at(lines.path(), count_line,
                fmt::format("the count is {}, but {} observations follow", stations, table.rows()));
    }
    return table;
}

} // namespace telar::io
