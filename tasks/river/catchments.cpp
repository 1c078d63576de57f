#include <telar/tasks/river/catchments.hpp>

#include <map>
#include <set>

namespace telar::river {
namespace {

/// One side of a cell, from a corner in a straight direction.
struct Side {
    int row, column, direction;

    auto operator<=>(const Side&) const = default;
    Side then(int turn) const {
        return {row + row_step(direction), column + column_step(direction), (direction + turn) % 8};
    }
};

constexpr int east = 0, south = 2, west = 4, north = 6;

/// Twice the area, which is negative for a hole.
std::int64_t area_of(const Ring& ring) {
    std::int64_t area = 0;
    for (std::size_t at = 0; at < ring.size(); ++at) {
        const Place one = ring[at];
        const Place other = ring[(at + 1) % ring.size()];
        area += std::int64_t{one.row} * other.column - std::int64_t{other.row} * one.column;
    }
    return area;
}

/// Whether a ring holds the cell that lies south-east of a corner.
bool holds(const Ring& ring, Place cell) {
    bool inside = false;
    for (std::size_t at = 0; at < ring.size(); ++at) {
        const Place one = ring[at];
        const Place other = ring[(at + 1) % ring.size()];
        inside = inside !=
                 (one.column <= cell.column && (one.row <= cell.row) != (other.row <= cell.row));
    }
    return inside;
}

Ring corners_of(std::span<const Side> sides) {
    Ring ring;
    for (int before = sides.back().direction; const Side& side : sides) {
        if (std::exchange(before, side.direction) != side.direction) {
            ring.push_back({side.row, side.column});
        }
    }
    return ring;
}

/// Turning left keeps apart the cells that share only a corner. A way that still meets itself is
/// cut there, so that no ring touches itself.
std::vector<Ring> rings_of(std::set<Side> sides) {
    std::vector<Ring> rings;
    while (!sides.empty()) {
        std::vector<Side> way;
        std::map<std::pair<int, int>, std::size_t> seen;
        for (auto side = sides.begin(); side != sides.end();) {
            const Side last = way.emplace_back(sides.extract(side).value());
            seen[{last.row, last.column}] = way.size() - 1;
            if (const auto met = seen.find({last.then(0).row, last.then(0).column});
                met != seen.end()) {
                const std::size_t first = met->second;
                rings.push_back(corners_of(std::span(way).subspan(first)));
                for (; way.size() > first; way.pop_back()) {
                    seen.erase({way.back().row, way.back().column});
                }
            }
            side = sides.end();
            for (const int turn : {6, 0, 2}) {
                side = side == sides.end() && !way.empty() ? sides.find(last.then(turn)) : side;
            }
        }
    }
    return rings;
}

std::vector<Polygon> polygons_of(std::vector<Ring> rings) {
    std::multimap<std::int64_t, Ring> by_area;
    for (Ring& ring : rings) {
        const std::int64_t area = area_of(ring);
        by_area.emplace(area, std::move(ring));
    }
    std::vector<Polygon> polygons;
    for (auto outer = by_area.upper_bound(0); outer != by_area.end(); ++outer) {
        polygons.push_back({std::move(outer->second)});
    }
    for (auto hole = by_area.begin(); hole != by_area.upper_bound(0); ++hole) {
        // The cell above its highest corner is inside. The smallest ring round that is its own.
        const Place top = std::ranges::min(
            hole->second, {}, [](Place place) { return std::pair(place.row, place.column); });
        std::find_if(polygons.begin(), polygons.end() - 1, [&](const Polygon& polygon) {
            return holds(polygon[0], {top.row - 1, top.column});
        })->push_back(std::move(hole->second));
    }
    std::ranges::reverse(polygons);
    return polygons;
}

/// Takes the labels row by row, with −1 for no data.
class Borders {
public:
    Borders(const Mosaic& grid, const Catchments& all)
        : sides(all.points.size()), catchments(all.points.size()), grid_(grid), all_(all),
          depths_(all.points.size() + 1), above_(grid.frame.x.cells, -1) {
        for (std::size_t label = 1; label < depths_.size(); ++label) {
            for (std::size_t at = label; at != 0; at = all.below[at - 1]) {
                ++depths_[label];
            }
        }
    }

    template <class Label>
    void take(int row, Label label) {
        int left = -1;
        for (int column = 0; column <= grid_.tiling.columns; ++column) {
            const bool inside = column < grid_.tiling.columns;
            const int own = inside ? label(column) : -1;
            if (left != own) {
                part({left, own}, {{{row + 1, column, north}, {row, column, south}}});
            }
            if (inside && above_[column] != own) {
                part({above_[column], own}, {{{row, column, east}, {row, column + 1, west}}});
                above_[column] = own;
            }
            left = own;
        }
    }

    std::vector<std::set<Side>> sides;
    std::vector<Catchment> catchments;

private:
    /// A side borders each catchment that has one of its cells, and not the other.
    void part(std::array<int, 2> labels, std::array<Side, 2> own) {
        const bool edge = std::min(labels[0], labels[1]) < 0;
        std::array<std::size_t, 2> at{static_cast<std::size_t>(std::max(labels[0], 0)),
                                      static_cast<std::size_t>(std::max(labels[1], 0))};
        while (at[0] != at[1]) {
            const int higher = depths_[at[0]] >= depths_[at[1]] ? 0 : 1;
            const std::size_t index = at[higher] - 1;
            const Place point = grid_.place(all_.points[index]);
            sides[index].insert(own[higher]);
            catchments[index].touches_edge |=
                edge && std::hypot(own[higher].row - point.row - 0.5,
                                   own[higher].column - point.column - 0.5) > 3;
            at[higher] = all_.below[index];
        }
    }

    const Mosaic& grid_;
    const Catchments& all_;
    std::vector<std::size_t> depths_;
    std::vector<int> above_;
};

} // namespace

Catchments::Catchments(const Mosaic& grid, const Directions& codes, std::vector<Cell> cells)
    : points(std::move(cells)), below(points.size()) {
    const std::vector<std::uint8_t> ways = grid.pick(codes, points);
    std::set<Cell> seen;
    std::vector<Cell> next = points;
    for (std::size_t at = 0; at < points.size(); ++at) {
        if (ways[at] == no_direction || !seen.insert(points[at]).second) {
            throw InputError(grid.name(points[at]) + " has no data, or two points");
        }
        next[at] = ways[at] == outlet ? points[at] : grid.below(points[at], ways[at]);
    }
    labels = first_downstream(grid, codes, points);
    std::ranges::transform(grid.pick(labels.plane, next), ways, below.begin(),
                           [](std::int64_t label, int way) { return way == outlet ? 0 : label; });
}

std::vector<Catchment> Catchments::outlines(const Mosaic& grid) const {
    Borders borders(grid, *this);
    grid.emit(
        [&](std::size_t, Range rows, Cells cells) {
            for (std::size_t row = rows.begin; row < rows.end; ++row) {
                const Cells line = cells.from((row - rows.begin) * grid.frame.x.cells);
                borders.take(static_cast<int>(row),
                             [&](int column) { return static_cast<int>(line[column]); });
            }
        },
        [](Cell, std::int64_t label) {
            return static_cast<double>(std::max<std::int64_t>(label, -1));
        },
        labels.plane);
    borders.take(grid.tiling.rows, [](int) { return -1; });
    Crew(grid.runtime).share(points.size(), 1, [&](Range one) {
        borders.catchments[one.begin].outline =
            polygons_of(rings_of(std::move(borders.sides[one.begin])));
    });
    return std::move(borders.catchments);
}

} // namespace telar::river
