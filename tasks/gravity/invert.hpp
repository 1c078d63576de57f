#pragma once

#include <telar/geometry/box.hpp>
#include <telar/runtime/runtime.hpp>
#include <telar/tasks/gravity/fields.hpp>

namespace telar::gravity {

inline constexpr std::size_t inverted_cell_limit = 200'000'000;

/// A model is a density in kg/m³ for each cell, or whatever else the components multiply.
struct InverseProblem {
    std::vector<Box> cells; ///< The active ones, which have volume and do not overlap.
    std::vector<Point> stations;
    std::vector<Component> components; ///< Up to six: all of g_z, or all of the tensor.
    std::vector<double> data;          ///< A row for each station; NaN where there is none.
    std::vector<double> errors;        ///< Their standard deviations.
    std::vector<double> reference{};   ///< The model to stay near; none means zero.
};

/// Where the search stands after one β.
struct InversionStep {
    double beta;
    double misfit; ///< χ² over the number of data.
    double model_norm;
    int iterations;
};

struct InversionOptions {
    double lower = -Box::far, upper = Box::far; ///< Bounds of the model.
    double misfit = 1;                          ///< To reach: χ² over the number of data.
    /// In metres; the model is smooth over about this. Default: twice the median width of a cell.
    std::optional<double> length{};
    /// Of the depth weights. Default: 1 for g_z, and 1.5 for the tensor and magnetic data.
    std::optional<double> depth_exponent{};
    bool compact = false; ///< Reweights the smooth model until it fills little volume.
    /// Of the sensitivities. Default: a tenth of the least error over the data's peak, within 1e-6
    /// and 1e-3.
    std::optional<double> tolerance{};
    int most_iterations = 5000;
    std::function<void(const InversionStep&)> on_step{};
};

struct InversionResult {
    std::vector<double> model;
    std::vector<double> predicted; ///< By a forward run of its own, to 1e-6 or better.
    double misfit = 0;             ///< Of those: χ² over the number of data.
    double error_estimate = 0;     ///< Of the sensitivities' product with the model, over its peak.
    std::string failure{};         ///< Why the misfit was not reached; empty if it was.
    std::vector<InversionStep> steps{};
    InversionOptions options{}; ///< With the defaults filled in.
};

/// Finds the model of least weighted size and roughness that fits the data to their errors. Making
/// the plan checks the job, and needs no runtime. The problem must outlive it, and be the same on
/// all ranks.
class InversionPlan {
public:
    explicit InversionPlan(const InverseProblem& problem, InversionOptions options = {});

    /// Rough forecasts, because the number of iterations is not known.
    double flops() const;
    std::size_t memory_bytes() const;

    /// Every rank gets the result.
    InversionResult run(Runtime& runtime) const;

private:
    bool of_gradients() const;

    const InverseProblem& problem_;
    InversionOptions options_;
};

} // namespace telar::gravity
