#include <telar/codelets/blocks/laplace/lists.cuh>
#include <telar/geometry/cell.hpp>
#include <telar/runtime/error.hpp>

namespace telar::laplace {
namespace {

using simd::warp_size, simd::whole_warp;

/// Sums each term over groups of 2·Step lanes. In every round a lane hands half of its terms to a
/// partner, so this takes about one shuffle a term. It returns the lane's share, and narrows
/// `places` to where that belongs.
template <int Step, class T, std::size_t Count>
__device__ auto share_of_totals(const std::array<T, Count>& sums, Run& places) {
    if constexpr (Step == 0) {
        return sums;
    } else {
        constexpr std::uint32_t half = (Count + 1) / 2;
        const bool upper = (threadIdx.x & Step) != 0;
        std::array<T, half> kept;
        unroll<half>([&](auto k) {
            const T high = half + k < Count ? sums[(half + k) % Count] : 0;
            kept[k] = (upper ? high : sums[k]) +
                      __shfl_xor_sync(whole_warp, upper ? sums[k] : high, Step);
        });
        places = upper ? Run{places.begin + half, places.end}
                       : Run{places.begin, min(places.end, places.begin + half)};
        return share_of_totals<Step / 2>(kept, places);
    }
}

/// A warp for each node, and a lane for each source.
template <class S, class T>
__global__ void __launch_bounds__(block_size, sizeof(Locals<S>) <= 160 ? 4 : 2)
    sum_far(const __grid_constant__ Walk<T> walk, std::uint32_t nodes, Locals<S>* locals) {
    const std::uint32_t index = own_warp();
    if (index >= nodes || !walk.wanted(index)) {
        return;
    }
    const Ball<T> ball = walk.tree.balls[index];
    const Listed listed = walk.listed[index];
    const std::uint32_t* sources = walk.pool + listed.first(far);
    constexpr int groups = sizeof(Locals<S>) <= 512 ? 1 : S::soft ? 3 : 2;
    std::array<T, divide_up(S::locals, warp_size)> totals{};
    Run places{};
    unroll<groups>([&](auto to) {
        Locals<S> sums{};
        unroll<groups>([&](auto from) {
            using P = Part<groups, decltype(from)::value, decltype(to)::value>;
            std::uint32_t next = own_lane() < listed.counts[far] ? sources[own_lane()] : 0;
            for (std::uint32_t at = own_lane(); at < listed.counts[far]; at += warp_size) {
                const std::uint32_t source = next;
                next = sources[min(at + warp_size, listed.counts[far] - 1)];
                add_far<S, P>(sums, walk.tree, ball, &source, T(1), walk.softening.plummer);
            }
        });
        for (std::uint32_t at = 0; ball.count > walk.scheme.leaf && at < listed.counts[partly];
             ++at) {
            const Ball<T> leaf = walk.tree.balls[walk.pool[listed.first(partly) + at]];
            for (std::uint32_t body = leaf.link + own_lane(); body < leaf.end();
                 body += warp_size) {
                add_bodies<S, T, Part<groups, 0, decltype(to)::value>>(
                    sums, walk.tree, ball, leaf, body, walk.softening.plummer);
            }
        }
        places = {0, S::locals};
        const auto share = share_of_totals<warp_size / 2>(sums, places);
        unroll<divide_up(S::locals, warp_size)>([&](int k) { totals[k] += share[k]; });
    });
    unroll<divide_up(S::locals, warp_size)>([&](int k) {
        if (places.begin + k < places.end) {
            locals[index][places.begin + k] = totals[k];
        }
    });
}

template <class S, class T>
__global__ void __launch_bounds__(block_size)
    pass_down(const __grid_constant__ Walk<T> walk, Shape::Level level, Locals<S>* locals) {
    const std::uint32_t index = level.first + blockIdx.x * block_size + threadIdx.x;
    if (index < level.first + level.count && walk.wanted(index)) {
        const std::uint32_t parent = walk.nodes[index].parent;
        const Ball<T> above = walk.tree.balls[parent];
        const Ball<T> ball = walk.tree.balls[index];
        Locals<S> own = locals[index];
        Polynomial<S>(Locals<S>(locals[parent]), above.radius)
            .pass_down(ball.centre - above.centre, ball.radius, own);
        locals[index] = own;
    }
}

/// A warp's near sources, 32 at a time, wherever their leaves end.
class NearSources {
public:
    template <class T>
    __device__ void load(const Walk<T>& walk, const std::uint32_t* leaves, std::uint32_t count) {
        std::uint32_t size = 0;
        if (own_lane() < count) {
            const Node node = walk.nodes[leaves[own_lane()]];
            size = node.count;
            shift_ = node.first;
        }
        end_ = size;
        unroll<5>([&](int round) {
            const std::uint32_t before = __shfl_up_sync(whole_warp, end_, 1 << round);
            end_ += own_lane() >= 1U << round ? before : 0;
        });
        begin_ = size == 0 ? ~0U : end_ - size;
        shift_ -= begin_;
    }
    __device__ std::uint32_t size() const { return __shfl_sync(whole_warp, end_, warp_size - 1); }

