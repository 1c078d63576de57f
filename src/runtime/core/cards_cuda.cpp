#include "cards.hpp"

#include <telar/runtime/error.hpp>

#include <cuda_runtime_api.h>
#include <fmt/core.h>
#include <starpu.h>

#include <bit>

namespace telar {
namespace {

Card describe(int index) {
    cudaDeviceProp properties{};
    cudaGetDeviceProperties(&properties, index);
    const auto attribute = [&](cudaDeviceAttr which) -> double {
        int value = 0;
        cudaDeviceGetAttribute(&value, which, index);
        return value;
    };
    const double single_lanes = properties.major == 8 && properties.minor == 0 ? 64 : 128;
    const double peak_flops = 2e3 * attribute(cudaDevAttrClockRate) * single_lanes *
                              properties.multiProcessorCount /
                              attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio);
    const double peak_bytes =
        2e3 * attribute(cudaDevAttrMemoryClockRate) * properties.memoryBusWidth / 8;
    return {index,
            properties.name,
            fmt::format("{:08x}:{:02x}:{:02x}.0", properties.pciDomainID, properties.pciBusID,
                        properties.pciDeviceID),
            properties.totalGlobalMem,
            properties.multiProcessorCount,
            peak_flops,
            tuning::card_rates(peak_flops, peak_bytes)};
}

void* allocate(unsigned memory_node, std::size_t bytes) {
    std::uintptr_t address = starpu_malloc_on_node(memory_node, bytes);
    if (address == 0) {
        starpu_memchunk_tidy(memory_node);
        address = starpu_malloc_on_node(memory_node, bytes);
    }
    if (address == 0) {
        throw Error(fmt::format("the GPU has no room for a workspace of {} bytes", bytes));
    }
    return std::bit_cast<void*>(address);
}

void deallocate(unsigned memory_node, void* memory, std::size_t bytes) {
    if (memory) {
        starpu_free_on_node(memory_node, std::bit_cast<std::uintptr_t>(memory), bytes);
    }
}

} // namespace

Gpu::Gpu(unsigned memory_node, CUstream_st* stream, int multiprocessors)
    : stream(stream), multiprocessors(multiprocessors), memory_node_(memory_node) {}

Gpu::~Gpu() {
    deallocate(memory_node_, workspace_, workspace_bytes_);
    deallocate(memory_node_, counters_, counter_count * sizeof(unsigned));
}

void* Gpu::reserve(std::size_t bytes) {
    if (bytes > workspace_bytes_) {
        cudaStreamSynchronize(stream);
        deallocate(memory_node_, std::exchange(workspace_, nullptr),
                   std::exchange(workspace_bytes_, 0));
        workspace_ = allocate(memory_node_, std::bit_ceil(bytes));
        workspace_bytes_ = std::bit_ceil(bytes);
    }
    return workspace_;
}

unsigned* Gpu::counters() {
    if (!counters_) {
        counters_ =
            static_cast<unsigned*>(allocate(memory_node_, counter_count * sizeof(unsigned)));
        cudaMemsetAsync(counters_, 0, counter_count * sizeof(unsigned), stream);
    }
    return counters_;
}

std::vector<Card> detail::find_cards() {
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess) {
        return {};
    }
    std::vector<Card> cards(std::min(count, STARPU_MAXCUDADEVS));
    for (int index = 0; Card & card : cards) {
        card = describe(index++);
    }
    return cards;
}

CUstream_st* detail::worker_stream() {
    return starpu_cuda_get_local_stream();
}

void detail::check_launch(const char* codelet) {
    if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
        throw Error(fmt::format("{} failed on the GPU: {}", codelet, cudaGetErrorString(error)));
    }
}

} // namespace telar
