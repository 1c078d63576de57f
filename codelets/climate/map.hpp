#pragma once

// Maps on a strip of a grid. A list of points is a grid of one row.

#include <telar/codelets/climate/sums.hpp>
#include <telar/geometry/frame.hpp>

namespace telar::climate {

/// A cell's position is its column's Point times the first number of its row, plus the other three.
using Row = std::array<double, 4>;

TELAR_PORTABLE inline Point position(const Point& column, const Row& row) {
    return {row[0] * column[0] + row[1], row[0] * column[1] + row[2], row[0] * column[2] + row[3]};
}

/// From x and y, or from longitude and latitude, to positions.
struct Projection {
    double unit = 1; ///< In the unit of the coordinates, or in radians.
    bool sphere = false;

    /// Equal angles give equal bits, whichever turn they are on.
    static std::array<double, 2> cos_and_sin(double degrees) {
        const double angle =
            180 - std::abs(std::remainder(degrees, 360)) == 0 ? 180 : std::remainder(degrees, 360);
        const double radians = angle * std::numbers::pi / 180;
        return {std::abs(angle) == 90 ? 0 : std::cos(radians), std::sin(radians)};
    }
    Point column(double x) const {
        const auto [cosine, sine] = sphere ? cos_and_sin(x) : std::array{x / unit, 0.0};
        return {cosine, sine, 0};
    }
    Row row(double y) const {
        const auto [cosine, sine] = cos_and_sin(sphere ? y : 0);
        return sphere ? Row{cosine / unit, 0, 0, sine / unit} : Row{1, 0, y / unit, 0};
    }
    Point operator()(double x, double y) const { return position(column(x), row(y)); }
};

/// What a task maps. Its result has a row for each layer, and in it the cells, row after row.
struct Strip {
    Range rows, columns;
    std::size_t patch = target_grain; ///< The columns that are worked on together.
    std::size_t summed = 0;
    bool has_heights = false; ///< Where one is NaN, there is no value.
    bool totals = false;      ///< A layer is the sum of its steps, and not their mean.

    TELAR_PORTABLE std::size_t cells() const { return rows.size() * columns.size(); }
};

/// A strip with its tiles. Its cells are counted patch by patch, and in each patch row by row.
template <class T>
struct Sheet {
    Out<T> values;
    Strip strip;
    Rule rule;
    In<Point> column_points;
    In<Row> row_points;
    In<double> heights;
    Panel<T> panel;

    /// With the targets that fill the last chunk of each.
    TELAR_PORTABLE std::size_t patch_cells() const {
        return target_grain * divide_up(strip.rows.size() * strip.patch, target_grain);
    }
    std::size_t patches() const { return divide_up(strip.columns.size(), strip.patch); }

