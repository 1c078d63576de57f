#pragma once

// A conservative update along one axis. It takes a sheaf of lines at a time into the band's room,
// and goes from cells to faces to fluxes there.

#include <telar/codelets/amr/reconstruct.hpp>
#include <telar/codelets/amr/site.hpp>

namespace telar::amr {

/// The room has three arrays of each field.
template <class Eq>
struct Room {
#ifdef __CUDACC__
    static constexpr int stride = 6100 / (3 * fields_of<Eq>); // a thread block's 48 KiB
    static constexpr int wanted = stride;
#else
    static constexpr int stride = 584; // a longest line, 8 abreast; no two share a cache set
    static constexpr int wanted = 1100 / fields_of<Eq>; // fills the first-level cache
#endif
    static constexpr int numbers = 3 * fields_of<Eq> * stride;
};

template <int Axis, class S>
struct Sheaf {
    using V = typename S::V;
    using Values = State<typename S::Eq, V>;
    static constexpr int stride = Room<typename S::Eq>::stride;
    /// The lines lie side by side along `across`, in a plane of constant `outer`.
    static constexpr int across = Axis == 0 ? 1 : 0;
    static constexpr int outer = Axis == 2 ? 1 : 2;
    enum Array { centres = 0, lows = 1, highs = 2, fluxes = lows };

    double* room; ///< At the first line's cell 0.
    Int3 corner;
    int lines, pitch;

    /// From a cell to the next of its line.
    TELAR_PORTABLE int next() const { return Axis == 0 ? 1 : pitch; }
    TELAR_PORTABLE double* at(Array array, int field, int index) const {
        return room + index + (array * S::fields + field) * stride;
    }
    TELAR_PORTABLE Values get(Array array, int index) const {
        return fieldwise<S::fields>([&](int field) { return load<V>(at(array, field, index)); });
    }
    TELAR_PORTABLE void put(Array array, int index, const Values& values) const {
        unroll<S::fields>([&](int field) { store<V>(at(array, field, index), values[field]); });
    }

