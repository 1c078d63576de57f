#pragma once

#include <telar/codelets/gravity/fields.hpp>
#include <telar/codelets/gravity/prism.hpp>
#include <telar/simd/native.hpp>

#include <span>

namespace telar::gravity {

/// The density of the whole ensemble just beside a station, in each of the eight octants around it.
/// Bit a of an octant's number is set on the high side of axis a.
using Octants = std::span<const double, 8>;

/// Whether there is mass all around the station.
bool is_buried(Octants octants);

/// The prisms' sum gives the mean of the two sides of a face, and something finite on an edge. This
/// is what to add to a component of T, for G = 1 and z up: on a face, the step to the side of the
/// smaller |density| (the high side in a tie); NaN where the component has no limit; otherwise 0.
double boundary_term(Octants octants, Field component);

/// The pair function that sums the octants' densities.
struct OctantPair {
    using Source = Prism;
    using Target = Point;
    using Prepared = Prism;

    static constexpr auto name = "octants";
    static constexpr int outputs = 8;
    static constexpr double flops = 12;

    TELAR_PORTABLE static void prepare(const Prism& prism, Prepared& prepared) { prepared = prism; }

    template <class Lanes>
    TELAR_PORTABLE static void add(const Prism* prisms, int count,
                                   const std::array<Lanes, 3>& station,
                                   std::array<Lanes, outputs>& sum) {
        using V = typename Lanes::Part;
        for (const Prism* prism = prisms; prism != prisms + count; ++prism) {
            const auto covers = [&](int axis, bool high, int k) {
                const V at = station[axis].part[k];
                return high ? V(prism->box.low[axis]) <= at && at < V(prism->box.high[axis])
                            : V(prism->box.low[axis]) < at && at <= V(prism->box.high[axis]);
            };
            unroll<Lanes::parts>([&](auto k) {
                const auto spans = [&](int axis) {
                    return V(prism->box.low[axis]) <= station[axis].part[k] &&
                           station[axis].part[k] <= V(prism->box.high[axis]);
                };
                if (simd::any(spans(0) && spans(1))) {
                    unroll<8>([&](auto octant) {
                        const auto inside = covers(0, (octant & 1) != 0, k) &&
                                            covers(1, (octant & 2) != 0, k) &&
                                            covers(2, (octant & 4) != 0, k);
                        sum[octant].part[k] += simd::select(inside, V(prism->density), V(0.0));
                    });
                }
            });
        }
    }
};

} // namespace telar::gravity
