#pragma once

// What a task does to the tiles of a matrix. A tile may instead hold a stack of whole matrices.

#include <telar/codelets/blocks/dense/product.hpp>

namespace telar::dense {

/// Where a tile lies in its matrix, which has `size` rows.
struct Place {
    std::size_t row = 0, column = 0, size = 0;

    /// The column in which a row of the tile meets the diagonal. The tile may not have it.
    TELAR_PORTABLE std::size_t diagonal(std::size_t own_row) const {
        return (row + own_row) % size - column;
    }
};

/// One term of a tile of a product: a stretch of the inner index, in a tile of each factor.
template <class T>
struct Term {
    Form a_form = Form::plain, b_form = Form::plain;
    std::size_t a_first = 0, b_first = 0, inner = 0;
    T scale{};
    std::size_t depth = 1;
    bool lower = false;               ///< Only the lower triangle is needed.
    Symmetry mirror = Symmetry::none; ///< Then fills the upper one from it.
};

/// C = scale·A·B where `Result` is Out, and C += scale·A·B where it is InOut.
template <class T, class Result>
struct MultiplyTiles {
    static constexpr auto name = "gemm";
    static double cost(Result c, In<T>, In<T>, Term<T> term) {
        return (is_complex<T> ? 4.0 : 1.0) * (term.lower ? 1 : 2) * c.size() * term.inner;
    }

    template <class Loops>
    static void run(Loops& loops, Result c, In<T> a, In<T> b, Term<T> term) {
        const std::size_t gap = c.size() / term.depth;
        const Product<T> product{
            Factor<T>{a.data, a.columns, term.a_form, gap}.from(0, term.a_first),
            Factor<T>{b.data, b.columns, term.b_form, gap}.from(term.b_first, 0),
            {c.data, c.columns, gap},
            c.rows / term.depth,
            c.columns,
            term.inner,
            std::is_same_v<Result, InOut<T>>,
            term.scale,
            term.depth};
        term.lower ? multiply_lower(loops, product) : multiply(loops, product);
        // In squares, whose rows and columns both stay in the cache.
        constexpr unsigned side = 8;
        const Symmetry mirror = term.mirror;
        const std::size_t across = mirror == Symmetry::none ? 0 : divide_up(c.rows, side);
        loops.each(across * across * side, [=] TELAR_STEP(std::size_t index) {
            const std::size_t first = index / (across * side) * side;
            const std::size_t column = index % (across * side);
            for (std::size_t row = first; row < first + side && row <= column && column < c.rows;
                 ++row) {
                const T image = mirrored(c[column * c.columns + row], mirror);
                c(row, column) = row == column ? 0.5 * (image + c(row, row)) : image;
            }
        });
    }
};

inline constexpr std::size_t most_combined = 28;

/// The weights of one linear combination: of each input, and of the identity.
template <class T>
struct Weights {
    std::array<T, most_combined> inputs{};
    T identity{};
};

template <class Loops, class T, std::size_t Count>
void combine_tiles(Loops& loops, std::array<Out<T>, Count> outputs, const Across<T>& across,
                   const std::array<Weights<T>, Count>& weights, Place place) {
    constexpr std::size_t run = run_length<Loops>;
    std::array<const T*, most_combined> inputs{};
    const std::size_t used = across.present.count();
    std::copy_n(across.tiles.begin(), used, inputs.begin());
    const std::size_t size = outputs[0].size();
    loops.each(divide_up(size, run), [=] TELAR_STEP(std::size_t index) {
        const std::size_t count = run == 1 ? 1 : std::min(+run, size - index * run);
        for (std::size_t output = 0; output < Count; ++output) {
            std::array<T, run> sums{};
            for (std::size_t input = 0; input < used; ++input) {
                const T weight = weights[output].inputs[input];
                const bool matters = widened(weight).re != 0 || widened(weight).im != 0;
                for (std::size_t at = 0; at < (matters ? count : 0); ++at) {
                    sums[at] = sums[at] + weight * inputs[input][index * run + at];
                }
            }
            for (std::size_t at = 0; at < count; ++at) {
                outputs[output][index * run + at] = sums[at];
            }
        }
    });
    loops.each(outputs[0].rows, [=] TELAR_STEP(std::size_t row) {
        const std::size_t column = place.diagonal(row);
        for (std::size_t output = 0; output < Count && column < outputs[0].columns; ++output) {
            outputs[output](row, column) = outputs[output](row, column) + weights[output].identity;
        }
    });
}

/// Several linear combinations, in one pass over their inputs.
template <class T, class... Outputs>
struct CombineTiles {
    using All = std::array<Weights<T>, sizeof...(Outputs)>;

    static constexpr auto name = "combine";
    static double cost(const All& all, Place, const Across<T>& inputs, Outputs...) {
        return 2.0 * all.size() * inputs.size();
    }
    template <class Loops>
    static void run(Loops& loops, All weights, Place place, Across<T> inputs, Outputs... outputs) {
        combine_tiles(loops, std::array{outputs...}, inputs, weights, place);
    }
};

/// Sets `sums` to weight·Σ|entry|², and the two parts of the trace. A weight of 0 leaves NaN if any
/// entry is not finite.
template <class T>
struct MeasureTile {
    static constexpr auto name = "measure";
    static double cost(Out<double>, In<T> tile, Place, double) { return 3.0 * tile.size(); }
    TELAR_PORTABLE static void run(Team team, Out<double> sums, In<T> tile, Place place,
                                   double weight) {
        const auto on_diagonal = [&](std::size_t row) {
            const std::size_t column = place.diagonal(row);
            return column < tile.columns ? widened(tile(row, column)) : Complex::zero();
        };
        const double root = std::sqrt(weight);
        team.sum(tile.size(), sums[0], [&](std::size_t at) { return squared(root * tile[at]); });
        team.sum(tile.rows, sums[1], [&](std::size_t row) { return on_diagonal(row).re; });
        team.sum(tile.rows, sums[2], [&](std::size_t row) { return on_diagonal(row).im; });
    }
};

} // namespace telar::dense
