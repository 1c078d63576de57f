#pragma once

// The downward attraction of a column is the potential of a sheet at its top, less that of one at
// its base.

#include <telar/codelets/gravity/faces.hpp>

namespace telar::gravity::terrain {

/// Level rectangles of unit surface density, as a station sees them.
template <class V>
struct Sheet {
    V x, y;          ///< To the centre; not negative.
    V width, length; ///< Along x and y.

    /// The potential, if the sheets lie z above the station. The series serves from a squared
    /// distance of `reach2` half-diagonals.
    TELAR_PORTABLE V potential(V z, double reach2) const {
        const V distance2 = x * x + y * y + z * z;
        const V half_diagonal2 = V(0.25) * (width * width + length * length);
        if (simd::all(distance2 > V(reach2) * half_diagonal2)) {
            return series(distance2);
        }
        return exact(z, simd::all(distance2 > V(90) * half_diagonal2));
    }

private:
    /// Multipoles up to order four.
    TELAR_PORTABLE V series(V distance2) const {
        const V inverse = simd::rsqrt(distance2);
        const V s = inverse * inverse;
        const V a = width * width * s;
        const V b = length * length * s;
        const V u = x * x * s;
        const V v = y * y * s;
        const auto own = [](V side, V t) {
            const V fourth = (V(105.0 / 1920) * t - V(90.0 / 1920)) * t + V(9.0 / 1920);
            return side * (V(1.0 / 8) * t - V(1.0 / 24) + side * fourth);
        };
        const V both = V(105.0 / 576) * u * v - V(15.0 / 576) * (u + v) + V(3.0 / 576);
        return width * length * inverse * (V(1) + own(a, u) + own(b, v) + a * b * both);
    }

    /// Σ ±X·E + Σ ±Y·E − Z·Ω, over the edges' line potentials E and the solid angle Ω.
    TELAR_PORTABLE V exact(V z, bool distant) const {
        const std::array side{width, length};
        const std::array<std::array<V, 2>, 2> bound{
            {{x - V(0.5) * width, x + V(0.5) * width}, {y - V(0.5) * length, y + V(0.5) * length}}};
        std::array<V, 4> r;
        unroll<4>([&](auto corner) {
            const V east = bound[0][corner % 2];
            const V north = bound[1][corner / 2];
            r[corner] = simd::root(east * east + north * north + (z * z + V(tiny)));
        });
        V sum(0.0);
        unroll<4>([&](auto edge) {
            constexpr int across = decltype(edge)::value / 2;
            constexpr int high = decltype(edge)::value % 2;
            constexpr int from = high << across;
            const V offset = bound[across][high];
            const V first = r[from];
            const V last = r[from + (2 >> across)];
            V line;
            if (distant) {
                const V t = simd::quotient(side[1 - across], first + last);
                line = V(2) * faces::odd_series(t, t * t);
            } else {
                const V start = bound[1 - across][0];
                const auto beyond = start >= V(0.0);
                const V end = bound[1 - across][1] + last;
                line = simd::log(
                    simd::select(beyond, end, end * (first - start)) /
                    simd::select(beyond, first + start, offset * offset + z * z + V(tiny)));
            }
            sum += (high == 1 ? offset : -offset) * line;
        });
        const V area = width * length;
        const V top = V(2) * z * area * ((r[0] + r[1]) + (r[2] + r[3]));
        const V bottom = ((r[0] + r[1]) * (r[2] + r[3]) - width * width) *
                             ((r[0] + r[2]) * (r[1] + r[3]) - length * length) -
                         V(2) * area * area;
        if (distant) {
            const V t = simd::quotient(top, bottom);
            return sum - V(2) * z * faces::odd_series(t, -t * t);
        }
        return sum - V(2) * z * simd::atan2(top, simd::select(top == V(0.0), V(1), bottom));
    }

    /// Keeps a station on an edge or a corner from dividing by zero.
    static constexpr double tiny = 1e-60;
};

} // namespace telar::gravity::terrain
