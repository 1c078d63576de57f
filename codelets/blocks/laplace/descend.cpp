#include <telar/codelets/blocks/laplace/descend.hpp>

namespace telar::laplace {
namespace {

/// Nodes that grow without a check at each one.
struct List {
    Buffer<std::uint32_t> nodes;
    std::size_t size = 0;

    void make_room(std::size_t more) {
        if (size + more > nodes.size()) {
            nodes.resize(2 * (size + more));
        }
    }
};

/// The part of the walk that does not depend on the series.
template <class T>
class Walk {
protected:
    using V = simd::Native<T>;
    static constexpr int width = simd::width<V>;

    Walk(const Tree<T>& tree, const Scheme& scheme)
        : tree(tree), scheme(scheme), softening(scheme.law) {}

    /// Judges the sibling, and a run of `lists[near]`, to which it appends. The other lists start
    /// anew.
    [[gnu::flatten, gnu::noinline]] Guess<T> sort_sources(std::uint32_t node, Range inherited,
                                                          const Guess<T>& guess) {
        Judge<V> judge(tree, scheme, tree.balls[node], guess);
        lists[far].size = lists[partly].size = pending_.size = 0;
        pending_.make_room(inherited.size() + 1 + width);
        std::copy_n(lists[near].nodes.data() + inherited.begin, inherited.size(),
                    pending_.nodes.data());
        pending_.nodes[inherited.size()] = ((node - 1) ^ 1) + 1;
        pending_.size = inherited.size() + (node == 0 ? 0 : 1);
        while (pending_.size > 0) {
            lists[open].size = 0;
            std::array<std::uint32_t*, 4> ends{};
            unroll<4>([&](auto list) {
                lists[list].make_room(pending_.size + width);
                ends[list] = lists[list].nodes.data() + lists[list].size;
            });
            std::fill_n(&pending_.nodes[pending_.size], width, 0);
            for (std::size_t first = 0, end = pending_.size; first < end; first += width) {
                const std::uint32_t* sources = &pending_.nodes[first];
                auto ruling = judge(sources, lane_numbers<V>() < V(static_cast<T>(end - first)));
                unsigned kept = ~0U;
                for (unsigned left = simd::bits(ruling.doubtful); left != 0; left &= left - 1) {
                    if (const int lane = std::countr_zero(left);
                        judge.serves_partly(sources[lane])) {
                        *ends[partly]++ = sources[lane];
                        kept &= ~(1U << lane);
                    }
                }
                ends[far] = simd::append<V>(ends[far], sources, simd::bits(ruling.far));
                ends[near] = simd::append<V>(ends[near], sources, simd::bits(ruling.near) & kept);
                ends[open] = simd::append<V>(ends[open], sources, simd::bits(ruling.open) & kept);
            }
            unroll<4>([&](auto list) { lists[list].size = ends[list] - lists[list].nodes.data(); });
            pending_.make_room(2 * lists[open].size + width);
            pending_.size = 2 * lists[open].size;
            for (std::size_t index = 0; index < lists[open].size; ++index) {
                const std::uint32_t child = tree.balls[lists[open].nodes[index]].link;
                pending_.nodes[2 * index] = child;
                pending_.nodes[2 * index + 1] = child + 1;
            }
        }
        return judge.guess();
    }

    /// Sets `sums` to the pull of a run of `lists[near]` on each body of the leaf.
    [[gnu::flatten, gnu::noinline]] void sum_near(const Ball<T>& leaf, Range sources) {
        sums.assign(leaf.end() - leaf.link + rows, Field<T>::zero());
        std::size_t staged = 0;
        const auto flush = [&] {
            unroll<4>([&](int k) { simd::store<V>(&stage_[k][staged], V(k == 0 ? remote : 0)); });
            (scheme.careful ? sum_staged<true>(leaf, staged) : sum_staged<false>(leaf, staged));
            staged = 0;
        };
        for (std::size_t index = sources.begin; index < sources.end; ++index) {
            const Ball<T>& source = tree.balls[lists[near].nodes[index]];
            for (std::uint32_t first = source.link, end = source.end(); first < end;
                 first += width) {
                auto parts = near_source(tree.points.template site<V>(first),
                                         tree.points.template mass<V>(first), leaf.centre);
                unroll<4>([&](int k) { simd::store<V>(&stage_[k][staged], parts[k]); });
                staged += std::min<std::uint32_t>(width, end - first);
                if (staged > most_staged) {
                    flush();
                }
            }
        }
        flush();
    }

    Tree<T> tree;
    Scheme scheme;
    Softening<T> softening;
    std::array<List, 4> lists;
    std::vector<Field<T>> sums;

private:
    /// The targets that share each load of sources.
    static constexpr int rows = sizeof(V) >= 64 ? 3 : 2;
    static constexpr std::size_t most_staged = 4096 / sizeof(T);

