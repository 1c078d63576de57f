#pragma once

// Where a level's blocks are stored: in packs, which are tiles with a row for each block.

#include <telar/geometry/hierarchy.hpp>
#include <telar/runtime/tile.hpp>
#include <telar/tasks/amr/method.hpp>
#include <telar/tasks/blocks/grain.hpp>

#include <deque>
#include <map>

namespace telar::amr {

/// A tile that goes back to its pool when the last holder lets go.
using Lease = std::shared_ptr<const Tile<double>>;

/// A level's blocks along the Morton curve, in equal shares for the ranks.
struct Layout {
    struct Pack {
        int first, count, owner;
    };
    BlockSet blocks;
    std::vector<Pack> packs;
    std::vector<int> pack_of; ///< By block.
};

/// All packs have as many rows, so that a task can read any of them and a regrid allocates nothing.
class Pool {
public:
    Pool(Runtime& runtime, const Grain& grain, const Method& method);

    std::shared_ptr<const Layout> lay_out(BlockSet blocks) const;
    /// Undefined, with so many numbers for each block. With none, it only fills an argument's
    /// place.
    Lease take(int numbers, int owner);
    /// Of all tiles, on all ranks.
    std::size_t bytes() const { return bytes_; }

private:
    using Shelves = std::map<std::pair<int, int>, std::deque<Tile<double>>>;

    Runtime& runtime_;
    Grain grain_;
    int block_numbers_, capacity_, least_;
    std::size_t bytes_ = 0;
    std::shared_ptr<Shelves> free_ = std::make_shared<Shelves>();
};

} // namespace telar::amr
