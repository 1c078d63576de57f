#include <telar/codelets/nbody/direct.hpp>

namespace telar::nbody {
namespace {

using simd::warp_size, simd::whole_warp;

constexpr unsigned warps_per_block = 4;
constexpr unsigned block_size = warps_per_block * warp_size;
/// The most terms of a sum before it goes to memory, in double precision.
constexpr std::size_t longest_chunk = 2048;

template <bool Depth = true, class T>
__device__ void add_to(Pull& total, const Field<T>& field, const Law& law) {
    const Pull part = law.unframed(field);
    atomicAdd(&total.pull.x, part.pull.x);
    atomicAdd(&total.pull.y, part.pull.y);
    atomicAdd(&total.pull.z, part.pull.z);
    if (Depth) {
        atomicAdd(&total.depth, part.depth);
    }
}

/// A warp's 32 columns, twice over, so that each lane can start at its own.
template <class F>
class Stage {
public:
    using Body = typename F::template Body<typename F::T>;

    __device__ void fill(const Body& body) {
        Quads quads{};
        memcpy(&quads, &body, sizeof body);
        __syncwarp();
        unroll<parts>([&](int part) {
            memory_[part][threadIdx.x % warp_size] = quads[part];
            memory_[part][threadIdx.x % warp_size + warp_size] = quads[part];
        });
        __syncwarp();
    }
    __device__ Body operator[](unsigned column) const {
        Quads quads;
        unroll<parts>([&](int part) { quads[part] = memory_[part][column]; });
        Body body;
        memcpy(&body, &quads, sizeof body);
        return body;
    }

private:
    static constexpr int parts = divide_up(sizeof(Body), sizeof(float4));
    using Quads = std::array<float4, parts>;

