#pragma once

// The first mesh of a run, and those that follow.

#include <telar/tasks/amr/levels.hpp>

namespace telar::amr {

Tagging tagging_for(const Levels& levels, const Progress& progress, int level);

/// Refines until the mesh settles, with the initial data evaluated on each level. It sets the
/// scales and the threshold, and returns the fields' integrals on level 0 alone.
std::vector<double> begin(Levels& levels, const Problem& problem, Progress& progress);

/// Takes the cells of a hierarchy, as far as there are to be levels.
void resume(Levels& levels, const Hierarchy& saved);

/// Rebuilds the levels above one from their tags, and returns the host's seconds without the wait
/// for those.
double regrid(Levels& levels, int level, double time, unsigned attempt);

} // namespace telar::amr
