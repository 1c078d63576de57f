#include <telar/io/bodies/checks.hpp>
#include <telar/io/bodies/formats.hpp>
#include <telar/io/bodies/ids.hpp>
#include <telar/io/header.hpp>
#include <telar/io/mesh/printer.hpp>

#include <functional>
#include <utility>

namespace telar::io {
namespace {

constexpr std::string_view unit_words =
    " au pc kpc mpc ly kg msun msol solar mearth mjup s day days yr myr gyr ms mps cms kms kmps "
    "aud auday auyr pcmyr aupers auperday auperyr ";

Column position_column(const std::string& axis) {
    return {
        {axis, "pos_" + axis, axis + "_pos", "position_" + axis, axis + "_position", "r" + axis},
        Unit::any,
        unit_words};
}

Column velocity_column(const std::string& axis) {
    return {{"v" + axis, "vel_" + axis, axis + "_vel", "velocity_" + axis, axis + "_velocity",
             axis + "_dot"}};
}

/// The columns that a file has, by their canonical names.
class NamedTable {
public:
    NamedTable(const Text& text, const std::vector<Column>& required,
               const std::vector<Column>& optional)
        : path_(text.path), columns_(required) {
        const Lines lines(text);
        std::ranges::copy_if(optional, std::back_inserter(columns_), [&](const Column& column) {
            return has_column(lines, required, column);
        });
        table_ = read_table(lines, columns_);
        check_count(path_, table_.rows());
    }

    bool has(std::string_view name) const { return place(name) < columns_.size(); }

    std::string unit(std::string_view name) const {
        return has(name) ? table_.units[place(name)] : "";
    }

    [[noreturn]] void fail(std::size_t row, std::string_view cause) const {
        fail_at(path_, table_.lines[row], cause);
    }

    /// Moves a column out. It is empty if the file has none.
    std::vector<double> take(std::string_view name) {
        return has(name) ? std::exchange(table_.columns[place(name)], {}) : std::vector<double>{};
    }

    std::vector<double> take_magnitudes(std::string_view name) {
        std::vector<double> values = take(name);
        for (std::size_t row = 0; row < values.size(); ++row) {
            if (const auto cause = fault(name, values[row], false)) {
                fail(row, *cause);
            }
        }
        return values;
    }

    /// Three columns, of which the last may be missing.
    std::vector<Point> take_vectors(const std::array<std::string_view, 3>& names) {
        if (!has(names[0]) || !has(names[1])) {
            fail_at(path_, 0,
                    fmt::format("the header must name both {} and {}", names[0], names[1]));
        }
        std::vector<Point> vectors(table_.rows());
        std::string common_unit;
        for (std::size_t axis = 0; axis < names.size(); ++axis) {
            if (const std::string stated = folded(unit(names[axis])); !stated.empty()) {
                if (!common_unit.empty() && stated != common_unit) {
                    fail_at(path_, 0,
                            fmt::format("{} must share one unit, but {} and {} are given",
                                        fmt::join(names, ", "), common_unit, stated));
                }
                common_unit = stated;
            }
            const std::vector<double> values = take(names[axis]);
            for (std::size_t row = 0; row < values.size(); ++row) {
                vectors[row][axis] = values[row];
            }
        }
        return vectors;
    }

private:
    std::size_t place(std::string_view name) const {
        const auto named = [&](const Column& column) { return column.names.front() == name; };
        return std::ranges::find_if(columns_, named) - columns_.begin();
    }

    std::filesystem::path path_;
    std::vector<Column> columns_;
    Table table_;
};

/// A column of whole numbers in a range, which is given up at the first field that is none.
template <class T>
struct WholeNumbers {
    T least, greatest;
    std::vector<T> values{};
    std::optional<std::string> other{};

