#include "views.hpp"

#include <telar/io/array.hpp>
#include <telar/io/output.hpp>
#include <telar/io/picture.hpp>
#include <telar/io/table.hpp>

#include <fmt/core.h>

#include <map>

namespace telar::app {
namespace {

using std::numbers::pi;

std::string axis_name(int axis) {
    return {"xyz"[axis]};
}

/// On the sphere it is half a great circle, from `through` towards the axis that is furthest from
/// it.
struct Cut {
    const amr::Domain& domain;
    const Viewpoint& view;

    std::size_t rows() const {
        return (domain.sphere ? 2UL : 1UL) * domain.cells_along(view.axis, view.level);
    }
    double position(std::size_t row) const {
        return (domain.sphere ? 0 : domain.low[view.axis]) +
               (static_cast<double>(row) + 0.5) * domain.spacing(view.axis, view.level);
    }
    Point point(std::size_t row) const {
        Point point = view.through;
        if (!domain.sphere) {
            point[view.axis] = position(row);
            return point;
        }
        const double length = std::hypot(point[0], point[1], point[2]);
        const auto far =
            std::ranges::min_element(point, {}, [](double value) { return std::abs(value); }) -
            point.begin();
        const double along = point[far] / length;
        const double aside = std::sin(position(row)) / std::sqrt(1 - along * along);
        unroll<3>(
            [&](int axis) { point[axis] *= (std::cos(position(row)) - aside * along) / length; });
        point[far] += aside;
        return point;
    }
};

void draw_line(const Path& path, const amr::Hierarchy& solution, const Viewpoint& view,
               const std::string& title) {
    const std::vector<std::size_t> places = places_of(solution, view.names);
    std::map<double, std::pair<std::vector<double>, int>> cells;
    solution.each_leaf([&](const amr::Hierarchy::Leaf& leaf) {
        cells[leaf.centre[0]] = {solution.at(leaf.centre), leaf.level};
    });
    io::Charts charts{title};
    for (std::size_t panel = 0; panel <= places.size(); ++panel) {
        io::Curve curve;
        for (const auto& [x, cell] : cells) {
            curve.x.push_back(x);
            curve.y.push_back(panel < places.size() ? cell.first[places[panel]] : cell.second);
        }
        charts.panels.push_back({"",
                                 "x",
                                 panel < places.size() ? view.names[panel] : "level",
                                 false,
                                 {std::move(curve)}});
    }
    io::write_charts(path, charts);
}

} // namespace

std::vector<std::size_t> places_of(const amr::Hierarchy& solution,
                                   const std::vector<std::string>& names) {
    const std::vector<std::string> all = solution.all_names();
    std::vector<std::size_t> places(names.size());
    std::ranges::transform(names, places.begin(), [&](const std::string& name) {
        return std::ranges::find(all, name) - all.begin();
    });
    return places;
}

void write_line_cut(const Path& path, const amr::Hierarchy& solution, const Viewpoint& view) {
    const Cut cut{solution.domain, view};
    const std::vector<std::size_t> places = places_of(solution, view.names);
    std::vector<std::string> header = view.names;
    header.insert(header.begin(), solution.domain.sphere ? "theta" : axis_name(view.axis));
    std::vector<double> values;
    io::write_file(path, [&](std::ostream& stream) {
        io::write_table(stream, header, cut.rows(), [&](std::size_t row, std::size_t column) {
            if (column == 0) {
                values = solution.sample(cut.point(row));
            }
            return column == 0 ? cut.position(row) : values[places[column - 1]];
        });
    });
}

void write_resampled(const Path& path, const amr::Hierarchy& solution, const Viewpoint& view,
                     const Crew& crew) {
    const amr::Domain& domain = solution.domain;
    const std::vector<std::size_t> places = places_of(solution, view.names);
    io::ArrayShape shape{{places.size()}};
    for (int axis = domain.dimensions - 1; axis >= 0; --axis) {
        shape.sides.push_back(domain.cells_along(axis, view.level));
    }
    Buffer<double> values(shape.numbers());
    const std::size_t cells = values.size() / places.size();
    crew.each(cells, [&](std::size_t index) {
        Point offset{};
        std::size_t rest = index;
        for (int axis = 0; axis < domain.dimensions; ++axis) {
            offset[axis] = static_cast<double>(rest % domain.cells_along(axis, view.level)) + 0.5;
            rest /= domain.cells_along(axis, view.level);
        }
        const std::vector<double> all = solution.sample(domain.point(view.level, {}, offset));
        for (std::size_t field = 0; field < places.size(); ++field) {
            values[field * cells + index] = all[places[field]];
        }
    });
    io::write_file(path, [&](std::ostream& stream) { io::write_npy(stream, shape, values); });
}

void draw_blocks(const Path& path, const amr::Hierarchy& solution, const Viewpoint& view) {
    const amr::Domain& domain = solution.domain;
    const std::string title = fmt::format("t = {:.6g}", solution.progress.time);
    if (domain.dimensions == 1) {
        draw_line(path, solution, view, title);
        return;
    }
    const int right = view.normal == 0 ? 1 : 0;
    const int up = view.normal == 2 ? 1 : 2;
    const Point low = domain.sphere ? Point{-180, -90, 0} : domain.low;
    const Point high = domain.sphere ? Point{180, 90, 0} : domain.high;
    const double pixel = std::max(high[right] - low[right], high[up] - low[up]) / 900;
    const auto pixels = [&](int axis) {
        return std::max(2, static_cast<int>(std::lround((high[axis] - low[axis]) / pixel)));
    };
    const int columns = pixels(right);
    const std::size_t field = places_of(solution, {view.field})[0];
    io::Map map{title, {}, {}, {{view.field, "", {}}}, domain.sphere ? "°" : ""};
    io::MapPanel& panel = map.panels[0];
    panel.x_name = domain.sphere ? "Longitude" : axis_name(right);
    panel.y_name = domain.sphere ? "Latitude" : axis_name(up);
    std::vector<std::pair<int, std::size_t>> blocks(std::size_t{columns + 0U} * pixels(up));
    for (int index = 0; index < std::ssize(blocks); ++index) {
        const auto [row, column] = std::div(index, columns);
        Point point = view.through;
        point[right] =
            map.x.emplace_back(std::lerp(low[right], high[right], (column + 0.5) / columns));
        point[up] = map.y.emplace_back(std::lerp(low[up], high[up], (row + 0.5) / pixels(up)));
        if (domain.sphere) {
            const double east = point[0] * pi / 180;
            const double north = point[1] * pi / 180;
            point = {std::cos(north) * std::cos(east), std::cos(north) * std::sin(east),
                     std::sin(north)};
        }
        const amr::Hierarchy::Place place = solution.locate(point);
        blocks[index] = {place.level, place.block};
        panel.values.push_back(solution.at(point)[field]);
        // Outlines of blocks that are a few pixels wide would hide the field.
        const bool large =
            domain.block * domain.spacing(0, place.level) * (domain.sphere ? 180 / pi : 1) >
            6 * pixel;
        const auto differs = [&](int other) {
            return large ? blocks[other] != blocks[index] : blocks[other].first != place.level;
        };
        panel.marked.push_back((column > 0 && differs(index - 1)) ||
                               (row > 0 && differs(index - columns)));
    }
    io::write_map(path, map);
}

} // namespace telar::app
