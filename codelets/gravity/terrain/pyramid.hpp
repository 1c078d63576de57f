#pragma once

// A quadtree over a DEM. Seen from afar, the columns of a block act as a few vertical lines from
// the reference level to the Gauss nodes of the box that holds their tops. The weight of a line is
// the integral of its node's Lagrange polynomial over those tops, times their densities.

#include <telar/codelets/blocks/squad.hpp>
#include <telar/geometry/box.hpp>
#include <telar/simd/pack.hpp>

namespace telar::gravity::terrain {

inline constexpr int leaf_side = 16;
inline constexpr int most_nodes = 12;
inline constexpr int most_levels = 24;

struct Shape {
    struct Level {
        std::array<int, 2> blocks;         ///< East and north.
        std::size_t first;                 ///< Of its blocks among all.
        std::array<std::size_t, 2> shares; ///< Where its horizontal weights start.
    };

    std::array<int, 2> cells;
    int levels;
    std::array<Level, most_levels> level;
    int nodes;         ///< Along a horizontal axis, and at most along the vertical.
    int plane;         ///< The square of that, rounded up to whole registers.
    double separation; ///< From which gap, in half-sides, a block's lines serve.
    double error;      ///< That the vertical nodes may leave.
};

/// The heights of a block's tops.
struct Block {
    double low, high;
    int planes; ///< None if it is empty.
};

/// What fills the columns, in m and kg/m³.
struct Filling {
    double reference, rock, water;
    bool varied; ///< Each cell has its own rock.
};

/// The Gauss–Legendre nodes on [−1, 1]. Row n holds those of order n, and from column `most_nodes`
/// on the leading coefficients of their Lagrange polynomials.
using Nodes = In<double>;

template <class T>
TELAR_PORTABLE T lagrange(Nodes nodes, int order, int node, const T& x) {
    T product = nodes(order, most_nodes + node);
    for (int other = 0; other + 1 < order; ++other) {
        product = product * (x - T(nodes(order, other < node ? other : other + 1)));
    }
    return product;
}

/// A DEM in a worker's memory. Its edges go on to the end of the last leaf.
struct Ground {
    In<double> heights, densities, east, north;
    Filling filling;

    template <class V>
    struct Columns {
        V top, weight;
    };

    /// The cells of a row from one on. Those with no data, or past the end, weigh nothing.
    template <class V>
    TELAR_PORTABLE Columns<V> columns(std::size_t column, std::size_t row) const {
        const auto read = [&](In<double> grid) {
            if (row < grid.rows && column + simd::width<V> <= grid.columns) {
                return simd::load<V>(&grid(row, column));
            }
            return simd::by_lane<V>([&](int lane) {
                return row < grid.rows && column + lane < grid.columns
                           ? grid(row, column + lane)
                           : std::numeric_limits<double>::quiet_NaN();
            });
        };
        const V top = read(heights);
        const V rock = filling.varied ? read(densities) : V(filling.rock);
        const V level(filling.reference);
        return {simd::select(top < level || top > level, top, level),
                simd::select(top > level, rock,
                             simd::select(top < level, rock - V(filling.water), V(0.0)))};
    }

    /// The ends of a block along an axis.
    TELAR_PORTABLE std::array<double, 2> bounds(int axis, int level, int index) const {
        const std::size_t cells = axis == 0 ? heights.columns : heights.rows;
        const std::size_t side = std::size_t{leaf_side} << level;
        const double* edges = axis == 0 ? east.data : north.data;
        return {edges[index * side], edges[std::min(cells, (index + 1) * side)]};
    }
};

/// A block takes its weights from a square of inputs: a leaf's cells, or its children's nodes.
TELAR_PORTABLE constexpr int input_side(int level, int nodes) {
    return level == 0 || 2 * nodes <= leaf_side ? leaf_side : 2 * most_nodes;
}

/// One step of BuildPyramid.
template <class Real>
struct BlockBuilder {
    using V = simd::Native<double>;

    static constexpr int room = 4 * most_nodes * most_nodes;
    static constexpr std::size_t bytes = (3 * room + 2 * most_nodes * most_nodes) * sizeof(double);

