#pragma once

#include <telar/runtime/tiled.hpp>

namespace telar {

/// How finely to cut the stages of an algorithm that keeps its data on one kind of device: a GPU
/// gets a stage whole, and a core a few pieces of it. All ranks get the same answers.
struct Grain {
    Grain() = default;
    /// Collective.
    explicit Grain(Runtime& runtime);

    /// The rows of a tile, for an array of so many bytes whose stage costs so much. There are never
    /// more tiles than an Across spans.
    std::size_t tile_rows(std::size_t rows, double flops, double bytes) const;

    /// An undefined array in tiles of so many rows, on the grain's ranks.
    template <class T>
    Tiled<T> tiled(Runtime& runtime, std::size_t rows, std::size_t tile_rows,
                   std::size_t columns) const {
        return {runtime, rows, tile_rows, columns, {first_rank, static_cast<int>(ranks)}};
    }

    /// For one of so many independent jobs: a rank of its own, if there are jobs enough for all.
    Grain for_job(std::size_t job, std::size_t jobs) const;
    /// The same ranks, with their cores alone.
    Grain on_cores() const;
    Hints hints(int priority = 0) const { return {priority, gpus > 0 ? Where::gpu : Where::cpu}; }

    /// The same for a task of so many bytes, which a card may be too small for.
    Hints hints_for(double bytes) const {
        return 3.1 * bytes < static_cast<double>(card_bytes) ? hints() : on_cores().hints();
    }
    /// The forecast for tasks that all workers share, and set-up that each rank does on its cores.
    double seconds(double flops, double host_flops = 0) const;

    int first_rank = 0;
    std::size_t ranks = 1;
    // Of the rank that has the least.
    std::size_t cpus = 1;
    std::size_t gpus = 0;
    std::size_t host_bytes = 0;
    std::size_t card_bytes = 0; ///< Of one GPU.
};

} // namespace telar
