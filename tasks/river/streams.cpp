#include <telar/tasks/river/streams.hpp>

namespace telar::river {
namespace {

struct Wet {
    Cell cell;
    double amount;
    std::uint64_t code;
};

std::vector<Wet> wet_cells(const Mosaic& grid, const Directions& codes, const Amounts& amounts,
                           double threshold) {
    std::vector<std::vector<Wet>> parts(grid.patches.size());
    grid.scan(
        [&](const Patch& patch, const std::uint8_t* code, const std::int64_t* amount) {
            for (int row = 0; row < patch.rows; ++row) {
                for (int column = 0, at = patch.at(row, 0); column < patch.columns;
                     ++column, ++at) {
                    if (const double value = amounts.value(amount[at]); value >= threshold) {
                        parts[patch.index].push_back({patch.cell(row, column), value, code[at]});
                    }
                }
            }
        },
        codes, amounts.plane);
    std::vector<Wet> own;
    for (const std::vector<Wet>& part : parts) {
        own.insert(own.end(), part.begin(), part.end());
    }
    // The patches come in order, so sorting by row is enough.
    const std::vector<Wet> unsorted = grid.joined(std::move(own));
    std::vector<std::size_t> starts(grid.frame.y.cells + 1);
    for (const Wet& wet : unsorted) {
        ++starts[grid.place(wet.cell).row + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<Wet> all(unsorted.size());
    for (const Wet& wet : unsorted) {
        all[starts[grid.place(wet.cell).row]++] = wet;
    }
    return all;
}

std::size_t index_of(const std::vector<Cell>& cells, Cell cell) {
    return std::ranges::lower_bound(cells, cell) - cells.begin();
}

std::vector<std::size_t> receivers(const Mosaic& grid, const std::vector<Wet>& wet,
                                   const std::vector<Cell>& cells) {
    const std::size_t count = wet.size();
    std::vector<std::size_t> next(count);
    Crew(grid.runtime).each(count, [&](std::size_t at) {
        const Cell below =
            wet[at].code == outlet ? ~Cell{0} : grid.below(wet[at].cell, wet[at].code);
        const std::size_t found = index_of(cells, below);
        next[at] = found < count && wet[found].cell == below ? found : count;
    });
    return next;
}

} // namespace

Streams find_streams(const Mosaic& grid, const Directions& codes, const Amounts& amounts,
                     double threshold) {
    const std::vector<Wet> wet = wet_cells(grid, codes, amounts, threshold);
    const std::size_t count = wet.size();
    Streams streams{threshold, std::vector<Cell>(count), std::vector<std::uint8_t>(count)};
    std::ranges::transform(wet, streams.cells.begin(), &Wet::cell);
    // The last of each array stands for the sea.
    const std::vector<std::size_t> next = receivers(grid, wet, streams.cells);
    struct Meeting {
        std::uint8_t donors = 0, arrived = 0, highest = 0, order = 1;
    };
    std::vector<Meeting> meetings(count + 1);
    for (const std::size_t below : next) {
        ++meetings[below].donors;
    }
    std::vector<std::size_t> heads;
    for (std::size_t at = 0; at < count; ++at) {
        heads.insert(heads.end(), meetings[at].donors == 0 ? 1 : 0, at);
    }
    // A reach's number is that of its head, which it gets once all above have arrived.
    std::vector<std::size_t> numbers(count + 1);
    for (std::size_t done = 0; done < heads.size(); ++done) {
        std::size_t at = heads[done];
        numbers[at] = done;
        Reach& reach = streams.reaches.emplace_back(Reach{{}, {}, meetings[at].order});
        for (bool first = true; at < count && (first || meetings[at].donors == 1);
             at = next[at], first = false) {
            reach.cells.push_back(wet[at].cell);
            reach.amount = wet[at].amount;
            reach.length += next[at] == count ? 0
                                              : grid.metrics[grid.place(wet[at].cell).row].length(
                                                    simd::first_bit(wet[at].code));
            streams.orders[at] = reach.order;
        }
        if (at < count) {
            reach.cells.push_back(wet[at].cell);
            reach.below = at;
            Meeting& meeting = meetings[at];
            meeting.order = std::max<int>(meeting.order,
                                          reach.order + (reach.order == meeting.highest ? 1 : 0));
            meeting.highest = std::max<int>(meeting.highest, reach.order);
            heads.insert(heads.end(), ++meeting.arrived == meeting.donors ? 1 : 0, at);
        }
    }
    for (Reach& reach : streams.reaches) {
        reach.below = reach.below ? std::optional(numbers[*reach.below]) : std::nullopt;
    }
    return streams;
}

void write_orders(const Mosaic& grid, const Streams& streams, const Amounts& amounts,
                  const GridSink& sink) {
    grid.emit(
        sink,
        [&](Cell cell, std::int64_t amount) -> float {
            if (amounts.value(amount) >= streams.threshold) {
                return streams.orders[index_of(streams.cells, cell)];
            }
            return amount == no_amount ? NAN : 0;
        },
        amounts.plane);
}

void write_heights_above(const Mosaic& grid, const Streams& streams, const Directions& codes,
                         const Heights& filled, const GridSink& sink) {
    const Amounts nearest = first_downstream(grid, codes, streams.cells);
    std::visit(
        [&]<class T>(const Plane<T>& plane) {
            const std::vector<T> beds = grid.pick(plane, streams.cells);
            grid.emit(
                sink,
                [&](Cell, T height, std::int64_t number) -> T {
                    const T above = number > 0 ? height - beds[number - 1] : NAN;
                    return std::isfinite(above) ? above : NAN;
                },
                plane, nearest.plane);
        },
        filled);
}

} // namespace telar::river
