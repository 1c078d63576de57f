#include "cards.hpp"

namespace telar {

// With no cards there is no GPU worker, and so nothing below `find_cards` is ever called.
std::vector<Card> detail::find_cards() {
    return {};
}

CUstream_st* detail::worker_stream() {
    return nullptr;
}

void detail::check_launch(const char*) {}

Gpu::Gpu(unsigned memory_node, CUstream_st* stream, int multiprocessors)
    : stream(stream), multiprocessors(multiprocessors), memory_node_(memory_node) {}

Gpu::~Gpu() = default;

void* Gpu::reserve(std::size_t) {
    return workspace_;
}

unsigned* Gpu::counters() {
    return counters_;
}

} // namespace telar
