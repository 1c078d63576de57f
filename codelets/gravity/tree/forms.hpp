#pragma once

// What a cluster gives to some stations, for G = 1 and z up: by its expansion, or prism by prism.

#include <telar/codelets/gravity/faces.hpp>
#include <telar/codelets/gravity/tree/cluster.hpp>

namespace telar::gravity::tree {

template <FieldSet Fields, class V>
TELAR_PORTABLE Sums<Fields, V> no_fields() {
    Sums<Fields, V> sum;
    unroll<Fields.width()>([&](auto field) { sum[field] = V(0.0); });
    return sum;
}

template <FieldSet Fields, class V>
TELAR_PORTABLE void add_expansion(const Term* moments, int order, double radius,
                                  const harmonics::Image<V>& image, Sums<Fields, V>& sum) {
    using enum Field;
    if constexpr (Fields.has(potential)) {
        accumulate<Fields, potential>(
            sum, V(2.0) * harmonics::evaluate<0, 0>(moments, order, image)[0].re);
    }
    if constexpr (Fields.has(g_z)) {
        constexpr int mid = Fields.has(g_e) ? 1 : 0;
        const auto half = harmonics::evaluate<1, mid>(moments, order, image);
        const V scale(1 / radius);
        accumulate<Fields, g_z>(sum, scale * (half[mid].re + half[mid].re));
        accumulate<Fields, g_e>(sum, scale * (half[0].re - half[2 * mid].re));
        accumulate<Fields, g_n>(sum, scale * (half[0].im + half[2 * mid].im));
    }
    if constexpr (Fields.has_any(tensor)) {
        const auto half = harmonics::evaluate<2, 2>(moments, order, image);
        const V scale(1 / (radius * radius));
        const V apart = V(0.5) * (half[0].re + half[4].re);
        accumulate<Fields, g_ee>(sum, scale * (apart - half[2].re));
        accumulate<Fields, g_nn>(sum, -scale * (apart + half[2].re));
        accumulate<Fields, g_zz>(sum, scale * (half[2].re + half[2].re));
        accumulate<Fields, g_en>(sum, scale * V(0.5) * (half[0].im - half[4].im));
        accumulate<Fields, g_ez>(sum, scale * (half[1].re - half[3].re));
        accumulate<Fields, g_nz>(sum, scale * (half[1].im + half[3].im));
    }
}

/// The transpose of `add_expansion`, for g_z alone or the tensor alone.
template <FieldSet Fields, class V>
TELAR_PORTABLE void collect_expansion(const Sums<Fields, V>& weight, int order, double radius,
                                      const harmonics::Image<V>& image, simd::Complex<V>* raw) {
    if constexpr (Fields.size() == 1) {
        harmonics::collect<1, 0, V>({{{weight[0] * V(2 / radius), V(0.0)}}}, order, image, raw);
    } else {
        const auto of = [&](int slot) { return weight[slot] * V(1 / (radius * radius)); };
        const simd::Complex<V> two{V(0.5) * (of(0) - of(1)), V(-0.5) * of(3)};
        const simd::Complex<V> one{of(4), -of(5)};
        const simd::Complex<V> level{V(2.0) * of(2) - of(0) - of(1), V(0.0)};
        harmonics::collect<2, 2, V>({two, one, level, {-one.re, one.im}, conjugate(two)}, order,
                                    image, raw);
    }
}

/// The exact fields of every `stride`-th of `count` prisms.
template <FieldSet Fields, class V>
[[gnu::noinline, gnu::flatten]] TELAR_PORTABLE Sums<Fields, V>
exact_fields(const Box* boxes, const double* densities, std::int64_t count, int stride,
             std::array<V, 3> station) {
    Sums<Fields, V> sum = no_fields<Fields, V>();
    for (std::int64_t index = 0; index < count; index += stride) {
        const Box& box = boxes[index];
        if (box.volume() == 0) {
            continue;
        }
        const Ray<V> ray({box.centre(0), box.centre(1), box.centre(2)}, station);
        const double diagonal2 =
            box.side(0) * box.side(0) + box.side(1) * box.side(1) + box.side(2) * box.side(2);
        faces::add<Fields, V>(box, V(densities[index]), station,
                              simd::any(ray.distance2 < V(faces::guarded_reach / 4 * diagonal2)),
                              sum);
    }
    return sum;
}

} // namespace telar::gravity::tree
