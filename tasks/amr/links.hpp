#pragma once

// How the blocks of a level find the blocks that they read.

#include <telar/codelets/amr/parcels.hpp>
#include <telar/tasks/amr/packs.hpp>

namespace telar::amr {

struct Links {
    /// The cells of a pack that one other rank reads.
    struct Import {
        Tile<Slice> slices;
        std::size_t numbers;
        int pack;
    };
    struct Source {
        int pack;
        std::shared_ptr<const Import> import; ///< Null if the pack is read as it is.
    };
    /// Some blocks of a pack, which read few enough packs for one task.
    struct Run {
        int pack, first_slot, slots;
        std::vector<Source> near, parents;
    };

    std::vector<Run> runs;
    std::map<int, Tile<int>> tables; ///< By pack.
};

/// For steps, tags and digests: each block's neighbours, and its parents where it needs them.
std::shared_ptr<const Links> link_level(Runtime& runtime, const Method& method, int level,
                                        const Layout& layout, const Layout* parents);
/// For a remap: each block's former self, or else its parents.
std::shared_ptr<const Links> link_former(Runtime& runtime, const Method& method, int level,
                                         const Layout& layout, const Layout& former,
                                         const Layout* parents);
/// For the correction by the next level. A pack that no child touches has no run.
std::shared_ptr<const Links> link_children(Runtime& runtime, const Method& method, int level,
                                           const Layout& layout, const Layout& children);

} // namespace telar::amr
