#pragma once

#include <telar/tasks/acoustics/solve.hpp>

#include <span>

namespace telar::acoustics {

struct FieldOptions {
    double tolerance = 1e-3; ///< The relative error of the scattered pressure.
    /// `method`: fmm, bmvp, mmvp, small-blocks, big-blocks, heterogeneous. `precision`: single,
    /// double. What is left out, the cost model chooses.
    tuning::Settings knobs{};
    bool gradient = false;
    std::size_t memory_bytes = 0; ///< As in SolveOptions; the result is not counted.
};

struct FieldResult {
    /// The total pressure less the incident one, for each configuration and receiver.
    std::vector<std::vector<Phasor>> scattered{};
    std::vector<std::vector<std::array<Phasor, 3>>> gradient{}; ///< Of that, if asked for.
    /// Against a sample of receivers that are summed directly and in full. It is relative to the
    /// scattered pressure, or to 1e-8 of the incident one where that is more.
    double error = 0;
    tuning::Settings choices{};
};

/// Throws InputError on bad options, as `field` does.
Forecast forecast(const Surface& surface, double frequency, const Fluid& fluid,
                  std::size_t configurations, std::span<const Point> receivers,
                  const FieldOptions& options = {});

/// The scattered field at receivers in the fluid, however close to the surface. Inside the body it
/// is minus the incident field; on the surface it has no meaning. Every rank gets the whole result.
/// Throws NumericalError if the tolerance is missed.
FieldResult field(Runtime& runtime, const Surface& surface, const Solution& solution,
                  std::span<const Point> receivers, const FieldOptions& options = {});

/// F in p_s → F e^{−jkr}/r, with r from the origin, for each configuration and unit vector.
std::vector<std::vector<Phasor>> far_field(Runtime& runtime, const Surface& surface,
                                           const Solution& solution,
                                           std::span<const Point> directions);

} // namespace telar::acoustics