    /// Calls `step(cell, index)` for the cells `from` to `to` of every line.
    template <class Step>
    TELAR_PORTABLE void each(int from, int to, const Step& step) const {
        S::Loops::sheet(Axis == 0 ? lines : to - from, Axis == 0 ? to - from : lines,
                        [from, step, corner = corner, pitch = pitch](int row, int column) {
                            (Axis == 0 ? column : row) += from;
                            Int3 cell = corner;
                            cell[0] += column;
                            cell[Axis == 2 ? 2 : 1] += row;
                            step(cell, row * pitch + column);
                        });
    }
};

/// What one sweep reads and writes: target = source − lambda·(the difference of the fluxes).
struct Sweep {
    Cuboid box;
    Cells<> source, target;
    Cells<> halfway; ///< Of the unsplit scheme: the primitives after half a step.
    double lambda;
    bool careful, records;
};

/// A cell whose faces are not admissible is taken as constant.
template <int Axis, class S>
TELAR_PORTABLE void put_faces(const typename S::Eq& eq, const Sheaf<Axis, S>& sheaf, int index,
                              const auto& w, auto low, auto high) {
    if constexpr (HasBounds<typename S::Eq>) {
        if (const auto good = eq.admissible(low) && eq.admissible(high); !every(good)) {
            low = choose(good, low, w);
            high = choose(good, high, w);
        }
    }
    sheaf.put(sheaf.lows, index, low);
    sheaf.put(sheaf.highs, index, high);
}

template <int Axis, class S>
TELAR_PORTABLE void hancock_faces(const S& site, const Sheaf<Axis, S>& sheaf, const Sweep& sweep) {
    using Eq = typename S::Eq;
    using V = typename S::V;
    sheaf.each(-2, site.side() + 2,
               [sheaf, eq = site.work.eq, cells = site.cells()](const Int3& cell, int index) {
                   sheaf.put(sheaf.centres, index,
                             primitive<Eq, V>(eq, cells.template get<S::fields, V>(cell)));
               });
    sheaf.each(
        -1, site.side() + 1,
        [sheaf, eq = site.work.eq, place = site.locator(), limiter = site.plan().limiter,
         lambda = sweep.lambda, halfway = sweep.halfway](const Int3& cell, int index) {
            const auto w = sheaf.get(sheaf.centres, index);
            const auto s = half_slopes(limiter, sheaf.get(sheaf.centres, index - sheaf.next()), w,
                                       sheaf.get(sheaf.centres, index + sheaf.next()));
            const auto later =
                halfway.data
                    ? halfway.template get<S::fields, V>(cell)
                    : minus(w, drift<Eq, V>(
                                   eq, Axis, lambda, w, s, place.template at<V>(cell, Axis),
                                   place.template at<V>(moved(cell, Axis, cell[Axis] + 1), Axis)));
            put_faces(eq, sheaf, index, w, minus(later, s), plus(later, s));
        });
}

template <int Axis, class S>
TELAR_PORTABLE void fifth_order_faces(const S& site, const Sheaf<Axis, S>& sheaf) {
    using Eq = typename S::Eq;
    using V = typename S::V;
    sheaf.each(-3, site.side() + 3, [sheaf, cells = site.cells()](const Int3& cell, int index) {
        sheaf.put(sheaf.centres, index, cells.template get<S::fields, V>(cell));
    });
    sheaf.each(-1, site.side() + 1,
               [sheaf, eq = site.work.eq, weno = site.plan().scheme == Scheme::weno](const Int3&,
                                                                                     int index) {
                   const auto u = sheaf.get(sheaf.centres, index);
                   const auto w = primitive<Eq, V>(eq, u);
                   const auto steps = fieldwise<4>([&](int gap) {
                       const int low = index + (gap - 2) * sheaf.next();
                       return to_waves<Eq, V>(eq, Axis, w,
                                              minus(sheaf.get(sheaf.centres, low + sheaf.next()),
                                                    sheaf.get(sheaf.centres, low)));
                   });
                   State<Eq, V> low;
                   State<Eq, V> high;
                   unroll<S::fields>([&](int f) {
                       const auto both = fifth_order<V>(
                           weno, {steps[0][f], steps[1][f], steps[2][f], steps[3][f]});
                       low[f] = both[0];
                       high[f] = both[1];
                   });
                   put_faces(eq, sheaf, index, w,
                             primitive<Eq, V>(eq, plus(u, from_waves<Eq, V>(eq, Axis, w, low))),
                             primitive<Eq, V>(eq, plus(u, from_waves<Eq, V>(eq, Axis, w, high))));
               });
}

/// A flux that would leave either of its cells inadmissible gives way to one of first order. The
/// two blocks at a face judge it alike.
template <int Axis, bool Hancock, class S>
TELAR_APART void guard_fluxes(const S site, const Sheaf<Axis, S> sheaf, double lambda) {
    using Eq = typename S::Eq;
    using V = typename S::V;
    const double reach = 2 * lambda * (site.plan().scheme == Scheme::split ? 1 : S::dimensions);
    sheaf.each(
        0, site.side() + 1,
        [=, eq = site.work.eq, place = site.locator()](const Int3& cell, int index) {
            const auto at = place.template at<V>(cell, Axis);
            const auto flux = sheaf.get(sheaf.fluxes, index);
            const auto sides = fieldwise<2>([&](int end) {
                const auto centre = sheaf.get(sheaf.centres, index + (end - 1) * sheaf.next());
                return Hancock ? centre : primitive<Eq, V>(eq, centre);
            });
            const auto survives = [&](const State<Eq, V>& w, double factor) {
                return eq.admissible(primitive<Eq, V>(
                    eq, plus(conserved<Eq, V>(eq, w), minus(flux, eq.flux(Axis, w, at)), factor)));
            };
            sheaf.put(
                sheaf.fluxes, index,
                choose(survives(sides[0], -reach) && survives(sides[1], reach), flux,
                       evolving<Eq, V>(two_waves<Eq, V>(eq, Axis, true, sides[0], sides[1], at))));
        });
}

/// Keeps the fluxes through the planes that bound tiles.
template <int Axis, class S>
TELAR_PORTABLE void record_planes(const S& site, const Sheaf<Axis, S>& sheaf) {
    const int side = site.side();
    const int outer = sheaf.corner[sheaf.outer];
    const int first = sheaf.corner[sheaf.across];
    const Cuboid part{{std::max(first, 0), 0, 0}, {std::min(first + sheaf.lines, side), 3, 1}};
    if (outer < 0 || outer >= side || part.empty()) {
        return;
    }
    const int area = power(side, S::dimensions) / side;
    double* planes =
        site.scratch + (site.work.store.planes + 3 * Axis * S::fields * area + outer * side);
    S::Loops::each(part, [=](const Int3& at) {
        const int index =
            (at[0] - first) * (Axis == 0 ? sheaf.pitch : 1) + at[1] * side / 2 * sheaf.next();
        unroll<S::fields>([&](int field) {
            planes[(at[1] * S::fields + field) * area + at[0]] =
                *sheaf.at(sheaf.fluxes, field, index);
        });
    });
}

template <int Axis, bool Hancock, class S>
TELAR_PORTABLE void sweep_sheaf(const S& site, const Sheaf<Axis, S>& sheaf, const Sweep& sweep) {
    using Eq = typename S::Eq;
    using V = typename S::V;
    if constexpr (Hancock) {
        hancock_faces(site, sheaf, sweep);
    } else {
        fifth_order_faces(site, sheaf);
    }
    sheaf.each(0, site.side() + 1,
               [sheaf, eq = site.work.eq, place = site.locator(),
                solver = site.plan().riemann](const Int3& cell, int index) {
                   sheaf.put(sheaf.fluxes, index,
                             face_flux<Eq, V>(
                                 eq, Axis, solver, sheaf.get(sheaf.highs, index - sheaf.next()),
                                 sheaf.get(sheaf.lows, index), place.template at<V>(cell, Axis)));
               });
    if constexpr (HasBounds<Eq>) {
        if (sweep.careful) {
            guard_fluxes<Axis, Hancock>(site, sheaf, sweep.lambda);
        }
    }
    if (sweep.records) {
        record_planes(site, sheaf);
    }
    sheaf.each(0, site.side(),
               [sheaf, source = sweep.source, target = sweep.target,
                lambda = sweep.lambda](const Int3& cell, int index) {
                   target.put(cell, plus(source.template get<S::fields, V>(cell),
                                         minus(sheaf.get(sheaf.fluxes, index),
                                               sheaf.get(sheaf.fluxes, index + sheaf.next())),
                                         lambda));
               });
}

template <int Axis, bool Hancock, class S>
TELAR_PORTABLE void sweep_along(const S& site, double* room, const Sweep& sweep) {
    using Lines = Sheaf<Axis, S>;
    constexpr int lanes = width<typename S::V>;
    constexpr int halo = Hancock ? 2 : 3;
    constexpr int abreast = Axis == 0 ? 1 : lanes;
    const auto whole = [](int top, int bottom) { return (top + bottom - 1) / bottom; };
    const int length = Axis == 0 ? whole(site.side() + halo + std::max(halo, lanes), lanes) * lanes
                                 : site.side() + 2 * halo;
    const Cuboid& box = sweep.box;
    const int units = whole(box.size(Lines::across), abreast);
    const int most = std::max(1, std::min(Room<typename S::Eq>::wanted, Lines::stride - lanes) /
                                     (length * abreast));
    const int lines = whole(units, whole(units, most)) * abreast;
    const int pitch = Axis == 0 ? length : lines;
    double* origin = room + std::ptrdiff_t{halo} * (Axis == 0 ? 1 : pitch);
    for (int outer = box.low[Lines::outer]; outer < box.high[Lines::outer]; ++outer) {
        for (int first = box.low[Lines::across]; first < box.high[Lines::across]; first += lines) {
            sweep_sheaf<Axis, Hancock>(
                site,
                Lines{origin, moved(moved({}, Lines::outer, outer), Lines::across, first),
                      std::min(lines, box.high[Lines::across] - first), pitch},
                sweep);
        }
    }
}

} // namespace telar::amr
