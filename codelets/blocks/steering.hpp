#pragma once

// More loops for the kernels of loops.hpp, where one task holds a whole stage whose course depends
// on its data, such as building a tree. On a core they are shared with the idle cores. On a GPU the
// two that return a result wait for the stream.
//
//   share(loops, count, grain, step)   step(index), for every index; a core takes `grain` at a time
//   combine<R>(loops, count, term)     the sum of term(index), in an order that the count fixes
//   carve<T...>(loops, counts...)      undefined arrays, until the next such call or
//   `release(loops)` fetch(loops, pointer)              what it points to sort_pairs(loops, pairs,
//   room)     a stable sort, with `sort_room(loops, count)` bytes of room

#include <telar/codelets/blocks/loops.hpp>
#include <telar/runtime/crew.hpp>

#include <atomic>
#include <numeric>

namespace telar {

/// Adds to a counter that steps share, and returns what it was.
TELAR_PORTABLE inline std::uint32_t claim(std::uint32_t& counter, std::uint32_t count) {
#ifdef __CUDA_ARCH__
    return atomicAdd(&counter, count);
#else
    return std::atomic_ref(counter).fetch_add(count, std::memory_order_relaxed);
#endif
}

/// Keys of so many bits, and the values that go with them.
struct Pairs {
    const std::uint64_t* keys;
    const std::uint32_t* values;
    std::uint64_t* sorted_keys;
    std::uint32_t* sorted_values;
    std::size_t count;
    int bits;
};

template <class Step>
void share(CoreLoops&, std::size_t count, std::size_t grain, Step step) {
    Crew::of_this_task().share(count, grain, [&](Range range) {
        const Step own = step;
        for (std::size_t index = range.begin; index < range.end; ++index) {
            own(index);
        }
    });
}

template <class R, class Term>
R combine(CoreLoops&, std::size_t count, Term term) {
    constexpr std::size_t grain = 1 << 15;
    std::vector<R> parts(divide_up(count, grain));
    Crew::of_this_task().share(count, grain, [&](Range range) {
        R sum{};
        for (std::size_t index = range.begin; index < range.end; ++index) {
            sum = sum + term(index);
        }
        parts[range.begin / grain] = sum;
    });
    return std::accumulate(parts.begin(), parts.end(), R{});
}

template <class T>
T fetch(CoreLoops&, const T* value) {
    return *value;
}

/// Not the core's workspace: every core would come to keep memory for all the bodies.
std::byte* take_room(CoreLoops& loops, std::size_t bytes);
void release(CoreLoops& loops);

std::size_t sort_room(CoreLoops& loops, std::size_t count);
void sort_pairs(CoreLoops& loops, const Pairs& pairs, std::byte* room);

#ifdef __CUDACC__

namespace steering {

inline constexpr std::size_t mailbox_bytes = 64 << 10;
inline constexpr unsigned block_size = 256;
inline constexpr std::size_t most_blocks = 512;

/// The host's memory that kernels can write.
void* mailbox(Gpu& gpu);
/// Throws Error if the stream has failed.
void wait(Gpu& gpu);

template <class R, class Term>
__global__ void __launch_bounds__(block_size)
    run_combine(std::size_t count, const __grid_constant__ Term term, R* parts) {
    __shared__ alignas(R) std::byte memory[block_size * sizeof(R)];
    R* sums = reinterpret_cast<R*>(memory);
    R sum{};
    for (std::size_t index = blockIdx.x * block_size + threadIdx.x; index < count;
         index += gridDim.x * block_size) {
        sum = sum + term(index);
    }
    for (unsigned half = block_size / 2; half > 0; half /= 2) {
        if (threadIdx.x < 2 * half) {
            sums[threadIdx.x] = sum;
        }
        __syncthreads();
        if (threadIdx.x < half) {
            sum = sum + sums[threadIdx.x + half];
        }
    }
    if (threadIdx.x == 0) {
        parts[blockIdx.x] = sum;
    }
}

} // namespace steering

template <class Step>
void share(CardLoops& loops, std::size_t count, std::size_t, const Step& step) {
    loops.each(count, step);
}

template <class R, class Term>
R combine(CardLoops& loops, std::size_t count, const Term& term) {
    using namespace steering;
    static_assert(sizeof(R) * most_blocks <= mailbox_bytes);
    const auto blocks = std::clamp<std::size_t>(divide_up(count, 4 * block_size), 1, most_blocks);
    R* parts = static_cast<R*>(mailbox(loops.gpu));
    run_combine<<<blocks, block_size, 0, loops.gpu.stream>>>(count, term, parts);
    wait(loops.gpu);
    return std::accumulate(parts, parts + blocks, R{});
}

template <class T>
T fetch(CardLoops& loops, const T* value) {
    static_assert(sizeof(T) <= steering::mailbox_bytes);
    void* copy = steering::mailbox(loops.gpu);
    cudaMemcpyAsync(copy, value, sizeof(T), cudaMemcpyDeviceToHost, loops.gpu.stream);
    steering::wait(loops.gpu);
    return *static_cast<T*>(copy);
}

inline std::byte* take_room(CardLoops& loops, std::size_t bytes) {
    return loops.workspace<std::byte>(bytes);
}
inline void release(CardLoops&) {}

std::size_t sort_room(CardLoops& loops, std::size_t count);
void sort_pairs(CardLoops& loops, const Pairs& pairs, std::byte* room);

#endif

template <class... T, class Loops>
std::tuple<T*...> carve(Loops& loops, std::conditional_t<true, std::size_t, T>... counts) {
    const auto rounded = [](std::size_t bytes) { return 256 * divide_up(bytes, 256); };
    std::byte* next = take_room(loops, (rounded(counts * sizeof(T)) + ...));
    return {reinterpret_cast<T*>(std::exchange(next, next + rounded(counts * sizeof(T))))...};
}

} // namespace telar
