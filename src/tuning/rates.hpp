#pragma once

// The built-in cost model. The engine corrects it, for each codelet, from the tasks that it times.

#include <algorithm>

namespace telar::tuning {

/// What one worker sustains.
struct Rates {
    double flops = 0;   ///< A second, in double precision.
    double bytes = 0;   ///< A second, from its own memory.
    double latency = 0; ///< Seconds that any task takes.

    double seconds(double task_flops, double task_bytes = 0) const {
        return latency + std::max(task_flops / flops, task_bytes / bytes);
    }
};

/// One core, at the vector width that the library was built for.
Rates core_rates();

/// A card with these data-sheet figures.
Rates card_rates(double peak_flops, double peak_bytes);

/// Copying so many bytes from a card to pageable memory and back.
constexpr double round_trip_seconds(double bytes) {
    return 2 * (15e-6 + bytes / 6e9);
}

/// Bytes a second between two ranks.
inline constexpr double network_bytes = 2e9;

/// Waking the CUDA driver and loading the kernels.
inline constexpr double gpu_start_seconds = 0.3;

/// The shortest piece of work that repays its task, its accumulator and their merge.
inline constexpr double shortest_piece_seconds = 250e-6;

/// The longest that work runs without reporting progress or noticing a failure.
inline constexpr double longest_slice_seconds = 0.05;
inline constexpr double longest_kernel_seconds = 0.25;

} // namespace telar::tuning
