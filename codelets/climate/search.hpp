#pragma once

// The errors of leaving each station out, for a series of exponents.

#include <telar/codelets/climate/map.hpp>

namespace telar::climate {

/// The count, Σ|e|, Σe² and Σe.
inline constexpr std::size_t error_sums = 4;

/// What a task does. Its result has a row for each exponent, layer and kind of sum, and in it one
/// number, or one for each of the stations.
struct Trial {
    Range stations;
    double first = 0, step = 0; ///< Of the exponents.
    std::size_t exponents = 1;
    std::size_t summed = 0;
};

/// Some stations of a panel as the targets, with their own rows of Z turned into columns.
struct LeftOut {
    Panel<double> panel;
    Chunk<double> chunk;
    Range stations;
    double* own;
    double* errors; ///< A row for each layer and kind.

    TELAR_PORTABLE Point at(std::size_t target) const {
        const Station& station =
            panel.stations[std::min(stations.begin + target, stations.end - 1)];
        return {station[0], station[1], station[2]};
    }
};

template <class Loops>
void take_stations(Loops& loops, LeftOut out) {
    loops.each(out.chunk.count, [=] TELAR_STEP(std::size_t target) {
        unroll<3>([&](auto axis) { out.chunk.targets[axis][target] = out.at(target)[axis]; });
        for (std::size_t column = 0; column < out.panel.table.columns; ++column) {
            out.own[column * out.chunk.room + target] =
                target < out.stations.size() ? out.panel.table(out.stations.begin + target, column)
                                             : 0;
        }
    });
}

/// Adds the errors to a task's rows for one exponent. If the sums are `final`, they are the
/// estimates.
template <class Loops>
void add_errors(Loops& loops, LeftOut out, Rule rule, double* result, std::size_t stride,
                bool final = false) {
    using V = simd::Native<double>;
    const std::size_t room = out.chunk.room;
    const std::size_t count = out.stations.size();
    loops.template lanes<V>(
        out.panel.layers.rows, count, [=] TELAR_STEP(std::size_t layer, std::size_t target) {
            const auto row = [&](const double* table, std::size_t column) {
                return simd::load<V>(table + column * room + target);
            };
            std::array<V, error_sums> sums{V(0), V(0), V(0), V(0)};
            for (std::size_t index = out.panel.layers[layer].begin;
                 index < out.panel.layers[layer].end; ++index) {
                const Column& column = out.panel.columns[index];
                const auto present = row(out.own, column.mask) > V(0);
                const auto miss = [&](std::size_t which) {
                    const V sum = simd::select(present, row(out.chunk.sums, which), V(0));
                    return (final ? sum
                                  : quotients(sum,
                                              simd::select(present,
                                                           row(out.chunk.sums, column.mask), V(1)),
                                              [&](int lane) {
                                                  return out.panel.by_definition(
                                                      rule, out.at(target + lane), which);
                                              })) -
                           row(out.own, which);
                };
                const V error = column.slopes > 0 ? miss(index) - row(out.own, column.slopes) *
                                                                      miss(column.heights)
                                                  : miss(index);
                const auto counts =
                    present && error == error; // NOLINT(misc-redundant-expression): not NaN
                const V kept = simd::select(counts, error, V(0));
                sums = {sums[0] + simd::select(counts, V(1), V(0)), sums[1] + simd::abs(kept),
                        sums[2] + kept * kept, sums[3] + kept};
            }
            unroll<error_sums>([&](auto kind) {
                simd::store<V>(out.errors + (layer * error_sums + kind) * room + target,
                               sums[kind]);
            });
        });
    loops.each(out.panel.layers.rows * error_sums, [=] TELAR_STEP(std::size_t row) {
        double sum = 0;
        for (std::size_t target = 0; target < count; ++target) {
            (stride == 1 ? sum : result[row * stride + target]) += out.errors[row * room + target];
        }
        result[row * stride] += sum;
    });
}

/// A LeftOut for so many targets at a time, in memory for `size` numbers.
inline std::size_t left_out_size(const Panel<double>& panel, std::size_t targets) {
    return (3 + panel.summed + panel.table.columns + error_sums * panel.layers.rows) *
           (targets + 16);
}
inline LeftOut left_out_in(double* memory, const Panel<double>& panel, std::size_t targets) {
    const std::size_t room = targets + 16;
    double* own = memory + (3 + panel.summed) * room;
    return {panel,
            {{memory, memory + room, memory + 2 * room},
             targets,
             nullptr,
             targets,
             panel.stations.rows,
             panel.table.data,
             panel.table.columns,
             panel.summed,
             memory + 3 * room,
             room},
            {},
            own,
            own + panel.table.columns * room};
}

/// With all other stations. The weights of the next exponent are those of the last times a ratio.
struct SearchDirectly {
    static constexpr auto name = "leave_one_out";
    static double cost(InOut<double>, const Trial& trial, const Rule&, In<Station> stations,
                       auto...) {
        return static_cast<double>(200 + (2 * trial.summed + 6) * trial.exponents) *
               static_cast<double>(trial.stations.size() * (stations.rows + 10));
    }

