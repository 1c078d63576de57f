#pragma once

#include "../common/job.hpp"

namespace telar::app {

/// The second half of `telar demo`: solves a ring in a plane wave and, given a path, draws it.
void demonstrate_scattering(Job& job, Runtime& runtime, const Path& png);

} // namespace telar::app
