#pragma once

// The downward attraction of a DEM, for G = 1. A squad takes one station, and its lanes take cells
// or lines, so that stations may be as sparse as they like.

#include <telar/codelets/gravity/terrain/pyramid.hpp>
#include <telar/codelets/gravity/terrain/sheet.hpp>

namespace telar::gravity::terrain {

/// Which columns count, and how.
struct Law {
    double radius2; ///< A cell counts if its centre is within this squared range.
    double bend;    ///< A column sinks by this times its squared range.
    /// Cells sink flat, as their centres do; lines make up for that with this much more range².
    double flatness;
    double series_reach2;
};

/// The sums of one station: the attraction, and its exposure.
class Attraction {
    using V = simd::Native<double>;

public:
    TELAR_PORTABLE Attraction(const Ground& ground, const Law& law, const Point& station)
        : ground_(ground), law_(law), station_(station) {}

    /// The squared ranges of the nearest and the farthest point of a block.
    TELAR_PORTABLE std::array<double, 2> ranges(int level, int i, int j) const {
        std::array<double, 2> squares{};
        unroll<2>([&](int axis) {
            const auto [low, high] = ground_.bounds(axis, level, axis == 0 ? i : j);
            const double gap = std::max({low - station_[axis], station_[axis] - high, 0.0});
            const double span = std::max(station_[axis] - low, high - station_[axis]);
            squares = {squares[0] + gap * gap, squares[1] + span * span};
        });
        return squares;
    }

    [[gnu::noinline, gnu::flatten]] TELAR_PORTABLE void add_cells(int i, int j) {
        V sum(0.0);
        Squad::lanes<V>(leaf_side * leaf_side, [&](int cell) {
            const int column = i * leaf_side + cell % leaf_side;
            const int row = j * leaf_side + cell / leaf_side;
            const V west = simd::load<V>(&ground_.east[column]);
            const V width = simd::load<V>(&ground_.east[column + 1]) - west;
            const double length = ground_.north[row + 1] - ground_.north[row];
            Sheet<V> sheet{simd::abs(west - V(station_[0]) + V(0.5) * width),
                           V(std::abs(ground_.north[row] - station_[1] + length / 2)), width,
                           V(length)};
            const V range2 = sheet.x * sheet.x + sheet.y * sheet.y;
            auto columns = ground_.columns<V>(column, row);
            const V weight = simd::select(range2 <= V(law_.radius2), columns.weight, V(0.0));
            if (simd::any(weight != V(0.0))) {
                const V sunk = V(law_.bend) * range2;
                sum += weight *
                       (sheet.potential(columns.top - V(station_[2]) - sunk, law_.series_reach2) -
                        sheet.potential(V(ground_.filling.reference - station_[2]) - sunk,
                                        law_.series_reach2));
            }
        });
        total_ += simd::lane_total(sum);
    }

    /// Adds the lines of a block, if it is far enough. `places` has the horizontal nodes of a
    /// plane.
    template <class Real>
    TELAR_PORTABLE bool add_lines(const Shape& shape, int level, int i, int j, const Block& block,
                                  const Real* weights, Nodes nodes, In<Real> places) {
        using R = simd::Native<Real>;
        const auto [west, east] = ground_.bounds(0, level, i);
        const auto [south, north] = ground_.bounds(1, level, j);
        const auto [nearest2, farthest2] = ranges(level, i, j);
        const double base = ground_.filling.reference - station_[2];
        const double rise = std::max(block.low - station_[2], station_[2] - block.high);
        const double gap = std::max(0.0, std::min(rise, std::abs(base)) - law_.bend * farthest2);
        const double reach =
            shape.separation / 2 * std::max({east - west, north - south, block.high - block.low});
        if (farthest2 > law_.radius2 || nearest2 + gap * gap < reach * reach) {
            return false;
        }
        const auto real = [](double value) { return R(static_cast<Real>(value)); };
        R sum(0);
        Squad::lanes<R>(shape.plane, [&](int node) {
            const R x = real((west + east) / 2 - station_[0]) +
                        real((east - west) / 2) * simd::load<R>(&places(0, node));
            const R y = real((south + north) / 2 - station_[1]) +
                        real((north - south) / 2) * simd::load<R>(&places(1, node));
            const R range2 = x * x + y * y;
            const R sunk = real(law_.bend) * (range2 + real(law_.flatness));
            const R foot = real(base) - sunk;
            const R foot2 = range2 + foot * foot;
            const R to_foot = simd::sqrt(foot2);
            for (int plane = 0; plane < block.planes; ++plane) {
                const double top = (block.low + block.high +
                                    (block.high - block.low) * nodes(block.planes, plane)) /
                                   2;
                const R head = real(top - station_[2]) - sunk;
                const R head2 = range2 + head * head;
                // 1/r − 1/r₀, with nothing to cancel.
                sum += simd::load<R>(weights + plane * shape.plane + node) *
                       (real(ground_.filling.reference - top) * (foot + head) /
                        (head2 * to_foot + simd::sqrt(head2) * foot2));
            }
        });
        const double own = simd::lane_total(sum);
        total_ += own;
        exposure_ += own * own;
        return true;
    }