    template <class Loops>
    static void run(Loops& loops, InOut<double> result, Trial trial, Rule rule,
                    In<Station> stations, In<double> table, In<Column> columns, In<Layer> layers) {
        using V = simd::Native<double>;
        const Panel<double> panel{stations, table, columns, layers, trial.summed};
        const std::size_t count = stations.rows;
        constexpr std::size_t grain = Loops::threads == 1 ? Several<double>::lanes : target_grain;
        const std::size_t fit =
            Loops::batch_bytes / sizeof(double) / (2 * count + table.columns) / grain;
        const std::size_t most =
            grain * std::clamp<std::size_t>(fit, 1, divide_up(trial.stations.size(), grain));
        auto* memory =
            loops.template workspace<double>((4 + 2 * most) * count + left_out_size(panel, most));
        double* weights = memory + left_out_size(panel, most);
        double* ratios = weights + most * count;
        auto* sites = reinterpret_cast<Site<double>*>(ratios + most * count);
        LeftOut out = left_out_in(memory, panel, most);
        out.chunk.sites = sites;
        loops.each(count, [=] TELAR_STEP(std::size_t at) { sites[at] = {stations[at]}; });
        for (std::size_t first = trial.stations.begin; first < trial.stations.end; first += most) {
            out.stations = {first, std::min(trial.stations.end, first + most)};
            take_stations(loops, out);
            for (const auto& [target, exponent] :
                 {std::pair(weights, trial.first), {ratios, trial.step}}) {
                rule.exponent = exponent;
                fill(loops, out.chunk, rule, target);
            }
            for (std::size_t index = 0; index < trial.exponents; ++index) {
                rule.exponent = trial.first + static_cast<double>(index) * trial.step;
                loops.template lanes<V>(
                    1, index > 0 ? most * count : 0, [=] TELAR_STEP(std::size_t, std::size_t at) {
                        simd::store<V>(weights + at,
                                       simd::load<V>(weights + at) * simd::load<V>(ratios + at));
                    });
                multiply(loops, Product<double>{{table.data, table.columns, Form::transposed},
                                                {weights, most},
                                                {out.chunk.sums, out.chunk.room},
                                                trial.summed,
                                                simd::width<V> *
                                                    divide_up(out.stations.size(), simd::width<V>),
                                                count});
                add_errors(loops, out, rule,
                           &result(index * layers.rows * error_sums,
                                   result.columns > 1 ? first - trial.stations.begin : 0),
                           result.columns);
            }
        }
    }

    template <class Loops>
    static void fill(Loops& loops, const Chunk<double>& chunk, const Rule& rule, double* weights) {
        with_weigher<double>(rule, [&](const auto& weigh) {
            weigh_all(loops, chunk, weigh, {0, chunk.stations}, {0, chunk.count}, weights,
                      chunk.count);
        });
    }
};

} // namespace telar::climate
