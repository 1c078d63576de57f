#pragma once

// The matrices that are factored: Gram's from the moments, and the design matrix block by block.

#include <telar/codelets/blocks/dense/tiles.hpp>
#include <telar/codelets/terrain/points.hpp>

namespace telar::terrain {

/// The degrees in x and in y.
using Term = std::array<int, 2>;

/// T_a·T_b = (T_{a+b} + T_{|a−b|})/2 on each axis.
struct AssembleGram {
    static constexpr auto name = "gram";
    static double cost(Out<double> tile, auto...) { return static_cast<double>(30 * tile.size()); }
    TELAR_PORTABLE static void run(Team team, Out<double> tile, dense::Place place,
                                   In<double> moments, In<Term> terms, double ridge) {
        team.for_each(tile.size(), [&](std::size_t at) {
            const std::size_t row = place.row + at / tile.columns;
            const std::size_t column = place.column + at % tile.columns;
            const auto [k, l] = terms[row];
            const auto [m, n] = terms[column];
            const auto pair = [&](int y, int x, int other) {
                return moments(y, x + other) + moments(y, std::abs(x - other));
            };
            tile[at] = 0.25 * (pair(l + n, k, m) + pair(std::abs(l - n), k, m)) +
                       (row == column && row > 0 ? ridge : 0);
        });
    }
};

// A block of the design matrix is held transposed, with the right-hand side as its last row.

/// For some of the points, from their errors and weights.
struct DesignPoints {
    static constexpr auto name = "design_points";
    static double cost(Out<double> block, auto...) { return static_cast<double>(8 * block.size()); }

    template <class Loops>
    static void run(Loops& loops, Out<double> block, std::size_t first, In<double> x, In<double> y,
                    In<double> errors, In<double> weights, In<Term> terms, Pass pass,
                    Stretch across, Stretch up) {
        const std::size_t count = block.columns;
        const std::size_t room = simd::padded(count);
        auto* x_table = loops.template workspace<double>((pass.x_terms + pass.y_terms) * room);
        double* y_table = x_table + pass.x_terms * room;
        loops.template lanes<Lanes>(1, count, [=] TELAR_STEP(std::size_t, std::size_t at) {
            const std::size_t left = count - at;
            const auto weight = simd::load_some<Lanes>(&weights[first + at], left, 0);
            const auto present = weight > Lanes(0.0);
            const Lanes root = simd::select(present, simd::sqrt(weight), Lanes(0.0));
            chebyshev(PointWalk<Loops>::place(&x[first + at], left, across), root, pass.x_terms,
                      [&](std::size_t k, Lanes value) {
                          simd::store<Lanes>(x_table + k * room + at, value);
                      });
            chebyshev(PointWalk<Loops>::place(&y[first + at], left, up), Lanes(1.0), pass.y_terms,
                      [&](std::size_t l, Lanes value) {
                          simd::store<Lanes>(y_table + l * room + at, value);
                      });
            simd::store_some(
                &block(terms.rows, at), left,
                simd::select(present, root * simd::load_some<Lanes>(&errors[first + at], left, 0),
                             Lanes(0.0)));
        });
        loops.template lanes<Lanes>(
            terms.rows, count, [=] TELAR_STEP(std::size_t term, std::size_t at) {
                simd::store_some(&block(term, at), count - at,
                                 simd::load<Lanes>(x_table + terms[term][0] * room + at) *
                                     simd::load<Lanes>(y_table + terms[term][1] * room + at));
            });
    }
};

/// All cells of a grid's row share their y. So a QR of x's polynomials and the errors over that row
/// leaves a small triangle, whose rows can stand for the cells. A lane reduces one row.
struct ReduceRows {
    static constexpr int together = 8; ///< The cells that one reflection takes in.
    using Column = std::array<Lanes, together>;

    static constexpr auto name = "reduce_rows";
    static double cost(Out<double> triangles, In<double> errors, auto...) {
        return static_cast<double>(2 * triangles.columns * errors.size());
    }

