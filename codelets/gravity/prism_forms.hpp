#pragma once

#include <telar/codelets/gravity/faces.hpp>
#include <telar/codelets/gravity/multipole.hpp>
#include <telar/codelets/gravity/prism_pair.hpp>

#include <limits>

namespace telar::gravity {

template <FieldSet Fields, class Real>
struct alignas(16) PrismPair<Fields, Real>::Prepared {
    multipole::Table<Fields, Real> table;
    std::array<Real, 3> centre;
    Real half_diagonal2;
    std::array<Real, 3> centre_rest; ///< What a float leaves of the centre.
    Real mass;
    // Squared distances: from which each degree serves, and up to which the exact form does.
    std::array<Real, multipole::top_degree(Fields) + 1> reach;
    Real exact_reach;
    Prism prism;
};

template <FieldSet Fields, class Real>
TELAR_PORTABLE void PrismPair<Fields, Real>::prepare(const Prism& prism, Prepared& prepared) const {
    const Box box = prism.box;
    Point squares;
    double farthest = 0;
    unroll<3>([&](auto axis) {
        squares[axis] = box.side(axis) * box.side(axis) / 4;
        const double centre = box.centre(axis);
        prepared.centre[axis] = static_cast<Real>(centre);
        prepared.centre_rest[axis] = static_cast<Real>(centre - static_cast<Real>(centre));
        farthest = std::max(farthest, std::abs(centre));
    });
    const double half_diagonal2 = squares[0] + squares[1] + squares[2];
    const double scale = 1 / half_diagonal2;
    multipole::expand<Fields, Real>({squares[0] * scale, squares[1] * scale, squares[2] * scale}, prepared.table);
    prepared.half_diagonal2 = static_cast<Real>(half_diagonal2);
    prepared.mass = static_cast<Real>(prism.density * box.volume());
    prepared.prism = prism;

    // A series must also be far beside the rounding of the centre, as a tiny prism in UTM may not be.
    constexpr double epsilon = std::numeric_limits<double>::epsilon();
    constexpr double centre_error = std::is_same_v<Real, float> ? 16 * epsilon : epsilon / 2;
    const double blur = farthest * (8 * centre_error / forms.tolerance);
    constexpr int top = multipole::top_degree(Fields);
    unroll<top + 1>([&](auto degree) {
        prepared.reach[degree] = static_cast<Real>(std::max(forms.reach[degree] * half_diagonal2, blur * blur));
    });
    const double thinnest = std::min(box.side(0), std::min(box.side(1), box.side(2)));
    const double exact = std::min(thinnest * (forms.tolerance / (32 * epsilon)), 1e15);
    prepared.exact_reach = std::max(static_cast<Real>(exact * exact), prepared.reach[top]);
}

namespace detail {

/// The exact form for the lanes within `exact_reach`, one part of the pack at a time.
template <FieldSet Fields, class Prepared, class Lanes>
TELAR_PORTABLE void add_near(const Prepared& prism, const std::array<Lanes, 3>& station,
                             const Lanes& distance2, std::array<Lanes, Fields.size()>& sum) {
    using V = typename Lanes::Part;
    unroll<Lanes::parts>([&](auto k) {
        const V density = simd::select(distance2.part[k] > V(prism.exact_reach), V(0.0), V(prism.prism.density));
        const bool close = simd::any(distance2.part[k] < V(faces::guarded_reach * prism.half_diagonal2));
        std::array<V, Fields.size()> own;
        unroll<Fields.size()>([&](auto field) { own[field] = sum[field].part[k]; });
        faces::add<Fields, V>(prism.prism.box, density,
                              {station[0].part[k], station[1].part[k], station[2].part[k]}, close, own);
        unroll<Fields.size()>([&](auto field) { sum[field].part[k] = own[field]; });
    });
}

/// The lowest degree from `Degree` down that serves all lanes.
template <FieldSet Fields, int Degree, class Prepared, class Least, class Far>
TELAR_PORTABLE void add_far(const Prepared& prism, const Least& least, const Far& mass,
                            const std::array<Far, 3>& offset, const Far& distance2,
                            std::array<Far, Fields.size()>& sum) {
    if constexpr (Degree > 0) {
        if (simd::above(least, prism.reach[Degree - 1])) {
            add_far<Fields, Degree - 1>(prism, least, mass, offset, distance2, sum);
            return;
        }
    }
    multipole::add<Fields, Degree>(prism.table, prism.half_diagonal2, mass, offset, distance2, sum);
}

/// `far_sum` is `sum` itself in double precision.
template <FieldSet Fields, class Real, class Prepared, class Lanes, class Far>
TELAR_PORTABLE void add_prisms(const Prepared* prisms, int count, const std::array<Lanes, 3>& station,
                               std::array<Lanes, Fields.size()>& sum,
                               std::array<Far, Fields.size()>& far_sum) {
    constexpr int top = multipole::top_degree(Fields);
    std::array<Far, 3> position;
    std::array<Far, 3> position_rest;
    unroll<3>([&](auto axis) {
        position[axis] = simd::convert<Real>(station[axis]);
        position_rest[axis] = simd::convert<Real>(station[axis] - simd::convert<double>(position[axis]));
    });
    for (const Prepared* prism = prisms; prism != prisms + count; ++prism) {
        if (prism->mass == 0) {
            continue;
        }
        std::array<Far, 3> offset;
        unroll<3>([&](auto axis) {
            offset[axis] = position[axis] - prism->centre[axis];
            if constexpr (std::is_same_v<Real, float>) {
                offset[axis] = offset[axis] + (position_rest[axis] - prism->centre_rest[axis]);
            }
        });
        Far distance2 = offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
        Far mass = prism->mass;
        const auto least = lowest(distance2);
        if (!simd::above(least, prism->reach[top])) {
            add_near<Fields>(*prism, station, simd::convert<double>(distance2), sum);
            // A pack may also hold stations too far for the exact form.
            using V = typename Far::Part;
            bool any_far = false;
            unroll<Far::parts>([&](auto k) {
                const auto far = distance2.part[k] > V(prism->exact_reach);
                any_far = any_far || simd::any(far);
                mass.part[k] = simd::select(far, mass.part[k], V(Real{0}));
                distance2.part[k] = simd::select(far, distance2.part[k], V(prism->exact_reach));
            });
            if (!any_far) {
                continue;
            }
        }
        add_far<Fields, top>(*prism, least, mass, offset, distance2, far_sum);
    }
}

} // namespace detail

template <FieldSet Fields, class Real>
template <class Lanes>
TELAR_PORTABLE void PrismPair<Fields, Real>::add(const Prepared* prisms, int count,
                                                 const std::array<Lanes, 3>& station,
                                                 std::array<Lanes, outputs>& sum) const {
    if constexpr (std::is_same_v<Real, double>) {
        detail::add_prisms<Fields, Real>(prisms, count, station, sum, sum);
    } else {
        // Only one block of prisms is summed in single precision.
        std::array<decltype(simd::convert<Real>(station[0])), outputs> far_sum;
        unroll<outputs>([&](auto field) { far_sum[field] = Real{0}; });
        detail::add_prisms<Fields, Real>(prisms, count, station, sum, far_sum);
        unroll<outputs>([&](auto field) { sum[field] = sum[field] + simd::convert<double>(far_sum[field]); });
    }
}

} // namespace telar::gravity
