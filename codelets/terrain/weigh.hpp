#pragma once

// What every pass over the data does to a sample, in a grid or not.

#include <telar/codelets/blocks/dense/product.hpp>
#include <telar/geometry/frame.hpp>
#include <telar/simd/runs.hpp>

namespace telar::terrain {

using Lanes = simd::Native<double>;

/// Of a value or a weight. Larger ones are mostly marks of no data that a file does not declare.
inline constexpr double largest_value = 1e30;

enum class Loss { squares, huber, tukey };

/// What a pass writes for each sample. It is NaN where there is no data, but for the `surface`.
enum class Quantity { trend, residual, weight, surface };

/// A sample's error is e = z − level − f, for a trend f. Its weight is the user's, times that of
/// the loss for its error from the anchor. Those are the two matrices in a tile of coefficients.
struct Pass {
    std::size_t x_terms = 1, y_terms = 1; ///< The columns and the rows of such a matrix.
    double level = 0;
    bool weighted = false;
    Loss loss = Loss::squares;
    double scale = 1; ///< Of the errors from the anchor.
    bool trend = false;
    bool data = true; ///< Otherwise e = −f.
    bool project = false;
    bool moments = false;
    /// All samples are presumed to have data, and there is nothing but their level to take off. If
    /// one has none, the sums are NaN.
    bool presumed = false;

    /// A pass adds these to a tile: the count, Σw, Σw·e and Σw·e²; if it projects, Σw·e·term for
    /// each term; and for the moments, Σw·term up to twice the degrees.
    static constexpr std::size_t scalars = 4;
    std::size_t terms() const { return x_terms * y_terms; }
    std::size_t x_moments() const { return 2 * x_terms - 1; }
    std::size_t y_moments() const { return 2 * y_terms - 1; }
    std::size_t sums() const {
        return scalars + (project ? terms() : 0) + (moments ? x_moments() * y_moments() : 0);
    }
};

/// Rows of samples, and the working arrays that go with them.
struct Batch {
    Cells z;
    const double* weights;
    std::size_t stride; ///< Of those two.
    std::size_t rows, columns;
    double *trend, *anchor, *weight, *product; ///< `product` is w·e.
    std::size_t room;                          ///< The stride of these four.
};

/// Calls `step(index, row, columns)` for runs of a batch's samples.
template <class Loops, class Step>
void each_run(Loops& loops, const Batch& batch, Step step) {
    const std::size_t columns = batch.columns;
    const std::size_t runs = divide_up(columns, run_length<Loops>);
    loops.template lanes<Lanes>(
        batch.rows * runs, 1, [=] TELAR_STEP(std::size_t index, std::size_t) {
            step(index, index / runs,
                 Range{index % runs * run_length<Loops>,
                       std::min(columns, (index % runs + 1) * run_length<Loops>)});
        });
}

/// Calls `step(column, left)` for each vector of a run. For the full ones, `left` is a constant.
template <class Step>
TELAR_PORTABLE void in_vectors(Range columns, Step step) {
    for (; columns.size() >= simd::width<Lanes>; columns.begin += simd::width<Lanes>) {
        step(columns.begin, simd::width<Lanes>);
    }
    if (columns.size() > 0) {
        step(columns.begin, columns.size());
    }
}

struct Weighed {
    Lanes present, weight, error;
};

/// Lanes beyond the `left` samples of the row have no data.
TELAR_PORTABLE inline Weighed weigh(const Pass& pass, const Batch& batch, std::size_t row,
                                    std::size_t column, std::size_t left) {
    const std::size_t at = row * batch.stride + column;
    const Lanes zero(0.0);
    const Lanes one(1.0);
    const Lanes z =
        (batch.z.wide
             ? simd::load_some<Lanes>(static_cast<const double*>(batch.z.data) + at, left, NAN)
             : simd::load_some<Lanes>(static_cast<const float*>(batch.z.data) + at, left, NAN)) -
        pass.level;
    Lanes weight = pass.weighted ? simd::load_some<Lanes>(batch.weights + at, left, 0) : one;
    const auto present = (z == z) && (weight > zero); // NOLINT(misc-redundant-expression): not NaN
    if (pass.loss != Loss::squares) {
        const Lanes off =
            simd::abs(z - simd::load<Lanes>(batch.anchor + row * batch.room + column)) *
            (1 / pass.scale);
        const Lanes inside = simd::max(zero, one - off * off * (1 / (4.685 * 4.685)));
        weight = weight * (pass.loss == Loss::huber ? Lanes(1.345) / simd::max(off, Lanes(1.345))
                                                    : inside * inside);
    }
    const Lanes error =
        (pass.data ? z : zero) -
        (pass.trend ? simd::load<Lanes>(batch.trend + row * batch.room + column) : zero);
    return {simd::select(present, one, zero), simd::select(present, weight, zero),
            simd::select(present, error, zero)};
}

/// Stores w·e, and for the moments w, and returns the scalar sums. The arguments are copies, which
/// those stores cannot change.
TELAR_PORTABLE inline std::array<Lanes, Pass::scalars> weigh_run(Pass pass, Batch batch,
                                                                 std::size_t row, Range columns) {
    std::array<Lanes, Pass::scalars> sums{Lanes(0.0), Lanes(0.0), Lanes(0.0), Lanes(0.0)};
    in_vectors(columns, [&](std::size_t at, std::size_t left) {
        auto [present, weight, error] = weigh(pass, batch, row, at, left);
        simd::store<Lanes>(batch.product + row * batch.room + at, weight * error);
        if (pass.moments) {
            simd::store<Lanes>(batch.weight + row * batch.room + at, weight);
        }
        sums = {sums[0] + present, sums[1] + weight, sums[2] + weight * error,
                sums[3] + weight * error * error};
    });
    return sums;
}

/// The same for a presumed pass, at the speed of memory.
template <class Cell>
TELAR_PORTABLE std::array<Lanes, Pass::scalars> level_run(double level, const Batch& batch,
                                                          std::size_t row, Range columns) {
    constexpr std::size_t width = simd::width<Lanes>;
    const Cell* z = static_cast<const Cell*>(batch.z.data) + row * batch.stride;
    double* errors = batch.product + row * batch.room;
    std::array<Lanes, 4> sums{Lanes(0.0), Lanes(0.0), Lanes(0.0), Lanes(0.0)};
    std::array<Lanes, 4> squares = sums;
    const auto step = [&](auto chain, std::size_t at, std::size_t left) {
        const Lanes error = simd::load_some<Lanes>(z + at, left, level) - level;
        simd::store<Lanes>(errors + at, error);
        sums[chain] += error;
        squares[chain] += error * error;
    };
    std::size_t at = columns.begin;
    for (; at + 4 * width <= columns.end; at += 4 * width) {
        unroll<4>([&](auto chain) { step(chain, at + chain * width, width); });
    }
    for (; at < columns.end; at += width) {
        step(0, at, columns.end - at);
    }
    const Lanes count(static_cast<double>(columns.size()) / width);
    return {count, count, sums[0] + sums[1] + sums[2] + sums[3],
            squares[0] + squares[1] + squares[2] + squares[3]};
}

TELAR_PORTABLE inline std::array<Lanes, Pass::scalars>
sums_of_run(const Pass& pass, const Batch& batch, std::size_t row, Range columns) {
    if (!pass.presumed) {
        return weigh_run(pass, batch, row, columns);
    }
    return batch.z.wide ? level_run<double>(pass.level, batch, row, columns)
                        : level_run<float>(pass.level, batch, row, columns);
}

/// The scalar sums of a task, in a part for each step of its loop.
template <class Loops>
class Tally {
public:
    static std::size_t room(std::size_t rows, std::size_t columns) {
        return Pass::scalars * (rows * divide_up(columns, run_length<Loops>) + fan);
    }

