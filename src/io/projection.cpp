#include <telar/io/module.hpp>
#include <telar/io/projection.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace telar::io {
namespace {

const Projector& projector() {
    static const Projector& loaded = *reinterpret_cast<decltype(&telar_projector)>(
        module_function("gdal", "telar_projector", "projecting coordinates"))();
    return loaded;
}

/// Where a coordinate lies among even cells, counted from the middle of the first.
double place(const std::vector<double>& edges, double x) {
    return (x - edges.front()) / (edges[1] - edges[0]) - 0.5;
}

/// The same angle within ±180°; std::remainder would take longer than all the rest.
double wrapped(double degrees) {
    return degrees - 360 * std::rint(degrees / 360);
}

/// `rim` is in cells.
double value_at(const Raster& raster, double x, double y, double rim) {
    if (raster.geographic) {
        const double middle = std::midpoint(raster.x_edges.front(), raster.x_edges.back());
        x = middle + wrapped(x - middle);
    }
    const auto cell = [&](double i, double j) {
        const auto columns = static_cast<double>(raster.columns());
        const auto rows = static_cast<double>(raster.rows());
        const bool inside = i >= -rim && j >= -rim && i < columns + rim && j < rows + rim;
        return inside
                   ? raster.values[static_cast<std::size_t>(std::clamp(j, 0.0, rows - 1) * columns +
                                                            std::clamp(i, 0.0, columns - 1))]
                   : NAN;
    };
    const double u = place(raster.x_edges, x);
    const double v = place(raster.y_edges, y);
    const double i = std::floor(u);
    const double j = std::floor(v);
    const auto along = [&](double row) {
        return cell(i, row) + (u - i) * (cell(i + 1, row) - cell(i, row));
    };
    const double blend = along(j) + (v - j) * (along(j + 1) - along(j));
    return std::isnan(blend) ? cell(std::floor(u + 0.5), std::floor(v + 0.5)) : blend;
}

/// The box of a raster's border in another system.
Box outline(const Raster& raster, const std::string& to) {
    constexpr int steps = 64;
    std::vector<Point> border;
    for (int step = 0; step <= steps; ++step) {
        const auto along = [&](const std::vector<double>& edges) {
            return std::lerp(edges.front(), edges.back(), 1.0 * step / steps);
        };
        border.insert(border.end(), {{along(raster.x_edges), raster.y_edges.front(), 0},
                                     {along(raster.x_edges), raster.y_edges.back(), 0},
                                     {raster.x_edges.front(), along(raster.y_edges), 0},
                                     {raster.x_edges.back(), along(raster.y_edges), 0}});
    }
    transform(border, raster.reference_system, to);
    Box box;
    std::ranges::for_each(border, [&](const Point& point) { box.include(point); });
    return box;
}

} // namespace

std::string system_of_code(int code) {
    return projector().of_code(code);
}

std::string geographic_system(const std::string& system) {
    return projector().geographic(system);
}

std::string local_system(const std::string& system, double longitude, double latitude) {
    return projector().local(system, longitude, latitude);
}

bool is_on_the_globe(const std::string& system) {
    return !system.empty() && projector().on_the_globe(system);
}

bool same_system(const std::string& first, const std::string& second) {
    return first == second || projector().same(first, second);
}

void transform(std::span<Point> points, const std::string& from, const std::string& to) {
    const std::vector<Point> given(points.begin(), points.end());
    projector().transformer(from, to)(points);
    for (std::size_t index = 0; index < points.size(); ++index) {
        if (!std::isfinite(points[index][0] + points[index][1])) {
            throw InputError(fmt::format("the point ({}, {}) cannot be projected", given[index][0],
                                         given[index][1]));
        }
    }
}

double distortion(const std::string& system, const Point& at) {
    constexpr double step = 100;
    std::array<Point, 3> corner{at, {at[0] + step, at[1], 0}, {at[0], at[1] + step, 0}};
    if (!is_on_the_globe(system)) {
        return 0;
    }
    Point angles = at;
    transform({&angles, 1}, system, geographic_system(system));
    transform(corner, system, local_system(system, angles[0], angles[1]));
    // The singular values of the 2 × 2 derivative.
    const auto slope = [&](int way, int axis) {
        return (corner[way + 1][axis] - corner[0][axis]) / step;
    };
    const double turn = std::hypot(slope(0, 0) + slope(1, 1), slope(0, 1) - slope(1, 0)) / 2;
    const double shear = std::hypot(slope(0, 0) - slope(1, 1), slope(0, 1) + slope(1, 0)) / 2;
    return std::max(std::abs(turn + shear - 1), std::abs(std::abs(turn - shear) - 1));
}

