#pragma once

// Passes over scattered points, in Chebyshev's polynomials.

#include <telar/codelets/terrain/weigh.hpp>

namespace telar::terrain {

/// Maps the data's range on an axis to [−1, 1].
struct Stretch {
    double centre = 0, factor = 1;
};

struct PointTiles {
    In<double> x, y, z, weights, coefficients;
    Stretch across, up;
};

/// Calls `take(k, start·T_k(t))` for each k below `count`.
template <class Take>
TELAR_PORTABLE void chebyshev(Lanes t, Lanes start, std::size_t count, Take take) {
    Lanes before = start * t;
    Lanes now = start;
    for (std::size_t k = 0; k < count; ++k) {
        take(k, now);
        const Lanes next = (t + t) * now - before;
        before = now;
        now = next;
    }
}

/// Walks over points in batches, with their trends made and x's polynomials in rows.
template <class Loops>
struct PointWalk {
    PointWalk(Loops& loops, const PointTiles& tiles, const Pass& pass, std::size_t count)
        : loops(loops), tiles(tiles), pass(pass),
          x_rows(pass.moments ? pass.x_moments() : pass.x_terms),
          y_rows(pass.y_terms + (pass.moments ? pass.y_moments() : 0)),
          size(std::min(simd::padded(count),
                        Loops::threads == 1 ? 256
                                            : simd::padded(2 * Loops::batch_bytes / sizeof(double) /
                                                           (x_rows + y_rows + 8)))),
          room(size + 16), tally_room(Tally<Loops>::room(1, size)),
          arena{loops.template workspace<double>((x_rows + y_rows + 4) * room +
                                                 simd::padded(tally_room) + y_rows * x_rows + 16)},
          batch{{},
                nullptr,
                0,
                1,
                0,
                arena.take(room),
                arena.take(room),
                arena.take(room),
                arena.take(room),
                room},
          x_table(arena.take(x_rows * room)), y_table(arena.take(y_rows * room)) {}

    /// A point without data may lie anywhere, and must not overflow.
    TELAR_PORTABLE static Lanes place(const double* coordinates, std::size_t left,
                                      Stretch stretch) {
        const Lanes t =
            (simd::load_some<Lanes>(coordinates, left, stretch.centre) - stretch.centre) *
            stretch.factor;
        return simd::select(simd::abs(t) < Lanes(1.001), t, Lanes(0.0));
    }

    /// Writes `terms` rows of start·T_k, with 1 for a missing `start`.
    void tabulate(double* table, std::size_t terms, const double* coordinates, Stretch stretch,
                  const double* start) const {
        const std::size_t count = batch.columns;
        const std::size_t stride = room;
        loops.template lanes<Lanes>(1, count, [=] TELAR_STEP(std::size_t, std::size_t at) {
            chebyshev(place(coordinates + at, count - at, stretch),
                      start ? simd::load<Lanes>(start + at) : Lanes(1.0), terms,
                      [&](std::size_t k, Lanes value) {
                          simd::store<Lanes>(table + k * stride + at, value);
                      });
        });
    }

    void evaluate(double* values, const double* coefficients, const double* y) const {
        const std::size_t count = batch.columns;
        const std::size_t terms = pass.y_terms;
        const std::size_t stride = room;
        const Stretch up = tiles.up;
        const double* inner = y_table;
        multiply(loops, Product<double>{{coefficients, pass.x_terms},
                                        {x_table, room},
                                        {y_table, room},
                                        terms,
                                        simd::width<Lanes> * divide_up(count, simd::width<Lanes>),
                                        pass.x_terms});
        loops.template lanes<Lanes, roomy>(1, count, [=] TELAR_STEP(std::size_t, std::size_t at) {
            Lanes sum(0.0);
            chebyshev(place(y + at, count - at, up), Lanes(1.0), terms,
                      [&](std::size_t l, Lanes value) {
                          sum += value * simd::load<Lanes>(inner + l * stride + at);
                      });
            simd::store<Lanes>(values + at, sum);
        });
    }