    /// The body at `first` plus the lane: its leaf is the last that begins by then.
    __device__ std::uint32_t body(std::uint32_t first) const {
        const unsigned earlier = __popc(__ballot_sync(whole_warp, begin_ < first));
        const bool here = begin_ >= first && begin_ - first < warp_size;
        const unsigned begins = __reduce_or_sync(whole_warp, here ? 1U << (begin_ - first) : 0);
        const unsigned leaf = earlier + __popc(begins << (warp_size - 1 - own_lane())) - 1;
        return __shfl_sync(whole_warp, shift_, leaf) + first + own_lane();
    }

private:
    std::uint32_t begin_ = 0, end_ = 0, shift_ = 0;
};

/// A block of one warp for each leaf. A lane has every fourth target, and every eighth source.
template <class T, bool Careful>
__global__ void __launch_bounds__(warp_size, sizeof(T) == 4 ? 20 : 8)
    sum_near(const __grid_constant__ Walk<T> walk, Field<T>* fields) {
    constexpr int teams = 4;
    constexpr int team_size = warp_size / teams;
    __shared__ simd::Quad<T> stage[warp_size];
    const Points<T>& points = walk.tree.points;
    const std::uint32_t index = walk.leaves[blockIdx.x];
    const Ball<T> leaf = walk.tree.balls[index];
    const Listed listed = walk.listed[index];
    for (std::uint32_t done = 0; leaf.link + done < leaf.end(); done += warp_size) {
        const std::uint32_t first = leaf.link + done + own_lane() / team_size;
        const std::uint32_t rows = leaf.end() - leaf.link - done;
        std::array<Vector<T>, team_size> targets;
        std::array<Field<T>, team_size> sums;
        unroll<team_size>([&](int k) {
            targets[k] = points.from(leaf.centre, first + teams * k);
            sums[k] = Field<T>::zero();
        });
        for (std::uint32_t entry = 0; entry < listed.counts[near]; entry += warp_size) {
            NearSources sources;
            sources.load(walk, walk.pool + listed.first(near) + entry, listed.counts[near] - entry);
            const std::uint32_t size = sources.size();
            Site<T> site{};
            T mass = 0;
            const auto load = [&](std::uint32_t at) {
                const std::uint32_t body = sources.body(at);
                mass = 0;
                if (at + own_lane() < size) {
                    site = points.site(body);
                    mass = points.mass(body);
                }
            };
            load(0);
            for (std::uint32_t at = 0; at < size; at += warp_size) {
                __syncwarp();
                stage[own_lane()] = {near_source(site, mass, leaf.centre)};
                __syncwarp();
                load(at + warp_size);
                std::array<simd::Quad<T>, teams> own;
                unroll<teams>(
                    [&](int k) { own[k] = stage[own_lane() % team_size + team_size * k]; });
                unroll<team_size>([&](unsigned k) {
                    if (teams * k < rows) {
                        unroll<teams>([&](int s) {
                            add_near<Careful>(sums[k], targets[k], own[s], walk.softening);
                        });
                    }
                });
            }
        }
        std::array<T, 4 * team_size> terms;
        unroll<team_size>([&](int k) {
            const auto& [pull, depth] = sums[k];
            terms[4 * k] = pull.x, terms[4 * k + 1] = pull.y, terms[4 * k + 2] = pull.z;
            terms[4 * k + 3] = depth;
        });
        Run places{0, 4 * team_size};
        const auto total = share_of_totals<team_size / 2>(terms, places);
        const std::size_t body = first + teams * (places.begin / 4);
        if (body < leaf.end() && body >= walk.bodies.begin && body < walk.bodies.end) {
            fields[body - walk.bodies.begin] =
                Field<T>{{total[0], total[1], total[2]}, total[3]} +
                own_at<Careful, T>(points, leaf, body, walk.softening);
        }
    }
}

/// A warp for each leaf, and a lane for each body; block (x, y) takes their y-th 32.
template <class S, class T>
__global__ void __launch_bounds__(block_size)
    finish(const __grid_constant__ Walk<T> walk, std::uint32_t leaves, const Locals<S>* locals,
           const Field<T>* fields, Pull* pulls) {
    if (own_warp() >= leaves) {
        return;
    }
    const std::uint32_t index = walk.leaves[own_warp()];
    const Ball<T> leaf = walk.tree.balls[index];
    const Listed listed = walk.listed[index];
    const std::size_t body = leaf.link + blockIdx.y * warp_size + own_lane();
    if (body < leaf.end() && body >= walk.bodies.begin && body < walk.bodies.end) {
        const Field<T> near = fields[body - walk.bodies.begin];
        const Field<T> rest = rest_at<S, T>(
            walk.tree, leaf, body, Polynomial<S>(Locals<S>(locals[index]), leaf.radius),
            walk.pool + listed.first(partly), listed.counts[partly], walk.softening.plummer);
        pulls[body - walk.bodies.begin] = walk.scheme.law.unframed(rest + near);
    }
}

/// What the lists have needed so far.
struct Room {
    double per_node = 200;
    std::uint32_t longest = 2048;
};

/// Makes the lists, in a workspace that also holds so many bytes for the caller. It returns those,
/// and the number of leaves.
template <class T>
std::pair<std::byte*, std::uint32_t> walk_down(Gpu& gpu, Walk<T>& walk, const Shape& shape,
                                               std::size_t bytes) {
    CardLoops loops{gpu};
    const double share = 1.0 * walk.bodies.size() / (walk.tree.points.columns - Points<T>::padding);
    const double nodes = share * shape.nodes() + 1000;
    for (Room& room = gpu.resource<Room>();;) {
        const unsigned blocks = std::max<std::size_t>(
            1, std::min(divide_up(shape.nodes(), warps_per_block),
                        std::size_t{8} * gpu.multiprocessors * 2048 / room.longest));
        walk.longest = room.longest;
        walk.pool_size = std::min(room.per_node * nodes, 4e9);
        std::byte* rest = nullptr;
        std::tie(walk.listed, walk.guesses, walk.leaves, walk.pool, walk.state, walk.scratch,
                 rest) =
            carve<Listed, Guess<T>, std::uint32_t, std::uint32_t, PoolState, std::uint32_t,
                  std::byte>(loops, shape.nodes(), shape.nodes(), shape.nodes(), walk.pool_size, 1,
                             std::size_t{4} * walk.longest * warps_per_block * blocks, bytes);
        cudaMemsetAsync(walk.state, 0, sizeof(PoolState), gpu.stream);
        const auto launch = [&](Shape::Level level, bool leaves) {
            const unsigned grid =
                std::min<std::size_t>(blocks, divide_up(level.count, warps_per_block));
            if (grid > 0) {
                make_lists<<<grid, block_size, 0, gpu.stream>>>(walk, level, leaves);
            }
        };
        for (const Shape::Level& level : std::span(shape.levels).first(shape.depth)) {
            launch(level, false);
        }
        launch({0, shape.nodes()}, true);
        const PoolState state = fetch(loops, walk.state);
        if (state.too_long != 0) {
            room.longest *= 4;
        } else if (state.used > 4e9) {
            throw Error("the tree's lists outgrow the GPU: the softening's support or the accuracy "
                        "takes in too many neighbours");
        } else if (state.used > walk.pool_size) {
            room.per_node = 1.5 * state.used / nodes;
        } else {
            return {rest, state.leaves};
        }
    }
}

template <class S, class T>
void descend(Gpu& gpu, Walk<T> walk, const Shape& shape, Pull* pulls) {
    const std::uint32_t nodes = shape.nodes();
    const std::size_t field_bytes = walk.bodies.size() * sizeof(Field<T>);
    const auto [room, leaves] =
        walk_down(gpu, walk, shape, field_bytes + nodes * sizeof(Locals<S>));
    auto* fields = reinterpret_cast<Field<T>*>(room);
    auto* locals = reinterpret_cast<Locals<S>*>(room + field_bytes);
    sum_far<S>
        <<<divide_up(nodes, warps_per_block), block_size, 0, gpu.stream>>>(walk, nodes, locals);
    for (const Shape::Level& level : std::span(shape.levels).first(shape.depth).subspan(1)) {
        if (level.count > 0) {
            pass_down<S><<<divide_up(level.count, block_size), block_size, 0, gpu.stream>>>(
                walk, level, locals);
        }
    }
    const auto near = walk.scheme.careful ? sum_near<T, true> : sum_near<T, false>;
    near<<<leaves, warp_size, 0, gpu.stream>>>(walk, fields);
    const dim3 grid(divide_up(leaves, warps_per_block), divide_up(walk.scheme.leaf, warp_size));
    finish<S><<<grid, block_size, 0, gpu.stream>>>(walk, leaves, locals, fields, pulls);
}

} // namespace

template <class T>
void Descend<T>::cuda(Gpu& gpu, Out<Pull> pulls, std::size_t first, double, In<T> points,
                      In<Ball<T>> balls, In<simd::Quad<T>> quads, In<Node> nodes, Shape shape,
                      Scheme scheme) {
    const Walk<T> walk{{{points.data, points.columns}, balls.data, quads.data, quads.columns},
                       nodes.data,
                       scheme,
                       Softening<T>(scheme.law),
                       {first, first + pulls.rows}};
    with_series<T>(scheme, [&]<class S>(S) { descend<S>(gpu, walk, shape, pulls.data); });
}

const GpuBodies<Descend<float>, Descend<double>> descend_bodies;

} // namespace telar::laplace
