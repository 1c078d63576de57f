#pragma once

#include <telar/codelets/blocks/waves/translate.hpp>
#include <telar/runtime/tiled.hpp>
#include <telar/tasks/blocks/grain.hpp>
#include <telar/tasks/blocks/replicated.hpp>
#include <telar/tasks/blocks/waves/scheme.hpp>

namespace telar::waves {

/// Takes one level's outgoing waves to its incoming ones.
template <class T>
class Translation {
public:
    virtual ~Translation() = default;
    virtual void apply(const Tiled<T>& outgoing, const Tiled<T>& incoming) = 0;
};

/// The expansions will come in tiles of `tile_rows` cells.
template <class T>
std::unique_ptr<Translation<T>> make_translation(Runtime& runtime, const Grain& grain,
                                                 const Octree& tree, const Scheme& scheme,
                                                 std::size_t level, std::size_t tile_rows);

/// The table that `wave_vector` reads.
std::vector<double> wave_table(const Basis& basis);

/// What a task on one tile of expansions must know of it.
template <class T>
Chunk chunk_of(const Tiled<T>& expansions, std::size_t tile, Spectrum spectrum) {
    return {spectrum, static_cast<std::uint32_t>(expansions.range(tile).begin),
            static_cast<std::uint32_t>(expansions.columns() / spectrum.numbers())};
}

} // namespace telar::waves
