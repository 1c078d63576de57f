#include <telar/tasks/climate/plan.hpp>

#include <deque>

namespace telar::climate {
namespace {

/// A grid, or a list of points as one row.
struct Canvas {
    std::vector<Point> columns;
    std::vector<Row> rows;
    bool list;
    /// Writes the heights of a strip. It may be empty.
    std::function<void(const Strip&, double*)> read_heights;
    /// Takes a strip of one period's map.
    std::function<void(std::size_t, const Strip&, Cells)> take;
    int reader;
};

/// Periods of one exponent that are mapped together.
template <class T>
struct Stack {
    std::vector<std::size_t> periods;
    Rule rule;
    Table table;
    Table::Tiles<T> tiles;
};

template <class T>
class Mapper {
public:
    Mapper(Runtime& runtime, const Ground& ground, const Plan& plan, const Canvas& canvas,
           bool totals)
        : runtime_(runtime), ground_(ground), plan_(plan), canvas_(canvas), totals_(totals),
          columns_(runtime, canvas.columns), rows_(runtime, canvas.rows),
          workers_(plan.grain.ranks * (plan.grain.gpus > 0 ? plan.grain.gpus : plan.grain.cpus)) {}

    MapSummary run(std::span<const Period> periods) {
        const auto [height, width] = strip_shape(periods.size());
        const std::size_t bytes = plan_.grain.gpus > 0 ? 256 << 20 : 32 << 20;
        make_stacks(periods,
                    std::clamp<std::size_t>(bytes / (height * width * sizeof(T)), 16, 128));
        for (std::size_t row = 0; row < canvas_.rows.size(); row += height) {
            for (std::size_t column = 0; column < canvas_.columns.size(); column += width) {
                Strip strip{{row, std::min(canvas_.rows.size(), row + height)},
                            {column, std::min(canvas_.columns.size(), column + width)},
                            plan_.side,
                            0,
                            static_cast<bool>(canvas_.read_heights),
                            totals_};
                const auto heights =
                    std::make_shared<std::vector<double>>(strip.has_heights ? strip.cells() : 1);
                if (strip.has_heights) {
                    canvas_.read_heights(strip, heights->data());
                }
                const Replicated<double> tiles(runtime_, *heights);
                for (const Stack<T>& stack : stacks_) {
                    strip.summed = stack.table.summed;
                    pending_.push_back({stack, strip, heights, submit(stack, strip, tiles)});
                    collect(workers_ + 1);
                }
            }
        }
        collect(0);
        return {{{"method", plan_.method}, {"precision", plan_.single ? "single" : "double"}},
                error_};
    }

private:
    struct Pending {
        const Stack<T>& stack;
        Strip strip;
        std::shared_ptr<std::vector<double>> heights;
        std::optional<Tile<T>> values; ///< None if no station has a value.
    };

    std::array<std::size_t, 2> strip_shape(std::size_t periods) const {
        const std::size_t rows = canvas_.rows.size();
        const std::size_t columns = canvas_.columns.size();
        const bool card = plan_.grain.gpus > 0;
        const std::size_t wanted = std::clamp<std::size_t>(
            rows * columns / (workers_ * (card ? 2 : 8)), 1024,
            (card ? 1 << 23 : 1 << 21) / std::min<std::size_t>(periods, 32));
        if (plan_.method == "far-field") {
            return {plan_.side, columns};
        }
        // Single precision measures from the middle of a patch, which must be near.
        return canvas_.list
                   ? std::array<std::size_t, 2>{1, wanted}
                   : std::array{std::clamp<std::size_t>(wanted / columns / 4 * 4, 4, 256), columns};
    }

