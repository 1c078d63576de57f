#pragma once

// The first mesh of a run.

#include <telar/tasks/amr/levels.hpp>

namespace telar::amr {

/// Refines until the mesh settles. It sets the scales and the threshold, and returns
/// `Simulation::missed`.
std::vector<double> begin(Levels& levels, const Problem& problem, Progress& progress);

/// Takes the cells of a hierarchy, as far as there are to be levels. If that number is another
/// than before, the threshold and the mesh are found anew.
void resume(Levels& levels, const Hierarchy& saved, Progress& progress);

} // namespace telar::amr
