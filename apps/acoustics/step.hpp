#pragma once

#include <telar/tasks/acoustics/solve.hpp>

namespace telar::app {

/// What the solver was asked to reach.
struct Accuracy {
    double tolerance = 0;
    double residual = 0;

    bool meets(const Accuracy& wanted) const {
        return tolerance <= wanted.tolerance && residual <= wanted.residual;
    }
};

/// One frequency of a sweep.
struct Step {
    acoustics::SolveResult result;
    Accuracy accuracy;
    std::string failure; ///< Why it did not converge; empty if it did.

    bool converged() const { return failure.empty(); }
};

} // namespace telar::app
