#pragma once

#include <telar/runtime/gpu.hpp>
#include <telar/runtime/portable.hpp>

#include <array>
#include <cassert>
#include <numeric>

namespace telar {

/// The threads that share a portable body: one on a core, a whole grid on a GPU. They all run the
/// body, so it writes only inside these loops. Index i goes to the same thread in every loop, and
/// there is no barrier between loops.
class Team {
public:
    static constexpr int block_size = 256;
    static constexpr int most_blocks = 1024;
    static constexpr int most_sums = Gpu::counter_count;

    Team() = default;
    explicit Team(Gpu& gpu)
        : partials_(gpu.workspace<double>(std::size_t{most_sums} * most_blocks)),
          arrivals_(gpu.counters()) {}

    /// Calls `step(i)` for every i below `count`.
    template <class Step>
    TELAR_PORTABLE void for_each(std::size_t count, Step step) const {
#ifdef __CUDA_ARCH__
        for (std::size_t i = blockIdx.x * block_size + threadIdx.x; i < count;
             i += gridDim.x * block_size) {
            step(i);
        }
#else
        for (std::size_t i = 0; i < count; ++i) {
            step(i);
        }
#endif
    }

    /// Sets `result` to the sum of `term(i)`, added in an order that depends on the sizes alone.
    /// Later tasks see the result; this body does not. A body may hold `most_sums` sums.
    template <class Term>
    TELAR_PORTABLE void sum(std::size_t count, double& result, Term term) {
        assert(sums_ < most_sums);
#ifdef __CUDA_ARCH__
        double own = 0;
        for_each(count, [&](std::size_t i) { own += term(i); });
        sum_over_grid(own, result);
#else
        constexpr std::size_t chains = 16; // independent, so that they fill the SIMD units
        std::array<double, chains> own{};
        std::size_t i = 0;
        for (; i + chains <= count; i += chains) {
            for (std::size_t chain = 0; chain < chains; ++chain) {
                own[chain] += term(i + chain);
            }
        }
        for (; i < count; ++i) {
            own[0] += term(i);
        }
        result = std::accumulate(own.begin(), own.end(), 0.0);
#endif
        ++sums_;
    }

private:
#ifdef __CUDACC__
    /// Thread 0 gets the sum.
    __device__ static double sum_over_block(double value) {
        __shared__ double shared[block_size];
        shared[threadIdx.x] = value;
        for (unsigned half = block_size / 2; half > 0; half /= 2) {
            __syncthreads();
            if (threadIdx.x < half) {
                value += shared[threadIdx.x + half];
                shared[threadIdx.x] = value;
            }
        }
        __syncthreads();
        return value;
    }

    /// The block that arrives last adds up what all blocks left, in their order.
    __device__ void sum_over_grid(double value, double& result) const {
        volatile double* partials = partials_ + sums_ * most_blocks;
        value = sum_over_block(value);
        bool last = false;
        if (threadIdx.x == 0) {
            partials[blockIdx.x] = value;
            __threadfence();
            last = atomicInc(arrivals_ + sums_, gridDim.x - 1) == gridDim.x - 1;
        }
        if (__syncthreads_or(last)) {
            value = 0;
            for (unsigned block = threadIdx.x; block < gridDim.x; block += block_size) {
                value += partials[block];
            }
            value = sum_over_block(value);
            if (threadIdx.x == 0) {
                result = value;
            }
        }
    }
#endif

    double* partials_ = nullptr;
    unsigned* arrivals_ = nullptr;
    int sums_ = 0;
};

} // namespace telar
