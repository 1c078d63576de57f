#pragma once

#include "corner.hpp"

namespace telar::bench {

/// The baseline: the corner formula for nine fields, in the same SIMD and CUDA loops as the
/// product.
struct TextbookPair {
    using Source = gravity::Prism;
    using Target = Point;
    using Prepared = gravity::Prism;

    static constexpr auto name = "textbook_prism_sum";
    static constexpr int outputs = 9;
    static constexpr double flops = 4000;

    TELAR_PORTABLE static void prepare(const Source& prism, Prepared& prepared) {
        prepared = prism;
    }

    template <class Lanes>
    TELAR_PORTABLE static void add(const Prepared* prisms, int count,
                                   const std::array<Lanes, 3>& station,
                                   std::array<Lanes, outputs>& sum) {
        using V = typename Lanes::Part;
        unroll<Lanes::parts>([&](auto k) {
            std::array<V, gravity::field_count> own;
            unroll<gravity::field_count>([&](auto field) { own[field] = V(0.0); });
            for (int prism = 0; prism < count; ++prism) {
                add_corners<V>(prisms[prism],
                               {station[0].part[k], station[1].part[k], station[2].part[k]}, own);
            }
            unroll<outputs>([&](auto field) { sum[field].part[k] += own[field + 1]; });
        });
    }
};

} // namespace telar::bench
