#include <telar/io/cairo/layout.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace telar::io {
namespace {

/// Evenly spaced positions along one axis.
struct Nodes {
    Range range;
    std::size_t count = 0;

    double step() const { return range.width() / static_cast<double>(count - 1); }
    double place(double position) const { return (position - range.low) / step(); }
    Range cells() const { return range.resized(range.width() + step()); }

    std::optional<std::size_t> nearest(double position) const {
        const double index = std::floor(place(position) + 0.5);
        if (index < 0 || index >= static_cast<double>(count)) {
            return std::nullopt;
        }
        return static_cast<std::size_t>(index);
    }
};

/// The nodes that the positions would have if they were evenly spaced.
std::optional<Nodes> find_nodes(std::vector<double> positions) {
    std::ranges::sort(positions);
    double gap = 0;
    for (std::size_t index = 1; index < positions.size(); ++index) {
        gap = std::max(gap, positions[index] - positions[index - 1]);
    }
    if (gap == 0) {
        return std::nullopt;
    }
    const Range range = range_of(positions);
    const auto same = [&](double a, double b) { return std::abs(b - a) < gap / 2; };
    return Nodes{range, positions.size() - std::ranges::unique(positions, same).size()};
}

struct Grid {
    Nodes x, y;
    std::vector<std::size_t> stations;
};

/// Stations may be off their nodes by a hundredth of a step, as rounded coordinates are.
std::optional<Grid> find_grid(const Map& map) {
    const auto x = find_nodes(map.x);
    const auto y = find_nodes(map.y);
    if (!x || !y || x->count * y->count != map.x.size()) {
        return std::nullopt;
    }
    Grid grid{*x, *y, std::vector(map.x.size(), Plan::empty)};
    for (std::size_t station = 0; station < map.x.size(); ++station) {
        const double i = x->place(map.x[station]);
        const double j = y->place(map.y[station]);
        std::size_t& cell = grid.stations[std::lround(j) * x->count + std::lround(i)];
        if (cell != Plan::empty || std::hypot(i - std::round(i), j - std::round(j)) > 0.01) {
            return std::nullopt;
        }
        cell = station;
    }
    return grid;
}

/// A narrow survey gets a margin, so that its short axis has room for ticks.
Plan frame(Range x, Range y, int side) {
    const double longest = std::max(x.width(), y.width());
    const double pixel = longest / side;
    const auto pixels = [&](Range range) {
        return std::max(side / 3, static_cast<int>(range.width() / pixel + 1e-6));
    };
    const int width = pixels(x);
    const int height = pixels(y);
    return {x.resized(width * pixel), y.resized(height * pixel), width, height,
            std::vector(static_cast<std::size_t>(width) * height, Plan::empty)};
}

Plan plan_cells(const Grid& grid, int side) {
    Plan plan = frame(grid.x.cells(), grid.y.cells(), side);
    const double pixel = plan.x.width() / plan.width;
    auto shown = plan.stations.begin();
    for (int row = 0; row < plan.height; ++row) {
        const auto j = grid.y.nearest(plan.y.high - (row + 0.5) * pixel);
        for (int column = 0; column < plan.width; ++column, ++shown) {
            const auto i = grid.x.nearest(plan.x.low + (column + 0.5) * pixel);
            if (i && j) {
                *shown = grid.stations[*j * grid.x.count + *i];
            }
        }
    }
    return plan;
}

/// Where dots overlap the nearer one shows, so that the order of the stations does not matter.
Plan plan_dots(const Map& map, int side) {
    const Range x = range_of(map.x);
    const Range y = range_of(map.y);
    const double longest = std::max(x.width(), y.width());
    const double margin = longest > 1e-6 ? 0.07 * longest : 20;
    Plan plan = frame(x.resized(x.width() + margin), y.resized(y.width() + margin), side);
    const double share = static_cast<double>(plan.stations.size()) /
                         static_cast<double>(std::max<std::size_t>(map.x.size(), 1));
    const double radius = std::clamp(0.4 * std::sqrt(share), 2.0, side / 60.0);
    const int reach = static_cast<int>(radius) + 1;
    std::vector<double> nearest(plan.stations.size(), radius * radius);
    for (std::size_t station = 0; station < map.x.size(); ++station) {
        const double u = plan.x.fraction(map.x[station]) * plan.width - 0.5;
        const double v = (1 - plan.y.fraction(map.y[station])) * plan.height - 0.5;
        const int column = static_cast<int>(u);
        const int row = static_cast<int>(v);
        for (int j = std::max(row - reach, 0); j <= std::min(row + reach, plan.height - 1); ++j) {
            for (int i = std::max(column - reach, 0); i <= std::min(column + reach, plan.width - 1);
                 ++i) {
                const std::size_t at = static_cast<std::size_t>(j) * plan.width + i;
                const double square = (i - u) * (i - u) + (j - v) * (j - v);
                if (square < nearest[at]) {
                    nearest[at] = square;
                    plan.stations[at] = station;
                }
            }
        }
    }
    return plan;
}

} // namespace

Plan plan_view(const Map& map, int side) {
    const auto grid = find_grid(map);
    return grid ? plan_cells(*grid, side) : plan_dots(map, side);
}

std::optional<Profile> profile_view(const Map& map) {
    if (map.x.size() < 2) {
        return std::nullopt;
    }
    const bool eastward = range_of(map.x).width() >= range_of(map.y).width();
    const std::vector<double>& along = eastward ? map.x : map.y;
    const std::vector<double>& across = eastward ? map.y : map.x;
    const auto start = std::ranges::min_element(along) - along.begin();
    const auto end = std::ranges::max_element(along) - along.begin();
    const double run = along[end] - along[start];
    Profile profile{eastward ? "Easting" : "Northing", true, along,
                    std::vector<std::size_t>(along.size())};
    std::iota(profile.order.begin(), profile.order.end(), 0);
    if (run == 0) { // A borehole.
        profile.name = "Station number";
        profile.is_length = false;
        std::iota(profile.positions.begin(), profile.positions.end(), 1);
        return profile;
    }
    const double slope = (across[end] - across[start]) / run;
    for (std::size_t station = 0; station < along.size(); ++station) {
        const double on_line = across[start] + slope * (along[station] - along[start]);
        if (std::abs(across[station] - on_line) > 1e-3 * run) {
            return std::nullopt;
        }
    }
    std::ranges::sort(profile.order, {},
                      [&](std::size_t station) { return std::pair(along[station], station); });
    // Two lines side by side, however close, are not one profile.
    const auto beside = [&](std::size_t a, std::size_t b) {
        return along[a] == along[b] && across[a] != across[b];
    };
    if (std::ranges::adjacent_find(profile.order, beside) != profile.order.end()) {
        return std::nullopt;
    }
    return profile;
}

} // namespace telar::io
