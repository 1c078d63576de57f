#pragma once

// All that the core asks of CUDA. In a build without it there are no cards.

#include <telar/runtime/gpu.hpp>
#include <telar/runtime/machine.hpp>

namespace telar::detail {

/// The cards that CUDA shows to this process. It wakes the driver, and allocates nothing.
std::vector<Card> find_cards();

/// The stream of a StarPU worker that drives a card. Call it on that worker.
CUstream_st* worker_stream();

/// Throws if the body that just ran made a CUDA call that failed.
void check_launch(const char* codelet);

} // namespace telar::detail
