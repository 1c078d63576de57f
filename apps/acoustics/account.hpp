#pragma once

#include "../common/body.hpp"
#include "conditions.hpp"
#include "sweep.hpp"

namespace telar::app {

/// Throws InputError if the mean edge is longer than a wavelength, as it is when millimetres are
/// read as metres. No answer on such a mesh has a meaning.
void check_resolution(const MeshSummary& mesh, double speed, double frequency, const char* advice);

/// Tells the user and the report of the repairs, and of the size in metres and in wavelengths.
void describe_body(Sweep& sweep, const Body& body, const acoustics::Surface& surface, double speed,
                   double frequency);

/// Tells them of the area under each condition.
void describe_conditions(Sweep& sweep, const Conditions& conditions,
                         std::span<const double> frequencies);

} // namespace telar::app
