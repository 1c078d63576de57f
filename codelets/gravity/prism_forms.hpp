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
    multipole::expand<Fields, Real>({squares[0] * scale, squares[1] * scale, squares[2] * scale},
                                    prepared.table);
    prepared.half_diagonal2 = static_cast<Real>(half_diagonal2);
    prepared.mass = static_cast<Real>(prism.density * box.volume());
    prepared.prism = prism;

    // The centre of a tiny prism in UTM is rounded by much of its size. The series then waits until
    // that is within the tolerance, or less than the exact form's own rounding.
    constexpr double epsilon = std::numeric_limits<double>::epsilon();
    const double centre_error =
        farthest * (std::is_same_v<Real, float> ? 16 * epsilon : epsilon / 2);
    const double thinnest = std::min({box.side(0), box.side(1), box.side(2)});
    const double blur = 8 * centre_error / forms.tolerance;
    const double blur2 = std::min(blur * blur, centre_error * thinnest / epsilon);
    constexpr int top = multipole::top_degree(Fields);
    unroll<top + 1>([&](auto degree) {
        prepared.reach[degree] =
            static_cast<Real>(std::max(forms.reach[degree] * half_diagonal2, blur2));
    });
    const double exact = std::min(thinnest * (forms.tolerance / (32 * epsilon)), 1e15);
    prepared.exact_reach = std::max(static_cast<Real>(exact * exact), prepared.reach[top]);
    if (thinnest == 0) {
        // Without volume there is no field: it is always near, and there it is passed over.
        prepared.reach[top] = std::numeric_limits<Real>::max();
        prepared.exact_reach = 0;
    }
}

namespace detail {

/// The lowest degree from `Degree` down that serves all lanes.
template <FieldSet Fields, int Degree, class Prepared, class Least, class Far>
TELAR_PORTABLE void add_series(const Prepared& prism, const Least& least,
                               const std::array<Far, 3>& offset, const Far& distance2,
                               Sums<Fields, Far>& sum) {
    if constexpr (Degree > 0) {
        if (simd::above(least, prism.reach[Degree - 1])) {
            add_series<Fields, Degree - 1>(prism, least, offset, distance2, sum);
            return;
        }
    }
    multipole::add<Fields, Degree>(prism.table, prism.half_diagonal2, Far(prism.mass), offset,
                                   distance2, sum);
}

/// Adds the prisms that are far from all stations. Returns a bit for each of the others.
template <FieldSet Fields, class Real, class Prepared, class Lanes, class Far>
TELAR_PORTABLE unsigned add_far(const Prepared* prisms, int count,
                                const std::array<Lanes, 3>& station, Sums<Fields, Far>& sum) {
    constexpr int top = multipole::top_degree(Fields);
    std::array<Far, 3> position;
    std::array<Far, 3> position_rest;
    unroll<3>([&](auto axis) {
        position[axis] = simd::convert<Real>(station[axis]);
        position_rest[axis] =
            simd::convert<Real>(station[axis] - simd::convert<double>(position[axis]));
    });
    unsigned near = 0;
    for (int index = 0; index < count; ++index) {
        const Prepared& prism = prisms[index];
        std::array<Far, 3> offset;
        unroll<3>([&](auto axis) {
            offset[axis] = position[axis] - prism.centre[axis];
            if constexpr (std::is_same_v<Real, float>) {
                offset[axis] = offset[axis] + (position_rest[axis] - prism.centre_rest[axis]);
            }
        });
        const Far distance2 = offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
        const auto least = lowest(distance2);
        if (simd::above(least, prism.reach[top])) {
            add_series<Fields, top>(prism, least, offset, distance2, sum);
        } else {
            near |= 1U << index;
        }
    }
    return near;
}

/// The series, for lanes that share a register with near ones but are too far for the exact form.
template <FieldSet Fields, class Prepared, class V>
[[gnu::noinline]] TELAR_PORTABLE Sums<Fields, V>
straggler_fields(const Prepared& prism, V mass, std::array<V, 3> offset, V distance2) {
    using One = simd::Pack<V, 1>;
    Sums<Fields, One> sum;
    sum.fill(0.0);
    multipole::add<Fields, multipole::top_degree(Fields)>(
        prism.table, prism.half_diagonal2, std::bit_cast<One>(mass),
        std::bit_cast<std::array<One, 3>>(offset), std::bit_cast<One>(distance2), sum);
    return std::bit_cast<Sums<Fields, V>>(sum);
}

/// The fields of the prisms whose bits are set, at one register of stations. It stands apart so
/// that its need for registers does not spill those of the far loop.
template <FieldSet Fields, class Prepared, class V>
[[gnu::noinline, gnu::flatten]] TELAR_PORTABLE Sums<Fields, V>
near_fields(const Prepared* prisms, unsigned near, std::array<V, 3> station) {
    const V zero(0.0);
    Sums<Fields, V> sum;
    unroll<Fields.width()>([&](auto field) { sum[field] = zero; });
    for (; near != 0; near &= near - 1) {
        const Prepared& prepared = prisms[simd::first_bit(near)];
        const auto& [box, density] = prepared.prism;
        if (prepared.exact_reach == 0) {
            continue;
        }
        std::array<V, 3> offset;
        unroll<3>([&](auto axis) { offset[axis] = station[axis] - V(box.centre(axis)); });
        const V distance2 = offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
        const V reach(prepared.exact_reach);
        const auto far = distance2 > reach;
        if (simd::any(far)) {
            const auto fields =
                straggler_fields<Fields>(prepared, simd::select(far, V(prepared.mass), zero),
                                         offset, simd::select(far, distance2, reach));
            unroll<Fields.width()>([&](auto field) { sum[field] = sum[field] + fields[field]; });
        }
        faces::add<Fields, V>(
            box, simd::select(far, zero, V(density)), station,
            simd::any(distance2 < V(faces::guarded_reach * prepared.half_diagonal2)), sum);
    }
    return sum;
}

} // namespace detail

template <FieldSet Fields, class Real>
template <class Lanes>
TELAR_PORTABLE void PrismPair<Fields, Real>::add(const Prepared* prisms, int count,
                                                 const std::array<Lanes, 3>& station,
                                                 std::array<Lanes, outputs>& sum) const {
    unsigned near = 0;
    if constexpr (std::is_same_v<Real, double>) {
        near = detail::add_far<Fields, Real>(prisms, count, station, sum);
    } else {
        // Only one block of prisms is summed in single precision.
        std::array<decltype(simd::convert<Real>(station[0])), outputs> far;
        unroll<outputs>([&](auto field) { far[field] = Real{0}; });
        near = detail::add_far<Fields, Real>(prisms, count, station, far);
        unroll<outputs>(
            [&](auto field) { sum[field] = sum[field] + simd::convert<double>(far[field]); });
    }
    if (near != 0) {
        unroll<Lanes::parts>([&](auto k) {
            const auto fields = detail::near_fields<Fields, Prepared, typename Lanes::Part>(
                prisms, near, {station[0].part[k], station[1].part[k], station[2].part[k]});
            unroll<outputs>([&](auto field) { sum[field].part[k] += fields[field]; });
        });
    }
}

} // namespace telar::gravity