    void make_stacks(std::span<const Period> periods, std::size_t most) {
        std::map<double, std::vector<std::size_t>> by_exponent;
        for (std::size_t index = 0; index < periods.size(); ++index) {
            by_exponent[periods[index].exponent].push_back(index);
        }
        for (const auto& [exponent, members] : by_exponent) {
            // Periods of many steps may each bring many columns.
            const std::size_t longest = periods[members[members.size() / 2]].steps.size();
            const std::size_t each = divide_up(
                members.size(),
                divide_up(members.size(), std::clamp<std::size_t>(1024 / longest, 1, most)));
            for (std::size_t first = 0; first < members.size(); first += each) {
                const auto own =
                    std::span(members).subspan(first, std::min(each, members.size() - first));
                std::vector<std::span<const std::size_t>> steps;
                std::ranges::transform(own, std::back_inserter(steps), [&](std::size_t index) {
                    return std::span(periods[index].steps);
                });
                Stack<T>& stack = stacks_.emplace_back(
                    Stack<T>{{own.begin(), own.end()}, ground_.rule, Table(ground_, steps), {}});
                stack.rule.exponent = exponent;
                for (std::size_t at = 0; at < own.size() && totals_; ++at) {
                    stack.table.layers[at].share = 1 / periods[own[at]].years;
                }
                if (!stack.table.stations.empty()) {
                    stack.tiles = stack.table.template in_tiles<T>(runtime_);
                }
            }
        }
    }

    std::optional<Tile<T>> submit(const Stack<T>& stack, const Strip& strip,
                                  const Replicated<double>& heights) {
        if (stack.table.stations.empty()) {
            return std::nullopt;
        }
        Tile<T> values(runtime_, stack.periods.size(), strip.cells(),
                       static_cast<int>(tasks_++ % plan_.grain.ranks));
        const auto as = [&]<class Codelet>(Codelet, const auto&... more) {
            runtime_.submit<Codelet>(
                plan_.grain.hints(-static_cast<int>(tasks_ % (1U << 30))), values, more..., strip,
                stack.rule, columns_.beside(values), rows_.beside(values), heights.beside(values),
                stack.tiles.stations.beside(values), stack.tiles.table.beside(values),
                stack.tiles.columns.beside(values), stack.tiles.layers.beside(values));
        };
        if (plan_.method == "far-field") {
            as(MapByPatches<T>(), plan_.field_for(stack.rule.exponent));
        } else if (!ground_.near) {
            as(Looped<MapDirectly<T>>());
        } else if constexpr (sizeof(T) == sizeof(double)) {
            as(MapByNeighbours(), *ground_.near);
        }
        return values;
    }

    void collect(std::size_t kept) {
        for (; pending_.size() > kept; pending_.pop_front()) {
            const Pending& done = pending_.front();
            const auto hand_over = [&](const T* values, std::size_t stride) {
                for (std::size_t layer = 0; layer < done.stack.periods.size(); ++layer) {
                    canvas_.take(done.stack.periods[layer], done.strip,
                                 {values + layer * stride, sizeof(T) == sizeof(double)});
                }
            };
            if (!done.values) {
                if (canvas_.reader == detail::every_rank || canvas_.reader == runtime_.rank()) {
                    hand_over(std::vector<T>(done.strip.cells(), NAN).data(), 0);
                }
            } else if (const auto host = done.values->read(canvas_.reader); host.data) {
                compare(done, host.data);
                hand_over(host.data, host.columns);
            }
        }
    }

