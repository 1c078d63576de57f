#pragma once

// The kinematic wave on a sub-basin, by backward Euler. Volumes are divided by the time step. A
// cell holds βu³ and gives u⁵, where β = αL/Δt, and together these are what it had and got: C.
// With u = v√β that is v⁵ + v³ = κC, for a softness κ = β^−2.5.
//
// The cells are sorted by their steps to the root. In each sweep every level is one time step
// behind the level above it, so all that are under way are independent.

#include <telar/codelets/blocks/frontier.hpp>
#include <telar/simd/pack.hpp>
#include <telar/simd/rough.hpp>
#include <telar/simd/runs.hpp>

namespace telar::river {

struct alignas(16) Flow {
    double discharge = 0;
    double held = 0; ///< In the cell and all above it.

    TELAR_PORTABLE Flow operator+(const Flow& other) const {
        return {discharge + other.discharge, held + other.held};
    }
};

/// A cell that is so soft holds nothing, and passes on all that it gets.
inline constexpr double conduit_softness = 1e-200;

/// The rows of a sub-basin's tables. Each has room for a pack beyond the last cell.
namespace land {
enum : std::uint8_t { softness, yield, retention, rows };
}
namespace tree {
/// A cell's tap is 0, its gauge's number from 1, or that of its inlet from −1 down.
enum : std::uint8_t { level, parent, first_donor, tap, rows };
} // namespace tree
namespace water {
enum : std::uint8_t { storage, peak, rows };
}
inline constexpr std::size_t widest_pack = 32;

/// The end of a time step. Under uniform rain `amount` is the depth so far. Otherwise it is the way
/// from a row of the cells' depths to the next.
struct Moment {
    double amount;
    std::size_t row;
};

/// Of the rain so far, by the curve number's formula.
template <class V>
TELAR_PORTABLE V runoff_depth(V rain, V retention) {
    using std::max;
    const V excess = max(rain - V(0.2) * retention, V(0.0));
    return excess * excess / max(excess + retention, V(1e-300));
}

/// v⁵, where v⁵ + v³ = c. Two steps of Halley and one of Newton take 7 % to the last bit.
template <class P>
TELAR_PORTABLE P fifth_power_of_root(const P& c) {
    using V = typename P::Part;
    P v = P::of([&](int k) {
        const V size = simd::rough_log2(c.part[k]);
        return simd::rough_exp2(simd::least(size * V(1.0 / 3), size * V(0.2)) -
                                simd::max(V(0.23) - V(0.035) * simd::abs(size), V(0.0)));
    });
    unroll<3>([&](auto step) {
        const P square = v * v;
        P top = square * v * (square + P(1)) - c;
        P bottom = square * (P(5) * square + P(3));
        if constexpr (step < 2) {
            const P bend = top * v * (P(10) * square + P(3));
            top = top * bottom;
            bottom = bottom * bottom - bend;
        }
        v = v - P::of([&](int k) { return simd::quotient(top.part[k], bottom.part[k]); });
    });
    return (v * v) * (v * v) * v;
}

/// The series that come from the sub-basins above.
using Inlets = decltype(Across<Flow>::tiles);

/// One sweep over some cells.
struct Sweep {
    using V = simd::Native<double>;
    static constexpr int width = simd::width<V>;
    /// A core adds each flow to its receiver's, without a branch. A GPU's thread gathers, without
    /// atomics. The order is the same.
    static constexpr bool gathers = width == 1;
    using P = simd::Pack<V, gathers ? 1 : 4>;

    In<double> land;
    In<std::int32_t> tree;
    InOut<double> water;
    In<Moment> moments;
    In<double> depths;
    bool retains;
    const Inlets* inlets;
    Out<Flow> outflow, gauges;
    Flow *before, *after;
    int root_step = 0;

    /// In registers: lanes that are stored one by one cannot be loaded at once without a stall.
    template <class Value, int... Lane>
    TELAR_PORTABLE static V assemble(int first, Value value, std::integer_sequence<int, Lane...>) {
        return V{value(first + Lane)...};
    }
    template <class Value>
    TELAR_PORTABLE static P by_cell(int first, Value value) {
        return P::of([&](int k) {
            return assemble(first + k * width, value, std::make_integer_sequence<int, width>());
        });
    }
    TELAR_PORTABLE static P load(const double* first) {
        return P::of([&](std::size_t k) { return simd::load<V>(first + k * width); });
    }

    /// Up to the start of each cell's step, or its end.
    TELAR_PORTABLE P runoff(int first, int end) const {
        const std::int32_t* levels = &tree(tree::level, 0);
        const auto moment = [&](int cell) { return moments.data + root_step + end + levels[cell]; };
        P rain = by_cell(first, [&](int cell) { return moment(cell)->amount; });
        if (depths.rows > 1) {
            const std::size_t row = moment(first)->row;
            const auto fallen = [&](std::size_t later) {
                return row == moment(first + P::lanes - 1)->row
                           ? load(&depths(row + later, first))
                           : by_cell(first, [&](int cell) {
                                 return depths(moment(cell)->row + later, cell);
                             });
            };
            const P from = fallen(0);
            rain = from + rain * (fallen(1) - from);
        }
        if (retains) {
            const P retention = load(&land(land::retention, first));
            rain = P::of([&](int k) { return runoff_depth(rain.part[k], retention.part[k]); });
        }
        return rain;
    }