    void operator()(std::string_view field) {
        if (other) {
            return;
        }
        if (const auto value = parse_id(field); value && least <= *value && *value <= greatest) {
            values.push_back(static_cast<T>(*value));
        } else {
            other = excerpt(field);
            values.clear();
        }
    }
};

double single_time(NamedTable& table) {
    const std::vector<double> times = table.take("t");
    const auto change = std::ranges::adjacent_find(times, std::not_equal_to{});
    if (change != times.end()) {
        table.fail(change - times.begin() + 1,
                   fmt::format("t changes from {} to {}, so the file holds several snapshots; keep "
                               "the rows of one, or rename the column if it is no time",
                               change[0], change[1]));
    }
    return times.empty() ? 0 : times.front();
}

void note_assumptions(const NamedTable& table, std::vector<std::string>& notices) {
    if (!table.has("z")) {
        notices.emplace_back("there is no column z, so the bodies lie in the plane z = 0");
    } else if (table.has("vx") && !table.has("vz")) {
        notices.emplace_back("there is no column vz, so vz is 0");
    }
    std::vector<std::string> units;
    for (const std::string_view name : {"m", "x", "vx"}) {
        if (const std::string unit = table.unit(name); !unit.empty()) {
            units.push_back(fmt::format("{} in {}", name, unit));
        }
    }
    if (!units.empty()) {
        notices.push_back(fmt::format("units are not converted ({}), so G must suit them",
                                      fmt::join(units, ", ")));
    }
}

} // namespace

BodyFile read_body_table(Text text) {
    using Limits = std::numeric_limits<std::int64_t>;
    WholeNumbers<std::int64_t> ids{Limits::min(), Limits::max()};
    WholeNumbers<std::uint8_t> types{0, 5};
    NamedTable table(
        text, {{{"m", "mass", "masses"}}, position_column("x"), position_column("y")},
        {position_column("z"),
         velocity_column("x"),
         velocity_column("y"),
         velocity_column("z"),
         {{"eps", "epsilon", "softening", "soft"}},
         {{"t", "time"}},
         {{"id", "ids", "particle_id", "body_id", "iord"}, Unit::any, {}, std::ref(ids)},
         {{"type"}, Unit::any, {}, std::ref(types)}});
    std::string().swap(text.content);

    BodyFile file;
    Bodies& bodies = file.bodies;
    bodies.time = single_time(table);
    bodies.masses = table.take_magnitudes("m");
    bodies.positions = table.take_vectors({"x", "y", "z"});
    if (table.has("vx") || table.has("vy") || table.has("vz")) {
        bodies.velocities = table.take_vectors({"vx", "vy", "vz"});
    }
    if (const std::vector<double> lengths = table.take_magnitudes("eps"); !lengths.empty()) {
        const auto [least, greatest] = std::ranges::minmax(lengths);
        file.softening = {least, greatest};
    }
    bodies.ids = std::move(ids.values);
    drop_placeholder_ids(bodies.ids);
    bodies.types = std::move(types.values);
    if (ids.other) {
        file.notices.push_back(
            fmt::format("the id {} is not an exact whole number, so the bodies are numbered from 0",
                        *ids.other));
    }
    if (types.other) {
        file.notices.push_back(fmt::format(
            "the type {} is not one of Gadget's, 0 to 5, so types are ignored", *types.other));
    }
    note_assumptions(table, file.notices);
    return file;
}

bool is_point_table(const Text& text) {
    return has_columns(Lines(text), std::array{position_column("x"), position_column("y")});
}

std::vector<Point> read_point_table(const Text& text) {
    return NamedTable(text, {position_column("x"), position_column("y")}, {position_column("z")})
        .take_vectors({"x", "y", "z"});
}

void write_body_table(std::ostream& stream, const Bodies& bodies, const Forces& forces) {
    const bool moving = bodies.velocities.size() == bodies.size();
    const bool mixed =
        std::ranges::adjacent_find(bodies.types, std::not_equal_to{}) != bodies.types.end();
    const auto unless_zero = [](double value) {
        return value == 0 ? "" : fmt::format(",{}", value);
    };
    const std::string row_end = unless_zero(forces.softening) + unless_zero(bodies.time) + "\n";
    Printer out(stream);
    out.text("id,m,x,y,z{}{}{}{}{}{}\n", moving ? ",vx,vy,vz" : "",
             forces.accelerations.empty() ? "" : ",ax,ay,az",
             forces.potentials.empty() ? "" : ",phi", mixed ? ",type" : "",
             forces.softening == 0 ? "" : ",eps", bodies.time == 0 ? "" : ",t");
    const auto write = [&](const Point& vector) {
        out.text(",{},{},{}", vector[0], vector[1], vector[2]);
    };
    for (std::size_t body = 0; body < bodies.size(); ++body) {
        out.text("{},{}", bodies.id(body), bodies.masses[body]);
        write(bodies.positions[body]);
        if (moving) {
            write(bodies.velocities[body]);
        }
        if (!forces.accelerations.empty()) {
            write(forces.accelerations[body]);
        }
        if (!forces.potentials.empty()) {
            out.text(",{}", forces.potentials[body]);
        }
        if (mixed) {
            out.text(",{}", bodies.types[body]);
        }
        out.text("{}", row_end);
    }
    out.flush();
}

} // namespace telar::io
