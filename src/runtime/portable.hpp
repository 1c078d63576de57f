#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

/// Marks a function that is compiled for the CPU and, by nvcc, for the GPU too.
#ifdef __CUDACC__
#define TELAR_PORTABLE __host__ __device__
#else
#define TELAR_PORTABLE
#endif

namespace telar {

/// Calls `step(i)` for i = 0 … Count − 1, with i a compile-time constant.
template <int Count, class Step>
TELAR_PORTABLE constexpr void unroll(Step step) {
    [&]<int... Index>(std::integer_sequence<int, Index...>) {
        (step(std::integral_constant<int, Index>{}), ...);
    }(std::make_integer_sequence<int, Count>{});
}

TELAR_PORTABLE constexpr std::size_t divide_up(std::size_t count, std::size_t step) {
    return (count + step - 1) / step;
}

} // namespace telar
