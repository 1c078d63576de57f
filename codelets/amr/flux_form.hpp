#pragma once

// A step, or a stage of one, for an equation in flux form.

#include <telar/codelets/amr/gather.hpp>
#include <telar/codelets/amr/inspect.hpp>
#include <telar/codelets/amr/sweep.hpp>

namespace telar::amr {

/// Adds the recorded fluxes to the block's ledger and, where a face meets the parent level, to its
/// digest.
template <class S>
TELAR_APART void book_fluxes(const S site, const Stage& stage, double* digest, double* ledger) {
    using V = typename S::V;
    const Plan& plan = site.plan();
    const double* planes = site.scratch + site.work.store.planes;
    const double weight = stage.share * stage.step;
    if (stage.has_ledger) {
        using U = std::conditional_t<S::dimensions == 1, double, V>;
        Band<U>::sheet(1, plan.ledger_numbers(), [=, opens = stage.opens_ledger](int, int at) {
            store<U>(ledger + at,
                     weight * load<U>(planes + at) + (opens ? U(0.0) : load<U>(ledger + at)));
        });
    }
    constexpr int children = power(2, S::dimensions) / 2;
    const int side = site.side();
    const int area = power(side, S::dimensions) / side;
    const Cuboid coarse{
        {0, 0, 0}, {S::dimensions > 1 ? side / 2 : 1, S::dimensions > 2 ? side / 2 : 1, S::fields}};
    for (int face = 0; face < 2 * S::dimensions; ++face) {
        if (site.sibling(face / 2, face % 2) != missing) {
            continue;
        }
        const double* from =
            planes + std::ptrdiff_t{plan.face_numbers()} * (3 * (face / 2) + 2 * (face % 2));
        double* to = digest + (plan.tile_numbers() + face * coarse.cells());
        S::Loops::each(coarse, [=, opens = stage.opens_digest](const Int3& at) {
            double sum = 0;
            unroll<children>([&](int child) {
                sum += from[at[2] * area + (2 * at[1] + child / 2) * side + 2 * at[0] + child % 2];
            });
            to[coarse.index(at)] = weight / children * sum + (opens ? 0 : to[coarse.index(at)]);
        });
    }
}

/// The source alone, by the midpoint rule.
template <class S>
TELAR_PORTABLE void apply_source(const S& site, const Cuboid& box, const Cells<>& cells,
                                 double step) {
    using Eq = typename S::Eq;
    using V = typename S::V;
    if constexpr (HasSource<Eq>) {
        S::Loops::lanes(box, [=, eq = site.work.eq, place = site.locator()](const Int3& cell) {
            const auto u = cells.get<S::fields, V>(cell);
            const auto source = [&](const State<Eq, V>& state) {
                return evolving<Eq, V>(
                    eq.source(primitive<Eq, V>(eq, state), place.template at<V>(cell)));
            };
            cells.put(cell, plus(u, source(plus(u, source(u), 0.5 * step)), step));
        });
    }
}

/// The primitives after half a step along all axes.
template <class S>
TELAR_APART Cells<> predict(const S site, double step) {
    using Eq = typename S::Eq;
    using V = typename S::V;
    const Cells<> halfway = site.spare(0, site.padded(), width<V>);
    S::Loops::lanes(S::cube(-1, site.side() + 1), [=, eq = site.work.eq, cells = site.cells(),
                                                   place = site.locator(),
                                                   limiter =
                                                       site.plan().limiter](const Int3& cell) {
        const auto at = [&](int shift) {
            return primitive<Eq, V>(eq, cells.template get<S::fields, V>(cell, shift));
        };
        const auto w = at(0);
        auto later = w;
        unroll<S::dimensions>([&](int axis) {
            const auto s = half_slopes(limiter, at(-cells.stride(axis)), w, at(cells.stride(axis)));
            later = minus(
                later, drift<Eq, V>(eq, axis, step / place.spacing[axis], w, s,
                                    place.template at<V>(cell, axis),
                                    place.template at<V>(moved(cell, axis, cell[axis] + 1), axis)));
        });
        halfway.put(cell, later);
    });
    return halfway;
}

template <bool Hancock>
struct FluxStep {
    static constexpr auto name = Hancock ? "amr_hancock" : "amr_fifth_order";
    static constexpr double flops = Hancock ? hancock_flops : fifth_order_flops;
    template <class Eq>
    static constexpr int room = Room<Eq>::numbers;

    template <class S>
    TELAR_PORTABLE static void run(const S& start, double* room, const Stage& stage,
                                   InOut<double> pack, InOut<double> digests, InOut<double> ledgers,
                                   InOut<Note> note) {
        gather(start);
        const S site = start.after(Hancock ? 0.5 * stage.step : 0);
        const Cells<> result = site.own(pack);
        const bool split = Hancock && site.plan().scheme == Scheme::split;
        Sweep sweep{split ? site.padded() : site.interior(),
                    Hancock ? site.cells() : result,
                    result,
                    {},
                    0,
                    stage.careful,
                    stage.has_ledger || site.links()[Window::gaps] != 0};
        if constexpr (Hancock) {
            if (HasSource<typename S::Eq> && !stage.reversed) {
                apply_source(site, site.padded(), site.cells(), stage.step);
                mirror_again(site); // a force such as gravity is not its own mirror image
            }
            sweep.halfway = split ? Cells<>{} : predict(site, stage.step);
        } else {
            begin_stage(site, stage, result);
        }
        sweep_all(site, room, stage, split, sweep);
        if (Hancock && stage.reversed) {
            apply_source(site, site.interior(), result, stage.step);
        }
        if (sweep.records) {
            book_fluxes(site, stage, &digests(site.work.order.level > 0 ? site.slot : 0, 0),
                        &ledgers(stage.has_ledger ? site.slot : 0, 0));
        }
        inspect(site, result, stage.verdict, note.data);
    }

private:
    template <class S>
    TELAR_PORTABLE static void sweep_all(const S& site, double* room, const Stage& stage,
                                         bool split, Sweep sweep) {
        const Cells<> result = sweep.target;
        for (int turn = 0; turn < S::dimensions; ++turn) {
            unroll<S::dimensions>([&](auto axis) {
                if (axis != (split && stage.reversed ? S::dimensions - 1 - turn : turn)) {
                    return;
                }
                sweep.box = sweep.box.along(axis, 0, site.side());
                sweep.target = split && turn + 1 < S::dimensions ? site.cells() : result;
                sweep.lambda = stage.weight * stage.step / site.locator().spacing[axis];
                sweep_along<axis, Hancock>(site, room, sweep);
                sweep.source = sweep.target;
            });
        }
    }

    template <class S>
    TELAR_PORTABLE static void begin_stage(const S& site, const Stage& stage,
                                           const Cells<>& result) {
        using Eq = typename S::Eq;
        using V = typename S::V;
        S::Loops::lanes(site.interior(), [result, eq = site.work.eq, cells = site.cells(),
                                          place = site.locator(), block = site.interior(),
                                          own = Blended<4>::of(site, stage.own, site.slot),
                                          factor = stage.weight * stage.step](const Int3& cell) {
            auto u = own.template get<S::fields, V>(block.index(cell));
            if constexpr (HasSource<Eq>) {
                const auto w = primitive<Eq, V>(eq, cells.template get<S::fields, V>(cell));
                u = plus(u, evolving<Eq, V>(eq.source(w, place.template at<V>(cell))), factor);
            }
            result.put(cell, u);
        });
    }
};

} // namespace telar::amr