    float4 memory_[parts][2 * warp_size];
};

struct Side {
    const Mass* bodies;
    Pull* pulls;
    std::uint32_t count;
};

/// Reads of registers bound the kernel below, and its unrolling and these are the best of a sweep.
template <class F>
constexpr int resident_blocks = sizeof(typename F::T) == 8             ? 2
                                : sizeof(typename Stage<F>::Body) > 16 ? 3
                                                                       : 4;

/// A lane holds `Parts` rows. The columns' sums go round the warp, so that each comes back to its
/// own lane having met every row. Block (x, y) takes chunk y of the columns.
template <class F, int Parts>
__global__ void __launch_bounds__(block_size, resident_blocks<F>)
    pair_all(Side rows, Side columns, std::uint32_t first_column, std::uint32_t chunk, Law law,
             Softening<typename F::T> softening) {
    using T = typename F::T;
    constexpr std::uint32_t group = Parts * warp_size;
    __shared__ Stage<F> stages[warps_per_block];
    Stage<F>& stage = stages[threadIdx.x / warp_size];
    const unsigned lane = threadIdx.x % warp_size;
    const std::uint32_t top = (blockIdx.x * warps_per_block + threadIdx.x / warp_size) * group;
    const bool same = rows.bodies == columns.bodies;
    const std::uint32_t begin = first_column + blockIdx.y * chunk;
    const std::uint32_t end = min(columns.count, begin + chunk);
    if (top >= rows.count || (same && end <= top)) {
        return;
    }
    const auto load = [&](const Side& side, std::uint32_t index, double padding) {
        return index < side.count ? F::framed(law.framed(side.bodies[index])) : F::padding(padding);
    };
    std::array<typename Stage<F>::Body, Parts> own;
    std::array<Field<T>, Parts> sums;
    unroll<Parts>([&](int part) {
        own[part] = load(rows, top + part * warp_size + lane, 1);
        sums[part] = Field<T>::zero();
    });
    std::uint32_t column = same ? max(begin, top) : begin;
    for (; same && column < min(end, top + group); column += warp_size) {
        stage.fill(load(columns, column + lane, -1));
#pragma unroll 1
        for (unsigned turn = 0; turn < warp_size; ++turn) {
            unroll<Parts>([&](int part) {
                F::one_way(own[part], stage[turn], sums[part],
                           top + part * warp_size + lane != column + turn, softening);
            });
        }
    }
    for (; column < end; column += warp_size) {
        stage.fill(load(columns, column + lane, -1));
        Field<T> passing = Field<T>::zero();
#pragma unroll 1
        for (unsigned turn = 0; turn < warp_size; ++turn) {
            const auto other = stage[lane + turn];
            unroll<Parts>([&](int part) {
                F::mutual(F::link(own[part], other, softening), own[part].mass, other.mass,
                          sums[part], passing, softening);
            });
            const auto pass = [&](T& sum) { sum = __shfl_sync(whole_warp, sum, lane + 1); };
            pass(passing.pull.x);
            pass(passing.pull.y);
            F::axes == 3 ? pass(passing.pull.z) : void();
            F::depth ? pass(passing.depth) : void();
        }
        if (column + lane < columns.count) {
            add_to<F::depth>(columns.pulls[column + lane], passing, law);
        }
    }
    unroll<Parts>([&](int part) {
        if (const std::uint32_t row = top + part * warp_size + lane; row < rows.count) {
            add_to<F::depth>(rows.pulls[row], sums[part], law);
        }
    });
}

/// Block (x, y) takes every y-th chunk of the sources.
template <class F, int Parts>
__global__ void __launch_bounds__(block_size)
    pull_targets(Pull* pulls, const __grid_constant__ Across<Mass> bodies, Targets targets,
                 std::uint32_t sources, std::uint32_t chunk, Law law,
                 Softening<typename F::T> softening) {
    __shared__ Stage<F> stages[warps_per_block];
    Stage<F>& stage = stages[threadIdx.x / warp_size];
    const std::size_t top =
        targets.rows.begin + std::size_t{blockIdx.x} * block_size * Parts + threadIdx.x;
    std::array<typename Stage<F>::Body, Parts> own;
    std::array<std::uint32_t, Parts> self;
    unroll<Parts>([&](int part) {
        self[part] =
            targets.first + min(top + part * block_size, targets.rows.end - 1) * targets.stride;
        own[part] = F::framed(law.framed(*bodies.row(self[part])));
    });
    for (std::uint32_t begin = blockIdx.y * chunk; begin < sources; begin += gridDim.y * chunk) {
        std::array<Field<typename F::T>, Parts> sums{};
        for (std::uint32_t column = begin; column < min(sources, begin + chunk);
             column += warp_size) {
            const std::uint32_t source = column + threadIdx.x % warp_size;
            stage.fill(source < sources ? F::framed(law.framed(*bodies.row(source)))
                                        : F::padding(-1));
#pragma unroll 4
            for (unsigned turn = 0; turn < warp_size; ++turn) {
                unroll<Parts>([&](int part) {
                    F::one_way(own[part], stage[turn], sums[part], self[part] != column + turn,
                               softening);
                });
            }
        }
        unroll<Parts>([&](int part) {
            if (top + part * block_size < targets.rows.end) {
                add_to(pulls[top + part * block_size], sums[part], law);
            }
        });
    }
}

/// The columns for a block, so that there are enough blocks to fill the card many times.
std::uint32_t chunk_for(const Gpu& gpu, std::size_t row_blocks, std::size_t columns) {
    const std::size_t wanted = row_blocks * columns / (64 * gpu.multiprocessors);
    return std::clamp<std::size_t>(wanted / warp_size * warp_size, warp_size, longest_chunk);
}

constexpr std::size_t most_chunks = 65535;

template <class F>
void launch_pairs(Gpu& gpu, Side rows, Side columns, const Law& law) {
    constexpr int parts = 8;
    const std::size_t blocks = divide_up(rows.count, parts * block_size);
    const std::uint32_t chunk = chunk_for(gpu, blocks, columns.count);
    for (std::size_t first = 0; first < columns.count && blocks > 0; first += most_chunks * chunk) {
        const dim3 grid(blocks, std::min(most_chunks, divide_up(columns.count - first, chunk)));
        pair_all<F, parts><<<grid, block_size, 0, gpu.stream>>>(rows, columns, first, chunk, law,
                                                                Softening<typename F::T>(law));
    }
}

Side side(const Mass* bodies, Pull* pulls, Range range) {
    return {bodies + range.begin, pulls + range.begin, static_cast<std::uint32_t>(range.size())};
}

} // namespace

void Within::cuda(Gpu& gpu, Out<Pull> pulls, In<Mass> bodies, std::size_t count, Pairing pairing) {
    cudaMemsetAsync(pulls.data, 0, pulls.rows * sizeof(Pull), gpu.stream);
    const Side all = side(bodies.data, pulls.data, {0, count});
    with_form<true>(pairing, [&]<class F>(F) { launch_pairs<F>(gpu, all, all, pairing.law); });
}

void Between::cuda(Gpu& gpu, InOut<Pull> on_a, InOut<Pull> on_b, In<Mass> a, In<Mass> b, Range rows,
                   Range columns, Pairing pairing) {
    with_form<true>(pairing, [&]<class F>(F) {
        launch_pairs<F>(gpu, side(a.data, on_a.data, rows), side(b.data, on_b.data, columns),
                        pairing.law);
    });
}

void OneWay::cuda(Gpu& gpu, InOut<Pull> pulls, Across<Mass> bodies, Targets targets,
                  std::size_t sources, Pairing pairing) {
    constexpr int parts = 2;
    const std::size_t blocks = divide_up(targets.rows.size(), parts * block_size);
    const std::uint32_t chunk = pairing.ordered ? longest_chunk : chunk_for(gpu, blocks, sources);
    const dim3 grid(blocks, pairing.ordered ? 1 : std::min(most_chunks, divide_up(sources, chunk)));
    with_form<false>(pairing, [&]<class F>(F) {
        if (blocks > 0 && sources > 0) {
            pull_targets<F, parts><<<grid, block_size, 0, gpu.stream>>>(
                pulls.data, bodies, targets, sources, chunk, pairing.law,
                Softening<typename F::T>(pairing.law));
        }
    });
}

const GpuBodies<Within, Between, OneWay, ClearPulls, AddPulls, Sample> direct_bodies;

} // namespace telar::nbody
