#pragma once

#include <telar/simd/pack.hpp>

namespace telar::bench {

/// A pair function of independent multiply-adds, and nothing else.
struct PeakPair {
    using Source = double;
    using Target = std::array<double, 1>;
    using Prepared = double;

    static constexpr auto name = "multiply_add";
    static constexpr int outputs = 6;
    static constexpr int steps = 64;
    static constexpr double flops = 2 * outputs * steps;

    TELAR_PORTABLE static void prepare(double source, double& prepared) { prepared = source; }

    template <class Lanes>
    TELAR_PORTABLE static void add(const double* sources, int count,
                                   const std::array<Lanes, 1>& target,
                                   std::array<Lanes, outputs>& sum) {
        for (int source = 0; source < count; ++source) {
            const Lanes factor = sources[source];
            unroll<steps>([&](auto) {
                unroll<outputs>(
                    [&](auto output) { sum[output] = sum[output] * factor + target[0]; });
            });
        }
    }
};

} // namespace telar::bench
