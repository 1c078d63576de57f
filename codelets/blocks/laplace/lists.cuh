#pragma once

// A GPU's walk: a warp sorts one node's sources into lists, which it leaves in a pool.

#include <telar/codelets/blocks/laplace/descend.hpp>

namespace telar::laplace {

inline constexpr unsigned warps_per_block = 4;
inline constexpr unsigned block_size = warps_per_block * simd::warp_size;

__device__ inline unsigned own_lane() {
    return threadIdx.x % simd::warp_size;
}
__device__ inline unsigned own_warp() {
    return blockIdx.x * warps_per_block + threadIdx.x / simd::warp_size;
}

/// A node's `far`, `near` and `partly` sources lie end to end in the pool.
struct alignas(16) Listed {
    std::uint32_t begin;
    std::array<std::uint32_t, 3> counts;

    __device__ std::uint32_t first(Verdict list) const {
        return begin + (list > far ? counts[far] : 0) + (list > near ? counts[near] : 0);
    }
};

struct PoolState {
    unsigned long long used;
    std::uint32_t leaves;
    unsigned too_long; ///< Whether a list has outgrown its warp's scratch.
};

template <class T>
struct Walk {
    Tree<T> tree;
    const Node* nodes;
    Scheme scheme;
    Softening<T> softening;
    Range bodies;
    Listed* listed{};
    Guess<T>* guesses{};
    std::uint32_t* leaves{}; ///< Those that hold any of the bodies, in no order.
    std::uint32_t* pool{};
    std::size_t pool_size{};
    PoolState* state{};
    std::uint32_t* scratch{}; ///< Four lists of `longest` for each warp.
    std::uint32_t longest{};

    /// Where the share is the whole, this spares a wait for memory.
    __device__ bool wanted(std::uint32_t index) const {
        return bodies.size() == tree.points.columns - Points<T>::padding ||
               nodes[index].meets(bodies);
    }

    __device__ void sort_sources(std::uint32_t index, std::uint32_t parent) const {
        const unsigned lane = own_lane();
        std::uint32_t* lists = scratch + std::size_t{4} * longest * own_warp();
        const Listed above = index == 0 ? Listed{} : listed[parent];
        const Guess<T> guess = index == 0 ? Guess<T>{} : guesses[parent];
        Judge<T> judge(tree, scheme, tree.balls[index], guess);
        const std::uint32_t* inherited = pool + above.first(near);
        std::uint32_t left = above.counts[near];
        std::array<std::uint32_t, 4> counts{0, 0, 0, index == 0 ? 0U : 1U};
        lists[open * longest] = ((index - 1) ^ 1) + 1;
        bool fits = true;
        while (counts[open] + left > 0 && fits) {
            __syncwarp();
            const std::uint32_t fresh = min(left, simd::warp_size);
            const std::uint32_t opened = min(counts[open], simd::warp_size - fresh);
            left -= fresh;
            counts[open] -= opened;
            Verdict verdict = nothing;
            std::uint32_t source = 0;

            if (lane < fresh + opened) {
                source = lane < fresh ? inherited[lane]
                                      : lists[open * longest + counts[open] + lane - fresh];
                const auto ruling = judge(&source, true);
                verdict = ruling.far ? far : ruling.near ? near : ruling.open ? open : nothing;
                verdict = ruling.doubtful && judge.serves_partly(source) ? partly : verdict;
            }
            inherited += fresh;
            __syncwarp();
            std::uint32_t place = 0;
            unroll<4>([&](auto list) {
                constexpr int each = list() == open ? 2 : 1;
                const unsigned mask = __ballot_sync(simd::whole_warp, verdict == list());
                if (verdict == list()) {
                    place =
                        list * longest + counts[list] + each * __popc(mask & ((1U << lane) - 1));
                }
                counts[list] += each * __popc(mask);
                fits &= counts[list] + 2 * simd::warp_size <= longest;
            });
            if (verdict == open) {
                lists[place] = tree.balls[source].link;
                lists[place + 1] = tree.balls[source].link + 1;
            } else if (verdict != nothing) {
                lists[place] = source;
            }
        }
        if (tree.balls[index].count > scheme.leaf) {
            guesses[index] = judge.guess();
        } else if (lane == 0) {
            leaves[claim(state->leaves, 1)] = index;
        }
        publish(index, lists, {0, {counts[far], counts[near], counts[partly]}}, fits);
    }

private:
    /// What does not fit is left empty, for the host to try again.
    __device__ void publish(std::uint32_t index, const std::uint32_t* lists, Listed own,
                            bool fits) const {
        const std::uint32_t all = own.first(partly) + own.counts[partly];
        unsigned long long begin = own_lane() == 0 ? atomicAdd(&state->used, 1ULL * all) : 0;
        begin = __shfl_sync(simd::whole_warp, begin, 0);
        own.begin = begin;
        if (!fits) {
            state->too_long = 1;
        }
        own = fits && begin + all <= pool_size ? own : Listed{};
        listed[index] = own;
        __syncwarp();
        unroll<3>([&](auto list) {
            for (std::uint32_t at = own_lane(); at < own.counts[list]; at += simd::warp_size) {
                pool[own.first(Verdict(list())) + at] = lists[list * longest + at];
            }
        });
        __syncwarp();
    }
};

/// No node waits for a leaf, so all of them come last, when they fill the card.
template <class T>
__global__ void __launch_bounds__(block_size, sizeof(T) == 4 ? 8 : 4)
    make_lists(const __grid_constant__ Walk<T> walk, Shape::Level level, bool leaves) {
    for (std::uint32_t index = level.first + own_warp(); index < level.first + level.count;
         index += gridDim.x * warps_per_block) {
        const Node node = walk.nodes[index];
        if ((node.count <= walk.scheme.leaf) == leaves && node.meets(walk.bodies)) {
            walk.sort_sources(index, node.parent);
        }
    }
}

} // namespace telar::laplace
