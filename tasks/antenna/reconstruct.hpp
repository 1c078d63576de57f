#pragma once

#include <telar/tasks/antenna/scan.hpp>
#include <telar/tasks/blocks/least_squares.hpp>
#include <telar/tuning/knobs.hpp>

namespace telar::antenna {

enum class Kinds { both, electric, magnetic };

struct ReconstructOptions {
    Kinds currents = Kinds::both;
    krylov::LeastSquaresOptions solver{};
    /// The operator's relative error. Unset, it is a tenth of the residual or the noise at which
    /// the solver stops, from 1e-7 to 1e-3.
    std::optional<double> tolerance{};
    /// `method` (modal, fmm, recomputed, stored) and `precision` (single, double), where they are
    /// not left to the cost model.
    tuning::Settings knobs{};
    /// Called on every rank, with the solves that have ended and the ρ of the latest iteration.
    std::function<void(double share_done, int iteration, double residual)> on_progress{};
};

/// Throws InputError if an option is out of its range.
void check_options(const ReconstructOptions& options);

/// The currents for one illumination, and how well they explain it.
struct Fit {
    Currents currents;
    krylov::Course course;
    double residual = 0;       ///< ρ with the weights, recomputed from the currents.
    double plain_residual = 0; ///< ρ without them.

    int iterations() const { return static_cast<int>(course.residuals.size()) - 1; }
};

struct Reconstruction {
    std::vector<Fit> fits;     ///< For each illumination.
    tuning::Settings choices;  ///< The operator's method, precision and sizes.
    double operator_error = 0; ///< On these currents, against a direct sum at 32 samples.
};

/// The currents of least norm that explain each scan. All scans form one graph, and a scan's
/// illuminations share their products. A solve that stops short is returned, with its rule.
/// Throws InputError for bad input, and NumericalError if the operator misses its tolerance.
/// Collective.
std::vector<Reconstruction> reconstruct(Runtime& runtime, const Surface& surface,
                                        std::span<const Scan> scans,
                                        const ReconstructOptions& options = {});

struct Forecast {
    double flops = 0;
    std::size_t memory_bytes = 0;
};

/// For one core, if every scan is like that of the highest frequency. It checks the input too.
Forecast forecast(const Surface& surface, std::span<const Scan> scans,
                  const ReconstructOptions& options = {});

} // namespace telar::antenna
