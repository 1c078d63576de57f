#pragma once

// Cells from other blocks: copied from the same level, or interpolated from the parents.

#include <telar/codelets/amr/reconstruct.hpp>
#include <telar/codelets/amr/site.hpp>

namespace telar::amr {

/// Which of the 3 × 3 × 3 blocks round one holds a cell.
template <int Dimensions>
TELAR_PORTABLE int direction(const Int3& cell, int side) {
    int index = 0;
    unroll<Dimensions>([&](int axis) {
        index += power(3, axis + 1) / 3 *
                 (static_cast<int>(cell[axis] >= 0) + static_cast<int>(cell[axis] >= side));
    });
    return index;
}

/// One block's cells in the arrays of a blend.
template <int Terms>
struct Blended {
    std::array<const double*, Terms> from;
    std::array<double, Terms> weights;
    int terms, volume;

    template <class S>
    TELAR_PORTABLE static Blended of(const S& site, const Blend& blend, int link) {
        return {fieldwise<Terms>([&](int term) {
                    return term < blend.terms ? site.linked(link, blend.first[term]) : nullptr;
                }),
                fieldwise<Terms>([&](int term) { return blend.weights[term]; }), blend.terms,
                site.interior().cells()};
    }

    template <int Fields, class U>
    TELAR_PORTABLE std::array<U, Fields> get(int index) const {
        const auto values = [&](int term) {
            return fieldwise<Fields>(
                [&](int field) { return load<U>(from[term] + (index + field * volume)); });
        };
        const auto base = values(0);
        auto sum = base;
        unroll<Terms - 1>([&](int before) {
            if (before + 1 < terms) {
                sum = plus(sum, minus(values(before + 1), base), weights[before + 1]);
            }
        });
        return sum;
    }
};

/// Copies the cells of a box that the blocks round a place hold.
template <bool Parents, class S>
TELAR_PORTABLE void fetch(const S& site, const int* window, const Cuboid& box, const Cells<>& to,
                          bool corners = true) {
    const int* links = window + (Parents ? Window::parents(S::dimensions) : Window::siblings);
    const int side = site.side();
    S::Loops::pieces(box, side, [=](const Int3& first, const auto& walk) {
        const int link = links[direction<S::dimensions>(first, side)];
        int beyond = 0;
        unroll<S::dimensions>([&](int axis) { beyond += (first[axis] & -side) != 0 ? 1 : 0; });
        if (link < 0 || (beyond > 1 && !corners)) {
            return;
        }
        const auto from = Blended < Parents
                              ? 5
                              : 1 > ::of(site, Parents ? site.work.order.parents : Blend{}, link);
        const Cuboid block = site.interior();
        const int origin = block.index({first[0] & -side, first[1] & -side, first[2] & -side});
        walk([=]<class U>(U, const Int3& cell) {
            to.put(cell, from.template get<S::fields, U>(block.index(cell) - origin));
        });
    });
}

/// The difference of a cell's upper child from the cell's average. `before` and `after` count the
/// cells on either side that exist.
template <class U>
TELAR_PORTABLE U child_offset(const double* at, int stride, int taps, int before, int after) {
    const U centre = load<U>(at);
    const U low = load<U>(at - (before > 0 ? stride : 0));
    const U high = load<U>(at + (after > 0 ? stride : 0));
    const U limited = 0.5 * half_slope(Limiter::mc, centre - low, high - centre);
    if (taps < 5 || before < 2 || after < 2) {
        return limited;
    }
    const U lowest = load<U>(at - stride - stride);
    const U highest = load<U>(at + stride + stride);
    const U left = lowest + centre - 2 * low;
    const U middle = low + high - 2 * centre;
    const U right = centre + highest - 2 * high;
    const auto smooth = abs(left + right - 2 * middle) < 0.9 * max(abs(left), abs(right));
    return amr::select(smooth, (22 * (high - low) - 3 * (highest - lowest)) / 128, limited);
}

/// Doubles the cells along one axis. `from` has `box`, and `to` gets its cells `low` to `high`,
/// which are counted from `shift` children past the parents' origin.
template <int Axis, class S>
TELAR_PORTABLE void refine_along(const S& site, const Cells<>& from, const Cuboid& box,
                                 const Cells<>& to, int low, int high, int shift) {
    const Plan& plan = site.plan();
    const int stride = from.stride(Axis);
    const int first = box.low[Axis];
    const int end = box.high[Axis];
    const int taps = plan.taps;
    const auto child = [=, weights = plan.child_weights.data()]<class U>(U, const Int3& cell) {
        const int fine = cell[Axis] + shift;
        if constexpr (InFluxForm<typename S::Eq>) {
            const int parent = fine >> 1;
            to.put(cell, fieldwise<S::fields>([&](int field) {
                       const double* at = from.at(moved(cell, Axis, parent), field);
                       return load<U>(at) + (2 * (fine & 1) - 1.0) *
                                                child_offset<U>(at, stride, taps, parent - first,
                                                                end - 1 - parent);
                   }));
        } else {
            const int start = std::max(first, std::min(((fine + 1) >> 1) - taps / 2, end - taps));
            const Int3 corner = moved(cell, Axis, start);
            const auto base = from.template get<S::fields, U>(corner);
            auto sum = base;
            for (int tap = 1; tap < taps; ++tap) {
                const auto other = from.template get<S::fields, U>(corner, tap * stride);
                const double weight = weights[fine - 2 * start][tap];
                unroll<S::fields>(
                    [&](int field) { sum[field] += weight * (other[field] - base[field]); });
            }
            to.put(cell, sum);
        }
    };
    if constexpr (Axis == 0) {
        S::Loops::each(box.along(0, low, high), [=](const Int3& cell) { child(0.0, cell); });
    } else {
        S::Loops::exactly(box.along(Axis, low, high), child);
    }
}

/// Where a child is not admissible, all children of its parent get the parent's value.
template <class S>
TELAR_PORTABLE void flatten_bad_families(const S& site, const Cells<>& parents, const Cuboid& box,
                                         const Int3& shift, const Cells<>& to) {
    const auto admissible = [to, eq = site.work.eq]<class U>(U, const Int3& cell) {
        return every(eq.admissible(primitive<typename S::Eq, U>(eq, to.get<S::fields, U>(cell))));
    };
    bool bad = false;
    S::Loops::exactly(box,
                      [=, &bad](auto lanes, const Int3& cell) { bad |= !admissible(lanes, cell); });
    if (!S::Loops::anyone(bad)) {
        return;
    }
    Cuboid coarse;
    unroll<S::dimensions>([&](int axis) {
        coarse = coarse.along(axis, (box.low[axis] + shift[axis]) >> 1,
                              (box.high[axis] + shift[axis] + 1) >> 1);
    });
    S::Loops::each(coarse, [=](const Int3& parent) {
        Cuboid family;
        unroll<S::dimensions>([&](int axis) {
            const int first = 2 * parent[axis] - shift[axis];
            family = family.along(axis, std::max(first, box.low[axis]),
                                  std::min(first + 2, box.high[axis]));
        });
        bool fine = true;
        for (int child = 0; child < family.cells(); ++child) {
            fine = fine && admissible(0.0, family.cell(child));
        }
        for (int child = 0; child < family.cells() && !fine; ++child) {
            to.put(family.cell(child), parents.get<S::fields, double>(parent));
        }
    });
}

/// Interpolates a box from the parents, axis by axis. At the domain's end the stencil stays inside.
template <class S>
TELAR_APART void prolong(const S site, const int* window, const Cuboid box, const Cells<> to) {
    constexpr int dimensions = S::dimensions;
    const int side = site.side();
    const int taps = site.plan().taps;
    const int* middle = window + Window::parents(dimensions) + power(3, dimensions) / 2;
    Cuboid known;
    Int3 shift{};
    unroll<dimensions>([&](int axis) {
        const int next = power(3, axis + 1) / 3;
        shift[axis] = (window[Window::key + axis] & 1) * side;
        int low = ((box.low[axis] + shift[axis]) >> 1) - taps / 2;
        int high = ((box.high[axis] + shift[axis] + 1) >> 1) + taps / 2;
        if (low < 0 && middle[-next] == outside) {
            low = 0;
            high = std::max(high, taps);
        }
        if (high > side && middle[next] == outside) {
            high = side;
            low = std::min(low, side - taps);
        }
        known = known.along(axis, low, high);
    });
    const Cells<> parents = site.spare(0, known);
    fetch<true>(site, window, known, parents);
    Cells<> from = parents;
    unroll<dimensions>([&](auto axis) {
        const Cuboid next = known.along(axis, box.low[axis], box.high[axis]);
        const Cells<> into = axis + 1 == dimensions ? to : site.spare(axis + 1, next);
        refine_along<axis>(site, from, known, into, box.low[axis], box.high[axis], shift[axis]);
        from = into;
        known = next;
    });
    if constexpr (HasBounds<typename S::Eq>) {
        flatten_bad_families(site, parents, box, shift, to);
    }
}

/// Interpolates the least part of a box that holds all its cells that no block of the level has.
template <class S>
TELAR_PORTABLE void prolong_gaps(const S& site, const int* window, const Cuboid& box,
                                 const Cells<>& to) {
    Cuboid hull{box.high, box.low};
    for (auto gaps = static_cast<unsigned>(window[Window::gaps]); gaps != 0; gaps &= gaps - 1) {
        const Cuboid part = box.within(S::cube(-1, 2).cell(simd::first_bit(gaps)), site.side());
        hull = part.empty() ? hull : hull.with(part);
    }
    if (!hull.empty()) {
        prolong(site, window, hull, to);
    }
}

} // namespace telar::amr
