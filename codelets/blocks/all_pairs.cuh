#pragma once

#include <telar/codelets/blocks/all_pairs.hpp>
#include <telar/runtime/codelet.hpp>
#include <telar/simd/pack.hpp>

#include <algorithm>

namespace telar {
namespace all_pairs {

/// Two targets a thread halve the reads of shared memory for each multiply-add.
using GpuLanes = simd::Pack<double, 2>;

inline constexpr int warp_size = 32;
inline constexpr std::size_t most_partial_bytes = 256 << 20;

template <class Pair>
inline constexpr int gpu_block = sizeof(typename Pair::Prepared) * 32 <= 48 << 10 ? 32 : 16;

/// The threads that should fit on a multiprocessor, which sets their registers: 168 or 128. A pair
/// function with much to prepare has much to hold, and loses more by spills than by fewer warps.
template <class Pair>
inline constexpr int resident_threads = sizeof(typename Pair::Prepared) > 1024 ? 384 : 512;

/// Block (x, y) sums chunk y of the sources for its targets, into layer y of `partials`.
template <class Pair>
__global__ void __launch_bounds__(resident_threads<Pair>, 1)
    add_chunk(Pair pair, const typename Pair::Target* targets, std::size_t rows,
              const typename Pair::Source* sources, std::size_t columns, std::size_t chunk,
              double* partials) {
    using Prepared = typename Pair::Prepared;
    __shared__ alignas(Prepared) std::byte memory[gpu_block<Pair> * sizeof(Prepared)];
    auto* prepared = reinterpret_cast<Prepared*>(memory);
    // A warp holds neighbouring targets, which tend to want the same form.
    const unsigned lane = threadIdx.x % warp_size;
    const std::size_t warp_row =
        (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x - lane) * GpuLanes::parts;
    const auto row = [&](int part) { return warp_row + part * warp_size + lane; };

    std::array<GpuLanes, std::tuple_size_v<typename Pair::Target>> target;
    unroll<target.size()>([&](auto axis) {
        target[axis] =
            GpuLanes::of([&](int part) { return targets[min(row(part), rows - 1)][axis]; });
    });
    std::array<GpuLanes, Pair::outputs> sum;
    unroll<Pair::outputs>([&](auto output) { sum[output] = 0.0; });

    const std::size_t end = min(columns, (blockIdx.y + 1) * chunk);
    for (std::size_t first = blockIdx.y * chunk; first < end; first += gpu_block<Pair>) {
        const int count = static_cast<int>(min(std::size_t{gpu_block<Pair>}, end - first));
        __syncthreads();
        if (threadIdx.x < count) {
            pair.prepare(sources[first + threadIdx.x], prepared[threadIdx.x]);
        }
        __syncthreads();
        if (warp_row < rows) {
            pair.add(prepared, count, target, sum);
        }
    }
    unroll<GpuLanes::parts>([&](auto part) {
        if (row(part) < rows) {
            unroll<Pair::outputs>([&](auto output) {
                partials[(blockIdx.y * rows + row(part)) * Pair::outputs + output] =
                    sum[output].part[part];
            });
        }
    });
}

/// Adds the layers in their order, which atomics would not keep.
static __global__ void add_layers(double* sums, std::size_t size, const double* partials,
                                  std::size_t layers) {
    const std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (index < size) {
        double sum = 0;
        for (std::size_t layer = 0; layer < layers; ++layer) {
            sum += partials[layer * size + index];
        }
        sums[index] += sum;
    }
}

} // namespace all_pairs

template <class Pair>
void AllPairs<Pair>::cuda(Gpu& gpu, Piece piece, Sum<double> sums, Targets targets, Sources sources,
                          Pair pair, Launch launch) {
    using namespace all_pairs;
    const std::size_t rows = piece.rows.size();
    const std::size_t columns = piece.columns.size();
    const std::size_t row_blocks = divide_up(rows, launch.threads * GpuLanes::parts);
    // Blocks differ in cost, so it takes many waves of them to keep the last one short.
    const std::size_t blocks =
        launch.blocks > 0 ? launch.blocks : gpu.multiprocessors * 16384 / launch.threads;
    const std::size_t wanted = std::min(
        {divide_up(blocks, row_blocks),
         divide_up(most_partial_bytes / 2, sums.size() * sizeof(double)), std::size_t{4096}});
    const std::size_t chunk =
        divide_up(divide_up(columns, wanted), gpu_block<Pair>) * gpu_block<Pair>;
    const std::size_t layers = divide_up(columns, chunk);

    double* partials = gpu.workspace<double>(layers * sums.size());
    add_chunk<<<dim3(row_blocks, layers), launch.threads, 0, gpu.stream>>>(
        pair, targets.data + piece.rows.begin, rows, sources.data + piece.columns.begin, columns,
        chunk, partials);
    add_layers<<<divide_up(sums.size(), 128), 128, 0, gpu.stream>>>(sums.data, sums.size(),
                                                                    partials, layers);
}

} // namespace telar
