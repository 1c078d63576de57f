#pragma once

#include <telar/tasks/gravity/roughness.hpp>
#include <telar/tasks/gravity/sensitivity.hpp>

namespace telar::gravity {

/// Conjugate gradients, projected onto bounds, for ‖W(Am − d)‖² + β (m − m₀)ᵀR(m − m₀). It keeps
/// its model from one β to the next. Every rank holds the vectors whole.
class Descent {
public:
    struct Problem {
        const Sensitivity& sensitivity;
        const Roughness& roughness;
        std::span<const double> data, weights, reference;
        double lower, upper;
    };

    /// A solve ends when so many steps, or a third of all, gain less than a share of the objective.
    struct Effort {
        double share;
        std::size_t steps;
        int most; ///< Steps in any case.
    };

    struct Fit {
        std::vector<double> model, residual;
    };

    /// Starts from the reference model, within the bounds.
    Descent(const Crew& crew, const Problem& problem);

    /// About the β at which the first direction is half held back.
    double natural_beta();
    /// Also ends below an objective that is `too_good`. Returns the number of steps.
    int minimise(double beta, Effort effort, double too_good);
    /// Moves to where the misfit is `wanted` on the way from a model that fits better to one that
    /// fits worse, and returns the share of the way.
    double blend(const Fit& better, const Fit& worse, double wanted);
    /// To be called when the roughness has been weighed anew.
    void refresh();

    const std::vector<double>& model() const { return model_; }
    Fit fit() const { return {model_, residual_}; }
    double misfit() const;
    double model_norm() const;

private:
    /// Makes `direction_` the next one, which keeps no part of the last if `fresh`.
    void aim(double beta, bool fresh);
    /// Finds what `step_` does, and returns the multiple of it that is best.
    double probe(double beta);
    void update_pull();
    template <class Term>
    double sum(Term term) const;

    Crew crew_;
    Problem problem_;
    std::vector<double> model_, pull_, push_; ///< m, AᵀW²(Am − d) and R(m − m₀).
    std::vector<double> gradient_, direction_, step_, step_push_;
    std::vector<double> residual_, step_residual_; ///< W(Am − d), and its change by the step.
    double gradient_norm_ = 0;
};

} // namespace telar::gravity