    /// The row and the column in the strip, which may lie beyond its ends.
    TELAR_PORTABLE std::array<std::size_t, 2> place(std::size_t cell) const {
        const auto each = static_cast<std::uint32_t>(patch_cells());
        const auto width = static_cast<std::uint32_t>(strip.patch);
        const auto own = static_cast<std::uint32_t>(cell);
        return {own % each / width, own / each * width + own % width};
    }
    TELAR_PORTABLE Point at(std::size_t row, std::size_t column) const {
        return position(
            column_points[std::min(strip.columns.begin + column, strip.columns.end - 1)],
            row_points[std::min(strip.rows.begin + row, strip.rows.end - 1)]);
    }
    /// Single precision measures from the middle of a patch.
    TELAR_PORTABLE Point origin(std::size_t patch) const {
        return sizeof(T) == 4 ? at(strip.rows.size() / 2, patch * strip.patch + strip.patch / 2)
                              : Point{};
    }
    TELAR_PORTABLE Site<T> site(std::size_t station, const Point& origin) const {
        const Station& own = panel.stations[station];
        return {{static_cast<T>(own[0] - origin[0]), static_cast<T>(own[1] - origin[1]),
                 static_cast<T>(own[2] - origin[2]), panel.table(station, 0)}};
    }
};

template <class Loops, class T>
void place_targets(Loops& loops, Sheet<T> sheet, Chunk<T> chunk, std::size_t first) {
    constexpr std::size_t run = Loops::threads == 1 ? 32 : 1;
    loops.each(chunk.count / run, [=] TELAR_STEP(std::size_t step) {
        const auto [row, column] = sheet.place(first + step * run);
        const Point origin = sheet.origin(column / sheet.strip.patch);
        for (std::size_t at = 0; at < run; ++at) {
            const Point target = sheet.at(row, column + at);
            unroll<3>([&](auto axis) {
                chunk.targets[axis][step * run + at] = static_cast<T>(target[axis] - origin[axis]);
            });
        }
    });
}

/// The estimates of a column at neighbouring targets, of which `redo(lane)` gives the unsound ones.
template <class V, class Redo>
TELAR_PORTABLE V quotients(V sums, V weights, Redo redo) {
    const V quick = sums / weights;
    const auto sound = is_sound(weights, quick);
    if (!simd::some(!sound)) {
        return quick;
    }
    const auto good = simd::spread(simd::select(sound, V(1), V(0)));
    return simd::by_lane<V>([&](int lane) -> double {
        return good[lane] != 0 ? simd::spread(quick)[lane] : redo(lane);
    });
}

/// Adds up the columns of each layer. If the chunk's sums are `final`, they are the estimates.
template <class Loops, class T>
void finish_chunk(Loops& loops, Sheet<T> sheet, Chunk<T> chunk, std::size_t first,
                  bool final = false) {
    using V = simd::Native<T>;
    constexpr std::size_t run = Loops::threads == 1 ? 32 : 1;
    const std::size_t runs = chunk.count / run;
    loops.each(sheet.values.rows * runs, [=] TELAR_STEP(std::size_t step) {
        const std::size_t begin = step % runs * run;
        const std::array<std::size_t, 2> place = sheet.place(first + begin);
        const Layer layer = sheet.panel.layers[step / runs];
        const std::size_t width = sheet.strip.columns.size();
        const std::size_t count = place[0] < sheet.strip.rows.size() && place[1] < width
                                      ? std::min(+run, width - place[1])
                                      : 0;
        for (std::size_t at = 0; at < count; at += simd::width<V>) {
            const std::size_t cell = place[0] * width + place[1] + at;
            const V height = sheet.strip.has_heights
                                 ? simd::load_some<V>(&sheet.heights[cell], count - at, 0)
                                 : V(0);
            V total(0);
            V steps(0);
            for (std::size_t index = layer.begin; index < layer.end; ++index) {
                const Column& column = sheet.panel.columns[index];
                V value = simd::load<V>(chunk.sums + index * chunk.room + begin + at);
                if (!final) {
                    value = quotients(
                        value, simd::load<V>(chunk.sums + column.mask * chunk.room + begin + at),
                        [&](int lane) {
                            return sheet.panel.by_definition(
                                sheet.rule, sheet.at(place[0], place[1] + at + lane), index);
                        });
                }
                const auto found = value == value; // NOLINT(misc-redundant-expression): not NaN
                total += simd::select(found,
                                      value + static_cast<T>(column.centre) +
                                          static_cast<T>(column.lapse) * height,
                                      V(0));
                steps += simd::select(found, V(static_cast<T>(column.steps)), V(0));
            }
            const bool whole = sheet.strip.totals || layer.steps == 1;
            simd::store_some(&sheet.values(step / runs, cell), count - at,
                             whole ? simd::select(steps == V(static_cast<T>(layer.steps)),
                                                  total * static_cast<T>(layer.share), V(NAN))
                                   : total / steps);
        }
    });
}

/// The flops of a pair's weight, and of its sums.
inline double pair_flops(const Rule& rule, std::size_t summed, bool single) {
    return ((rule.exponent == 2 ? 20 : 80) + (rule.curvature > 0 ? 25 : 0) +
            2.0 * static_cast<double>(summed)) *
           (single ? 0.4 : 1);
}

/// Every station at every cell.
template <class T>
struct MapDirectly {
    static constexpr auto name = "weights_apply";
    static double cost(Out<T>, const Strip& strip, const Rule& rule, In<Point>, In<Row>, In<double>,
                       In<Station> stations, auto...) {
        return pair_flops(rule, strip.summed, sizeof(T) == 4) *
               static_cast<double>(strip.cells() * (stations.rows + 4));
    }

    template <class Loops>
    static void run(Loops& loops, Out<T> values, Strip strip, Rule rule, In<Point> column_points,
                    In<Row> row_points, In<double> heights, In<Station> stations, In<T> table,
                    In<Column> columns, In<Layer> layers) {
        const Sheet<T> sheet{values,
                             strip,
                             rule,
                             column_points,
                             row_points,
                             heights,
                             {stations, table, columns, layers, strip.summed}};
        const std::size_t each = sheet.patch_cells();
        const std::size_t all = each * sheet.patches();
        // A core takes a part of a patch, and a card many patches.
        const std::size_t bytes =
            each * sizeof(T) *
                (strip.summed + (strip.summed > 2 ? WeightBlock<Loops>::stations : 3)) +
            sizeof(Site<T>) * stations.rows;
        const std::size_t patches =
            Loops::threads == 1
                ? 1
                : std::clamp<std::size_t>(Loops::batch_bytes / bytes, 1, sheet.patches());
        const std::size_t most = Loops::threads == 1 ? target_grain : patches * each;
        const std::size_t room = most + 16;
        const std::size_t lists = sizeof(T) == 4 ? patches : 1;
        T* memory =
            loops.template workspace<T>((3 + strip.summed) * room + 4 * lists * stations.rows +
                                        (strip.summed > 2 ? WeightBlock<Loops>::room(most) : 0));
        auto* sites = reinterpret_cast<Site<T>*>(memory + (3 + strip.summed) * room);
        for (std::size_t first = 0; first < all; first += most) {
            const bool moved = first == 0 || (sizeof(T) == 4 && first % each == 0);
            loops.each(moved ? lists * stations.rows : 0, [=] TELAR_STEP(std::size_t at) {
                sites[at] =
                    sheet.site(at % stations.rows, sheet.origin(first / each + at / stations.rows));
            });
            const Chunk<T> chunk{{memory, memory + room, memory + 2 * room},
                                 std::min(most, all - first),
                                 sites,
                                 lists > 1 ? each : most,
                                 stations.rows,
                                 table.data,
                                 table.columns,
                                 strip.summed,
                                 memory + 3 * room,
                                 room};
            place_targets(loops, sheet, chunk, first);
            sum_chunk(loops, chunk, rule, reinterpret_cast<T*>(sites + lists * stations.rows));
            finish_chunk(loops, sheet, chunk, first);
        }
    }
};

} // namespace telar::climate
