#include <telar/codelets/gravity/prism.hpp>
#include <telar/runtime/error.hpp>
#include <telar/tasks/gravity/dem.hpp>

#include <fmt/core.h>

#include <cmath>

namespace telar::gravity {
namespace {

constexpr double no_data = std::numeric_limits<double>::quiet_NaN();
constexpr std::size_t side_limit = 100'000'000;

/// The cell along an axis; the last one holds its far edge too.
std::size_t place(const std::vector<double>& edges, double x) {
    return std::upper_bound(edges.begin() + 1, edges.end() - 1, x) - edges.begin() - 1;
}

/// With the ends of `inner` among them, where those lie within.
std::vector<double> cut_at(std::vector<double> edges, const std::vector<double>& inner) {
    for (const double end : {inner.front(), inner.back()}) {
        if (edges.front() < end && end < edges.back() && !std::ranges::binary_search(edges, end)) {
            edges.insert(std::ranges::upper_bound(edges, end), end);
        }
    }
    return edges;
}

Dem without(const Dem& outer, const Dem& inner) {
    Dem cut{cut_at(outer.x_edges, inner.x_edges), cut_at(outer.y_edges, inner.y_edges), {}};
    std::vector<std::size_t> columns(cut.columns());
    std::transform(cut.x_edges.begin(), cut.x_edges.end() - 1, columns.begin(),
                   [&](double west) { return place(outer.x_edges, west); });
    const auto covered = [](const std::vector<double>& edges, double low) {
        return edges.front() <= low && low < edges.back();
    };
    cut.heights.reserve(cut.columns() * cut.rows());
    for (std::size_t row = 0; row < cut.rows(); ++row) {
        const double* heights =
            &outer.heights[place(outer.y_edges, cut.y_edges[row]) * outer.columns()];
        for (std::size_t column = 0; column < cut.columns(); ++column) {
            const bool hidden = covered(inner.y_edges, cut.y_edges[row]) &&
                                covered(inner.x_edges, cut.x_edges[column]);
            cut.heights.push_back(hidden ? no_data : heights[columns[column]]);
        }
    }
    return cut;
}

} // namespace

std::optional<std::size_t> Dem::cell_at(double x, double y) const {
    if (x_edges.front() <= x && x <= x_edges.back() && y_edges.front() <= y &&
        y <= y_edges.back()) {
        return place(y_edges, y) * columns() + place(x_edges, x);
    }
    return std::nullopt;
}

double height_at(std::span<const Dem> dems, double x, double y) {
    for (const Dem& dem : dems) {
        if (const auto cell = dem.cell_at(x, y); cell && !std::isnan(dem.heights[*cell])) {
            return dem.heights[*cell];
        }
    }
    return no_data;
}

void nest(std::span<Dem> dems) {
    for (const Dem& dem : dems) {
        check(dem);
        if (!dem.densities.empty()) {
            throw InputError("nest the DEMs before giving them densities");
        }
    }
    for (std::size_t index = 0; index + 1 < dems.size(); ++index) {
        std::vector<double>& heights = dems[index].heights;
        dems[index].for_each_cell([&](std::size_t cell, double x, double y) {
            heights[cell] = std::isnan(heights[cell]) ? height_at(dems.subspan(index + 1), x, y)
                                                      : heights[cell];
        });
    }
    for (std::size_t outer = 1; outer < dems.size(); ++outer) {
        for (const Dem& inner : dems.first(outer)) {
            dems[outer] = without(dems[outer], inner);
        }
    }
}

void check(const Dem& dem) {
    for (const std::vector<double>* edges : {&dem.x_edges, &dem.y_edges}) {
        const auto disordered = [](double a, double b) { return !(a < b); };
        if (edges->size() < 2 || edges->size() > side_limit ||
            !within_limit({edges->front(), edges->back(), 0}) ||
            std::ranges::adjacent_find(*edges, disordered) != edges->end()) {
            throw InputError(
                fmt::format("a DEM needs 2 to {} edges each way, ascending and within ±{} m",
                            side_limit, coordinate_limit));
        }
    }
    const std::size_t cells = dem.columns() * dem.rows();
    if (dem.heights.size() != cells || (!dem.densities.empty() && dem.densities.size() != cells)) {
        throw InputError(fmt::format("a DEM of {} cells has {} heights and {} densities", cells,
                                     dem.heights.size(), dem.densities.size()));
    }
    if (std::ranges::count_if(
            dem.heights, [](double height) { return std::abs(height) > coordinate_limit; }) > 0 ||
        !std::ranges::all_of(dem.densities,
                             [](double density) { return std::abs(density) <= density_limit; })) {
        throw InputError(
            fmt::format("a DEM's heights must be within ±{} m, and its densities within ±{} kg/m³",
                        coordinate_limit, density_limit));
    }
}

} // namespace telar::gravity
