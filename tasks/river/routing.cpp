#include <telar/tasks/river/hillslopes.hpp>

#include <fmt/core.h>

#include <deque>

namespace telar::river {
namespace {

/// The most that the depths of one block may take, unless a single step needs more.
constexpr std::size_t block_rain_bytes = 256 << 20;

struct Greatest {
    double value = 0;

    Greatest operator+(Greatest other) const { return {std::max(value, other.value)}; }
};

/// A block of steps whose tasks are under way.
struct Block {
    std::size_t steps = 0;
    std::vector<double> rain{};
    std::vector<Tile<Flow>> outflows{}, gauges{};
};

} // namespace

struct Routing::Run {
    Run(const Mosaic& grid, const Directions& codes, const Heights& filled, const Land& land,
        Rain rain, RoutingOptions own)
        : grid(grid), land(land), options(std::move(own)), all(grid, codes, filled, land, options),
          rainfall(all.crew, std::move(rain), grid.frame.cells(),
                   [this](double depth, std::size_t interval, Cell cell) {
                       refuse_rain(depth, interval, cell);
                   }) {
        hydrographs.columns = options.gauges.size() + 1;
        hydrographs.volumes.resize(hydrographs.columns);
    }

    void refuse_rain(double depth, std::size_t interval, Cell cell) {
        if (routed.empty()) {
            routed.resize(grid.frame.cells());
            all.each_cell([&](std::size_t, std::size_t, Cell own) { routed[own] = 1; });
        }
        if (routed[cell] != 0) {
            throw InputError(
                fmt::format("{}: the rain of interval {} is {}", grid.name(cell), interval + 1,
                            std::isnan(depth) ? "missing" : fmt::format("{} m", depth)));
        }
    }

    Rainfall::When when(std::size_t step) const {
        return rainfall.at(static_cast<double>(step) * options.step);
    }
    double area(Cell cell) const { return grid.metrics[grid.place(cell).row].area; }
    double runoff(Rainfall::When now, Cell cell) const {
        return land.coefficient[cell] *
               runoff_depth(rainfall.depth(now, cell), retention_of(land.curve_number[cell]));
    }

    /// Copies the depths that are reached into two rows of each piece, and returns their means.
    template <class Views>
    std::array<double, 2> hand_out(const Views& tables, std::size_t row) const {
        std::array means{rainfall.before[0], rainfall.after[0]};
        for (std::size_t end = 0; end < 2 && !rainfall.uniform(); ++end) {
            const Buffer<double>& depths = end == 0 ? rainfall.before : rainfall.after;
            means[end] = all.sum<double>([&](std::size_t piece, Range nodes) {
                const Buffer<std::uint32_t>& cells = all.pieces[piece].nodes.cells;
                const auto& table = *tables[piece];
                double volume = 0;
                const std::size_t last = nodes.end == cells.size() ? table.columns : nodes.end;
                for (std::size_t node = nodes.begin; node < last; ++node) {
                    const bool is_cell = node < cells.size() && cells[node] != Subbasin::no_cell;
                    const double depth = is_cell ? depths[cells[node]] : 0;
                    volume += is_cell ? depth * area(cells[node]) : 0;
                    if (table.data != nullptr) {
                        table(row + end, node) = depth;
                    }
                }
                return volume / all.summary.area;
            });
        }
        return means;
    }

    /// How many of so many steps make a block, and the rows of depths that they need.
    std::pair<std::size_t, std::size_t> measure(std::size_t first, std::size_t steps) const {
        steps = std::min<std::size_t>(steps, std::stoul(all.summary.settings.at("block")));
        std::size_t rows = 2;
        for (std::size_t step = 1; step <= steps && !rainfall.uniform(); ++step) {
            if (when(first + step).interval != when(first + step - 1).interval) {
                if (step > 1 &&
                    (rows + 2) * all.summary.cells * sizeof(double) > block_rain_bytes) {
                    return {step - 1, rows};
                }
                rows += 2;
            }
        }
        return {steps, rainfall.uniform() ? 1 : rows};
    }

