#pragma once

#include <telar/tasks/terrain/fit.hpp>
#include <telar/tasks/terrain/samples.hpp>

#include <variant>

namespace telar::terrain {

/// One problem of weighted least squares.
struct Problem {
    Samples& samples;
    Extent extent;
    Terms terms;
    Pass pass;                    ///< With the level and the weights.
    std::vector<double> anchor{}; ///< If there is one, it is in the basis of the method.
    double ridge = 0;
    bool rough =
        false; ///< A step of a robust fit: only the model counts, and it need not be refined.
};

/// What a solver gives up for.
struct Failure {
    double condition = INFINITY;
    std::optional<std::size_t> possible{}; ///< A degree that the data determine.
};

using Solution = std::variant<Fit, Failure>;

/// Fails if a cell of the extent has no data, or a value that is too large.
Solution solve_separable(const Problem& problem);
/// Fails above a condition of 1e11.
Solution solve_by_moments(const Problem& problem);
/// Fails above 1e24.
Solution solve_by_qr(const Problem& problem);
/// Conjugate gradients, in the polynomials of the grid's nodes. Fails if they converge too slowly.
Solution solve_iteratively(const Problem& problem);

/// Chooses among them, and reweights a robust fit.
Fit fit(Samples& samples, const FitOptions& options);

/// The pass that gives a fit's errors and weights.
Pass pass_of(const Fit& fit, bool weighted);

} // namespace telar::terrain
