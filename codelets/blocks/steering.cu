#include <telar/codelets/blocks/steering.hpp>
#include <telar/runtime/error.hpp>

#include <cub/device/device_radix_sort.cuh>

#include <string>

namespace telar {
namespace {

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        throw Error(std::string("the GPU failed: ") + cudaGetErrorString(status));
    }
}

struct Mailbox {
    Mailbox() { check(cudaMallocHost(&memory, steering::mailbox_bytes)); }
    ~Mailbox() { cudaFreeHost(memory); }

    void* memory = nullptr;
};

/// Without room it only says how much it needs.
std::size_t sort(Gpu& gpu, const Pairs& pairs, void* room, std::size_t bytes) {
    check(cub::DeviceRadixSort::SortPairs(room, bytes, pairs.keys, pairs.sorted_keys, pairs.values,
                                          pairs.sorted_values, static_cast<int>(pairs.count), 0,
                                          pairs.bits, gpu.stream));
    return bytes;
}

} // namespace

void* steering::mailbox(Gpu& gpu) {
    return gpu.resource<Mailbox>().memory;
}

void steering::wait(Gpu& gpu) {
    check(cudaGetLastError());
    check(cudaStreamSynchronize(gpu.stream));
}

std::size_t sort_room(CardLoops& loops, std::size_t count) {
    return sort(loops.gpu, {nullptr, nullptr, nullptr, nullptr, count, 64}, nullptr, 0);
}

void sort_pairs(CardLoops& loops, const Pairs& pairs, std::byte* room) {
    sort(loops.gpu, pairs, room, sort_room(loops, pairs.count));
}

} // namespace telar
