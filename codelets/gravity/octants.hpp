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
        // Most blocks of a mesh or a DEM lie nowhere near the stations.
        Box block;
        for (int index = 0; index < count; ++index) {
            unroll<2>([&](auto axis) {
                block.low[axis] = std::min(block.low[axis], prisms[index].box.low[axis]);
                block.high[axis] = std::max(block.high[axis], prisms[index].box.high[axis]);
            });
        }
        unroll<Lanes::parts>([&](auto k) {
            const std::array<V, 3> at{station[0].part[k], station[1].part[k], station[2].part[k]};
            if (!any_over(block, at)) {
                return;
            }
            for (const Prism* prism = prisms; prism != prisms + count; ++prism) {
                if (any_over(prism->box, at)) {
                    unroll<8>([&](auto octant) {
                        sum[octant].part[k] +=
                            simd::select(fills(prism->box, at, octant), V(prism->density), V(0.0));
                    });
                }
            }
        });
    }

private:
    /// Whether any station lies within the box's outline on the map.
    template <class V>
    TELAR_PORTABLE static bool any_over(const Box& box, const std::array<V, 3>& at) {
        return simd::any(V(box.low[0]) <= at[0] && at[0] <= V(box.high[0]) &&
                         V(box.low[1]) <= at[1] && at[1] <= V(box.high[1]));
    }

    template <class V>
    TELAR_PORTABLE static auto fills(const Box& box, const std::array<V, 3>& at, unsigned octant) {
        const auto along = [&](unsigned axis) {
            const V low(box.low[axis]);
            const V high(box.high[axis]);
            return (octant >> axis & 1) != 0 ? low <= at[axis] && at[axis] < high
                                             : low < at[axis] && at[axis] <= high;
        };
        return along(0) && along(1) && along(2);
    }
};

} // namespace telar::gravity
