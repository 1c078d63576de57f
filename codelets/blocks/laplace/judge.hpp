#pragma once

// Whether a source's expansion serves a target. A target inherits its parent's near sources and its
// own sibling, and sorts them and their descendants into these lists.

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

template <class T>
class Judge {
public:
    TELAR_PORTABLE Judge(const Tree<T>& tree, const Scheme& scheme, const Ball<T>& target,
                         const Guess<T>& inherited)
        : points_(tree.points), target_(target), plummer_(static_cast<T>(scheme.law.plummer)),
          support_(static_cast<T>(scheme.law.support)), angle_(static_cast<T>(scheme.angle)),
          allowed_(static_cast<T>(scheme.error) * inherited.size), leaf_(scheme.leaf),
          order_(scheme.order) {}

    /// `monopole` gets the source's rough pull.
    TELAR_PORTABLE Verdict operator()(const Ball<T>& source, Vector<T>& monopole) const {
        Vector<T> d = source.centre - target_.centre;
        const T reach = source.radius + target_.radius;
        const T inverse = over_distance(std::max(dot(d, d), reach * reach - plummer_));
        monopole = source.weight * inverse * inverse * inverse * d;
        const bool source_splits = source.count > leaf_;
        const bool target_splits = target_.count > leaf_;
        const bool source_wider = source.radius > target_.radius;
        if (source.weight == 0) {
            return nothing;
        }
        const bool apart = serves(source.weight, inverse, reach, source.spread + target_.spread);
        if (source_splits != target_splits && source_wider == target_splits &&
            std::max(source.count, target_.count) > 4 * leaf_ && !apart &&
            (source_wider ? serves_bodies(source, target_, source.weight)
                          : serves_bodies(target_, source, source.weight))) [[unlikely]] {
            return partly;
        }
        const Verdict otherwise = (source_splits & (source_wider | !target_splits)) != 0 ? open : near;
        return apart ? far : otherwise;
    }

    /// The guess for the children, from the monopoles of the sources that are not `open`.
    TELAR_PORTABLE Guess<T> guess(const Vector<T>& done, const Vector<T>& pending) const {
        const T inverse = over_distance(target_.radius * target_.radius);
        const T own = target_.weight * inverse * inverse * (inverse * target_.radius);
        Vector<T> all = done + pending;
        return {done, std::sqrt(dot(all, all) + own * own)};
    }

private:
    TELAR_PORTABLE T over_distance(T squared) const {
        return simd::rsqrt(squared + plummer_);
    }

    /// The first term that is left out, and a factor for those after it.
    TELAR_PORTABLE bool serves(T weight, T inverse, T reach, T spread) const {
        const T angle = reach * inverse;
        T error = weight * inverse * inverse;
        for (int n = 0; n < order_; ++n) {
            error *= spread * inverse;
        }
        return ((angle < angle_) & ((reach + support_) * inverse < 1) &
                (error <= allowed_ * (1 - angle))) != 0;
    }

    TELAR_PORTABLE bool serves_bodies(const Ball<T>& leaf, const Ball<T>& other, T weight) const {
        T squared = std::numeric_limits<T>::max();
        for (std::uint32_t body = leaf.link; body < leaf.link + leaf.count; ++body) {
            Vector<T> d = points_.from(other.centre, body);
            squared = std::min(squared, dot(d, d));
        }
        return serves(weight, over_distance(squared), other.radius, other.spread);
    }

    Points<T> points_;
    Ball<T> target_;
    T plummer_, support_, angle_, allowed_;
    std::uint32_t leaf_;
    int order_;
};

} // namespace telar::laplace