    Block submit(std::size_t first, std::size_t most) {
        const auto shape = measure(first, most);
        Block block{shape.first};
        std::vector<Tile<double>> depths;
        std::vector<Moment> moments;
        if (rainfall.uniform()) {
            const Replicated<double> none(grid.runtime, std::array{0.0});
            for (const Piece& piece : all.pieces) {
                depths.push_back(none.beside(piece.land));
            }
        }
        {
            using Table = Host<double, Mode::write>;
            const auto tables =
                rainfall.uniform() ? std::vector<std::unique_ptr<Table>>()
                                   : all.views([&](const Piece& piece) {
                                         return depths
                                             .emplace_back(grid.runtime, shape.second,
                                                           piece.land.columns(), piece.land.owner())
                                             .write();
                                     });
            std::array<double, 2> means{};
            for (std::size_t step = first, rows = 0; step <= first + block.steps; ++step) {
                const Rainfall::When now = when(step);
                if (step == first || now.interval != when(step - 1).interval) {
                    rainfall.reach(now.interval);
                    means = hand_out(tables, rows);
                    rows += 2;
                }
                block.rain.push_back(means[0] + now.way * (means[1] - means[0]));
                moments.push_back({rainfall.uniform() ? block.rain.back() : now.way, rows - 2});
            }
        }
        moments.resize(moments.size() + widest_pack, Moment(moments.back()));
        route(block, Replicated<Moment>(grid.runtime, moments), depths);
        return block;
    }

    void route(Block& block, const Replicated<Moment>& moments,
               const std::vector<Tile<double>>& depths) const {
        for (const Piece& piece : all.pieces) {
            block.outflows.emplace_back(grid.runtime, block.steps, 1, piece.land.owner());
            block.gauges.emplace_back(grid.runtime, piece.gauges.size(), block.steps,
                                      piece.land.owner());
        }
        const bool retains = !land.curve_number.cells.empty() || land.curve_number.constant < 100;
        const Hints hints{0, all.summary.settings.at("device") == "gpu" ? Where::gpu : Where::cpu};
        for (std::size_t index = all.pieces.size(); index-- > 0;) {
            const Piece& piece = all.pieces[index];
            std::vector<Tile<Flow>> inlets;
            inlets.reserve(piece.nodes.inlets.size());
            for (const Subbasin::Inlet& inlet : piece.nodes.inlets) {
                inlets.push_back(block.outflows[inlet.subbasin]);
            }
            grid.runtime.submit<Looped<Route>>(hints, piece.land, piece.tree, piece.starts,
                                               moments.beside(piece.land), depths[index], retains,
                                               inlets, piece.water, block.outflows[index],
                                               block.gauges[index]);
        }
        block.outflows.erase(block.outflows.begin() + 1, block.outflows.end());
    }

    void collect(const Block& block) {
        Hydrographs& out = hydrographs;
        for (std::size_t step = 1; step <= block.steps; ++step) {
            out.rain.insert(out.rain.end(), (out.steps + step) % options.every == 0 ? 1 : 0,
                            block.rain[step]);
        }
        out.discharges.resize(out.records() * out.columns);
        out.storages.resize(out.discharges.size());
        const auto take = [&](const Flow* flows, std::size_t column) {
            for (std::size_t step = out.steps + 1; step <= out.steps + block.steps;
                 ++step, ++flows) {
                out.volumes[column] += flows->discharge * options.step;
                if (step % options.every == 0) {
                    const std::size_t at = (step / options.every - 1) * out.columns + column;
                    out.discharges[at] = flows->discharge;
                    out.storages[at] = flows->held * options.step;
                }
            }
        };
        take(block.outflows[0].read().data, out.columns - 1);
        for (std::size_t index = 0; index < all.pieces.size(); ++index) {
            if (const auto& gauges = all.pieces[index].gauges; !gauges.empty()) {
                const auto flows = block.gauges[index].read();
                for (std::size_t tap = 0; tap < gauges.size(); ++tap) {
                    std::ranges::for_each(
                        gauges[tap], [&](std::size_t column) { take(&flows(tap, 0), column); });
                }
            }
        }
        out.steps += block.steps;
    }

    /// The sum of `term(storage, peak, softness)` over this rank's cells, for each rank.
    template <class R, class Term>
    std::vector<R> over_water(Term term) const {
        const auto waters =
            all.views([](const Piece& piece) { return piece.water.read(piece.water.owner()); });
        const auto lands =
            all.views([](const Piece& piece) { return piece.land.read(piece.land.owner()); });
        return grid.joined<R>(
            {all.sum_over_cells<R>([&](std::size_t piece, std::size_t node, Cell) {
                const auto& table = *waters[piece];
                return table.data == nullptr
                           ? R{}
                           : term(table(water::storage, node), table(water::peak, node),
                                  (*lands[piece])(land::softness, node));
            })});
    }

