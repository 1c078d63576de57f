#pragma once

// Blocks store no ghost cells. A kernel gathers a block and its halo in scratch memory.

#include <telar/codelets/amr/prolong.hpp>

namespace telar::amr {

/// The ghosts beyond one face. With corners they span the halo of the earlier axes, so that the
/// slabs of all faces, in order, are the whole halo.
template <class S>
TELAR_PORTABLE Cuboid slab(const S& site, int axis, int end, int earlier_axes) {
    const int halo = site.work.order.halo;
    Cuboid box = site.interior();
    unroll<S::dimensions>([&](int other) {
        if (other == axis) {
            box =
                box.along(other, end == 0 ? -halo : site.side(), end == 0 ? 0 : site.side() + halo);
        } else if (other < earlier_axes && site.work.order.corners) {
            box = box.along(other, -halo, site.side() + halo);
        }
    });
    return box;
}

template <int Axis, class S>
TELAR_PORTABLE void apply_boundary(const S& site, int end) {
    const Boundary kind = site.plan().domain.boundaries[Axis][end];
    const unsigned odd = kind == Boundary::reflecting ? site.plan().odd[Axis] : 0;
    const int wall = end * site.side();
    const Cells<> cells = site.cells();
    const Cuboid box = slab(site, Axis, end, S::dimensions);
    if constexpr (HasBoundary<typename S::Eq>) {
        if (kind == Boundary::user) {
            S::Loops::each(box, [=, eq = site.work.eq,
                                 place = site.after(0).locator()](const Int3& cell) {
                const Int3 image = moved(cell, Axis, 2 * wall - 1 - cell[Axis]);
                cells.put(cell, eq.boundary(Axis, (cell[Axis] + 0.5 - wall) * place.spacing[Axis],
                                            cells.get<S::fields, double>(image),
                                            place.template at<double>(cell)));
            });
            return;
        }
    }
    S::Loops::each(box, [=](const Int3& cell) {
        const int from = kind == Boundary::outflow ? wall - end : 2 * wall - 1 - cell[Axis];
        const auto inner = cells.get<S::fields, double>(moved(cell, Axis, from));
        cells.put(cell, fieldwise<S::fields>([&](int field) {
                      return (odd >> field & 1) != 0 ? -inner[field] : inner[field];
                  }));
    });
}

template <class S>
TELAR_PORTABLE void mirror_again(const S& site) {
    unroll<S::dimensions>([&](auto axis) {
        for (int end = 0; end < 2; ++end) {
            if (site.sibling(axis, end) == outside &&
                site.plan().domain.boundaries[axis][end] == Boundary::reflecting) {
                apply_boundary<axis>(site, end);
            }
        }
    });
}

/// Interpolates at `position` between the points `start` to `start + taps`, which lie `stride`
/// apart from `origin` on.
template <int Fields>
TELAR_PORTABLE auto lagrange(const Cells<>& from, const Int3& origin, int stride, int start,
                             int taps, double position) {
    // The barycentric form. Its weights are the binomial coefficients, with alternating signs.
    const auto base = from.get<Fields, double>(origin, start * stride);
    std::array<double, Fields> sum{};
    double total = 0;
    int binomial = 1;
    for (int tap = 0; tap < taps; ++tap) {
        const double gap = position - (start + tap);
        const double weight = binomial * inverse(gap == 0 ? 1e-100 : gap);
        const auto other = from.get<Fields, double>(origin, (start + tap) * stride);
        unroll<Fields>([&](int field) { sum[field] += weight * (other[field] - base[field]); });
        total += weight;
        binomial = -binomial * (taps - 1 - tap) / (tap + 1);
    }
    return fieldwise<Fields>([&](int field) { return base[field] + sum[field] / total; });
}

/// A ghost beyond a panel's edge lies on a grid line of the next panel, nearer to the edge's
/// middle. One beyond a corner belongs to the edge that it has passed further.
template <class S>
TELAR_APART void cross_seam(const S site, int axis, int end) {
    using V = typename S::V;
    const Domain& domain = site.plan().domain;
    const int* window = site.links() + (1 + 2 * axis + end) * Window::columns(2);
    const Seam seam = Seam::of(site.links()[Window::panel], axis, end);
    const int side = site.side();
    const int halo = site.work.order.halo;
    const int length = domain.cells_along(0, site.work.order.level);
    const int there = window[Window::key + 1 - seam.axis] * side;
    const int low = std::max(-seam_reach, -there);
    const int high = std::min(side + seam_reach, length - there);
    const int edge = seam.side * (side - halo);
    const Cuboid box = Cuboid{}.along(seam.axis, edge, edge + halo).along(1 - seam.axis, low, high);
    const Cells<> next = site.spare(3, box);
    prolong_gaps(site, window, box, next);
    fetch<false>(site, window, box, next);

    const Cuboid ghosts{{-halo, 0, 0}, {side + halo, halo, 1}}; // along the edge, and depth
    const Cells<> positions = site.spare(4, ghosts, width<V>);
    const int here = site.links()[Window::key + 1 - axis] * side;
    const double angle = domain.spacing(0, site.work.order.level);
    const double middle = 0.5 * (length - 1);
    S::Loops::lanes(ghosts, [=](const Int3& ghost) {
        const V beta = (here + ghost[0] - middle + lane_numbers<V>()) * angle;
        const double alpha = std::numbers::pi / 4 + (ghost[1] + 0.5) * angle;
        const V turned = atan(tan(beta) / tan(V(alpha))) / (seam.reversed ? -angle : angle);
        store<V>(positions.at(ghost), turned + (middle - there));
    });
    S::Loops::each(ghosts, [=, cells = site.cells(), taps = site.plan().taps](const Int3& ghost) {
        const int depth = ghost[1];
        const int past = std::max(here + ghost[0] - length, -1 - here - ghost[0]);
        if (past > depth - axis) {
            return;
        }
        const double position = *positions.at(ghost);
        const int nearest = static_cast<int>(std::floor(position)) + 1 - taps / 2;
        const Int3 line = moved({}, seam.axis, seam.side == 0 ? depth : side - 1 - depth);
        cells.put(moved(moved({}, 1 - axis, ghost[0]), axis, end == 0 ? -1 - depth : side + depth),
                  lagrange<S::fields>(next, line, next.stride(1 - seam.axis),
                                      std::max(low, std::min(nearest, high - taps)), taps,
                                      position));
    });
}

/// Fills `site.cells()`: from the parents, then from the level's own blocks, then by the boundary
/// rules. A ghost's value depends on its place alone, so two blocks agree on the flux between them.
template <class S>
TELAR_PORTABLE void gather(const S& site) {
    const int* window = site.links();
    for (int face = 0; face < 2 * S::dimensions && window[Window::gaps] != 0; ++face) {
        prolong_gaps(site, window, slab(site, face / 2, face % 2, face / 2), site.cells());
    }
    fetch<false>(site, window, site.padded(), site.cells(), site.work.order.corners);
    unroll<S::dimensions>([&](auto axis) {
        for (int end = 0; end < 2; ++end) {
            if (site.sibling(axis, end) != outside) {
                continue;
            }
            if constexpr (OnSphere<typename S::Eq>) {
                cross_seam(site, axis, end);
            } else {
                apply_boundary<axis>(site, end);
            }
        }
    });
}

} // namespace telar::amr