    Tally(Loops& loops, double* memory, std::size_t room)
        : loops_(loops), parts_(memory), steps_(room / Pass::scalars - fan) {
        clear();
    }

    void clear() const {
        double* parts = parts_;
        loops_.each(Pass::scalars * (steps_ + fan),
                    [=] TELAR_STEP(std::size_t at) { parts[at] = 0; });
    }

    /// Also sets the batch's `product`, and for the moments its `weight`.
    void add(const Pass& pass, const Batch& batch) const {
        const std::size_t steps = steps_;
        double* parts = parts_;
        each_run(loops_, batch, [=] TELAR_STEP(std::size_t step, std::size_t row, Range columns) {
            const auto sums = sums_of_run(pass, batch, row, columns);
            unroll<Pass::scalars>(
                [&](auto kind) { parts[kind * steps + step] += simd::sum_of_lanes(sums[kind]); });
        });
    }

    void add_to(double* sums) const {
        const std::size_t steps = steps_;
        const double* parts = parts_;
        double* fewer = parts_ + Pass::scalars * steps;
        loops_.each(Pass::scalars * fan, [=] TELAR_STEP(std::size_t at) {
            for (std::size_t step = at % fan; step < steps; step += fan) {
                fewer[at] += parts[at / fan * steps + step];
            }
        });
        loops_.each(Pass::scalars, [=] TELAR_STEP(std::size_t kind) {
            double sum = 0;
            for (std::size_t at = 0; at < fan; ++at) {
                sum += fewer[kind * fan + at];
            }
            sums[kind] += sum;
        });
    }

private:
    static constexpr std::size_t fan = Loops::threads == 1 ? 1 : 512;

    Loops& loops_;
    double* parts_;
    std::size_t steps_;
};

TELAR_PORTABLE inline void emit_run(Pass pass, Batch batch, std::size_t row, Range columns,
                                    Quantity quantity, double* values) {
    in_vectors(columns, [&](std::size_t at, std::size_t left) {
        Lanes value = pass.trend
                          ? simd::load<Lanes>(batch.trend + row * batch.room + at) + pass.level
                          : Lanes(0.0);
        if (quantity != Quantity::surface) {
            auto [present, weight, error] = weigh(pass, batch, row, at, left);
            value = quantity == Quantity::residual ? error : value;
            value = simd::select(present > Lanes(0.0),
                                 quantity == Quantity::weight ? weight : value, Lanes(NAN));
        }
        simd::store_some(values + at, left, value);
    });
}

/// Writes a quantity for each sample of a batch, in rows that lie `stride` apart.
template <class Loops>
void emit(Loops& loops, const Pass& pass, const Batch& batch, Quantity quantity, double* values,
          std::size_t stride) {
    each_run(loops, batch, [=] TELAR_STEP(std::size_t, std::size_t row, Range columns) {
        emit_run(pass, batch, row, columns, quantity, values + row * stride);
    });
}

/// Hands out parts of one workspace.
struct Arena {
    double* next;

    double* take(std::size_t count) { return std::exchange(next, next + simd::padded(count)); }
};

} // namespace telar::terrain
