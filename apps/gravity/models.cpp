#include "inputs.hpp"
#include "plausible.hpp"

#include <telar/io/header.hpp>
#include <telar/io/table.hpp>
#include <telar/io/ubc.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace telar::app {
namespace {

namespace fs = std::filesystem;

bool has_mass(double density) {
    return density != 0 && !std::isnan(density);
}

void add_prism(GravityModel& model, const Box& box, double density) {
    if (has_mass(density) && box.side(0) > 0 && box.side(1) > 0 && box.side(2) > 0) {
        model.prisms.push_back({box, density});
    } else {
        ++model.skipped;
    }
}

/// In kg/m³, −100 is an ordinary contrast, unless the other cells are in g/cm³ or are whole rock.
void check_prism_densities(const fs::path& csv, const io::Table& table, GravityModel& model) {
    const std::vector<double>& densities = table.columns.back();
    double largest = 0;
    double least = Box::far;
    for (const double density : densities) {
        if (density != 0 && !is_sentinel(density)) {
            largest = std::max(largest, std::abs(density));
            least = std::min(least, density);
        }
    }
    const bool out_of_place = largest > 0 && (largest < 10 || least >= 1000);
    for (const Sentinel& sentinel : find_sentinels(densities)) {
        if (sentinel.value <= -9999 && sentinel.isolated) {
            io::fail_at(csv, table.lines[sentinel.first],
                        fmt::format("the density {} is a no-data mark; remove such rows, or give "
                                    "them density 0",
                                    sentinel.value));
        }
        if (sentinel.common && sentinel.isolated && out_of_place) {
            model.warnings.push_back(
                fmt::format("{}: {} prisms have the density {}, which looks like a no-data mark",
                            csv.string(), sentinel.count, sentinel.value));
        }
    }
    warn_of_grams(largest, csv, model.warnings);
}

/// Densities beyond all matter are either no-data marks or in kg/m³.
void check_cell_densities(const fs::path& path, const io::Table& table, GravityModel& model) {
    const std::vector<double>& values = table.columns.front();
    const auto impossible = [](double value) { return std::abs(value) > densest_matter; };
    const auto first = std::ranges::find_if(values, impossible);
    if (first == values.end()) {
        return;
    }
    const bool alone = std::ranges::none_of(
        values, [&](double value) { return impossible(value) && value != *first; });
    const auto mark = alone && *first < 0 ? first : std::ranges::find_if(values, is_sentinel);
    if (mark != values.end()) {
        io::fail_at(path, table.lines[mark - values.begin()],
                    fmt::format("{0} g/cm³ is no real density; if it marks air, give --no-data={0}",
                                *mark));
    }
    model.warnings.push_back(fmt::format("{}:{}: {} looks like kg/m³, but is taken as g/cm³",
                                         path.string(), table.lines[first - values.begin()],
                                         *first));
}

/// The columns of a prism's bounds, and then these.
std::vector<io::Column> with_bounds(const std::vector<io::Column>& more) {
    using enum io::Unit;
    std::vector<io::Column> columns{{{"west", "x_min", "x1"}, metre},
                                    {{"east", "x_max", "x2"}, metre},
                                    {{"south", "y_min", "y1"}, metre},
                                    {{"north", "y_max", "y2"}, metre},
                                    {{"bottom", "z_min", "z_low", "z_bottom"}, metre},
                                    {{"top", "z_max", "z_high", "z_top"}, metre}};
    columns.insert(columns.end(), more.begin(), more.end());
    return columns;
}

/// Calls `take(row, box)` for the rows of such a table.
template <class Take>
void for_each_box(const fs::path& csv, const io::Table& table, GravityModel& model, Take take) {
    Box extent;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const std::size_t line = table.lines[row];
        Box box;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            // Adding zero turns −0 into 0, so that equal bounds are bit-equal.
            box.low[axis] = table.columns[2 * axis][row] + 0.0;
            box.high[axis] = table.columns[2 * axis + 1][row] + 0.0;
            if (box.low[axis] > box.high[axis]) {
                const std::vector<io::Column> columns = with_bounds({});
                io::fail_at(csv, line,
                            fmt::format("{} ({}) is greater than {} ({}){}",
                                        columns[2 * axis].names.front(), box.low[axis],
                                        columns[2 * axis + 1].names.front(), box.high[axis],
                                        axis == 2 ? "; z points up, so depths are negative" : ""));
            }
        }
        for (const Point& corner : {box.low, box.high}) {
            check_coordinates(corner, csv, line);
            extent.include(corner);
        }
        take(row, box);
    }
    warn_of_degrees(extent, csv, model.warnings);
}

void add_magnet(GravityModel& model, const gravity::Magnet& magnet) {
    if ((has_mass(magnet.susceptibility) || magnet.remanence != Point{}) &&
        magnet.box.volume() > 0) {
        model.magnets.push_back(magnet);
    } else {
        ++model.skipped;
    }
}

/// Magnetite reaches about 20, and no matter is below −0.001; UBC-GIF marks air with −1 or −100.
void check_susceptibility(double value, const fs::path& path, std::size_t line,
                          const char* remedy) {
    if (value <= -1 || value > 50) {
        io::fail_at(path, line,
                    fmt::format("{} is no susceptibility in SI; if it marks air, {}", value,
                                fmt::format(fmt::runtime(remedy), value)));
    }
}

} // namespace

