#pragma once

// After a step: are the cells sound, and how fast do signals cross them?

#include <telar/codelets/amr/site.hpp>

namespace telar::amr {

/// The Courant number of a step of 1, by the norm that bounds the scheme.
template <class Eq, class V>
TELAR_PORTABLE V crossing_rate(const Eq& eq, Scheme scheme, const State<Eq, V>& w,
                               const At<Eq, V>& at,
                               const std::array<double, Eq::dimensions>& per_cell) {
    V rate(0.0);
    unroll<Eq::dimensions>([&](int axis) {
        const V own = abs(V(eq.max_speed(axis, w, at))) * per_cell[axis];
        if constexpr (InFluxForm<Eq>) {
            rate = scheme == Scheme::split ? max(rate, own) : rate + own;
        } else {
            rate += own * own;
        }
    });
    return rate; // squared, for right-hand sides
}

template <class Eq, class V>
TELAR_PORTABLE bool sound(const Eq& eq, const State<Eq, V>& u, const State<Eq, V>& w, V size) {
    unroll<fields_of<Eq>>([&](int field) { size += abs(u[field]); });
    if constexpr (HasBounds<Eq>) {
        return every(size < 1e300 && eq.admissible(w));
    } else {
        return every(size < 1e300);
    }
}

template <class S>
TELAR_APART void report_bad_cell(const S site, const Cells<> cells, unsigned attempt, Note* note) {
    using Eq = typename S::Eq;
    S::Loops::each(site.interior(), [=, place = site.locator()](const Int3& cell) {
        const Eq& eq = site.work.eq;
        const auto u = cells.get<S::fields, double>(cell);
        const auto w = primitive<Eq, double>(eq, u);
        const double rate = crossing_rate<Eq, double>(
            eq, site.plan().scheme, w, place.template at<double>(cell), place.per_cell());
        if (sound<Eq, double>(eq, u, w, rate) ||
            S::Loops::raise(&note->failed, attempt) == attempt) {
            return;
        }
        const int* key = site.links() + Window::key;
        note->level = site.work.order.level;
        note->key = {site.links()[Window::panel], {key[0], key[1], key[2]}};
        note->cell = cell;
        note->time = site.work.order.time;
        note->field = -1;
        unroll<S::fields>([&](int field) {
            note->field = note->field >= 0 || abs(u[field]) < 1e298 ? note->field : field;
        });
    });
}

/// `site` is one that `after` gave.
template <class S>
TELAR_PORTABLE void inspect(const S& site, const Cells<>& cells, const Verdict& verdict,
                            Note* note) {
    using Eq = typename S::Eq;
    using V = typename S::V;
    if (verdict.attempt == 0) {
        return;
    }
    V highest(0.0);
    bool bad = false;
    const auto place = site.locator();
    S::Loops::lanes(site.interior(), [=, &highest, &bad, eq = site.work.eq,
                                      scheme = site.plan().scheme,
                                      per_cell = place.per_cell()](const Int3& cell) {
        const auto u = cells.get<S::fields, V>(cell);
        const auto w = primitive<Eq, V>(eq, u);
        const V rate = crossing_rate<Eq, V>(eq, scheme, w, place.template at<V>(cell), per_cell);
        if (sound<Eq, V>(eq, u, w, rate)) {
            highest = max(highest, rate);
        } else {
            bad = true;
        }
    });
    const double rate = InFluxForm<Eq> ? highest_lane(highest) : sqrt(highest_lane(highest));
    if (const unsigned bits = S::Loops::greatest(leading_bits(rate * verdict.scale)); bits != 0) {
        S::Loops::raise(&note->rate, (verdict.attempt + 0ULL) << 32 | bits);
    }
    if (S::Loops::anyone(bad)) {
        report_bad_cell(site, cells, verdict.attempt, note);
    }
}

} // namespace telar::amr
