#pragma once

// Between levels: a block's digest corrects its parent, and a new mesh takes over the old one's
// cells.

#include <telar/codelets/amr/gather.hpp>
#include <telar/codelets/amr/inspect.hpp>

namespace telar::amr {

/// Halves the cells of a block, axis by axis. Points need the block's halo.
template <class S>
TELAR_APART void coarsen(const S site, Cells<const double> from, const Cells<> to) {
    const int taps = site.plan().parent_taps();
    Cuboid box = S::cube(1 - taps / 2, site.side() + taps / 2 - 1);
    unroll<S::dimensions>([&](auto turn) {
        constexpr int axis = S::dimensions - 1 - turn;
        box = box.along(axis, 0, site.side() / 2);
        const Cells<> into = axis == 0 ? to : site.spare(turn, box);
        const auto parent = [=, weights = site.plan().parent_weights.data()]<class U>(
                                U, const Int3& cell) {
            const Int3 first = moved(cell, axis, 2 * cell[axis] + 1 - taps / 2);
            const auto base = from.get<S::fields, U>(first);
            auto sum = base;
            for (int tap = 1; tap < (InFluxForm<typename S::Eq> ? 2 : taps); ++tap) {
                sum = plus(sum, minus(from.get<S::fields, U>(first, tap * from.stride(axis)), base),
                           weights[tap]);
            }
            into.put(cell, sum);
        };
        if constexpr (axis == 0) {
            S::Loops::each(box, [=](const Int3& cell) { parent(0.0, cell); });
        } else {
            S::Loops::exactly(box, parent);
        }
        from = into.constant();
    });
}

template <class S>
TELAR_PORTABLE void restrict_to(const S& site, const Cells<>& to) {
    if constexpr (InFluxForm<typename S::Eq>) {
        const int own = site.links()[Window::siblings + power(3, S::dimensions) / 2];
        coarsen(site, Cells<const double>::over(site.linked(own), site.interior()), to);
    } else {
        gather(site);
        coarsen(site, site.cells().constant(), to);
    }
}

struct Digest : Roomless {
    static constexpr auto name = "amr_digest";

    template <class S>
    TELAR_PORTABLE static void run(const S& site, double*, InOut<double> digests) {
        restrict_to(site, Cells<>::over(&digests(site.slot, 0), S::cube(0, site.side() / 2)));
    }
};

/// Covered cells get their children's values. The cells beside them get the children's flux in
/// place of their own.
struct Synchronise : Roomless {
    static constexpr auto name = "amr_synchronise";

    template <class S>
    TELAR_PORTABLE static void run(const S& site, double*, bool refluxes, const Verdict& verdict,
                                   InOut<double> pack, In<double> ledgers, InOut<Note> note) {
        const Cuboid tiles = S::cube(0, 2);
        bool refluxed = false;
        for (int index = 0; index < tiles.cells(); ++index) {
            const Int3 tile = tiles.cell(index);
            Cells<> cells = site.own(pack);
            unroll<S::dimensions>([&](int axis) {
                cells.origin += tile[axis] * site.side() / 2 * cells.stride(axis);
            });
            if (const int link = child(site, tile); link >= 0) {
                const Cuboid half = S::cube(0, site.side() / 2);
                S::Loops::exactly(
                    half, [=, from = Cells<const double>::over(site.linked(link), half)]<class U>(
                              U, const Int3& cell) {
                        cells.put(cell, from.template get<S::fields, U>(cell));
                    });
                continue;
            }
            unroll<S::dimensions>([&](auto axis) {
                for (int end = 0; end < 2 && refluxes; ++end) {
                    if (const int link = child(site, moved(tile, axis, tile[axis] + 2 * end - 1));
                        link >= 0) {
                        reflux<axis>(site, tile, end, site.linked(link), &ledgers(site.slot, 0),
                                     cells);
                        refluxed = true;
                    }
                }
            });
        }
        if (HasBounds<typename S::Eq> && refluxed) {
            inspect(site.after(0), site.own(pack), verdict, note.data);
        }
    }

private:
    template <class S>
    TELAR_PORTABLE static int child(const S& site, const Int3& tile) {
        return site.links()[Family::children + Family::tiles(S::dimensions).index(tile)];
    }

    template <int Axis, class S>
    TELAR_PORTABLE static void reflux(const S& site, const Int3& tile, int end,
                                      const double* digest, const double* ledger,
                                      const Cells<>& cells) {
        const Plan& plan = site.plan();
        const int half = site.side() / 2;
        const int layer = end * (half - 1);
        const Cuboid face = S::cube(0, half).along(Axis, layer, layer + 1);
        const Cuboid plane = site.interior().along(Axis, 0, 1);
        const double* fine =
            digest + (plan.tile_numbers() + (2 * Axis + 1 - end) * S::fields * face.cells());
        const double* coarse =
            ledger + std::ptrdiff_t{plan.face_numbers()} * (3 * Axis + tile[Axis] + end);
        const double factor = (1 - 2 * end) / plan.domain.spacing(Axis, site.work.order.level);
        S::Loops::each(face, [=](const Int3& cell) {
            const int here = plane.index(moved(
                {cell[0] + tile[0] * half, cell[1] + tile[1] * half, cell[2] + tile[2] * half},
                Axis, 0));
            unroll<S::fields>([&](int field) {
                *cells.at(cell, field) += factor * (fine[field * face.cells() + face.index(cell)] -
                                                    coarse[field * plane.cells() + here]);
            });
        });
    }
};

/// A block that the old mesh had keeps its cells. A new one gets them from the parents.
struct Remap : Roomless {
    static constexpr auto name = "amr_remap";

    template <class S>
    TELAR_PORTABLE static void run(const S& site, double*, const Verdict& verdict,
                                   InOut<double> pack, InOut<Note> note) {
        prolong_gaps(site, site.links(), site.interior(), site.own(pack));
        fetch<false>(site, site.links(), site.interior(), site.own(pack));
        if (verdict.attempt != 0) {
            inspect(site.after(0), site.own(pack), verdict, note.data);
        }
    }
};

} // namespace telar::amr
