#pragma once

#include <telar/codelets/gravity/fields.hpp>
#include <telar/codelets/gravity/prism.hpp>
#include <telar/simd/native.hpp>

namespace telar::bench {

/// Adds the textbook's eight-corner formula for all ten fields, for G = 1 and z up. It shares
/// nothing with the product's forms. The station must not lie in the plane of a face.
template <class V>
TELAR_PORTABLE void add_corners(const gravity::Prism& prism, const std::array<V, 3>& station,
                                std::array<V, gravity::field_count>& sum) {
    using simd::atan, simd::log, simd::sqrt, std::atan, std::log, std::sqrt;
    for (unsigned corner = 0; corner < 8; ++corner) {
        const auto offset = [&](int axis) {
            return V((corner >> axis & 1) != 0 ? prism.box.high[axis] : prism.box.low[axis]) -
                   station[axis];
        };
        const V x = offset(0);
        const V y = offset(1);
        const V z = offset(2);
        const V r = sqrt(x * x + y * y + z * z);
        const V lx = log(x + r);
        const V ly = log(y + r);
        const V lz = log(z + r);
        const V ax = atan(y * z / (x * r));
        const V ay = atan(z * x / (y * r));
        const V az = atan(x * y / (z * r));
        const V weight(std::popcount(corner) % 2 == 1 ? prism.density : -prism.density);
        const std::array<V, gravity::field_count> terms{
            x * y * lz + y * z * lx + z * x * ly - V(0.5) * (x * x * ax + y * y * ay + z * z * az),
            x * ax - y * lz - z * ly,
            y * ay - z * lx - x * lz,
            z * az - x * ly - y * lx,
            -ax,
            -ay,
            -az,
            lz,
            ly,
            lx};
        unroll<gravity::field_count>([&](auto field) { sum[field] += weight * terms[field]; });
    }
}

} // namespace telar::bench