    /// One cell of a strip against the definition, while that is cheap.
    void compare(const Pending& done, const T* values) {
        const Table& table = done.stack.table;
        const Layer& layer = table.layers[0];
        compared_ += table.stations.size() * (layer.end - layer.begin);
        if (ground_.near || (error_ && compared_ > 20'000)) {
            return;
        }
        const Strip& strip = done.strip;
        const std::size_t cell = compared_ * 7919 % strip.cells();
        const Point target =
            position(canvas_.columns[strip.columns.begin + cell % strip.columns.size()],
                     canvas_.rows[strip.rows.begin + cell / strip.columns.size()]);
        const Panel<double> panel = table.on_host();
        double total = 0;
        double steps = 0;
        double size = 0;
        for (std::size_t index = layer.begin; index < layer.end; ++index) {
            const Column& column = table.columns[index];
            total += panel.by_definition(done.stack.rule, target, index) + column.centre +
                     column.lapse * (strip.has_heights ? (*done.heights)[cell] : 0);
            steps += column.steps;
            Box range;
            for (std::size_t station = 0; station < table.stations.size(); ++station) {
                range.include({panel.table(station, index), 0, 0});
            }
            size += range.side(0);
        }
        // The rounding of the result itself is no fault of the method.
        const double found = values[cell] * (strip.totals ? 1 / layer.share : steps);
        const double error =
            std::max(0.0, std::abs(found - total) -
                              std::numeric_limits<T>::epsilon() * std::abs(total)) /
            size;
        if (std::isfinite(error)) {
            error_ = std::max(error_.value_or(0), error);
        }
    }

    Runtime& runtime_;
    const Ground& ground_;
    const Plan& plan_;
    const Canvas& canvas_;
    bool totals_;
    Replicated<Point> columns_;
    Replicated<Row> rows_;
    std::size_t workers_;
    std::deque<Stack<T>> stacks_;
    std::deque<Pending> pending_;
    std::size_t tasks_ = 0, compared_ = 0;
    std::optional<double> error_;
};

void require_heights(const MapOptions& options, bool given) {
    if (options.weighting.lapse != Lapse::none && !given) {
        throw InputError("a lapse needs the elevation of the targets");
    }
}

} // namespace

MapSummary map(Runtime& runtime, const Network& network, std::span<const Period> periods,
               const Frame& frame, const GridSource* heights, const MapOptions& options,
               const GridSink& sink, int reader) {
    const Ground ground(Crew(runtime), network, options.weighting, false);
    require_heights(options, heights != nullptr);
    if (frame.cells() == 0 || frame.x.cells >> 23 != 0 ||
        (heights &&
         (heights->frame.x.cells != frame.x.cells || heights->frame.y.cells != frame.y.cells))) {
        throw InputError(
            "a grid needs 1 to 8 million columns, a row, and heights of its own shape");
    }
    check_places(std::array{frame.x[0], frame.x[frame.x.cells - 1]},
                 std::array{frame.y[0], frame.y[frame.y.cells - 1]}, network.geographic,
                 "the grid's corner");
    const Plan plan = make_plan(Grain(runtime), ground, periods, &frame, frame.cells(), options);
    Canvas canvas{{},
                  {},
                  false,
                  {},
                  [&](std::size_t period, const Strip& strip, Cells cells) {
                      sink(period, strip.rows, cells);
                  },
                  reader};
    for (std::size_t column = 0; column < frame.x.cells; ++column) {
        canvas.columns.push_back(ground.projection.column(frame.x[column]));
    }
    for (std::size_t row = 0; row < frame.y.cells; ++row) {
        canvas.rows.push_back(ground.projection.row(frame.y[row]));
    }
    if (heights) {
        canvas.read_heights = [&](const Strip& strip, double* values) {
            heights->read(strip.rows, values, true);
        };
    }
    return plan.single ? Mapper<float>(runtime, ground, plan, canvas, options.totals).run(periods)
                       : Mapper<double>(runtime, ground, plan, canvas, options.totals).run(periods);
}

Estimates estimate(Runtime& runtime, const Network& network, std::span<const Period> periods,
                   const Targets& targets, const MapOptions& options) {
    const Ground ground(Crew(runtime), network, options.weighting, false);
    const std::size_t count = targets.x.size();
    check_places(targets.x, targets.y, network.geographic, "target");
    if (!targets.heights.empty() && targets.heights.size() != count) {
        throw InputError("there must be a height for each target, or none");
    }
    require_heights(options, targets.heights.size() == count);
    const Plan plan = make_plan(Grain(runtime), ground, periods, nullptr, count, options);
    Estimates estimates{std::vector<double>(periods.size() * count), {}};
    const auto take = [&](std::size_t period, const Strip& strip, Cells cells) {
        std::copy_n(static_cast<const double*>(cells.data), strip.cells(),
                    &estimates.values[period * count + strip.columns.begin]);
    };
    Canvas canvas{std::vector<Point>(count), {{1, 0, 0, 0}}, true, {}, take, detail::every_rank};
    Crew(runtime).each(count, [&](std::size_t at) {
        canvas.columns[at] = ground.projection(targets.x[at], targets.y[at]);
    });
    if (!targets.heights.empty()) {
        canvas.read_heights = [&](const Strip& strip, double* values) {
            std::copy_n(&targets.heights[strip.columns.begin], strip.cells(), values);
        };
    }
    if (count > 0) {
        estimates.summary =
            Mapper<double>(runtime, ground, plan, canvas, options.totals).run(periods);
    }
    return estimates;
}

} // namespace telar::climate
