#pragma once

// What the walk reads of a tree, and the pass that makes it from the leaves up.

#include <telar/codelets/blocks/laplace/shift.hpp>
#include <telar/codelets/blocks/laplace/tree.hpp>

namespace telar::laplace {

struct Scheme {
    Law law;
    int order = 5;
    std::uint32_t leaf = 32;
    double error = 1e-3; ///< Of one interaction, over the acceleration where it acts.
    double angle = 0.9;  ///< The most that two radii may be of their distance.
    /// Whether near sources may be inside the spline, or lie on a target in another leaf.
    bool careful = false;

    bool soft() const { return law.plummer > 0; }
};

/// The orders that are compiled, for each precision and for Plummer softening.
template <class T, bool Soft>
using Orders = std::conditional_t<
    sizeof(T) == 4,
    std::conditional_t<Soft, std::integer_sequence<int, 3, 5>, std::integer_sequence<int, 3, 5, 7>>,
    std::conditional_t<Soft, std::integer_sequence<int, 7>, std::integer_sequence<int, 9>>>;

/// Calls `use(series)` with the scheme's.
template <class T, class Use>
void with_series(const Scheme& scheme, Use use) {
    const auto among = [&]<bool Soft, int... Order>(std::bool_constant<Soft>,
                                                    std::integer_sequence<int, Order...>) {
        ((scheme.soft() == Soft && scheme.order == Order ? use(Series<T, Order, Soft>{}) : void()),
         ...);
    };
    among(std::false_type{}, Orders<T, false>{});
    among(std::true_type{}, Orders<T, true>{});
}

/// No radius is less, so that lengths can be divided by it.
template <class T>
inline constexpr T least_radius = sizeof(T) == 4 ? 1e-18 : 1e-150;

template <class T>
struct alignas(16) Ball {
    Vector<T> centre;
    T radius;
    T weight;           ///< Σ |m|.
    T spread;           ///< The mean distance of that from the centre, by the power of the order.
    T count;            ///< Of its bodies; exact for a leaf.
    std::uint32_t link; ///< A leaf's first body, or the first child.

    /// After a leaf's last body.
    TELAR_PORTABLE std::uint32_t end() const { return link + static_cast<std::uint32_t>(count); }
};

/// The sorted bodies in the Law's frame: a row for each part of a Site, and one of masses.
template <class T>
struct Points {
    static constexpr std::size_t rows = 7;
    static constexpr std::size_t padding = 32; ///< Columns past the last body, for whole vectors.

    const T* data;
    std::size_t columns;

    template <class V>
    TELAR_PORTABLE V number(std::size_t row, std::uint32_t body) const {
        if constexpr (std::is_arithmetic_v<V>) {
            return data[row * columns + body];
        } else {
            return simd::load<V>(data + row * columns + body);
        }
    }
    template <class V = T>
    TELAR_PORTABLE Site<V> site(std::uint32_t body) const {
        return {{number<V>(0, body), number<V>(1, body), number<V>(2, body)},
                {number<V>(3, body), number<V>(4, body), number<V>(5, body)}};
    }
    template <class V = T>
    TELAR_PORTABLE Vector<V> from(const Vector<T>& centre, std::uint32_t body) const {
        Site<V> at = site<V>(body);
        return (at.high - centre.template as<V>()) + at.low;
    }
    template <class V = T>
    TELAR_PORTABLE V mass(std::uint32_t body) const {
        return number<V>(6, body);
    }
};

template <class T>
struct Tree {
    Points<T> points;
    const Ball<T>* balls;
    const simd::Quad<T>* quads; ///< A row for each four moments, and a column for each node.
    std::size_t columns;

    /// The first or the second four numbers of a Ball. Lane l has those of the node `nodes[l]`.
    template <class V>
    TELAR_PORTABLE auto ball(const std::uint32_t* nodes, int half) const {
        static_assert(sizeof(Ball<T>) == 2 * sizeof(simd::Quad<T>));
        return simd::gather<V, 2>(reinterpret_cast<const simd::Quad<T>*>(balls) + half, nodes);
    }
    template <class S, class V = T>
    TELAR_PORTABLE auto moments(const std::uint32_t* nodes) const {
        std::array<V, 4 * S::quads> moments;
        unroll<S::quads>([&](auto row) {
            const auto put = [&](const auto& quad) {
                unroll<4>([&](auto k) { moments[4 * row + k] = quad[k]; });
            };
            if constexpr (std::is_arithmetic_v<V>) {
                put(simd::Quad<T>(quads[row * columns + *nodes]));
            } else {
                put(simd::gather<V>(quads + row * columns, nodes));
            }
        });
        return moments;
    }
};

/// Makes one node's ball and moments, from its bodies or from its children.
template <class S>
struct Summarise {
    using T = typename S::T;

    Tree<T> tree;
    Ball<T>* balls;
    simd::Quad<T>* quads;
    Bounds<T>* boxes;
    const Node* nodes;

    TELAR_PORTABLE static T raised(T base) {
        T power = base;
        unroll<S::order - 1>([&](int) { power *= base; });
        return power;
    }

