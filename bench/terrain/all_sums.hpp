#pragma once

#include <telar/codelets/terrain/design.hpp>
#include <telar/runtime/pieces.hpp>

namespace telar::bench {

/// The thesis's method, in Chebyshev's polynomials: each entry of the normal equations is its own
/// sum over all points. The grid's rows are the entries, with the right-hand side as one more term,
/// and its columns the points.
struct AllSums {
    static constexpr auto name = "direct_sum";
    static double cost(Piece piece, auto...) { return 12 * piece.area(); }
    /// `table` has a row for each point: its polynomials in x, those in y, and z.
    TELAR_PORTABLE static void run(Team team, Piece piece, Sum<double> entries, In<double> table,
                                   In<terrain::Term> terms) {
        team.for_each(entries.rows, [&](std::size_t at) {
            const std::size_t side = table.columns / 2;
            const terrain::Term row = terms[(piece.rows.begin + at) % terms.rows];
            const std::size_t other = (piece.rows.begin + at) / terms.rows;
            const terrain::Term column = terms[std::min(other, terms.rows - 1)];
            double sum = 0;
            for (std::size_t point = piece.columns.begin; point < piece.columns.end; ++point) {
                const double* own = &table(point, 0);
                sum +=
                    own[row[0]] * own[side + row[1]] *
                    (other < terms.rows ? own[column[0]] * own[side + column[1]] : own[2 * side]);
            }
            entries[at] += sum;
        });
    }
};

} // namespace telar::bench