    TELAR_PORTABLE void store(double* row) const {
        std::array sums{total_, exposure_};
#ifdef __CUDA_ARCH__
        sums = {simd::total(total_), simd::total(exposure_)};
#endif
        Squad::each(1, [&](int) {
            row[0] = sums[0];
            row[1] = sums[1];
        });
    }

private:
    const Ground& ground_;
    const Law& law_;
    Point station_;
    double total_ = 0;
    double exposure_ = 0;
};

/// By the quadtree. `flops` is the cost of a station.
template <class Real>
struct WalkPyramid {
    static constexpr auto name = "terrain_sum";
    static double cost(Out<double> sums, double flops, auto...) {
        return flops * static_cast<double>(sums.rows);
    }

    template <class Loops>
    static void run(Loops& loops, Out<double> sums, double, In<Point> stations, In<double> heights,
                    In<double> densities, In<double> east, In<double> north, Filling filling,
                    Law law, Shape shape, In<Block> blocks, In<Real> weights, Nodes nodes,
                    In<Real> places) {
        const Ground ground{heights, densities, east, north, filling};
        squads(loops, sums.rows, 32, 0, [=] TELAR_STEP(Squad, std::size_t row) {
            Attraction attraction(ground, law, stations[row]);
            const auto is_done = [&](int level, int i, int j) {
                const Shape::Level& own = shape.level[level];
                const std::size_t index = own.first + std::size_t{1} * j * own.blocks[0] + i;
                if (i >= own.blocks[0] || j >= own.blocks[1] || blocks[index].planes == 0 ||
                    attraction.ranges(level, i, j)[0] > law.radius2 ||
                    attraction.add_lines(shape, level, i, j, blocks[index], &weights(index, 0),
                                         nodes, places)) {
                    return true;
                }
                if (level == 0) {
                    attraction.add_cells(i, j);
                }
                return level == 0;
            };
            // Depth first: after the last of four children comes their parent's successor.
            for (int level = shape.levels - 1, i = 0, j = 0;;) {
                if (!is_done(level, i, j)) {
                    --level, i *= 2, j *= 2;
                    continue;
                }
                while ((i & j & 1) != 0) {
                    ++level, i /= 2, j /= 2;
                }
                if (level == shape.levels - 1) {
                    break;
                }
                j += i & 1;
                i ^= 1;
            }
            attraction.store(&sums(row, 0));
        });
    }
};

/// Every cell at every station.
struct SumColumns {
    static constexpr auto name = "column_sum";
    static constexpr double flops = 120;
    static double cost(Out<double> sums, In<Point>, In<double> heights, auto...) {
        return flops * static_cast<double>(sums.rows * heights.size());
    }

    template <class Loops>
    static void run(Loops& loops, Out<double> sums, In<Point> stations, In<double> heights,
                    In<double> densities, In<double> east, In<double> north, Filling filling,
                    Law law) {
        const Ground ground{heights, densities, east, north, filling};
        const std::size_t across = divide_up(heights.columns, leaf_side);
        const std::size_t leaves = across * divide_up(heights.rows, leaf_side);
        const auto parts = static_cast<int>(std::clamp<std::size_t>(
            std::min(leaves / 64, (Loops::threads / 8 + 256) / sums.rows), 1, 1024));
        double* partial =
            parts == 1 ? sums.data : std::get<0>(carve<double>(loops, parts * sums.size()));
        squads(loops, parts * sums.rows, 1, 0, [=] TELAR_STEP(Squad, std::size_t index) {
            Attraction attraction(ground, law, stations[index % sums.rows]);
            const std::size_t part = index / sums.rows;
            for (std::size_t leaf = part * leaves / parts; leaf < (part + 1) * leaves / parts;
                 ++leaf) {
                const auto i = static_cast<int>(leaf % across);
                const auto j = static_cast<int>(leaf / across);
                if (attraction.ranges(0, i, j)[0] <= law.radius2) {
                    attraction.add_cells(i, j);
                }
            }
            attraction.store(partial + 2 * index);
        });
        add_parts(loops, sums, partial, parts);
    }
};

} // namespace telar::gravity::terrain