std::optional<Raster> resample(const Raster& raster, const std::string& to, const Box& window,
                               bool rim) {
    // The border of a raster that spans much of the globe does not enclose it on a map.
    const bool wide = raster.geographic && raster.x_edges.back() - raster.x_edges.front() > 90;
    const Box whole = wide ? window : outline(raster, to);
    Box box;
    for (int axis = 0; axis < 2; ++axis) {
        box.low[axis] = std::max(whole.low[axis], window.low[axis]);
        box.high[axis] = std::min(whole.high[axis], window.high[axis]);
    }
    if (box.side(0) <= 0 || box.side(1) <= 0) {
        return std::nullopt;
    }
    if (std::max(box.side(0), box.side(1)) > 5e6) {
        throw InputError(
            "the raster is wider than 5000 km, which no map keeps true; cut it, or give a radius");
    }
    const double beyond = rim ? 1 : 0;
    // The new cells are those of the middle, continued evenly.
    std::array<Point, 3> cell{{{box.centre(0), box.centre(1), 0}}};
    transform({cell.data(), 1}, to, raster.reference_system);
    const std::array steps{raster.x_edges[1] - raster.x_edges[0],
                           raster.y_edges[1] - raster.y_edges[0]};
    const Point corner{raster.x_edges[0] + steps[0] * std::floor(place(raster.x_edges, cell[0][0])),
                       raster.y_edges[0] + steps[1] * std::floor(place(raster.y_edges, cell[0][1])),
                       0};
    cell = {{corner, {corner[0] + steps[0], corner[1], 0}, {corner[0], corner[1] + steps[1], 0}}};
    transform(cell, raster.reference_system, to);
    Raster result;
    result.reference_system = to;
    for (int axis = 0; axis < 2; ++axis) {
        const double step =
            std::hypot(cell[axis + 1][0] - cell[0][0], cell[axis + 1][1] - cell[0][1]);
        const double first = std::floor((box.low[axis] - cell[0][axis]) / step);
        const double cells = std::ceil((box.high[axis] - cell[0][axis]) / step) - first;
        if (std::isnan(cells) || cells > raster_side_limit) {
            throw InputError("the raster's cells vanish when it is projected");
        }
        std::vector<double>& edges = axis == 0 ? result.x_edges : result.y_edges;
        edges.resize(static_cast<std::size_t>(cells) + 1);
        std::ranges::generate(
            edges, [&, index = first]() mutable { return cell[0][axis] + step * index++; });
    }
    if (result.columns() * result.rows() > 16 * raster.values.size() + 1'000'000) {
        throw InputError("the raster is too distorted by the projection; cut it, or give a radius");
    }
    // Projecting is slow and smooth, so a row is projected at every few cells.
    const auto stride = static_cast<std::size_t>(
        std::clamp(2000 / (result.x_edges[1] - result.x_edges[0]), 1.0, 64.0));
    const auto back = projector().transformer(to, raster.reference_system);
    std::vector<Point> knots(result.columns() / stride + 2);
    result.values.reserve(result.columns() * result.rows());
    for (std::size_t row = 0; row < result.rows(); ++row) {
        for (std::size_t knot = 0; knot < knots.size(); ++knot) {
            knots[knot] = {std::lerp(result.x_edges[0], result.x_edges[1],
                                     static_cast<double>(knot * stride) + 0.5),
                           std::midpoint(result.y_edges[row], result.y_edges[row + 1]), 0};
        }
        back(knots);
        for (std::size_t column = 0; column < result.columns(); ++column) {
            const Point& from = knots[column / stride];
            const Point& next = knots[column / stride + 1];
            const double share = static_cast<double>(column % stride) / static_cast<double>(stride);
            const double east = raster.geographic ? wrapped(next[0] - from[0]) : next[0] - from[0];
            result.values.push_back(value_at(raster, from[0] + share * east,
                                             from[1] + share * (next[1] - from[1]), beyond));
        }
    }
    return result;
}

} // namespace telar::io