    const Shape& shape;
    const Ground& ground;
    Nodes nodes;
    const double* shares;
    Block* blocks;
    Out<Real> weights;
    int level, i, j;
    double* memory;

    TELAR_PORTABLE std::size_t index() const {
        return shape.level[level].first + std::size_t{1} * j * shape.level[level].blocks[0] + i;
    }

    TELAR_PORTABLE void from_cells() const {
        constexpr int cells = leaf_side * leaf_side;
        double* tops = memory + room;
        double* densities = tops + room;
        Squad::lanes<V>(cells, [&](int cell) {
            const auto own = ground.columns<V>(i * leaf_side + cell % leaf_side,
                                               j * leaf_side + cell / leaf_side);
            simd::store<V>(tops + cell, own.top);
            simd::store<V>(densities + cell, own.weight);
        });
        Squad::lanes<V>(leaf_side, [&](int column) {
            V low(Box::far);
            V high(-Box::far);
            for (int cell = column; cell < cells; cell += leaf_side) {
                const auto empty = simd::load<V>(densities + cell) == V(0.0);
                low = simd::least(low, simd::select(empty, low, simd::load<V>(tops + cell)));
                high = simd::max(high, simd::select(empty, high, simd::load<V>(tops + cell)));
            }
            simd::store<V>(memory + column, low);
            simd::store<V>(memory + leaf_side + column, high);
        });
        Block block{Box::far, -Box::far, 0};
        for (int column = 0; column < leaf_side; ++column) {
            block = {std::min(block.low, memory[column]),
                     std::max(block.high, memory[leaf_side + column]), 0};
        }
        settle(block);
        const V middle((block.low + block.high) / 2);
        const V stretch(block.planes > 1 ? 2 / (block.high - block.low) : 0);
        Squad::lanes<V>(cells, [&](int cell) {
            simd::store<V>(tops + cell,
                           simd::select(simd::load<V>(densities + cell) == V(0.0), V(0.0),
                                        (simd::load<V>(tops + cell) - middle) * stretch));
        });
        using Four = simd::Pack<V, 4>;
        for (int plane = 0; plane < block.planes; ++plane) {
            Squad::lanes<V>(cells / 4, [&](int cell) {
                const auto of = [&](const double* all) {
                    return Four::of(
                        [&](int k) { return simd::load<V>(all + cell + k * cells / 4); });
                };
                Four value = of(densities) * lagrange(nodes, block.planes, plane, of(tops));
                unroll<4>(
                    [&](int k) { simd::store<V>(memory + cell + k * cells / 4, value.part[k]); });
            });
            spread<leaf_side>(plane);
        }
    }

    TELAR_PORTABLE void from_children() const {
        const int side = input_side(level, shape.nodes);
        const Shape::Level& below = shape.level[level - 1];
        std::array<Block, 4> children;
        std::array<std::size_t, 4> places;
        Block block{Box::far, -Box::far, 0};
        unroll<4>([&](int child) {
            const int east = 2 * i + child % 2;
            const int north = 2 * j + child / 2;
            places[child] = below.first + std::size_t{1} * north * below.blocks[0] + east;
            children[child] = east < below.blocks[0] && north < below.blocks[1]
                                  ? blocks[places[child]]
                                  : Block{Box::far, -Box::far, 0};
            block = {std::min(block.low, children[child].low),
                     std::max(block.high, children[child].high), 0};
        });
        settle(block);
        double* vertical = memory + room;
        for (int plane = 0; plane < block.planes; ++plane) {
            Squad::each(4 * most_nodes, [&](int entry) {
                const Block& child = children[entry / most_nodes];
                if (entry % most_nodes < child.planes) {
                    const double z =
                        (child.low - block.low) + (child.high - block.high) +
                        (child.high - child.low) * nodes(child.planes, entry % most_nodes);
                    vertical[entry] =
                        lagrange(nodes, block.planes, plane, z / (block.high - block.low));
                }
            });
            Squad::each(2 * side, [&](int run) {
                const int child = run / side * 2 + run % 2;
                const int row = run % side / 2;
                double* inputs = &memory[std::ptrdiff_t{run} * (side / 2)];
                for (int a = 0; a < side / 2; ++a) {
                    inputs[a] = 0;
                }
                for (int own = 0; own < children[child].planes && row < shape.nodes; ++own) {
                    const double share = vertical[child * most_nodes + own];
                    const Real* given =
                        &weights(places[child], own * shape.plane + row * shape.nodes);
                    for (int a = 0; a < shape.nodes; ++a) {
                        inputs[a] += share * given[a];
                    }
                }
            });
            side == leaf_side ? spread<leaf_side>(plane) : spread<2 * most_nodes>(plane);
        }
    }

private:
    /// Counts a block's planes, and stores it. The attraction of a far column grows as the square
    /// of its height, so a first-order error in that is of the order of the result.
    TELAR_PORTABLE void settle(Block& block) const {
        const auto [west, east] = ground.bounds(0, level, i);
        const auto [south, north] = ground.bounds(1, level, j);
        const double relief = block.high - block.low;
        block.planes = relief < 0 ? 0 : 1;
        if (relief > 1e-100) {
            const double gap =
                shape.separation * std::max({east - west, north - south, relief}) / relief;
            const double rate = std::log(gap + std::sqrt(gap * gap + 1));
            block.planes =
                std::clamp(2 + static_cast<int>(-std::log(shape.error) / rate), 3, shape.nodes);
        }
        Squad::each(1, [&](int) { blocks[index()] = block; });
    }

