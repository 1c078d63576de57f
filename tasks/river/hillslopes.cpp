#include <telar/tasks/blocks/grain.hpp>
#include <telar/tasks/river/hillslopes.hpp>

#include <fmt/core.h>

#include <map>

namespace telar::river {
namespace {

/// Of a thousand steps. The rates are those of a Zen 2 core and of an H100.
double seconds(const Grain& grain, double cells, const tuning::Settings& settings) {
    const bool on_gpu = settings.at("device") == "gpu";
    const auto workers = static_cast<double>(grain.ranks * (on_gpu ? grain.gpus : grain.cpus));
    const double size = std::min(1.5 * std::stod(settings.at("subbasin")), cells);
    const double block = std::stod(settings.at("block"));
    if (workers == 0 || (on_gpu && 400 * size > static_cast<double>(grain.card_bytes))) {
        return std::numeric_limits<double>::infinity();
    }
    const double sweeps = block + 1.5 * std::sqrt(size);
    const double task = on_gpu ? 1e-4 + 3e-6 * sweeps + 3e-11 * size * block
                               : 1e-4 + 5e-8 * sweeps + 5e-9 * size * block * (1 + size / 3e5);
    // The sub-basins along the main river begin one after another.
    const double pieces = cells / size;
    const double rounds = std::max(1000 / block, 1.0);
    return task *
           (rounds * std::max(pieces / workers, 1.0) + (workers > 1 ? std::sqrt(pieces) : 0));
}

tuning::Settings choose(const Mosaic& grid, const tuning::Settings& knobs) {
    const Grain grain(grid.runtime);
    tuning::Space space{{{"device", {"cpu", "gpu"}}, {"subbasin", {}}, {"block", {}}},
                        [&](const tuning::Settings& settings) {
                            return seconds(grain, static_cast<double>(grid.frame.cells()),
                                           settings);
                        }};
    for (int power = 15; power >= 0; --power) {
        space.knobs[1].values.push_back(std::to_string(1 << 2 * power));
    }
    space.knobs[2].values = {"1", "4", "16", "64", "256", "1024", "4096"};
    tuning::Settings settings = tuning::choose(space, knobs);
    if (std::isinf(space.seconds(settings))) {
        throw InputError("there is no such device here, or that sub-basin is too large for it");
    }
    return settings;
}

void check(const Mosaic& grid, const Buffer<std::uint8_t>& codes, const Field& field,
           const char* name, double least, double most) {
    if (!field.cells.empty() && field.cells.size() != codes.size()) {
        throw InputError(fmt::format("{} is not given for each cell", name));
    }
    for (Cell cell = 0; cell < std::max<std::size_t>(field.cells.size(), 1); ++cell) {
        if (std::clamp(field[cell], least, most) != field[cell] &&
            (field.cells.empty() || codes[cell] != no_direction)) {
            throw InputError(fmt::format(
                "{}{} is {}; it must be from {} to {}",
                field.cells.empty() ? "" : grid.name(cell) + ": ", name,
                std::isnan(field[cell]) ? "missing" : fmt::format("{}", field[cell]), least, most));
        }
    }
}

void check(const Mosaic& grid, const Buffer<std::uint8_t>& codes, const Land& land,
           const RoutingOptions& options) {
    check(grid, codes, land.manning, "Manning's n", 1e-4, 10);
    check(grid, codes, land.width, "the width", 0, 1e6);
    check(grid, codes, land.coefficient, "the runoff coefficient", 0, 1);
    check(grid, codes, land.curve_number, "the curve number", 1, 100);
    check(grid, codes, {land.least_slope}, "the least slope", 1e-9, 10);
    check(grid, codes, {options.step}, "the time step", 1e-6, 1e9);
    check(grid, codes, {static_cast<double>(options.every)}, "the number of sub-steps", 1, 1e9);
    for (const auto* cells : {&options.gauges, &options.outlets, &options.conduits}) {
        for (const Cell cell : *cells) {
            if (cell >= codes.size() || codes[cell] == no_direction) {
                throw InputError(grid.name(cell) + " has no data, and so no discharge");
            }
        }
    }
}

/// Sets all rows of `tree` but the gauges' taps, and returns where the levels start.
std::vector<std::int32_t> link(const Subbasin& nodes, View<std::int32_t, Mode::write> table) {
    const auto count = static_cast<int>(nodes.cells.size());
    std::vector<std::int32_t> starts{0};
    int unseen = 0;
    for (int node = 1; node < count; ++node) {
        if (nodes.parents[node] >= starts.back()) {
            starts.push_back(node);
        }
        if (table.data != nullptr) {
            table(tree::level, node) = static_cast<int>(starts.size()) - 1;
            table(tree::parent, node) = nodes.parents[node];
            for (; unseen <= nodes.parents[node]; ++unseen) {
                table(tree::first_donor, unseen) = node;
            }
        }
    }
    if (table.data != nullptr) {
        std::fill(&table(tree::first_donor, unseen), &table(tree::first_donor + 1, 0), count);
        std::fill(&table(tree::level, count), &table(tree::level + 1, 0), starts.size() - 1);
        std::fill(&table(tree::parent, count), &table(tree::parent + 1, 0), count);
        std::fill_n(&table(tree::tap, 0), table.columns, 0);
        table(tree::level, 0) = 0;
        table(tree::parent, 0) = count;
        for (int number = 0; const Subbasin::Inlet& inlet : nodes.inlets) {
            table(tree::tap, inlet.node) = --number;
        }
    }
    starts.push_back(count);
    return starts;
}

std::vector<Piece> pieces_of(Runtime& runtime, std::vector<Subbasin> subbasins) {
    std::vector<std::size_t> loads(runtime.ranks());
    std::vector<Piece> pieces;
    for (Subbasin& nodes : subbasins) {
        const auto owner = static_cast<int>(std::ranges::min_element(loads) - loads.begin());
        const std::size_t room = simd::padded(nodes.cells.size() + widest_pack);
        loads[owner] += room;
        pieces.push_back({std::move(nodes),
                          {runtime, land::rows, room, owner},
                          {runtime, water::rows, room, owner},
                          {runtime, tree::rows, room, owner},
                          {runtime, 1, 1, owner}});
    }
    return pieces;
}

struct Counts {
    std::size_t cells = 0, at_least_slope = 0;
    double area = 0;
    Cell heightless = ~Cell{0};