    const Mosaic& grid;
    Land land;
    RoutingOptions options;
    Hillslopes all;
    Rainfall rainfall;
    Hydrographs hydrographs;
    std::vector<std::uint8_t> routed;
};

double routing_flops(std::size_t cells, double steps) {
    return static_cast<double>(cells) * (1000 + 150 * steps);
}

std::size_t routing_bytes(std::size_t cells) {
    return 100 * cells;
}

Routing::Routing(const Mosaic& grid, const Directions& codes, const Heights& filled,
                 const Land& land, Rain rain, RoutingOptions options)
    : run_(std::make_unique<Run>(grid, codes, filled, land, std::move(rain), std::move(options))) {}

Routing::~Routing() = default;

void Routing::advance(std::size_t steps) {
    // Headwaters run so many blocks ahead of the results.
    const std::size_t lag = run_->rainfall.uniform() ? 16 : 2;
    std::deque<Block> blocks;
    for (std::size_t next = run_->hydrographs.steps, end = next + steps;
         next < end || !blocks.empty();) {
        if (next < end && blocks.size() <= lag) {
            next += blocks.emplace_back(run_->submit(next, end - next)).steps;
        } else {
            run_->collect(blocks.front());
            blocks.pop_front();
        }
    }
}

const Hydrographs& Routing::hydrographs() const {
    return run_->hydrographs;
}

const RoutingSummary& Routing::summary() const {
    return run_->all.summary;
}

Balance Routing::balance() const {
    const Rainfall::When now = run_->when(hydrographs().steps);
    run_->rainfall.reach(now.interval);
    const auto volumes =
        run_->all.sum_over_cells<Balance>([&](std::size_t, std::size_t, Cell cell) {
            const double rain = run_->rainfall.depth(now, cell);
            return Balance{run_->area(cell) * rain,
                           run_->area(cell) * (rain - run_->runoff(now, cell))};
        });
    const auto stored =
        run_->over_water<double>([](double storage, double, double) { return storage; });
    return {volumes.inflow, volumes.losses, hydrographs().volumes.back(),
            run_->options.step * std::accumulate(stored.begin(), stored.end(), 0.0)};
}

double Routing::courant() const {
    // It is 5v²/3, where v⁵ is the softness times the discharge.
    const auto powers = run_->over_water<Greatest>(
        [](double, double peak, double softness) { return Greatest{peak * softness}; });
    return 5.0 / 3 * std::pow(std::accumulate(powers.begin(), powers.end(), Greatest{}).value, 0.4);
}

std::vector<double> Routing::runoff() const {
    const Rainfall::When now = run_->when(hydrographs().steps);
    run_->rainfall.reach(now.interval);
    std::vector<double> depths(run_->grid.frame.cells(), NAN);
    run_->all.each_cell(
        [&](std::size_t, std::size_t, Cell cell) { depths[cell] = run_->runoff(now, cell); });
    return depths;
}

RoutingState Routing::state() const {
    const std::size_t cells = run_->grid.frame.cells();
    RoutingState state{hydrographs(), std::vector<double>(cells, NAN),
                       std::vector<double>(cells, NAN)};
    {
        const auto waters = run_->all.views([](const Piece& piece) { return piece.water.read(); });
        run_->all.each_cell([&](std::size_t piece, std::size_t node, Cell cell) {
            state.storages[cell] = (*waters[piece])(water::storage, node);
            state.peaks[cell] = (*waters[piece])(water::peak, node);
        });
    }
    for (const Piece& piece : run_->all.pieces) {
        piece.water.flush();
    }
    return state;
}

void Routing::restore(RoutingState state) {
    const std::size_t cells = run_->grid.frame.cells();
    const Hydrographs& past = state.hydrographs;
    if (hydrographs().steps > 0 || state.storages.size() != cells || state.peaks.size() != cells ||
        past.columns != hydrographs().columns || past.volumes.size() != past.columns ||
        past.records() != past.steps / run_->options.every ||
        past.discharges.size() != past.records() * past.columns ||
        past.storages.size() != past.discharges.size()) {
        throw InputError("this state is not that of such a run");
    }
    const auto waters = run_->all.views([](const Piece& piece) { return piece.water.write(); });
    for (const auto& table : waters) {
        std::ranges::fill(*table, 0);
    }
    run_->all.each_cell([&](std::size_t piece, std::size_t node, Cell cell) {
        if (const auto& table = *waters[piece]; table.data != nullptr) {
            table(water::storage, node) = state.storages[cell];
            table(water::peak, node) = state.peaks[cell];
        }
    });
    run_->hydrographs = std::move(state.hydrographs);
}

} // namespace telar::river