    /// The donors' discharges, and what they hold.
    TELAR_PORTABLE std::array<P, 2> inflow(int first) const {
        if constexpr (gathers) {
            Flow sum;
            for (int donor = tree(tree::first_donor, first);
                 donor < tree(tree::first_donor, first + 1); ++donor) {
                sum = sum + before[donor];
            }
            return {P(sum.discharge), P(sum.held)};
        } else {
            Flow* sums = before + first;
            const std::array both{by_cell(0, [&](int lane) { return sums[lane].discharge; }),
                                  by_cell(0, [&](int lane) { return sums[lane].held; })};
            unroll<P::lanes>([&](int lane) { sums[lane] = {}; });
            return both;
        }
    }

    /// Takes an inlet's flow in place of a cell's, or records it.
    TELAR_PORTABLE void tap(int cell, double& discharge, double& held) const {
        const int step = root_step + tree(tree::level, cell);
        if (const int tap = tree(tree::tap, cell); tap < 0) {
            discharge = (*inlets)[-tap - 1][step].discharge;
            held = (*inlets)[-tap - 1][step].held;
        } else if (tap > 0) {
            gauges(tap - 1, step) = {discharge, held};
        }
        if (cell == 0) {
            outflow[step] = {discharge, held};
        }
    }

    /// What the lanes from `count` on give goes to cells that have had their last step.
    TELAR_PORTABLE void pass_on(int first, int count, const P& flow, const P& all_held) const {
        std::array<double, P::lanes> discharges;
        std::array<double, P::lanes> held;
        unroll<P::parts>([&](std::size_t k) {
            simd::store<V>(&discharges[k * width], flow.part[k]);
            simd::store<V>(&held[k * width], all_held.part[k]);
        });
        int taps = static_cast<int>(first == 0);
        for (int lane = 0; lane < P::lanes; ++lane) {
            taps |= (&tree(tree::tap, first))[lane];
        }
        for (int lane = 0; lane < count && taps != 0; ++lane) {
            tap(first + lane, discharges[lane], held[lane]);
        }
        if constexpr (gathers) {
            after[first] = {discharges[0], held[0]};
        } else {
            const std::int32_t* parents = &tree(tree::parent, first);
            Flow* sums = before;
            unroll<P::lanes>([&](int lane) {
                sums[parents[lane]] = sums[parents[lane]] + Flow{discharges[lane], held[lane]};
            });
        }
    }

    /// A pack of cells, or what is left of it before `end`.
    [[gnu::flatten]] TELAR_PORTABLE void operator()(int first, int end) const {
        const P gain = (runoff(first, 1) - runoff(first, 0)) * load(&land(land::yield, first));
        const P softness = load(&land(land::softness, first));
        const std::array<P, 2> above = inflow(first);
        const P all = load(&water(water::storage, first)) + above[0] +
                      P::of([&](int k) { return simd::max(gain.part[k], V(0.0)); });
        const P power = fifth_power_of_root(
            P::of([&](int k) { return simd::max(all.part[k] * softness.part[k], V(1e-90)); }));
        // What flows is taken from what there is, so no water is lost, and none comes from nothing.
        const P flow = P::of([&](int k) {
            return simd::least(all.part[k], simd::quotient(power.part[k], softness.part[k]));
        });
        const P kept = all - flow;
        unroll<P::parts>([&](int k) {
            const int at = first + k * width;
            const int count = std::max(end - at, 0);
            double* peak = &water(water::peak, at);
            simd::store_some<V>(&water(water::storage, at), count, kept.part[k]);
            simd::store_some<V>(peak, count, simd::max(simd::load<V>(peak), flow.part[k]));
        });
        pass_on(first, std::min(end - first, +P::lanes), flow, above[1] + kept);
    }
};

/// A sub-basin through a block of time steps.
struct Route {
    static constexpr auto name = "route";
    static double cost(In<double> land, In<std::int32_t>, In<std::int32_t>, In<Moment> moments,
                       auto...) {
        return 150.0 * static_cast<double>(land.columns * (moments.size() - widest_pack - 1));
    }

    /// `starts` has the first cell of each level, and the number of cells. The last moment is
    /// repeated for a pack.
    template <class Loops>
    static void run(Loops& loops, In<double> land, In<std::int32_t> tree, In<std::int32_t> starts,
                    In<Moment> moments, In<double> depths, bool retains, Across<Flow> inlets,
                    InOut<double> water, Out<Flow> outflow, Out<Flow> gauges) {
        const std::vector<std::int32_t> levels = fetch_all(loops, starts.data, starts.size());
        Workspace<Loops> room{loops};
        const auto arrays =
            carve<Flow, Flow, Inlets>(room, land.columns, Sweep::gathers ? land.columns : 0, 1);
        Flow* flows = std::get<0>(arrays);
        Inlets* series = std::get<2>(arrays);
        loops.each(most_tiles_across,
                   [=] TELAR_STEP(std::size_t inlet) { (*series)[inlet] = inlets.tiles[inlet]; });
        loops.each(land.columns, [=] TELAR_STEP(std::size_t cell) { flows[cell] = {}; });
        Sweep sweep{land,
                    tree,
                    water,
                    moments,
                    depths,
                    retains,
                    series,
                    outflow,
                    gauges,
                    flows,
                    std::get<1>(arrays)};
        const int deepest = static_cast<int>(levels.size()) - 2;
        const int steps = static_cast<int>(outflow.size());
        for (sweep.root_step = -deepest; sweep.root_step < steps; ++sweep.root_step) {
            const int begin = levels[std::max(-sweep.root_step, 0)];
            const int end = levels[std::min(steps - sweep.root_step, deepest + 1)];
            loops.each(divide_up(end - begin, Sweep::P::lanes),
                       [=] TELAR_STEP(int pack) { sweep(begin + pack * Sweep::P::lanes, end); });
            if (Sweep::gathers) {
                std::swap(sweep.before, sweep.after);
            }
        }
    }
};

} // namespace telar::river
