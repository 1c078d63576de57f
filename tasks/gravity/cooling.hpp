#pragma once

#include <telar/tasks/gravity/descent.hpp>
#include <telar/tasks/gravity/invert.hpp>

namespace telar::gravity {

/// The search for the β whose model has a misfit just below the target. It notes its steps, and a
/// failure, in the result.
class Cooling {
public:
    /// The descent's model must fit worse than the target. `data` is their number.
    Cooling(Descent& descent, double data, InversionResult& result);

    /// Starts from this β, and returns the one that it ends at.
    double run(double beta);

private:
    /// A solve on one side of the target.
    struct Side {
        InversionStep step;
        bool close; ///< Its β can be trusted.
        Descent::Fit fit;
    };

    /// The ratio of their β; infinite unless both can be trusted.
    static double gap_between(const Side& above, const Side& below);
    InversionStep solve(double beta, Descent::Effort effort);
    /// If the last step gained little though β no longer mattered, this solves once more,
    /// patiently.
    void note_failure(const InversionStep& before, bool passed);
    /// Whether the whole objective is below the aim. The least misfit then is too, so the solve
    /// has stopped early.
    bool is_too_low(const InversionStep& step) const;
    /// The factor on β that the last two steps suggest.
    double factor(std::size_t first_step) const;
    /// Ends between the models of the two sides, which always can be done.
    double blend(const Side& above, const Side& below);

    Descent& descent_;
    double data_;
    InversionResult& result_;
    double aim_;
    Descent::Fit start_;
    int iterations_ = 0;
};

} // namespace telar::gravity
