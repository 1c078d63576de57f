#pragma once

// From tags to the blocks of the finer levels.

#include <telar/geometry/hierarchy.hpp>
#include <telar/tasks/amr/options.hpp>

namespace telar::amr {

/// The blocks that a level's tags and the regions ask for on the next level, which has `present`.
/// There is one `Tags` for each block, or none.
BlockSet wishes(const Domain& domain, const Options& options, int level, double time,
                const BlockSet& blocks, std::span<const Tags> tags, const BlockSet& present,
                int ranks);

/// Adds to each level from `first` on the blocks that the next one reads, and then drops those
/// whose own parents are not there. With `roomy`, a level leaves the next one room to move by a
/// tile.
void nest(const Domain& domain, int first, const BlockSet& fixed, std::span<BlockSet> levels,
          bool roomy);

/// The step from a block's parent to one of the 2^d parents that its ghosts may come from.
Int3 towards_parent(const Key& key, int corner);

} // namespace telar::amr
