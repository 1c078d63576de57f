#pragma once

// A binary tree on Morton keys: a node splits at the first bit in which its keys differ.

#include <telar/codelets/blocks/laplace/pair.hpp>
#include <telar/codelets/blocks/steering.hpp>

namespace telar::laplace {

/// It is a leaf if it has at most a leaf's bodies. Siblings are neighbours, the odd one first.
/// Their numbers vary from run to run, and no result depends on them.
struct alignas(16) Node {
    std::uint32_t first, count; ///< Among the sorted bodies.
    std::uint32_t child, parent;

    TELAR_PORTABLE bool meets(Range bodies) const {
        return first < bodies.end && first + count > bodies.begin;
    }
};

/// Runs of nodes, each after the one that holds their parents.
struct Shape {
    struct Level {
        std::uint32_t first, count;
    };
    static constexpr int most_levels = 400;

    std::array<Level, most_levels> levels;
    std::uint32_t depth;
    std::uint32_t piled; ///< Whether more masses than a leaf holds lie on one point.

    std::uint32_t nodes() const { return levels[depth - 1].first + levels[depth - 1].count; }
};

/// The leading binary digits of positions, on a lattice whose planes are exact numbers.
struct Keys {
    static constexpr int first_digits = 16;
    static constexpr int later_digits = 10;
    static constexpr int most_passes = 9;

    double scale;
    Vector3 corner;

    TELAR_PORTABLE static std::uint64_t spread(double digits) {
        auto bits = static_cast<std::uint64_t>(static_cast<std::uint32_t>(digits));
        bits = (bits | bits << 16) & 0x0000ff0000ff;
        bits = (bits | bits << 8) & 0x00f00f00f00f;
        bits = (bits | bits << 4) & 0x0c30c30c30c3;
        return (bits | bits << 2) & 0x249249249249;
    }
    TELAR_PORTABLE static std::uint64_t join(const Vector3& digits) {
        return spread(digits.x) | spread(digits.y) << 1 | spread(digits.z) << 2;
    }
    TELAR_PORTABLE static Vector3 floor(const Vector3& at) {
        return {std::floor(at.x), std::floor(at.y), std::floor(at.z)};
    }
    TELAR_PORTABLE std::uint64_t first(const Vector3& at) const {
        return join(floor(scale * at) - corner);
    }
    /// The digits after those that `scale` brings before the point.
    TELAR_PORTABLE std::uint64_t later(const Vector3& at) const {
        constexpr double base = 1 << later_digits;
        return join(floor(base * scale * at) - base * floor(scale * at));
    }
};

template <class T>
struct Bounds {
    static constexpr T far = std::numeric_limits<T>::infinity();
    Vector<T> low{far, far, far};
    Vector<T> high{-far, -far, -far};

    TELAR_PORTABLE friend Bounds operator+(const Bounds& a, const Bounds& b) {
        return {
            {std::min(a.low.x, b.low.x), std::min(a.low.y, b.low.y), std::min(a.low.z, b.low.z)},
            {std::max(a.high.x, b.high.x), std::max(a.high.y, b.high.y),
             std::max(a.high.z, b.high.z)}};
    }
};

/// The first index from `begin` on whose key is at least this one.
TELAR_PORTABLE inline std::uint32_t first_key(const std::uint64_t* keys, std::uint32_t begin,
                                              std::uint32_t count, std::uint64_t key) {
    for (; count > 1; count -= count / 2) {
        begin += keys[begin + count / 2 - 1] < key ? count / 2 : 0;
    }
    return begin;
}

/// Sorts the bodies, and splits the nodes. Where more than a leaf's bodies share a key, it sorts
/// again by later digits. `nodes` has room for twice the bodies.
struct BuildTree {
    static constexpr auto name = "tree";
    static double cost(Out<std::uint32_t> order, auto...) {
        return 1000.0 * static_cast<double>(order.rows);
    }

    struct Crowds {
        std::uint32_t apart = 0, piled = 0;

        TELAR_PORTABLE friend Crowds operator+(const Crowds& a, const Crowds& b) {
            return {a.apart | b.apart, a.piled | b.piled};
        }
    };

    static Keys keys_for(const Bounds<double>& box) {
        const Vector3 half = 0.5 * box.high - 0.5 * box.low;
        // The lattice is no finer than the coordinates, so that its numbers stay finite.
        const double largest = std::max(
            {half.x, half.y, half.z, 1e-200,
             1e-20 * std::max({std::abs(box.low.x), std::abs(box.low.y), std::abs(box.low.z)})});
        const double scale = std::ldexp(1, Keys::first_digits - 2 - std::ilogb(1.001 * largest));
        return {scale, Keys::floor(scale * box.low)};
    }

    /// The bodies of the first child. If all keys are the same it is none, or `anyhow` a half.
    TELAR_PORTABLE static std::uint32_t left_of(const Node& node, const std::uint64_t* keys,
                                                bool anyhow) {
        const std::uint64_t last = keys[node.first + node.count - 1];
        std::uint64_t below = keys[node.first] ^ last;
        if (below == 0) {
            return anyhow ? node.count / 2 : 0;
        }
        unroll<6>([&](int step) { below |= below >> (1 << step); });
        return first_key(keys, node.first, node.count, last & ~(below >> 1)) - node.first;
    }

