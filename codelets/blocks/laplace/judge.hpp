#pragma once

// Whether a source's expansion serves a target. A target inherits its parent's near sources and its
// own sibling, and sorts them and their descendants into lists.

#include <telar/codelets/blocks/laplace/cells.hpp>

namespace telar::laplace {

enum Verdict : std::uint8_t {
    far,     ///< Its moments give local terms.
    near,    ///< For the target's children to judge; at a leaf, summed body by body.
    partly,  ///< One of the two is a wide leaf, whose bodies each meet the other's expansion.
    open,    ///< Its children are judged in its place.
    nothing, ///< It has no mass.
};

/// A rough acceleration in a node, by which its children's sources are judged.
template <class T>
struct alignas(16) Guess {
    Vector<T> far{}; ///< Of the sources that it and its ancestors are done with.
    T size = 0;
};

/// Judges the sources of one target, a lane each, and sums their monopoles for the next guess.
template <class V>
class Judge {
    using T = simd::Scalar<V>;
    using Mask = decltype(V() < V());

public:
    struct Ruling {
        Mask far, near, open;
        Mask doubtful; ///< It is not far, but `serves_partly` may hold.
    };

    TELAR_PORTABLE Judge(const Tree<T>& tree, const Scheme& scheme, const Ball<T>& target,
                         const Guess<T>& inherited)
        : tree_(tree), target_(target), inherited_(inherited.far),
          plummer_(static_cast<T>(scheme.law.plummer)),
          support_(static_cast<T>(scheme.law.support)), angle_(static_cast<T>(scheme.angle)),
          allowed_(static_cast<T>(scheme.error) * inherited.size),
          leaf_(static_cast<T>(scheme.leaf)), order_(scheme.order) {}

    TELAR_PORTABLE Ruling operator()(const std::uint32_t* sources, Mask present) {
        auto place = tree_.template ball<V>(sources, 0);
        auto load = tree_.template ball<V>(sources, 1);
        Vector<V> d = Vector<V>{place[0], place[1], place[2]} - target_.centre.template as<V>();
        V reach = place[3] + V(target_.radius);
        V inverse = simd::inverse_powers(simd::max(dot(d, d) + V(plummer_), reach * reach)).first;
        V strength = load[0] * inverse * inverse;
        Mask massive = present && load[0] > V(0);
        Mask apart = serves(strength, inverse, reach, load[1] + V(target_.spread));
        Mask close = massive && !apart;
        Mask splits = load[2] > V(leaf_);
        Mask wider = place[3] > V(target_.radius);
        Ruling ruling{massive && apart, close && !splits, close && splits,
                      close && !wider && load[2] > V(crowd * leaf_)};
        if (target_.count > leaf_) {
            ruling = {ruling.far, close && !(splits && wider), ruling.open && wider,
                      ruling.near && wider && V(target_.count) > V(crowd * leaf_)};
            done_ = done_ + simd::select(ruling.far, strength * inverse, V(0)) * d;
            waiting_ = waiting_ + simd::select(ruling.near, strength * inverse, V(0)) * d;
        }
        return ruling;
    }

    TELAR_PORTABLE bool serves_partly(std::uint32_t node) const {
        Ball<T> leaf = tree_.balls[node];
        Ball<T> other = target_;
        const T weight = leaf.weight;
        if (target_.count <= leaf_) {
            std::swap(leaf, other);
        }
        T squared = std::numeric_limits<T>::max();
        for (std::uint32_t body = leaf.link; body < leaf.end(); ++body) {
            Vector<T> d = tree_.points.from(other.centre, body);
            squared = std::min(squared, dot(d, d));
        }
        const T inverse = simd::rsqrt(squared + plummer_);
        return serves(weight * inverse * inverse, inverse, other.radius, other.spread);
    }

    /// For the children, once all sources are judged.
    TELAR_PORTABLE Guess<T> guess() const {
        const T squared = target_.radius * target_.radius;
        const T inverse = simd::rsqrt(squared + plummer_ + support_ * support_);
        // Bodies that lie on one point do not pull each other.
        const T rounding = 4 * std::numeric_limits<T>::epsilon();
        const bool point = squared <= rounding * rounding * dot(target_.centre, target_.centre) +
                                          4 * least_radius<T> * least_radius<T>;
        const T own = point ? 0 : target_.weight * inverse * inverse * (inverse * target_.radius);
        Vector<T> done = inherited_ + Field<V>{done_, V(0)}.total().pull;
        Vector<T> all = done + Field<V>{waiting_, V(0)}.total().pull;
        return {done, std::sqrt(dot(all, all) + own * own)};
    }

private:
    /// The leaves' worth of bodies for which a leaf's bodies are looked at one by one.
    static constexpr T crowd = 4;

    /// By the first term that is left out, with a factor for those after it.
    template <class U>
    TELAR_PORTABLE auto serves(U strength, U inverse, U reach, U spread) const {
        U angle = reach * inverse;
        U error = strength;
        for (int n = 0; n < order_; ++n) {
            error *= spread * inverse;
        }
        return angle < U(angle_) && angle + U(support_) * inverse < U(1) &&
               error <= U(allowed_) * (U(1) - angle);
    }

    Tree<T> tree_;
    Ball<T> target_;
    Vector<T> inherited_;
    Vector<V> done_ = Field<V>::zero().pull;
    Vector<V> waiting_ = Field<V>::zero().pull;
    T plummer_, support_, angle_, allowed_, leaf_;
    int order_;
};

} // namespace telar::laplace