    /// Moves to the batch that begins with a point, and ends with `end` at the latest.
    void visit(std::size_t first, std::size_t end) {
        batch.z = {&tiles.z[first], true};
        batch.weights = &tiles.weights[pass.weighted ? first : 0];
        batch.columns = std::min(size, end - first);
        tabulate(x_table, x_rows, &tiles.x[first], tiles.across, nullptr);
        if (pass.trend) {
            evaluate(batch.trend, tiles.coefficients.data, &tiles.y[first]);
        }
        if (pass.loss != Loss::squares) {
            evaluate(batch.anchor, &tiles.coefficients[pass.terms()], &tiles.y[first]);
        }
    }

    Loops& loops;
    PointTiles tiles;
    const Pass& pass;
    std::size_t x_rows, y_rows, size, room, tally_room;
    Arena arena;
    Batch batch;
    double *x_table, *y_table;
};

inline double point_flops(const Pass& pass, std::size_t count) {
    return static_cast<double>(count * (40 + pass.terms() * (pass.moments ? 8 : 2)));
}

struct SumPoints {
    static constexpr auto name = "project_points";
    static double cost(InOut<double>, const Pass& pass, In<double> x, auto...) {
        return point_flops(pass, x.rows);
    }

    template <class Loops>
    static void run(Loops& loops, InOut<double> sums, Pass pass, In<double> x, In<double> y,
                    In<double> z, In<double> weights, In<double> coefficients, Stretch across,
                    Stretch up) {
        PointWalk walk(loops, {x, y, z, weights, coefficients, across, up}, pass, x.rows);
        const Tally tally(loops, walk.arena.take(walk.tally_room), walk.tally_room);
        // One product gives the projection, with columns to spare, above the moments.
        double* both = walk.arena.take(walk.y_rows * walk.x_rows);
        for (std::size_t first = 0; first < x.rows; first += walk.size) {
            walk.visit(first, x.rows);
            tally.add(pass, walk.batch);
            if (pass.project) {
                walk.tabulate(walk.y_table, pass.y_terms, &y[first], up, walk.batch.product);
                walk.tabulate(walk.y_table + pass.y_terms * walk.room, walk.y_rows - pass.y_terms,
                              &y[first], up, walk.batch.weight);
                multiply(loops, Product<double>{{walk.y_table, walk.room},
                                                {walk.x_table, walk.room, Form::transposed},
                                                {both, walk.x_rows},
                                                walk.y_rows,
                                                walk.x_rows,
                                                walk.batch.columns,
                                                first > 0});
            }
        }
        tally.add_to(sums.data);
        const std::size_t terms = pass.terms();
        const std::size_t stride = walk.x_rows;
        loops.each(pass.sums() - Pass::scalars, [=] TELAR_STEP(std::size_t at) {
            sums[Pass::scalars + at] += at < terms
                                            ? both[at / pass.x_terms * stride + at % pass.x_terms]
                                            : both[pass.y_terms * stride + at - terms];
        });
    }
};

struct EmitPoints {
    static constexpr auto name = "evaluate_points";
    static double cost(Out<double> values, Quantity, const Pass& pass, auto...) {
        return point_flops(pass, values.rows);
    }

    template <class Loops>
    static void run(Loops& loops, Out<double> values, Quantity quantity, Pass pass, In<double> x,
                    In<double> y, In<double> z, In<double> weights, In<double> coefficients,
                    Stretch across, Stretch up) {
        PointWalk walk(loops, {x, y, z, weights, coefficients, across, up}, pass, x.rows);
        for (std::size_t first = 0; first < x.rows; first += walk.size) {
            walk.visit(first, x.rows);
            emit(loops, pass, walk.batch, quantity, &values[first], 0);
        }
    }
};

} // namespace telar::terrain
