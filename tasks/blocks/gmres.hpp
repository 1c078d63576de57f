#pragma once

#include <telar/runtime/spill.hpp>
#include <telar/tasks/blocks/vectors.hpp>

namespace telar::krylov {

struct GmresOptions {
    double residual = 1e-3; ///< ‖b − Ax‖/‖b‖ to reach in every column.
    int most_iterations = 500;
    int restart = 0;        ///< Iterations in a cycle; 0 means no limit.
    int most_vectors = 0;   ///< Of the basis, in memory; 0 means no limit.
    Spill* spill = nullptr; ///< Takes the vectors past those. Without it the cycle ends there.
    Hints hints{};
    std::function<void(int iteration, double residual)> on_iteration{};
};

template <class T>
struct GmresResult {
    Vectors<T> solution;
    Vectors<T> product;          ///< A times the solution.
    std::vector<double> norms{}; ///< Of b.
    /// For each column, before each of its iterations and after the last. The end of a cycle has
    /// the residual that the solution really leaves.
    std::vector<std::vector<double>> residuals{};
};

/// GMRES from zero, preconditioned on the right if at all, for all columns in step. It returns what
/// it has reached at the limit of iterations, or when a cycle gains nothing. Collective.
template <class T>
GmresResult<T> gmres(Runtime& runtime, const Operator<T>& matrix, const Operator<T>& preconditioner,
                     const Vectors<T>& b, const GmresOptions& options);

} // namespace telar::krylov
