#pragma once

// What `solve` and `field` both ask of their input. Each throws InputError.

#include <telar/tasks/acoustics/plan.hpp>
#include <telar/tasks/acoustics/problem.hpp>
#include <telar/tasks/blocks/grain.hpp>

namespace telar::acoustics {

void require(bool holds, const char* name, double value, const char* rule);
void require_finite(const char* name, std::span<const double> values);

/// The wavenumber in the layout's frame.
double checked_wavenumber(const Layout& layout, double frequency, const Fluid& fluid);

inline constexpr double least_tolerance = 1e-7;
inline constexpr double least_residual = 1e-13;

void check_tolerances(double tolerance, double residual);

/// A body far below the wavelength scatters a small part of the field on it, so that field has to
/// be known better than the tolerance by this factor.
inline double smallness(double wavenumber) {
    return std::min(1.0, 5 * wavenumber);
}

/// Whether single precision has the range for a field of this size.
inline bool moderate(Phasor value) {
    return value == 0.0 || (std::abs(value) > 1e-15 && std::abs(value) < 1e15);
}

/// Whether to compute in single precision, from the knob if it is there.
bool choose_single(const tuning::Settings& knobs, double tolerance, double residual);

/// The larger of two errors, where NaN is the largest.
inline double worse(double a, double b) {
    return std::isnan(a) || a > b ? a : b;
}

/// Asks more of the next plan, after a result whose tolerance was this share of its error.
void tighten(Demand& demand, double share, const tuning::Settings& knobs);

/// What all ranks together may take.
double memory_allowed(const Grain& grain, std::size_t each = 0);

/// Throws Error if not even the host's memory holds the plan, or the user's limit does not.
void check_memory(const Plan& plan, const Grain& grain, std::size_t each = 0);

} // namespace telar::acoustics
