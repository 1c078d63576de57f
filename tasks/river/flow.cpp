#include <telar/codelets/river/trace.hpp>
#include <telar/tasks/river/flow.hpp>

#include <fmt/core.h>

namespace telar::river {
namespace {

/// The power of two that brings a sum to just under 2⁵⁸. A round sum lies well clear of a step.
double scale_for(double sum) {
    return sum > 0 ? std::ldexp(1.0, std::min(57 - std::ilogb(sum * 1.0123), 900)) : 1;
}

Accumulation gather(const Mosaic& grid, const Directions& codes, Weighing weighing,
                    const Plane<double>& weights = {}) {
    const Replicated<double> none(grid.runtime, std::array{0.0});
    Accumulation sums{{grid.plane<std::int64_t>(), 1 / weighing.scale}};
    const Tile<std::int64_t> inflows(grid.runtime, grid.tiling.nodes());
    const auto links =
        grid.from_each<Link>(grid.tiling.slots(), [&](const Patch& patch, const Tile<Link>& own) {
            grid.submit<GatherPatch>(patch, codes[patch.index], weighing, grid.metrics_of(patch),
                                     weights.empty() ? none.beside(own) : weights[patch.index],
                                     sums.plane[patch.index], own);
        });
    grid.submit<GatherSeam>(links, inflows);
    const auto all = grid.sum_of_each<Gathered>([&](const Patch& patch, const Tile<Gathered>& own) {
        grid.submit<AddInflow>(patch, codes[patch.index], inflows, sums.plane[patch.index], own);
    });
    if (all.stuck_cell != Gathered::nowhere) {
        throw InputError(grid.name(all.stuck_cell) + ": the directions from here run in a cycle");
    }
    sums.outlets = all.outlets;
    sums.at_outlets = sums.value(all.at_outlets);
    sums.greatest = sums.value(all.greatest);
    sums.greatest_cell = all.outlets > 0 ? all.greatest_cell : 0;
    return sums;
}

Amounts trace(const Mosaic& grid, const Directions& codes, const Stops& stops, bool lengths) {
    Amounts values{grid.plane<std::int64_t>(), lengths ? length_unit : 1};
    const Plane<std::uint16_t> exits = grid.plane<std::uint16_t>();
    const Tile<std::int64_t> beyond(grid.runtime, grid.tiling.nodes());
    const auto links =
        grid.from_each<Link>(grid.tiling.slots(), [&](const Patch& patch, const Tile<Link>& own) {
            grid.submit<TracePatch>(patch, codes[patch.index], stops.all.beside(own),
                                    stops.ranges[patch.index], lengths, grid.metrics_of(patch),
                                    values.plane[patch.index], exits[patch.index], own);
        });
    grid.submit<TraceSeam>(links, beyond);
    for (const Patch& patch : grid.patches) {
        grid.submit<AddBeyond>(patch, exits[patch.index], beyond, values.plane[patch.index]);
    }
    return values;
}

/// The cells within a radius, the nearest first.
std::vector<Cell> around(const Mosaic& grid, Cell centre, double radius) {
    const auto [row, column] = grid.place(centre);
    const Metric& metric = grid.metrics[row];
    const auto reach = [&](double side, int limit) {
        return static_cast<int>(std::min<double>(radius / side + 1, limit));
    };
    const int rows = reach(metric.down, grid.tiling.rows);
    const int columns = reach(metric.across, grid.tiling.columns);
    if (1.0 * rows * columns > 1e6) {
        throw InputError("a point cannot be moved by more than 1000 cells");
    }
    std::vector<std::pair<double, Cell>> found;
    for (int y = std::max(row - rows, 0); y <= std::min(row + rows, grid.tiling.rows - 1); ++y) {
        for (int x = std::max(column - columns, 0);
             x <= std::min(column + columns, grid.tiling.columns - 1); ++x) {
            const double distance =
                std::hypot((x - column) * metric.across, (y - row) * metric.down);
            if (distance <= radius * (1 + 1e-12)) {
                found.emplace_back(distance, y * grid.frame.x.cells + x);
            }
        }
    }
    std::ranges::sort(found);
    std::vector<Cell> cells(found.size());
    std::ranges::transform(found, cells.begin(), &std::pair<double, Cell>::second);
    return cells;
}

} // namespace

void write_amounts(const Mosaic& grid, const Amounts& amounts, const GridSink& sink) {
    grid.emit(
        sink, [&](Cell, std::int64_t amount) { return amounts.value(amount); }, amounts.plane);
}

std::vector<double> values_at(const Mosaic& grid, const Amounts& amounts,
                              std::span<const Cell> cells) {
    std::vector<double> values(cells.size());
    std::ranges::transform(grid.pick(amounts.plane, cells), values.begin(),
                           [&](std::int64_t amount) { return amounts.value(amount); });
    return values;
}

Accumulation accumulate(const Mosaic& grid, const Directions& codes) {
    return gather(grid, codes, {});
}

Accumulation upstream_area(const Mosaic& grid, const Directions& codes,
                           std::optional<Accumulation> counts) {
    const auto [least, most] = std::ranges::minmax(grid.metrics, {}, &Metric::area);
    if (least.area != most.area) {
        counts.reset();
        return gather(
            grid, codes,
            {Weighing::By::area, scale_for(most.area * static_cast<double>(grid.frame.cells()))});
    }
    Accumulation areas = counts ? std::move(*counts) : accumulate(grid, codes);
    for (double* each : {&areas.unit, &areas.at_outlets, &areas.greatest}) {
        *each *= most.area;
    }
    return areas;
}

Accumulation accumulate(const Mosaic& grid, const Directions& codes, const GridSource& weights,
                        bool per_area) {
    const Plane<double> plane = grid.load<double, double>(
        weights, 0, [&](const double* from, int count, Cell first, double* to) {
            const double factor = per_area ? grid.metrics[grid.place(first).row].area : 1;
            for (int at = 0; at < count; ++at) {
                if (std::abs(from[at]) > largest_height) {
                    throw InputError(fmt::format("{}: {} is too large a weight",
                                                 grid.name(first + at), from[at]));
                }
                to[at] = std::isnan(from[at]) ? 0 : factor * from[at];
            }
        });
    std::vector<double> sizes(grid.patches.size());
    grid.scan(
        [&](const Patch& patch, const double* cells, const std::uint8_t* code) {
            CoreLoops loops;
            sizes[patch.index] = total<double>(loops, patch.size(), [&](std::size_t at) {
                return code[at] == no_direction ? 0 : std::abs(cells[at]);
            });
        },
        plane, codes);
    sizes = grid.joined(std::move(sizes));
    return gather(
        grid, codes,
        {Weighing::By::plane, scale_for(std::accumulate(sizes.begin(), sizes.end(), 0.0))}, plane);
}

Amounts first_downstream(const Mosaic& grid, const Directions& codes, std::span<const Cell> cells) {
    return trace(grid, codes, grid.stops(cells), false);
}

Amounts flow_length(const Mosaic& grid, const Directions& codes) {
    return trace(grid, codes, grid.stops({}), true);
}

std::vector<Cell> snap(const Mosaic& grid, const Amounts& amounts, std::span<const Cell> cells,
                       double radius) {
    if (std::clamp(radius, 0.0, 1e9) != radius) {
        throw InputError("the radius of a snap must be 0 or more");
    }
    std::vector<Cell> moved;
    while (moved.size() < cells.size()) {
        std::vector<Cell> near;
        std::vector<std::ptrdiff_t> ends{0};
        for (std::size_t index = moved.size(); index < cells.size() && near.size() < 1 << 20;
             ++index) {
            std::ranges::copy(around(grid, cells[index], radius), std::back_inserter(near));
            ends.push_back(std::ssize(near));
        }
        const std::vector<std::int64_t> values = grid.pick(amounts.plane, near);
        for (std::size_t index = 1; index < ends.size(); ++index) {
            moved.push_back(near[std::max_element(values.begin() + ends[index - 1],
                                                  values.begin() + ends[index]) -
                                 values.begin()]);
        }
    }
    return moved;
}

} // namespace telar::river
