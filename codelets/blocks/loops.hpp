#pragma once

// One body for SIMD and CUDA, as a series of loops whose steps are independent. A kernel is a
// struct with a `name`, a `cost` and
//
//   template <class Loops> static void run(Loops& loops, P...)
//
// and `Looped<Kernel>` is its codelet. `run` is host code, and reads no tile. It calls:
//
//   loops.each(count, step)                    step(index), for every index
//   loops.template lanes<V>(groups, n, step)   step(group, first), for n lanes of every group; V
//                                              holds the lanes from `first` on, and divides n
//   loops.template workspace<T>(count)         undefined memory, valid until the next such call
//
// A step is a lambda `[=] TELAR_STEP(...)`. Each loop ends before the next begins.

#include <telar/runtime/codelet.hpp>
#include <telar/runtime/crew.hpp>
#include <telar/simd/lanes.hpp>

#ifdef __CUDACC__
#define TELAR_STEP __device__
#else
#define TELAR_STEP
#endif

/// Before an inner loop whose steps each wait for memory. If the outer loop is `roomy`, a GPU's
/// thread then has several loads under way.
#ifdef __CUDA_ARCH__
#define TELAR_OVERLAP _Pragma("unroll 8")
#else
#define TELAR_OVERLAP
#endif

namespace telar {

/// For `each` and `lanes`: a GPU's thread may take 128 registers, where the compiler would spare
/// them.
inline constexpr int roomy = 4;

struct CoreLoops {
    /// The workspace that a batch should fill: it stays in the second-level cache.
    static constexpr std::size_t batch_bytes = 192 << 10;
    /// The independent steps that a loop needs to keep the device busy.
    static constexpr std::size_t threads = 1;

    template <int Blocks = 0, class Step>
    static void each(std::size_t count, Step step) {
        for (std::size_t index = 0; index < count; ++index) {
            step(index);
        }
    }

    /// All groups pass over a band of lanes before the next, so that what they share stays cached.
    template <class V, int Blocks = 0, class Step>
    [[gnu::flatten, gnu::noinline]] static void lanes(std::size_t groups, std::size_t count,
                                                      Step step, std::size_t band = 1U << 30) {
        for (std::size_t begin = 0; begin < count; begin += band) {
            const std::size_t end = std::min(count, begin + band);
            for (std::size_t group = 0; group < groups; ++group) {
                for (std::size_t first = begin; first < end; first += simd::width<V>) {
                    step(group, first);
                }
            }
        }
    }

    template <class T>
    static T* workspace(std::size_t count) {
        Buffer<Line>& lines = memory();
        if (const std::size_t needed = divide_up(count * sizeof(T), sizeof(Line));
            lines.size() < needed) {
            lines = Buffer<Line>(needed);
        }
        return reinterpret_cast<T*>(lines.data());
    }

private:
    struct alignas(64) Line {
        std::array<std::byte, 64> bytes;
    };
    static Buffer<Line>& memory() {
        thread_local Buffer<Line> lines;
        return lines;
    }
};

#ifdef __CUDACC__

namespace loops {

inline constexpr unsigned block_size = 128;

template <int Blocks, class Step>
__global__ void __launch_bounds__(block_size, Blocks)
    run_each(std::size_t count, const __grid_constant__ Step step) {
    if (const std::size_t index = std::size_t{blockIdx.x} * block_size + threadIdx.x;
        index < count) {
        step(index);
    }
}

template <int Blocks, class Step>
__global__ void __launch_bounds__(block_size, Blocks)
    run_lanes(std::size_t first_group, unsigned threads, unsigned lanes,
              const __grid_constant__ Step step) {
    if (const unsigned index = blockIdx.x * block_size + threadIdx.x; index < threads) {
        step(first_group + index / lanes, index % lanes);
    }
}

} // namespace loops

struct CardLoops {
    static constexpr std::size_t batch_bytes = 256 << 20;
    static constexpr std::size_t threads = 1 << 18;

    Gpu& gpu;

    template <int Blocks = 0, class Step>
    void each(std::size_t count, const Step& step) {
        if (count > 0) {
            loops::run_each<Blocks>
                <<<divide_up(count, loops::block_size), loops::block_size, 0, gpu.stream>>>(count,
                                                                                            step);
        }
    }

    template <class V, int Blocks = 0, class Step>
    void lanes(std::size_t groups, std::size_t count, const Step& step, std::size_t = 0) {
        // A launch counts its threads in 32 bits, where division is quick.
        const std::size_t most = (std::size_t{1} << 31) / std::max<std::size_t>(count, 1);
        for (std::size_t first = 0; first < groups && count > 0; first += most) {
            const std::size_t all = std::min(most, groups - first) * count;
            loops::run_lanes<Blocks>
                <<<divide_up(all, loops::block_size), loops::block_size, 0, gpu.stream>>>(
                    first, all, count, step);
        }
    }

    template <class T>
    T* workspace(std::size_t count) {
        return gpu.workspace<T>(count);
    }
};

#endif

/// Where a loop worked in several parts, sets `sums` to the sum of as many arrays like it.
template <class Loops, class T, Mode Access>
void add_parts(Loops& loops, View<T, Access> sums, const T* partial, int parts) {
    loops.template each<roomy>(parts > 1 ? sums.size() : 0, [=] TELAR_STEP(std::size_t index) {
        T sum{};
        TELAR_OVERLAP
        for (int part = 0; part < parts; ++part) {
            sum = sum + partial[part * sums.size() + index];
        }
        sums[index] = sum;
    });
}

template <class Kernel, class Run = decltype(&Kernel::template run<CoreLoops>)>
struct Looped;

template <class Kernel, class... P>
struct Looped<Kernel, void (*)(CoreLoops&, P...)> {
    static constexpr auto name = Kernel::name;
    static double cost(const P&... arguments) { return Kernel::cost(arguments...); }
    static void cpu(P... arguments) {
        CoreLoops loops;
        Kernel::run(loops, arguments...);
    }
    static void cuda(Gpu& gpu, P... arguments);
};

#ifdef __CUDACC__
template <class Kernel, class... P>
void Looped<Kernel, void (*)(CoreLoops&, P...)>::cuda(Gpu& gpu, P... arguments) {
    CardLoops loops{gpu};
    Kernel::run(loops, arguments...);
}

/// As GpuBodies, for kernels in both precisions.
template <template <class> class... Kernels>
using GpuLoops = GpuBodies<Looped<Kernels<float>>..., Looped<Kernels<double>>...>;
#endif

} // namespace telar