GravityModel read_prisms(const fs::path& csv) {
    const io::Table table =
        io::read_table(csv, with_bounds({{{"density", "density_contrast", "rho"},
                                          io::Unit::kilogram_per_cubic_metre}}));
    GravityModel model;
    check_prism_densities(csv, table, model);
    model.prisms.reserve(table.rows());
    for_each_box(csv, table, model, [&](std::size_t row, const Box& box) {
        check_density(table.columns.back()[row], csv, table.lines[row]);
        add_prism(model, box, table.columns.back()[row]);
    });
    return model;
}

GravityModel read_magnets(const fs::path& csv) {
    const io::Text text(csv);
    const io::Lines lines(text);
    const io::Column induced{{"susceptibility", "chi", "kappa"}, io::Unit::any, " si cgs "};
    std::vector<io::Column> more;
    for (const std::string axis : {"e", "n", "u"}) {
        more.push_back({{"remanence_" + axis, "magnetization_" + axis, "magnetisation_" + axis},
                        io::Unit::any,
                        " am mam "});
    }
    const auto present = [&](const io::Column& column) {
        return io::has_column(lines, with_bounds({}), column);
    };
    const bool remanent = std::ranges::any_of(more, present);
    const bool susceptible = !remanent || present(induced);
    more.resize(remanent ? 3 : 0);
    if (susceptible) {
        more.push_back(induced);
    }
    const io::Table table = io::read_table(lines, with_bounds(more));
    for (std::size_t column = 0; column < more.size(); ++column) {
        const bool vector = remanent && column < 3;
        check_unit(csv, more[column].names[0], table.units[6 + column], vector ? "A/m" : "SI",
                   vector ? " am " : " si ");
    }
    GravityModel model;
    for_each_box(csv, table, model, [&](std::size_t row, const Box& box) {
        gravity::Magnet magnet{box, susceptible ? table.columns.back()[row] : 0};
        check_susceptibility(magnet.susceptibility, csv, table.lines[row], "remove the row");
        for (std::size_t axis = 0; axis < 3 && remanent; ++axis) {
            magnet.remanence[axis] = table.columns[6 + axis][row];
            if (std::abs(magnet.remanence[axis]) > 1e7) {
                io::fail_at(
                    csv, table.lines[row],
                    fmt::format("{} A/m is more than any magnet has", magnet.remanence[axis]));
            }
        }
        add_magnet(model, magnet);
    });
    return model;
}

io::UbcMesh read_mesh(const fs::path& path, std::vector<std::string>& warnings) {
    io::UbcMesh mesh = io::read_ubc_mesh(path);
    const Box extent{{mesh.east.front(), mesh.north.front(), mesh.down.back()},
                     {mesh.east.back(), mesh.north.back(), mesh.down.front()}};
    check_coordinates(extent.low, path, 0);
    check_coordinates(extent.high, path, 0);
    warn_of_degrees(extent, path, warnings);
    return mesh;
}

GravityModel read_mesh_magnets(const fs::path& mesh, const fs::path& model,
                               std::optional<double> no_data) {
    GravityModel result;
    const io::UbcMesh grid = read_mesh(mesh, result.warnings);
    io::Table table = io::read_ubc_model(model, grid);
    blank_no_data(table.columns.front(), no_data);
    for (std::size_t index = 0; const double value : table.columns.front()) {
        check_susceptibility(value, model, table.lines[index], "give --no-data={}");
        add_magnet(result, {grid.cell(index++), value});
    }
    return result;
}

GravityModel read_mesh_model(const fs::path& mesh, const fs::path& model,
                             std::optional<double> no_data) {
    GravityModel result;
    const io::UbcMesh grid = read_mesh(mesh, result.warnings);
    io::Table table = io::read_ubc_model(model, grid);
    std::vector<double>& values = table.columns.front();
    blank_no_data(values, no_data);

    check_cell_densities(model, table, result);
    result.prisms.reserve(std::ranges::count_if(values, has_mass));
    for (std::size_t index = 0; index < values.size(); ++index) {
        const double density = values[index] * kilograms_per_gram_unit;
        if (has_mass(density)) {
            check_density(density, model, table.lines[index]);
        }
        add_prism(result, grid.cell(index), density);
    }
    return result;
}

void add_columns(GravityModel& model, const gravity::Dem& dem,
                 const gravity::TerrainOptions& options) {
    model.prisms.reserve(dem.heights.size());
    for (std::size_t row = 0; row < dem.rows(); ++row) {
        for (std::size_t column = 0; column < dem.columns(); ++column) {
            const double height = dem.heights[row * dem.columns() + column];
            // With NaN second, min and max both give the reference, so the cell is skipped.
            const Box box{
                {dem.x_edges[column], dem.y_edges[row], std::min(options.reference, height)},
                {dem.x_edges[column + 1], dem.y_edges[row + 1],
                 std::max(options.reference, height)}};
            add_prism(model, box,
                      height < options.reference ? options.water_density - options.density
                                                 : options.density);
        }
    }
}

} // namespace telar::app
