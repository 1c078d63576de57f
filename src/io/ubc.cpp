#include <telar/io/output.hpp>
#include <telar/io/ubc.hpp>
#include <telar/io/ubc_words.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <ostream>

namespace telar::io {
namespace {

using namespace ubc;

/// Decimal widths should give decimal edges, or a station on the ground lies a hair beneath it.
std::vector<double> tidied(std::vector<double> edges) {
    const double size = std::max({std::abs(edges.front()), std::abs(edges.back()), 1e-9});
    const int decimals = std::max(0, 13 - static_cast<int>(std::floor(std::log10(size))));
    for (double& edge : edges) {
        edge = parse_plain(fmt::format("{:.{}f}", edge, decimals)).value_or(edge) + 0.0;
    }
    return edges;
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
    return tidied(std::move(edges));
}

std::array<std::size_t, 3> read_counts(Lines& lines) {
    std::array<std::size_t, 3> cells{};
    std::ranges::transform(expect(lines, 3, "the three cell counts"), cells.begin(),
                           [&](auto word) { return count(lines, word, 1, ubc_axis_limit); });
    return cells;
}

Point read_point(Lines& lines, std::string_view what) {
    Point point{};
    std::ranges::transform(expect(lines, 3, what), point.begin(),
                           [&](auto word) { return number(lines, word); });
    return point;
}

UbcMesh read_tensor_mesh(Lines lines) {
    const auto cells = read_counts(lines);
    if (cells[0] * cells[1] * cells[2] > ubc_count_limit) {
        lines.fail(fmt::format("{} × {} × {} cells are more than the limit of {}", cells[0],
                               cells[1], cells[2], ubc_count_limit));
    }
    const Point corner = read_point(lines, "the top south-west corner");
    UbcMesh mesh{read_edges(lines, cells[0], corner[0], 1, "to the east"),
                 read_edges(lines, cells[1], corner[1], 1, "to the north"),
                 read_edges(lines, cells[2], corner[2], -1, "downward")};
    if (Words words; lines.next_words(words)) {
        lines.fail(fmt::format("more than the {} widths downward that the header gives", cells[2]));
    }
    return mesh;
}

UbcMesh::Octant read_octant(Lines& lines, const std::array<std::size_t, 3>& base) {
    const Words words = expect(lines, 4, "a cell's i, j, k and size");
    const std::size_t side = count(lines, words[3], 1, ubc_axis_limit);
    UbcMesh::Octant octant{0, 0, 0, static_cast<std::uint32_t>(side)};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        octant[axis] = count(lines, words[axis], 1, base[axis]) - 1;
        if (!std::has_single_bit(side) || octant[axis] % side != 0 ||
            octant[axis] + side > base[axis]) {
            lines.fail("this is no cell of the octree: its size must be a power of two, its i, j "
                       "and k 1 more than multiples of that, and all of it inside the base mesh");
        }
    }
    return octant;
}

/// Two cubes of an octree overlap only if one holds the other. `rows` has the line of each.
void refuse_overlap(const Lines& lines, const std::vector<UbcMesh::Octant>& octants,
                    const std::vector<std::size_t>& rows) {
    std::vector<UbcMesh::Octant> sorted = octants;
    std::ranges::sort(sorted);
    const std::uint32_t widest =
        std::ranges::max(octants, {}, [](const auto& each) { return each[3]; })[3];
    for (std::size_t index = 0; index < octants.size(); ++index) {
        const auto [i, j, k, own] = octants[index];
        for (std::uint32_t side = own; side <= widest; side *= 2) {
            const UbcMesh::Octant holder{i - i % side, j - j % side, k - k % side, side};
            if (std::ranges::equal_range(sorted, holder).size() > (side == own ? 1U : 0U)) {
                fail_at(lines.path(), rows[index], "this cell overlaps another");
            }
        }
    }
}

UbcMesh read_octree_mesh(Lines lines) {
    const auto base = read_counts(lines);
    const Point corner = read_point(lines, "the top south-west corner");
    const Point widths = read_point(lines, "the sides of a base cell");
    if (std::ranges::min(widths) <= 0) {
        lines.fail("the sides of a base cell must be positive");
    }
    const auto edges = [&](std::size_t axis, double direction) {
        std::vector<double> all(base[axis] + 1);
        for (double index = 0; double& edge : all) {
            edge = corner[axis] + direction * widths[axis] * index++;
        }
        return tidied(std::move(all));
    };
    UbcMesh mesh{edges(0, 1), edges(1, 1), edges(2, -1)};
    const std::size_t cells =
        count(lines, expect(lines, 1, "the number of cells")[0], 1, ubc_count_limit);
    std::vector<std::size_t> rows;
    while (rows.size() < cells) {
        mesh.octants.push_back(read_octant(lines, base));
        rows.push_back(lines.number());
    }
    if (Words words; lines.next_words(words)) {
        lines.fail(fmt::format("more than the {} cells that the header gives", cells));
    }
    refuse_overlap(lines, mesh.octants, rows);
    return mesh;
}

} // namespace

Box UbcMesh::cell(std::size_t index) const {
    if (!octants.empty()) {
        const auto [i, j, k, side] = octants[index];
        return {{east[i], north[j], down[k + side]}, {east[i + side], north[j + side], down[k]}};
    }
    const std::size_t layer = index % (down.size() - 1);
    const std::size_t column = index / (down.size() - 1);
    const std::size_t i = column % (east.size() - 1);
    const std::size_t j = column / (east.size() - 1);
    return {{east[i], north[j], down[layer + 1]}, {east[i + 1], north[j + 1], down[layer]}};
}

UbcMesh read_ubc_mesh(const std::filesystem::path& path) {
    const Text text(path);
    const Lines lines(text);
    // A tensor mesh of 3 × 1 cells across may begin with lines as long as an octree's.
    Lines first = lines;
    const auto counts = read_counts(first);
    const bool octree = has_shape(lines, {3, 3, 3, 1, 4}) && (counts[0] != 3 || counts[1] != 1);
    return octree ? read_octree_mesh(lines) : read_tensor_mesh(lines);
}

Table read_ubc_model(const std::filesystem::path& path, const UbcMesh& mesh) {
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

void write_ubc_model(const std::filesystem::path& path, std::span<const double> values) {
    write_file(path, [&](std::ostream& stream) {
        for (const double value : values) {
            stream << fmt::format("{}\n", value);
        }
    });
}

} // namespace telar::io