    template <bool Careful>
    [[gnu::flatten, gnu::noinline]] void sum_staged(const Ball<T>& leaf, std::size_t staged) {
        Softening<T> soft = softening;
        for (std::uint32_t row = 0; leaf.link + row < leaf.end(); row += rows) {
            std::array<Vector<V>, rows> targets;
            std::array<Field<V>, rows> fields;
            unroll<rows>([&](int r) {
                const std::uint32_t body = std::min(leaf.link + row + r, leaf.end() - 1);
                targets[r] = tree.points.from(leaf.centre, body).template as<V>();
                fields[r] = Field<V>::zero();
            });
            for (std::size_t first = 0; first < staged; first += width) {
                std::array<V, 4> source;
                unroll<4>([&](int k) { source[k] = simd::load<V>(&stage_[k][first]); });
                unroll<rows>(
                    [&](int r) { add_near<Careful>(fields[r], targets[r], source, soft); });
            }
            unroll<rows>([&](int r) { sums[row + r] = sums[row + r] + fields[r].total(); });
        }
    }

    List pending_;
    alignas(64) std::array<std::array<T, most_staged + 2UL * width>, 4> stage_;
};

template <class S>
class Descent : Walk<typename S::T> {
    using T = typename S::T;
    using V = simd::Native<T>;
    using Walk<T>::tree, Walk<T>::scheme, Walk<T>::softening, Walk<T>::lists, Walk<T>::width;

public:
    Descent(const Tree<T>& tree, const Scheme& scheme, const Node* nodes, Range bodies, Pull* pulls)
        : Walk<T>(tree, scheme), nodes_(nodes), bodies_(bodies), pulls_(pulls) {}

    // NOLINTNEXTLINE(misc-no-recursion): no deeper than Shape::most_levels
    void visit(std::uint32_t node, Range inherited, const Guess<T>& above, Locals<S>& locals) {
        const Ball<T>& ball = tree.balls[node];
        const Guess<T> guess = this->sort_sources(node, inherited, above);
        const Range own{inherited.end, lists[near].size};
        add_expansions(ball, locals);
        if (is_leaf(ball)) {
            finish(ball, own, locals);
        }
        for (std::uint32_t child = ball.link; !is_leaf(ball) && child < ball.link + 2; ++child) {
            if (nodes_[child].meets(bodies_)) {
                Locals<S> below = passed_down(locals, ball, tree.balls[child]);
                visit(child, own, guess, below);
            }
        }
        lists[near].size = own.begin;
    }

private:
    bool is_leaf(const Ball<T>& ball) const { return ball.count <= static_cast<T>(scheme.leaf); }

    [[gnu::flatten, gnu::noinline]] static Locals<S>
    passed_down(const Locals<S>& locals, const Ball<T>& parent, const Ball<T>& child) {
        Locals<S> below{};
        Polynomial<S>(locals, parent.radius)
            .pass_down(child.centre - parent.centre, child.radius, below);
        return below;
    }

    [[gnu::flatten, gnu::noinline]] void add_expansions(const Ball<T>& ball, Locals<S>& locals) {
        std::array<V, S::locals> sums;
        sums.fill(V(0));
        auto& [sources, count] = lists[far];
        for (std::size_t first = 0; first < count; first += width) {
            std::fill_n(&sources[count], first + width > count ? width : 0, sources[0]);
            add_far<S>(sums, tree, ball, &sources[first], V(static_cast<T>(count - first)),
                       softening.plummer);
        }
        for (std::size_t index = 0; !is_leaf(ball) && index < lists[partly].size; ++index) {
            const Ball<T>& leaf = tree.balls[lists[partly].nodes[index]];
            for (std::uint32_t body = leaf.link; body < leaf.end(); body += width) {
                add_bodies<S, V>(sums, tree, ball, leaf, body, softening.plummer);
            }
        }
        for (int term = 0; term < S::locals; ++term) {
            locals[term] += simd::total(sums[term]);
        }
    }

    [[gnu::flatten, gnu::noinline]] void finish(const Ball<T>& leaf, Range sources,
                                                const Locals<S>& locals) {
        this->sum_near(leaf, sources);
        const Polynomial<S> polynomial(locals, leaf.radius);
        const std::uint32_t end = std::min<std::size_t>(leaf.end(), bodies_.end);
        for (std::uint32_t first = leaf.link; first < end; first += width) {
            Field<V> rest = rest_at<S, V>(tree, leaf, first, polynomial, lists[partly].nodes.data(),
                                          lists[partly].size, softening.plummer) +
                            own_at<!S::soft, V>(tree.points, leaf, first, softening);
            for (std::uint32_t body = std::max<std::size_t>(first, bodies_.begin);
                 body < std::min(end, first + width); ++body) {
                pulls_[body - bodies_.begin] =
                    scheme.law.unframed(rest.lane(body - first) + this->sums[body - leaf.link]);
            }
        }
    }

    const Node* nodes_;
    Range bodies_;
    Pull* pulls_;
};

} // namespace

template <class T>
void Descend<T>::cpu(Out<Pull> pulls, std::size_t first, double, In<T> points, In<Ball<T>> balls,
                     In<simd::Quad<T>> quads, In<Node> nodes, Shape, Scheme scheme) {
    const Tree<T> tree{{points.data, points.columns}, balls.data, quads.data, quads.columns};
    with_series<T>(scheme, [&]<class S>(S) {
        Locals<S> locals{};
        Descent<S>(tree, scheme, nodes.data, {first, first + pulls.rows}, pulls.data)
            .visit(0, {}, {}, locals);
    });
}

template struct Descend<float>;
template struct Descend<double>;

} // namespace telar::laplace