    Counts operator+(const Counts& other) const {
        return {cells + other.cells, at_least_slope + other.at_least_slope, area + other.area,
                std::min(heightless, other.heightless)};
    }
};

struct Hillside {
    const Mosaic& grid;
    const Buffer<std::uint8_t>& codes;
    Cells heights;
    const Land& land;
    double step;

    /// Sets a node's column of `land`, if this rank has it.
    Counts describe(Cell cell, bool conduit, View<double, Mode::write> table,
                    std::size_t node) const {
        const Metric& metric = grid.metrics[static_cast<std::uint32_t>(cell) / grid.tiling.columns];
        const unsigned code = codes[cell];
        const int direction = code == outlet ? 1 : simd::first_bit(code);
        const double side = std::sqrt(metric.area);
        const double length = code == outlet ? side : metric.length(direction);
        const double drop = heights[cell] - heights[code == outlet ? cell : grid.below(cell, code)];
        if (table.data != nullptr) {
            const double own_width = direction % 2 == 1 ? side : metric.area / length;
            const double width = land.width[cell] > 0 ? land.width[cell] : own_width;
            const double slope = std::max(drop / length, land.least_slope);
            // (αL/Δt)^−2.5, where α = (n P^⅔ / √S)^0.6.
            const double quick = std::sqrt(slope) / land.manning[cell];
            const double pace = step / length;
            table(land::softness, node) =
                conduit ? conduit_softness : quick * pace * pace * std::sqrt(quick * pace) / width;
            table(land::yield, node) = land.coefficient[cell] * metric.area / step;
            table(land::retention, node) = retention_of(land.curve_number[cell]);
        }
        return {1, drop / length < land.least_slope ? 1U : 0U, metric.area,
                std::isfinite(drop) ? ~Cell{0} : cell};
    }
};

/// `heights` and `codes` are the whole grid's.
Counts fill_land(const Hillslopes& all, const Hillside& side, std::span<const Cell> conduits) {
    std::vector<bool> passes(conduits.empty() ? 0 : side.codes.size());
    for (const Cell cell : conduits) {
        passes[cell] = true;
    }
    const auto lands = all.views([](const Piece& piece) { return piece.land.write(); });
    const auto waters = all.views([](const Piece& piece) { return piece.water.write(); });
    return all.sum<Counts>([&](std::size_t piece, Range nodes) {
        const Buffer<std::uint32_t>& cells = all.pieces[piece].nodes.cells;
        const View<double, Mode::write> table = *lands[piece];
        const std::size_t end = nodes.end == cells.size() ? table.columns : nodes.end;
        for (std::size_t node = nodes.begin; node < end && table.data != nullptr; ++node) {
            table(land::softness, node) = conduit_softness;
            table(land::yield, node) = table(land::retention, node) = 0;
            (*waters[piece])(water::storage, node) = (*waters[piece])(water::peak, node) = 0;
        }
        Counts counts;
        for (std::size_t node = nodes.begin; node < nodes.end; ++node) {
            const Cell soon =
                std::min<Cell>(cells[std::min(node + 16, nodes.end - 1)], side.codes.size());
            __builtin_prefetch(side.heights.from(soon).data);
            __builtin_prefetch(side.codes.data() + soon);
            if (const Cell cell = cells[node]; cell != Subbasin::no_cell) {
                counts = counts + side.describe(cell, !passes.empty() && passes[cell], table, node);
            }
        }
        return counts;
    });
}

void fill_trees(const Mosaic& grid, Hillslopes& all, std::span<const Cell> gauges) {
    std::map<Cell, std::vector<std::size_t>> columns;
    std::vector<bool> gauged(gauges.empty() ? 0 : grid.frame.cells());
    for (std::size_t column = 0; column < gauges.size(); ++column) {
        columns[gauges[column]].push_back(column);
        gauged[gauges[column]] = true;
    }
    const auto trees = all.views([](const Piece& piece) { return piece.tree.write(); });
    std::vector<std::vector<std::int32_t>> starts(all.pieces.size());
    all.crew.share(all.pieces.size(), 1, [&](Range one) {
        Piece& piece = all.pieces[one.begin];
        const View<std::int32_t, Mode::write> table = *trees[one.begin];
        starts[one.begin] = link(piece.nodes, table);
        for (std::size_t node = 0; node < piece.nodes.cells.size() && !gauges.empty(); ++node) {
            if (const Cell cell = piece.nodes.cells[node];
                cell != Subbasin::no_cell && gauged[cell]) {
                piece.gauges.push_back(columns.at(cell));
                if (table.data != nullptr) {
                    table(tree::tap, node) = static_cast<int>(piece.gauges.size());
                }
            }
        }
        piece.nodes.parents = Buffer<std::int32_t>();
    });
    std::size_t taps = 0;
    for (std::size_t index = 0; Piece & piece : all.pieces) {
        piece.starts = {grid.runtime, starts[index].size(), 1, piece.tree.owner()};
        const auto host = piece.starts.write();
        std::copy_n(starts[index++].begin(), host.size(), host.begin());
        taps += piece.gauges.size();
    }
    if (taps != columns.size()) {
        throw InputError("a gauge lies outside the catchments that are routed");
    }
}

} // namespace

Hillslopes::Hillslopes(const Mosaic& grid, const Directions& directions, const Heights& filled,
                       const Land& land, const RoutingOptions& options)
    : crew(grid.runtime) {
    const Buffer<std::uint8_t> codes = grid.gather(directions);
    check(grid, codes, land, options);
    summary.settings = choose(grid, options.knobs);
    pieces = pieces_of(grid.runtime,
                       cut(grid, codes, options.outlets, std::stoul(summary.settings["subbasin"])));
    constexpr std::size_t run = 1 << 16;
    for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
        const std::size_t count = pieces[piece].nodes.cells.size();
        for (std::size_t first = 0; first < count; first += run) {
            runs.emplace_back(piece, Range{first, std::min(first + run, count)});
        }
    }
    fill_trees(grid, *this, options.gauges);
    const Counts counts = std::visit(
        [&]<class T>(const Plane<T>& plane) {
            const Buffer<T> heights = grid.gather(plane);
            return fill_land(
                *this,
                {grid, codes, {heights.data(), sizeof(T) == sizeof(double)}, land, options.step},
                options.conduits);
        },
        filled);
    if (counts.heightless != ~Cell{0}) {
        throw InputError(grid.name(counts.heightless) +
                         " has a direction, but it or the cell below it has no height");
    }
    summary = {counts.cells, counts.at_least_slope, pieces.size(), counts.area, summary.settings};
}

} // namespace telar::river
