#pragma once

// From the root down to the pull on a run of the sorted bodies. Cores walk the tree depth first
// (descend.cpp), and a GPU level by level (descend.cu); what they compute on the way is here.

#include <telar/codelets/blocks/laplace/judge.hpp>

namespace telar::laplace {

template <class T>
struct Descend {
    static constexpr auto name = "descend";
    static double cost(Out<Pull> pulls, std::size_t, double each, auto...) {
        return each * static_cast<double>(pulls.rows);
    }
    /// `each` is the cost of a body.
    static void cpu(Out<Pull> pulls, std::size_t first, double each, In<T> points,
                    In<Ball<T>> balls, In<simd::Quad<T>> quads, In<Node> nodes, Shape shape,
                    Scheme scheme);
    static void cuda(Gpu& gpu, Out<Pull> pulls, std::size_t first, double each, In<T> points,
                     In<Ball<T>> balls, In<simd::Quad<T>> quads, In<Node> nodes, Shape shape,
                     Scheme scheme);
};

/// Puts the pulls on a tile of bodies back in the bodies' order.
struct Unsort {
    static constexpr auto name = "unsort";
    static double cost(Out<Pull> pulls, auto...) { return 100.0 * static_cast<double>(pulls.rows); }
    template <class Loops>
    static void run(Loops& loops, Out<Pull> pulls, std::size_t first, In<std::uint32_t> places,
                    Across<Pull> sorted) {
        loops.each(pulls.rows, [=] TELAR_STEP(std::size_t row) {
            pulls[row] = *sorted.row(places[first + row]);
        });
    }
};

/// The vector whose lanes count from 0.
template <class V>
TELAR_PORTABLE V lane_numbers() {
    return simd::by_lane<V>([](int lane) { return lane; });
}

/// Adds a `far` source in each of the first `count` lanes. The others hold some far source too.
template <class S, class P = Part<>, class V, class Sums, class T>
TELAR_PORTABLE void add_far(Sums& sums, const Tree<T>& tree, const Ball<T>& target,
                            const std::uint32_t* sources, V count, T plummer) {
    auto ball = tree.template ball<V>(sources, 0);
    translate<S, S::order - 1, S::order, P>(
        sums, tree.template moments<S, V>(sources),
        target.centre.template as<V>() - Vector<V>{ball[0], ball[1], ball[2]}, ball[3],
        V(target.radius), plummer, simd::select(lane_numbers<V>() < count, V(1), V(0)));
}

/// Adds the bodies of a `partly` leaf, from this one on, in as many lanes as it has left.
template <class S, class V, class P = Part<>, class Sums, class T>
TELAR_PORTABLE void add_bodies(Sums& sums, const Tree<T>& tree, const Ball<T>& target,
                               const Ball<T>& leaf, std::uint32_t body, T plummer) {
    auto present = lane_numbers<V>() < V(static_cast<T>(leaf.end() - body));
    Vector<V> ray = V(-1) * tree.points.template from<V>(target.centre, body);
    translate<S, 0, S::order, P>(sums, std::array{tree.points.template mass<V>(body)},
                                 Vector<V>{simd::select(present, ray.x, V(remote)), ray.y, ray.z},
                                 V(0), V(target.radius), plummer,
                                 simd::select(present, V(1), V(0)));
}

/// A near source as the loop over pairs wants it. One without mass moves away, so that it may lie
/// on another body.
template <class V, class T>
TELAR_PORTABLE std::array<V, 4> near_source(const Site<V>& site, V mass, const Vector<T>& centre) {
    Vector<V> at = (site.high - centre.template as<V>()) + site.low;
    return {simd::select(mass == V(0), V(remote), at.x), at.y, at.z, mass};
}

template <bool Careful, class V, class T, class Source>
TELAR_PORTABLE void add_near(Field<V>& field, const Vector<V>& target, const Source& source,
                             const Softening<T>& softening) {
    Vector<V> d = Vector<V>{source[0], source[1], source[2]} - target;
    const V squared = softening.squared(d);
    add(field, d,
        Careful ? softening.template guarded<true>(squared, source[3] != V(0))
                : softening.template strength<false>(squared),
        source[3]);
}

/// At a leaf's bodies from this one on, the pull of its others.
template <bool Spline, class V, class T>
TELAR_PORTABLE Field<V> own_at(const Points<T>& points, const Ball<T>& leaf, std::uint32_t body,
                               const Softening<T>& softening) {
    Field<V> field = Field<V>::zero();
    Site<V> at = points.template site<V>(body);
    V ahead = lane_numbers<V>() + V(static_cast<T>(body - leaf.link));
    for (std::uint32_t other = leaf.link, end = leaf.end(); other < end; ++other, ahead -= V(1)) {
        const V mass(points.mass(other));
        Vector<V> d = points.site(other).template as<V>() - at;
        add(field, d,
            softening.template guarded<Spline>(softening.squared(d), ahead != V(0) && mass != V(0)),
            mass);
    }
    return field;
}

/// At the same bodies, the leaf's local terms and its `partly` sources.
template <class S, class V, class T>
TELAR_PORTABLE Field<V> rest_at(const Tree<T>& tree, const Ball<T>& leaf, std::uint32_t body,
                                const Polynomial<S>& polynomial, const std::uint32_t* sources,
                                std::uint32_t count, T plummer) {
    auto [pull, depth] = polynomial.at(tree.points.template from<V>(leaf.centre, body));
    std::array terms{depth, pull.x, pull.y, pull.z};
    for (std::uint32_t index = 0; index < count; ++index) {
        const Ball<T>& source = tree.balls[sources[index]];
        auto moments = tree.template moments<S>(sources + index);
        std::array<V, S::moments> lanes;
        unroll<S::moments>([&](auto k) { lanes[k] = V(moments[k]); });
        translate<S, S::order - 1, 1>(terms, lanes,
                                      tree.points.template from<V>(source.centre, body),
                                      V(source.radius), V(0), plummer, V(1));
    }
    return {{terms[1], terms[2], terms[3]}, terms[0]};
}

} // namespace telar::laplace
