#pragma once

// From one mesh to the next.

#include <telar/tasks/amr/levels.hpp>

namespace telar::amr {

Tagging tagging_for(const Levels& levels, const Progress& progress, int level);

/// Of the levels from `first` on that may have a finer one.
std::vector<std::vector<Tags>> take_tags(Levels& levels, int first);
/// The blocks of the levels above `first`.
std::vector<BlockSet> next_mesh(const Levels& levels, int first, double time,
                                std::span<const std::vector<Tags>> tags);

/// Rebuilds the levels above one from their tags, and returns the host's seconds without the wait
/// for those.
double regrid(Levels& levels, int level, double time, unsigned attempt);

} // namespace telar::amr