    /// From the inputs, which are at the start of the memory, to one plane of weights.
    template <int Side>
    TELAR_PORTABLE void spread(int plane) const {
        const int n = shape.nodes;
        const double* along_x =
            shares + shape.level[level].shares[0] + std::size_t{1} * i * n * Side;
        const double* along_y =
            shares + shape.level[level].shares[1] + std::size_t{1} * j * n * Side;
        double* rows = memory + std::ptrdiff_t{3} * room;
        Squad::lanes<V>(n * Side, [&](int at) {
            std::array<V, 2> sums{V(0.0), V(0.0)};
            unroll<Side>([&](int row) {
                sums[row % 2] += V(along_y[at / Side * Side + row]) *
                                 simd::load<V>(&memory[row * Side + at % Side]);
            });
            simd::store<V>(rows + at, sums[0] + sums[1]);
        });
        Real* out = &weights(index(), plane * shape.plane);
        Squad::each(shape.plane - n * n, [&](int past) { out[n * n + past] = 0; });
        Squad::each(n * most_nodes, [&](int at) {
            const int a = at % most_nodes;
            const int b = at / most_nodes;
            if (a < n) {
                V sum(0.0);
                for (int column = 0; column < Side; column += simd::width<V>) {
                    sum += simd::load<V>(&along_x[a * Side + column]) *
                           simd::load<V>(&rows[b * Side + column]);
                }
                out[b * n + a] = static_cast<Real>(simd::lane_total(sum));
            }
        });
    }
};

/// `weights` has a row for each block. `shares` holds, for each level, axis, block and node, what
/// each input along that axis gives to the node.
template <class Real>
struct BuildPyramid {
    static constexpr auto name = "terrain_moments";
    static double cost(Out<Block>, Out<Real>, In<double> heights, auto...) {
        return 120 * static_cast<double>(heights.size());
    }

    template <class Loops>
    static void run(Loops& loops, Out<Block> blocks, Out<Real> weights, In<double> heights,
                    In<double> densities, In<double> east, In<double> north, Filling filling,
                    Shape shape, Nodes nodes, In<double> shares) {
        const Ground ground{heights, densities, east, north, filling};
        for (int level = 0; level < shape.levels; ++level) {
            const std::size_t across = shape.level[level].blocks[0];
            squads(loops, across * shape.level[level].blocks[1], 64, BlockBuilder<Real>::bytes,
                   [=] TELAR_STEP(Squad squad, std::size_t index) {
                       const BlockBuilder<Real> builder{shape,
                                                        ground,
                                                        nodes,
                                                        shares.data,
                                                        blocks.data,
                                                        weights,
                                                        level,
                                                        static_cast<int>(index % across),
                                                        static_cast<int>(index / across),
                                                        squad.room<double>()};
                       level == 0 ? builder.from_cells() : builder.from_children();
                   });
        }
    }
};

} // namespace telar::gravity::terrain
