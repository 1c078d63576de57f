#pragma once

#include <telar/tasks/blocks/waves/translation.hpp>

namespace telar::waves {

/// The part of the plane-wave multipole method that knows nothing of sources and receivers. Its
/// user writes what each cell's own sources send out, ascends, descends, and reads what comes in.
template <class T>
class Multipole {
public:
    struct Level {
        Basis basis;
        Lattice lattice;
        Replicated<Cell> cells;
        Replicated<T> vectors;
        Tiled<T> outgoing;
        Tiled<T> incoming;
    };

    /// `translating` is the grain of the translations, which may be on other devices than the rest.
    Multipole(Runtime& runtime, const Grain& grain, const Grain& translating, const Octree& tree,
              const Scheme& scheme);

    /// Gives the expansions room for so many right-hand sides. They become undefined.
    void resize(std::size_t sides);

    /// Adds every cell's outgoing waves to those of its ancestors, and translates them on the way.
    void ascend();
    /// Adds every cell's incoming waves to those of its descendants.
    void descend();

    std::vector<Level> levels; ///< From the scheme's top down.

private:
    /// Between a level and the one above it.
    struct Link {
        Replicated<Term<T>> rings_up, columns_up, rings_down, columns_down;
        Replicated<T> shifts;
        std::vector<TileSet> children; ///< For each tile of parents.
        std::vector<TileSet> parents;  ///< For each tile of children.
    };

    Link link(const Level& parent, const Level& child, const Buffer<Cell>& cells, double accuracy);

    Runtime& runtime_;
    Hints hints_;
    std::vector<Link> links_;
    std::vector<std::unique_ptr<Translation<T>>> translations_;
};

} // namespace telar::waves
