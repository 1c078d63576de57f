#pragma once

#include <telar/tasks/blocks/vectors.hpp>

namespace telar::krylov {

enum class Stop { running, residual, discrepancy, stagnation, iterations };

/// "residual", "discrepancy", "stagnation" or "iterations".
const char* name_of(Stop stop);

/// With ρ = ‖b − Ax‖/‖b‖, a column ends by the first of four rules that holds.
struct LeastSquaresOptions {
    enum class Method { cgnr, lsqr };

    Method method = Method::cgnr;
    double residual = 1e-3; ///< ρ is at most this.
    double noise = 0;       ///< Discrepancy: ρ is at most 1.05 times this relative noise of b.
    /// The last three iterations have each gained under 1 %, and the last quarter under 3 %.
    bool stagnation = true;
    int most_iterations = 500;
    /// For LSQR: adds (damping·‖Aᴴb‖/‖b‖)²‖x‖² to what is minimised, and so to the ρ of the rules.
    double damping = 0;
};

/// Throws InputError if an option is out of its range.
void check(const LeastSquaresOptions& options);

struct Course {
    std::vector<double> residuals; ///< ρ by the recurrence: at the start, and after each iteration.
    Stop stop = Stop::running;
};

/// The least-squares solution of least norm, from zero, for up to 64 columns in step. It waits only
/// in `advance`, so that several solves can take turns and hide each other's reductions.
template <class T>
class LeastSquares {
public:
    /// Submits the first iteration. It spoils `b`, and writes the solution to `x`. Collective.
    static std::unique_ptr<LeastSquares>
    start(Runtime& runtime, Hints hints, const Operator<T>& matrix, const Operator<T>& adjoint,
          const Vectors<T>& b, const Vectors<T>& x, const LeastSquaresOptions& options);
    virtual ~LeastSquares() = default;

    /// Waits for an iteration, and submits the next. Returns false once all columns have stopped.
    /// Throws NumericalError if a residual is not finite. Collective.
    virtual bool advance() = 0;

    std::vector<Course> courses; ///< For each column.
};

} // namespace telar::krylov
