#pragma once

// Squaring a matrix T that is held as D + E, where D is diagonal with entries of 1 or 0:
// T² = D + (D·E + E·D + E²). While an entry of D is 1, E keeps the digits of T's entry that adding
// 1 would round away, so a slow rate survives beside one that is 10²⁰ times as fast.

#include <telar/codelets/blocks/dense/tiles.hpp>

namespace telar::matrix {

/// Moves each 1 of D into E once their sum has decayed, or at the `end`. `ones` is the part of D
/// in the tile's columns.
template <class T>
struct ReleaseOnes {
    static constexpr auto name = "release_ones";
    static double cost(InOut<T> tile, auto...) { return 4.0 * tile.rows; }
    TELAR_PORTABLE static void run(Team team, InOut<T> tile, InOut<double> ones, dense::Place place,
                                   bool end) {
        team.for_each(tile.rows, [&](std::size_t row) {
            const std::size_t column = place.diagonal(row);
            if (column < tile.columns) {
                double& one = ones[row / place.size * place.size + column];
                const T whole = tile(row, column) + dense::number<T>(one);
                if (end || dense::squared(whole) < 0.25) {
                    tile(row, column) = whole;
                    one = 0;
                }
            }
        });
    }
};

/// D·E + E·D.
template <class T>
struct CrossTerms {
    static constexpr auto name = "cross_terms";
    static double cost(Out<T> terms, auto...) { return 20.0 * terms.size(); }
    TELAR_PORTABLE static void run(Team team, Out<T> terms, In<T> tile, Across<double> ones,
                                   dense::Place place) {
        team.for_each(tile.size(), [&](std::size_t at) {
            const std::size_t row = at / tile.columns;
            const std::size_t column = row / place.size * place.size + at % tile.columns;
            terms[at] = (*ones.row(place.row + row) + *ones.row(place.column + column)) * tile[at];
        });
    }
};

} // namespace telar::matrix
