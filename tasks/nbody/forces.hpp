#pragma once

#include <telar/geometry/bodies.hpp>
#include <telar/runtime/runtime.hpp>
#include <telar/tuning/knobs.hpp>

namespace telar::nbody {

struct Gravity {
    double constant = 1;  ///< G.
    double softening = 0; ///< ε.
    /// Plummer's law replaces r² by r² + ε². The spline is Newton's beyond 2.8 ε, and has the same
    /// potential at r = 0.
    bool spline = false;
};

struct ForceOptions {
    Gravity gravity{};
    /// The 99th percentile of |Δa|/|a|. By default it is 1e-12 up to 30,000 masses, and then 1e-6.
    std::optional<double> tolerance{};
    tuning::Settings knobs{}; ///< `method`, `precision` and `order`, where they are fixed.
    /// Whether to measure the error on a sample, and to try again if it is over the tolerance.
    bool check = true;
};

/// Of a sample of at least 1,000 bodies, against a direct sum.
struct ForceError {
    double median = 0;
    double p99 = 0;
    double norm = 0; ///< ‖Δa‖₂/‖a‖₂.
};

struct Forces {
    std::vector<Point> accelerations;
    std::vector<double> potentials;
    std::optional<ForceError> error{};
    tuning::Settings choices{};
    std::size_t skipped = 0; ///< Targets that lie on an unsoftened source, which they leave out.
};

/// At each body, from all the others. Throws InputError for bad input, such as a body that lies on
/// an unsoftened mass, and NumericalError if the fixed knobs cannot meet the tolerance.
/// Under MPI every rank makes the same call, and gets the whole result.
Forces forces(Runtime& runtime, const Bodies& bodies, const ForceOptions& options = {});

/// At other points, from all the bodies.
Forces forces_at(Runtime& runtime, const Bodies& bodies, std::span<const Point> targets,
                 const ForceOptions& options = {});

struct Forecast {
    double flops = 0;
    std::size_t memory_bytes = 0;
};

/// It checks the input too, and needs no runtime. Without targets it is for `forces`.
Forecast forecast(const Bodies& bodies, std::span<const Point> targets,
                  const ForceOptions& options);

} // namespace telar::nbody