    TELAR_PORTABLE static void reflect(Lanes* triangle, Column* cells, std::size_t size) {
        for (std::size_t k = 0; k < size; ++k) {
            Column own = cells[k];
            Lanes* line = triangle + k * size;
            Lanes tail(0.0);
            unroll<together>([&](auto p) { tail += own[p] * own[p]; });
            const auto matters = tail > Lanes(1e-200);
            const Lanes norm = simd::sqrt(line[k] * line[k] + tail);
            const Lanes pivot = simd::select(line[k] < Lanes(0.0), norm, -norm);
            const Lanes head = line[k] - pivot;
            const Lanes factor = simd::select(matters, Lanes(1.0) / (pivot * head), Lanes(0.0));
            line[k] = simd::select(matters, pivot, line[k]);
            for (std::size_t j = k + 1; j < size; ++j) {
                std::array<Lanes, 2> dot{head * line[j], Lanes(0.0)};
                unroll<together>([&](auto p) { dot[p % 2] += own[p] * cells[j][p]; });
                const Lanes amount = factor * (dot[0] + dot[1]);
                line[j] += amount * head;
                unroll<together>([&](auto p) { cells[j][p] += amount * own[p]; });
            }
        }
    }

    /// `table` has the polynomials of each column.
    template <class Loops>
    static void run(Loops& loops, Out<double> triangles, In<double> errors, In<double> weights,
                    In<double> table) {
        constexpr std::size_t width = simd::width<Lanes>;
        const std::size_t size = table.columns + 1;
        const std::size_t groups = divide_up(errors.rows, width);
        const std::size_t each = size * (size + together);
        auto* memory = loops.template workspace<Lanes>(Loops::threads == 1 ? each : groups * each);
        loops.each(groups, [=] TELAR_STEP(std::size_t group) {
            Lanes* triangle = memory + (Loops::threads == 1 ? 0 : group * each);
            auto* cells = reinterpret_cast<Column*>(triangle + size * size);
            for (std::size_t at = 0; at < size * size; ++at) {
                triangle[at] = Lanes(0.0);
            }
            for (std::size_t first = 0; first < errors.columns; first += together) {
                if (take(cells, group * width, first, errors, weights, table)) {
                    reflect(triangle, cells, size);
                }
            }
            for (std::size_t row = group * width; row < std::min(errors.rows, (group + 1) * width);
                 ++row) {
                for (std::size_t at = 0; at < size * size; ++at) {
                    triangles(row, at) = simd::spread(triangle[at])[row % width];
                }
            }
        });
    }

    /// False if none of the cells has data.
    TELAR_PORTABLE static bool take(Column* cells, std::size_t row, std::size_t first,
                                    In<double> errors, In<double> weights, In<double> table) {
        bool found = false;
        for (std::size_t p = 0; p < together; ++p) {
            const std::size_t column = std::min(first + p, errors.columns - 1);
            const auto gather = [&](In<double> values) {
                return simd::by_lane<Lanes>([&](std::size_t lane) {
                    return row + lane < errors.rows && first + p == column
                               ? values(row + lane, column)
                               : 0;
                });
            };
            const Lanes weight = gather(weights);
            const auto present = weight > Lanes(0.0);
            const Lanes root = simd::select(present, simd::sqrt(weight), Lanes(0.0));
            for (std::size_t k = 0; k < table.columns; ++k) {
                cells[k][p] = root * table(column, k);
            }
            cells[table.columns][p] = simd::select(present, root * gather(errors), Lanes(0.0));
            found = found || simd::some(present);
        }
        return found;
    }
};

/// For some of the rows of those triangles. `table` has the polynomials of each row of the grid,
/// of which `top` is the strip's first.
struct DesignRows {
    static constexpr auto name = "design_rows";
    static double cost(Out<double> block, auto...) {
        return static_cast<double>(30 * block.size());
    }
    TELAR_PORTABLE static void run(Team team, Out<double> block, std::size_t first,
                                   In<double> triangles, std::size_t size, In<double> table,
                                   std::size_t top, In<Term> terms) {
        team.for_each(block.columns, [&](std::size_t at) {
            const double* line = &triangles[(first + at) * size];
            const double* y = &table(top + (first + at) / size, 0);
            for (std::size_t term = 0; term < terms.rows; ++term) {
                block(term, at) = line[terms[term][0]] * y[terms[term][1]];
            }
            block(terms.rows, at) = line[size - 1];
        });
    }
};

} // namespace telar::terrain