    /// Splits the leaves that are too full and whose keys differ, or with `anyhow` all of those.
    template <class Loops>
    static void split(Loops& loops, Out<Node> nodes, Shape* shape, const std::uint64_t* keys,
                      std::uint32_t leaf, bool anyhow, std::uint32_t& depth) {
        const std::uint32_t start = depth;
        const std::size_t most = nodes.rows / leaf + 1;
        for (std::size_t bound = fetch(loops, &shape->levels[depth]).first + 1; bound > 0;) {
            // Waiting for a GPU takes longer than a few empty levels.
            for (int turn = 0; turn < (Loops::threads > 1 ? 8 : 1); ++turn, ++depth) {
                share(loops, bound, 2048, [=, level = depth] TELAR_STEP(std::uint32_t index) {
                    const auto [first, count] = shape->levels[level];
                    Shape::Level& next = shape->levels[level + 1];
                    if (index == 0) {
                        next.first = first + count;
                    }
                    index += level == start ? 0 : first;
                    if (index >= first + count || nodes[index].count <= leaf ||
                        nodes[index].child != 0) {
                        return;
                    }
                    const Node node = nodes[index];
                    const std::uint32_t left = left_of(node, keys, anyhow);
                    if (left == 0) {
                        return;
                    }
                    const std::uint32_t child = first + count + claim(next.count, 2);
                    nodes[index].child = child;
                    nodes[child] = {node.first, left, 0, index};
                    nodes[child + 1] = {node.first + left, node.count - left, 0, index};
                });
                bound = std::min(2 * bound, most);
            }
            bound = fetch(loops, &shape->levels[depth]).count;
        }
    }

    template <class Loops>
    static void run(Loops& loops, Out<std::uint32_t> order, Out<Node> nodes, Out<Shape> shape,
                    Across<Mass> bodies, std::uint32_t leaf) {
        constexpr std::size_t grain = 1 << 14;
        const auto count = static_cast<std::uint32_t>(order.rows);
        const auto arrays = carve<std::uint64_t, std::uint64_t, std::uint32_t, std::byte>(
            loops, count, count, count, sort_room(loops, count));
        std::uint64_t* unsorted = std::get<0>(arrays);
        std::uint64_t* keys = std::get<1>(arrays);
        std::uint32_t* indices = std::get<2>(arrays);
        Pairs pairs{unsorted, indices, keys, order.data, count, 3 * Keys::first_digits};

        loops.each(Shape::most_levels, [=] TELAR_STEP(std::size_t level) {
            shape[0].levels[level] = {0, level == 0 ? 1U : 0U};
            if (level == 0) {
                nodes[0] = {0, count, 0, 0};
            }
        });
        Keys digits =
            keys_for(combine<Bounds<double>>(loops, count, [=] TELAR_STEP(std::size_t at) {
                return Bounds<double>{bodies.row(at)->at, bodies.row(at)->at};
            }));
        share(loops, count, grain, [=] TELAR_STEP(std::uint32_t index) {
            unsorted[index] = digits.first(bodies.row(index)->at);
            indices[index] = index;
        });
        Crowds crowds;
        std::uint32_t depth = 0;
        for (int pass = 1;; ++pass) {
            sort_pairs(loops, pairs, std::get<3>(arrays));
            crowds = combine<Crowds>(
                loops, count - std::min(count, leaf), [=] TELAR_STEP(std::size_t at) {
                    if (keys[at] != keys[at + leaf]) {
                        return Crowds{};
                    }
                    const Mass a = *bodies.row(order[at]);
                    const Mass b = *bodies.row(order[at + 1]);
                    const bool same = a.at.x == b.at.x && a.at.y == b.at.y && a.at.z == b.at.z;
                    return Crowds{same ? 0U : 1U, same && a.mass != 0 ? 1U : 0U};
                });
            const bool last = crowds.apart == 0 || pass == Keys::most_passes;
            split(loops, nodes, shape.data, keys, leaf, last, depth);
            if (last) {
                break;
            }
            share(loops, count, grain, [=] TELAR_STEP(std::uint32_t at) {
                const bool starts = at == 0 || keys[at - 1] != keys[at];
                const std::uint64_t run = starts ? at : first_key(keys, 0, at, keys[at]);
                unsorted[at] =
                    run << 3 * Keys::later_digits | digits.later(bodies.row(order[at])->at);
                indices[at] = order[at];
            });
            digits.scale *= 1 << Keys::later_digits;
            pairs.bits = 3 * Keys::later_digits + static_cast<int>(std::bit_width(count));
        }
        loops.each(1, [=] TELAR_STEP(std::size_t) {
            shape[0].depth = depth;
            shape[0].piled = crowds.piled;
        });
        release(loops);
    }
};

} // namespace telar::laplace
