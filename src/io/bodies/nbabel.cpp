#include <telar/io/bodies/checks.hpp>
#include <telar/io/bodies/formats.hpp>
#include <telar/io/bodies/ids.hpp>
#include <telar/io/mesh/printer.hpp>

namespace telar::io {
namespace {

constexpr std::array<std::string_view, 8> names{"id", "m", "x", "y", "z", "vx", "vy", "vz"};

void add_body(const Lines& lines, std::span<const std::string_view> words, Bodies& bodies) {
    if (words.size() != names.size()) {
        lines.fail(fmt::format("{} values where NBabel text has 8 ({}); any other table needs a "
                               "header that names its columns",
                               words.size(), fmt::join(names, " ")));
    }
    const auto value = [&](std::size_t column) {
        const auto number = parse_number(words[column]);
        if (!number) {
            lines.fail(
                fmt::format("{} is {}, not a number", names[column], excerpt(words[column])));
        }
        if (const auto cause = fault(names[column], *number, column != 1)) {
            lines.fail(*cause);
        }
        return *number;
    };
    const auto id = parse_id(words[0]);
    if (!id) {
        lines.fail(fmt::format("id is {}, not a whole number; unless the columns are {}, add a "
                               "header that names them",
                               excerpt(words[0]), fmt::join(names, " ")));
    }
    bodies.ids.push_back(*id);
    bodies.masses.push_back(value(1));
    bodies.positions.push_back({value(2), value(3), value(4)});
    bodies.velocities.push_back({value(5), value(6), value(7)});
}

} // namespace

bool is_nbabel(const Text& text) {
    std::vector<std::string_view> words;
    return Lines(text).next_words(words) &&
           std::ranges::all_of(words, [](auto word) { return parse_number(word).has_value(); }) &&
           !is_point_table(text);
}

BodyFile read_nbabel(const Text& text) {
    BodyFile file;
    Bodies& bodies = file.bodies;
    const std::size_t most = std::min<std::size_t>(std::ranges::count(text.content, '\n'),
                                                   text.content.size() / (2 * names.size()));
    bodies.ids.reserve(most);
    bodies.masses.reserve(most);
    bodies.positions.reserve(most);
    bodies.velocities.reserve(most);
    std::vector<std::string_view> words;
    for (Lines lines(text); lines.next_words(words);) {
        add_body(lines, words, bodies);
    }
    check_count(text.path, bodies.size());
    drop_placeholder_ids(bodies.ids);
    return file;
}

void write_nbabel(std::ostream& stream, const Bodies& bodies) {
    Printer out(stream);
    if (bodies.size() == 0) {
        // An empty file would look like a failed copy.
        out.text("# {}\n", fmt::join(names, " "));
    }
    for (std::size_t body = 0; body < bodies.size(); ++body) {
        const Point& x = bodies.positions[body];
        const Point v = bodies.velocities.empty() ? Point{} : bodies.velocities[body];
        out.text("{} {} {} {} {} {} {} {}\n", bodies.id(body), bodies.masses[body], x[0], x[1],
                 x[2], v[0], v[1], v[2]);
    }
    out.flush();
}

} // namespace telar::io
