#pragma once

#include <telar/runtime/runtime.hpp>
#include <telar/tasks/antenna/scan.hpp>

namespace telar::antenna {

struct ProbeFit {
    Probe probe;
    double residual = 0; ///< Of its pattern.
};

/// The fewest dipoles, on a square of up to 12 × 12 about the origin, that give a probe's far-field
/// scan within 0.3 %, or nearly as well as any. The probe looks along +z. It is scaled to read 1
/// of a plane wave of 1 V/m that comes along its axis, polarised along x.
/// Throws InputError if it reads less of that wave than half of one along y, or from behind.
/// Collective.
ProbeFit fit_probe(Runtime& runtime, const Scan& pattern);

} // namespace telar::antenna