    [[gnu::flatten]] TELAR_PORTABLE void leaf(std::uint32_t index) const {
        const Node node = nodes[index];
        const std::uint32_t end = node.first + node.count;
        Bounds<T> box;
        for (std::uint32_t body = node.first; body < end; ++body) {
            box = box + Bounds<T>{tree.points.site(body).high, tree.points.site(body).high};
        }
        Ball<T> ball{T(0.5) * (box.low + box.high), 0, 0, 0, T(node.count), node.first};
        for (std::uint32_t body = node.first; body < end; ++body) {
            Vector<T> offset = tree.points.from(ball.centre, body);
            ball.radius = std::max(ball.radius, dot(offset, offset));
        }
        ball.radius = std::sqrt(ball.radius) + least_radius<T>;
        Moments<S> moments;
        for (std::uint32_t body = node.first; body < end; ++body) {
            Vector<T> back = -1 / ball.radius * tree.points.from(ball.centre, body);
            const T mass = tree.points.mass(body);
            moments.add(mass, back);
            ball.weight += std::abs(mass);
            ball.spread += std::abs(mass) * raised(std::sqrt(dot(back, back)));
        }
        store(index, box, ball, moments);
    }

    [[gnu::flatten]] TELAR_PORTABLE void parent(std::uint32_t index) const {
        const Node node = nodes[index];
        const Bounds<T> box = boxes[node.child] + boxes[node.child + 1];
        Ball<T> ball{T(0.5) * (box.low + box.high), 0, 0, 0, T(node.count), node.child};
        for (const std::uint32_t child : {node.child, node.child + 1}) {
            Vector<T> offset = balls[child].centre - ball.centre;
            ball.radius =
                std::max(ball.radius, std::sqrt(dot(offset, offset)) + balls[child].radius);
        }
        // The box leaves out the low parts of the positions.
        Vector<T> side = box.high - box.low;
        const T rounding =
            2 * std::numeric_limits<T>::epsilon() * std::sqrt(dot(ball.centre, ball.centre));
        ball.radius =
            std::min(ball.radius, std::sqrt(dot(side, side)) / 2 + rounding + least_radius<T>);
        Moments<S> moments;
        for (std::uint32_t child = node.child; child < node.child + 2; ++child) {
            Ball<T> part = balls[child];
            Vector<T> back = 1 / ball.radius * (ball.centre - part.centre);
            moments.add(tree.template moments<S>(&child), back, part.radius / ball.radius);
            const T apart = std::sqrt(dot(back, back));
            const T own = part.spread / ball.radius;
            ball.weight += part.weight;
            ball.spread +=
                part.weight * raised(std::sqrt(apart * apart + own * own + apart * own / 2));
        }
        store(index, box, ball, moments);
    }

private:
    TELAR_PORTABLE void store(std::uint32_t index, const Bounds<T>& box, Ball<T> ball,
                              Moments<S>& moments) const {
        const T mean = ball.spread < ball.weight ? ball.spread / ball.weight : 1;
        ball.spread = ball.radius * std::pow(mean, T(1) / S::order);
        boxes[index] = box;
        balls[index] = ball;
        auto kept = moments.finish();
        unroll<S::quads>([&](int row) {
            quads[row * tree.columns + index] = {
                {kept[4 * row], kept[4 * row + 1], kept[4 * row + 2], kept[4 * row + 3]}};
        });
    }
};

template <class T>
struct Ascend {
    static constexpr auto name = "ascend";
    static double cost(Out<T> points, auto...) {
        return 1500.0 * static_cast<double>(points.columns);
    }

    template <class Loops, class S>
    static void climb(Loops& loops, Summarise<S> summarise, const Shape& shape,
                      std::uint32_t leaf) {
        share(loops, shape.nodes(), 512, [=] TELAR_STEP(std::uint32_t index) {
            if (summarise.nodes[index].count <= leaf) {
                summarise.leaf(index);
            }
        });
        for (std::uint32_t level = shape.depth; level-- > 0;) {
            const std::uint32_t first = shape.levels[level].first;
            share(loops, shape.levels[level].count, 256, [=] TELAR_STEP(std::uint32_t index) {
                if (summarise.nodes[first + index].count > leaf) {
                    summarise.parent(first + index);
                }
            });
        }
    }

    /// `places` says where each body is among the sorted ones.
    template <class Loops>
    static void run(Loops& loops, Out<T> points, Out<Ball<T>> balls, Out<simd::Quad<T>> quads,
                    Out<std::uint32_t> places, In<std::uint32_t> order, In<Node> nodes,
                    Across<Mass> bodies, Shape shape, Scheme scheme) {
        share(loops, points.columns, 1 << 14, [=] TELAR_STEP(std::uint32_t at) {
            Mass body{{remote, remote, remote}, 0};
            if (at < order.rows) {
                body = scheme.law.framed(*bodies.row(order[at]));
                places[order[at]] = at;
            }
            auto [high, low] = Site<T>::of(body.at);
            const std::array parts{high.x, high.y, high.z, low.x, low.y, low.z, T(body.mass)};
            unroll<Points<T>::rows>([&](auto row) { points(row, at) = parts[row]; });
        });
        const Tree<T> tree{{points.data, points.columns}, balls.data, quads.data, quads.columns};
        auto* boxes = std::get<0>(carve<Bounds<T>>(loops, shape.nodes()));
        with_series<T>(scheme, [&]<class S>(S) {
            climb(loops, Summarise<S>{tree, balls.data, quads.data, boxes, nodes.data}, shape,
                  scheme.leaf);
        });
        release(loops);
    }
};

} // namespace telar::laplace
