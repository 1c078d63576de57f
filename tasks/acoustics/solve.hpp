#pragma once

#include <telar/runtime/runtime.hpp>
#include <telar/runtime/spill.hpp>
#include <telar/tasks/acoustics/problem.hpp>
#include <telar/tasks/acoustics/surface.hpp>
#include <telar/tuning/knobs.hpp>

namespace telar::acoustics {

struct SolveOptions {
    /// The relative error of the matrix product, and the relative residual: from 1e-7 to 0.1.
    /// Both are tightened for a cavity, and for a body far below the wavelength.
    double tolerance = 1e-3;
    std::optional<double> residual{}; ///< The relative residual, if it is to differ.
    double coupling = 1;              ///< s in β = −j s min(1/k, radius/2); 0 drops Burton-Miller.
    int most_iterations = 500;
    int restart = 0; ///< GMRES starts afresh after so many iterations; 0 leaves it to the memory.
    /// What one rank may take of its host, or of its GPUs if it has any; 0 means most of it.
    std::size_t memory_bytes = 0;
    Spill* spill = nullptr; ///< Takes the part of the Krylov basis that the memory does not hold.
    /// `method`: dense, fmm, fmm-fft, multilevel. `precision`: single, double. `near`: stored,
    /// recomputed. `placement`: free, thesis. `preconditioner`: inverse, none. What is left out,
    /// the cost model chooses.
    tuning::Settings knobs{};
    std::optional<double> group_size{}; ///< The side of the largest leaves, in wavelengths.
    /// Called after each iteration, with the largest residual of the configurations in hand.
    std::function<void(int iteration, double residual)> on_iteration{};
};

struct Forecast {
    double flops = 0; ///< For RuntimeOptions::expected_flops and Runtime::forecast_seconds.
    std::size_t memory_bytes = 0;
};

struct SolveResult {
    Solution solution;
    /// For each configuration, the relative residual before each iteration and after the last.
    /// The last one is recomputed from the solution.
    std::vector<std::vector<double>> residuals{};
    double product_error = 0;   ///< Of the fast product, against a sample of dense rows.
    tuning::Settings choices{}; ///< The knobs, `group_size`, `levels`, `top` and `attempts`.
    double setup_seconds = 0;
    double product_seconds = 0; ///< Of one iteration, on average.

    int iterations() const;  ///< The most that a configuration took.
    double residual() const; ///< The largest that is left.
};

/// The residual or the product missed its tolerance.
class NotConverged : public NumericalError {
public:
    NotConverged(const std::string& message, SolveResult reached)
        : NumericalError(message), reached(std::move(reached)) {}
    SolveResult reached;
};

/// Throws InputError on a bad problem or bad options, as `solve` does. It needs no runtime.
Forecast forecast(const Surface& surface, const Problem& problem, const SolveOptions& options = {});

/// Solves the Burton-Miller equation for each configuration. Every rank gets the whole result.
SolveResult solve(Runtime& runtime, const Surface& surface, const Problem& problem,
                  const SolveOptions& options = {});

} // namespace telar::acoustics
