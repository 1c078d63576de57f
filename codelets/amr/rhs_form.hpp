#pragma once

// A stage of a step for an equation that gives its right-hand side.

#include <telar/codelets/amr/gather.hpp>
#include <telar/codelets/amr/inspect.hpp>
#include <telar/codelets/amr/stencil.hpp>

namespace telar::amr {

struct PointStep : Roomless {
    static constexpr auto name = "amr_right_side";
    static constexpr double flops = centred_flops;

    template <class S>
    TELAR_PORTABLE static void run(const S& start, double*, const Stage& stage, InOut<double> pack,
                                   InOut<double>, InOut<double>, InOut<Note> note) {
        gather(start);
        const S site = start.after(0);
        unroll<3>([&](auto half) {
            if (site.plan().order == 2 * half + 2) {
                advance<2 * half + 2>(site, stage, site.own(pack));
            }
        });
        inspect(site, site.own(pack), stage.verdict, note.data);
    }

private:
    template <int Order, class S>
    TELAR_PORTABLE static void advance(const S& site, const Stage& stage, const Cells<>& result) {
        using Eq = typename S::Eq;
        using V = typename S::V;
        const auto place = site.locator();
        S::Loops::lanes(
            site.interior(), [result, place, own = Blended<4>::of(site, stage.own, site.slot),
                              block = site.interior(), eq = site.work.eq, cells = site.cells(),
                              per_cell = place.per_cell(), damping = site.plan().dissipation,
                              factor = stage.weight * stage.step](const Int3& cell) {
                const Stencil<Eq, V, Order> u{cells.at(cell), cells, per_cell};
                const auto at = place.template at<V>(cell);
                State<Eq, V> rate = eq.rhs(u, at);
                unroll<S::dimensions>([&](int axis) {
                    const V speed(eq.max_speed(axis, cells.template get<S::fields, V>(cell), at));
                    unroll<evolved_of<Eq>>([&](int field) {
                        rate[field] += damping * abs(speed) * u.damping(axis, field);
                    });
                });
                result.put(cell, plus(own.template get<S::fields, V>(block.index(cell)),
                                      evolving<Eq, V>(rate), factor));
            });
    }
};

} // namespace telar::amr
