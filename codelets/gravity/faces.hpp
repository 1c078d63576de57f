#pragma once

// The exact fields of a prism, from its six faces.
//
// A face with normal along a, sides b and c, and unit surface density attracts with 2·W:
//   W_a = Ω/2 = atan2(2 A w, (P − b²)(Q − c²) − 2b²c²)     half its solid angle
//   W_b = atanh(w (B₀ + B₁) / (P (Q − c²))),  W_c = atanh(w (C₀ + C₁) / (Q (P − b²)))
// A, B, C are the bounds less the station. Each edge has the sum of the distances to its two ends;
// P and Q are the products of those sums for the edges along b and along c; w is b·c times the sum
// of the four corner distances. With s = −1 on a low face and +1 on a high one,
//   g = 2Gρ Σ_faces s A W,      T_am = −2Gρ Σ_{faces of a} s W_m.
// Nothing in W cancels at a distance, so the rounding error grows only as R over the shortest side.

#include <telar/codelets/gravity/fields.hpp>
#include <telar/codelets/gravity/prism.hpp>
#include <telar/simd/pack.hpp>

#include <numbers>

namespace telar::gravity::faces {

/// At a distance δ from an edge of length ℓ the formulas lose (ℓ/δ)² in accuracy. They are left
/// where δ/ℓ is below this.
inline constexpr double edge_guard = 0.01;

/// Every such station lies within this squared distance of the centre, in half-diagonals.
inline constexpr double guarded_reach = 1.08;

/// Bounds less the station, by axis and side.
template <class V>
using Offsets = std::array<std::array<V, 2>, 3>;

template <class V>
struct Sheets {
    std::array<V, 18> w; ///< By `component`.
    std::array<V, 3>
        edge; ///< Half the line potential of the edge along each axis at the low corner.
};

constexpr int component(int normal, int side, int along) {
    return normal * 6 + side * 3 + along;
}

/// The corner with side i along `axis`, j along the next axis and k along the third.
constexpr int corner(int axis, int i, int j, int k) {
    return i << axis | j << (axis + 1) % 3 | k << (axis + 2) % 3;
}

/// The components that cost a logarithm or an arctangent. T is symmetric and its trace is known,
/// which gives the others.
constexpr bool is_evaluated(FieldSet fields, int index) {
    const int normal = index / 6;
    const bool low = index / 3 % 2 == 0;
    const int along = index % 3;
    if (fields.size() == 1) {
        return along == 2;
    }
    const bool enough_for_tensor = along == (normal + 1) % 3 || (along == normal && normal < 2);
    // From the trace, the last angle would spoil g_z beside a vertical needle.
    return enough_for_tensor || ((low || along == normal) && fields.has(Field::g_z));
}

template <class V>
TELAR_PORTABLE Offsets<V> offsets(const Box& box, const std::array<V, 3>& station) {
    Offsets<V> offset;
    unroll<3>([&](auto axis) {
        offset[axis] = {V(box.low[axis]) - station[axis], V(box.high[axis]) - station[axis]};
    });
    return offset;
}

/// The sheets by a route that is accurate beside and on the surface, but slow, and poor far away.
/// On a face it gives the mean of the two sides. On an edge it drops the logarithm's infinite part,
/// the same for every prism that shares the edge, so that it cancels where their densities do.
template <class V>
[[gnu::noinline]] TELAR_PORTABLE Sheets<V> guarded_sheets(const Offsets<V>& offset) {
    const V zero(0.0);
    const auto or_one = [&](V value) { return simd::select(value == zero, V(1.0), value); };
    Sheets<V> sheets;
    sheets.w.fill(zero);
    for (int index = 0; index < 12; ++index) {
        const int a = index / 4;
        const int b = (a + 1) % 3;
        const int c = (a + 2) % 3;
        const int j = index / 2 % 2;
        const int k = index % 2;
        const V across2 = offset[b][j] * offset[b][j] + offset[c][k] * offset[c][k];
        std::array<V, 2> end; // r + A, without its cancellation where A < 0
        for (int i = 0; i < 2; ++i) {
            const V along = offset[a][i];
            const V r = simd::sqrt(across2 + along * along);
            const V far_sum = or_one(r + simd::abs(along));
            end[i] = simd::select(along >= zero, far_sum, or_one(across2) / far_sum);
            const V angle = simd::atan(offset[b][j] * offset[c][k] / or_one(along * r));
            sheets.w[component(a, i, a)] +=
                simd::select(along == zero, zero, angle * V(j == k ? 0.5 : -0.5));
        }
        const V half_line = V(0.5) * simd::log(end[1] / end[0]);
        sheets.w[component(b, j, c)] += k == 0 ? half_line : -half_line;
        sheets.w[component(c, k, b)] += j == 0 ? half_line : -half_line;
        if (j + k == 0) {
            sheets.edge[a] = half_line;
        }
    }
    return sheets;
}

/// atanh t if `square` is t², and atan t if it is −t²; to 2e-14 for |t| < `series_limit`.
template <class V>
TELAR_PORTABLE V odd_series(V t, V square) {
    return t *
           simd::horner<6>(square, [](auto k) { return V(1.0 / (2 * decltype(k)::value + 1)); });
}
inline constexpr double series_limit = 0.125;

/// atanh(top/bottom), for any size of it.
template <class V>
TELAR_PORTABLE V half_log_ratio(V top, V bottom) {
    const V size = simd::abs(top);
    const V result = V(0.5) * simd::log1p((size + size) / (bottom - size));
    return simd::select(top < V(0.0), -result, result);
}

/// The sum of the distances to the two ends of each edge: by its axis, and its sides along the next
/// two.
template <class V>
using EdgeSums = std::array<std::array<std::array<V, 2>, 2>, 3>;

template <class V>
TELAR_PORTABLE EdgeSums<V> edge_sums(const Offsets<V>& offset) {
    std::array<V, 8> r;
    unroll<8>([&](auto index) {
        const V x = offset[0][index & 1];
        const V y = offset[1][index >> 1 & 1];
        const V z = offset[2][index >> 2];
        r[index] = simd::root(x * x + y * y + z * z);
    });
    EdgeSums<V> sums;
    unroll<12>([&](auto index) {
        constexpr int a = decltype(index)::value / 4;
        constexpr int j = decltype(index)::value / 2 % 2;
        constexpr int k = decltype(index)::value % 2;
        sums[a][j][k] = r[corner(a, 0, j, k)] + r[corner(a, 1, j, k)];
    });
    return sums;
}

/// By how much the sum of the edge along a, on sides j and k, exceeds its length, without
/// cancellation.
template <class V>
TELAR_PORTABLE V excess(const Offsets<V>& offset, int a, int j, int k) {
    const V b = offset[(a + 1) % 3][j];
    const V c = offset[(a + 2) % 3][k];
    const V across2 = b * b + c * c;
    const auto end = [&](V along) {
        const V far_sum = simd::sqrt(across2 + along * along) + simd::abs(along);
        return simd::select(along >= V(0.0), far_sum, across2 / far_sum);
    };
    return end(offset[a][0]) + end(-offset[a][1]);
}

/// The evaluated components, by the formulas at the top. `Beside` keeps P − b² and Q − c² accurate
/// beside a long edge, at a price.
template <FieldSet Fields, bool Beside, class V>
TELAR_PORTABLE void evaluate(const Point& side, const Offsets<V>& offset, const EdgeSums<V>& sums,
                             std::array<V, 18>& w) {
    std::array<V, 18> top;
    std::array<V, 18> bottom;
    unroll<6>([&](auto face) {
        constexpr int a = decltype(face)::value / 2;
        constexpr int i = decltype(face)::value % 2;
        constexpr int b = (a + 1) % 3;
        constexpr int c = (a + 2) % 3;
        const double area = side[b] * side[c];
        const V weight = V(area) * (sums[b][0][i] + sums[b][1][i]);
        const V p = sums[b][0][i] * sums[b][1][i];
        const V q = sums[c][i][0] * sums[c][i][1];
        V p_less = p - V(side[b] * side[b]);
        V q_less = q - V(side[c] * side[c]);
        if constexpr (Beside) {
            p_less = excess(offset, b, 0, i) * sums[b][1][i] + V(side[b]) * excess(offset, b, 1, i);
            q_less = excess(offset, c, i, 0) * sums[c][i][1] + V(side[c]) * excess(offset, c, i, 1);
        }
        top[component(a, i, a)] = weight * (offset[a][i] + offset[a][i]);
        top[component(a, i, b)] = weight * (offset[b][0] + offset[b][1]);
        top[component(a, i, c)] = weight * (offset[c][0] + offset[c][1]);
        bottom[component(a, i, a)] = p_less * q_less - V(2 * area * area);
        bottom[component(a, i, b)] = p * q_less;
        bottom[component(a, i, c)] = q * p_less;
    });
    const auto for_each_evaluated = [](auto step) {
        unroll<18>([&](auto index) {
            if constexpr (is_evaluated(Fields, decltype(index)::value)) {
                step(index, index / 6 == index % 3);
            }
        });
    };
    auto small = V(0.0) < V(1.0);
    for_each_evaluated([&](int index, bool is_angle) {
        w[index] = simd::quotient(top[index], bottom[index]);
        small = small && w[index] * w[index] < V(series_limit * series_limit);
        if (is_angle) {
            small = small && bottom[index] > V(0.0);
        }
    });
    if (simd::all(small)) {
        for_each_evaluated([&](int index, bool is_angle) {
            const V t = w[index];
            w[index] = odd_series(t, is_angle ? -(t * t) : t * t);
        });
    } else {
        for_each_evaluated([&](int index, bool is_angle) {
            w[index] = is_angle ? simd::atan2(top[index], bottom[index])
                                : half_log_ratio(top[index], bottom[index]);
        });
    }
}

/// The components that follow from the evaluated ones. `inside` is 1 strictly within the prism,
/// else 0.
template <FieldSet Fields, class V>
TELAR_PORTABLE void complete(std::array<V, 18>& w, V inside) {
    const auto across = [&](int a, int m) { return w[component(a, 1, m)] - w[component(a, 0, m)]; };
    unroll<3>([&](auto a) {
        const int b = (a + 1) % 3;
        w[component(b, 1, a)] = w[component(b, 0, a)] + across(a, b);
    });
    if constexpr (!is_evaluated(Fields, component(2, 1, 2))) {
        w[component(2, 1, 2)] =
            w[component(2, 0, 2)] + inside * V(2 * std::numbers::pi) - across(0, 0) - across(1, 1);
    }
}

template <FieldSet Fields, class V>
TELAR_PORTABLE void assemble(const Point& side, const Offsets<V>& offset, const Sheets<V>& sheets,
                             V density, Sums<Fields, V>& sum) {
    const V twice = density + density;
    const auto w = [&](int a, int i, int m) { return sheets.w[component(a, i, m)]; };
    const auto moment = [&](int a, int m) {
        return offset[a][1] * w(a, 1, m) - offset[a][0] * w(a, 0, m);
    };
    unroll<3>([&](auto axis) {
        constexpr int a = decltype(axis)::value;
        constexpr int b = (a + 1) % 3;
        accumulate<Fields, vector_component(a)>(
            sum, twice * (moment(0, a) + moment(1, a) + moment(2, a)));
        accumulate<Fields, tensor_component(a, a)>(sum, twice * (w(a, 0, a) - w(a, 1, a)));
        accumulate<Fields, tensor_component(a, b)>(sum, twice * (w(a, 0, b) - w(a, 1, b)));
        if constexpr (Fields.has(Field::potential)) {
            constexpr int c = (a + 2) % 3;
            // Σ s s A B E over the four edges along c, less ½ Σ s A² Ω over the two faces of a.
            const V edges = V(side[a]) * (V(side[b]) * sheets.edge[c] - offset[b][1] * w(a, 0, b)) -
                            offset[a][1] * moment(b, a);
            const V angles =
                offset[a][1] * offset[a][1] * w(a, 1, a) - offset[a][0] * offset[a][0] * w(a, 0, a);
            accumulate<Fields, Field::potential>(sum, twice * edges - density * angles);
        }
    });
}

/// The gap from a station to the nearer face of each axis; negative between the two.
template <class V>
TELAR_PORTABLE std::array<V, 3> gaps(const Offsets<V>& offset) {
    std::array<V, 3> gap;
    unroll<3>([&](auto a) { gap[a] = simd::max(offset[a][0], -offset[a][1]); });
    return gap;
}

/// Whether a station is on a face, or within `edge_guard` times `scale[a]` of an edge along a.
template <class V>
TELAR_PORTABLE auto is_delicate(const std::array<V, 3>& gap, const Point& scale) {
    auto delicate = simd::max(gap[0], simd::max(gap[1], gap[2])) == V(0.0);
    unroll<3>([&](auto a) {
        const V across = simd::max(simd::abs(gap[(a + 1) % 3]), simd::abs(gap[(a + 2) % 3]));
        delicate = delicate || simd::max(gap[a], across) < V(edge_guard * scale[a]);
    });
    return delicate;
}

template <class V>
[[gnu::noinline]] TELAR_PORTABLE std::array<V, 18> beside_sheets(const Point& side,
                                                                 const Offsets<V>& offset) {
    std::array<V, 18> w;
    evaluate<all_fields, true>(side, offset, edge_sums(offset), w);
    complete<all_fields>(w, V(0.0));
    return w;
}

/// The fields at delicate stations. The corners' logarithms are needed only at a distance that is
/// small against the prism's thickness too; beside a needle they would lose more than they save.
template <FieldSet Fields, class V>
[[gnu::noinline]] TELAR_PORTABLE Sums<Fields, V> guarded_fields(const Box& box, V density,
                                                                std::array<V, 3> station) {
    const Point side{box.side(0), box.side(1), box.side(2)};
    const Offsets<V> offset = offsets(box, station);
    Point scale;
    unroll<3>([&](auto a) {
        scale[a] = std::min(side[a], std::max(side[(a + 1) % 3], side[(a + 2) % 3]));
    });
    const auto touching = is_delicate(gaps(offset), scale);
    const std::array<V, 18> beside = beside_sheets(side, offset);
    Sheets<V> sheets = guarded_sheets(offset);
    for (int index = 0; index < 18; ++index) {
        sheets.w[index] = simd::select(touching, sheets.w[index], beside[index]);
    }
    Sums<Fields, V> sum;
    sum.fill(V(0.0));
    assemble<Fields>(side, offset, sheets, density, sum);
    return sum;
}

/// Adds the fields of a box, for G = 1 and z up. `close` says whether any station may lie within
/// `guarded_reach`; the others need no guards.
template <FieldSet Fields, class V>
TELAR_PORTABLE void add(const Box& box, V density, std::array<V, 3> station, bool close,
                        Sums<Fields, V>& sum) {
    const Point side{box.side(0), box.side(1), box.side(2)};
    const V zero(0.0);
    V inside = zero;
    if (close) {
        const std::array<V, 3> gap = gaps(offsets(box, station));
        inside = simd::select(gap[0] < zero && gap[1] < zero && gap[2] < zero, V(1.0), zero);
        const auto delicate = is_delicate(gap, side);
        if (simd::any(delicate)) {
            const auto guarded =
                guarded_fields<Fields>(box, simd::select(delicate, density, zero), station);
            unroll<Fields.size()>([&](auto field) { sum[field] = sum[field] + guarded[field]; });
            // Those lanes go on with no density, at a harmless place.
            density = simd::select(delicate, zero, density);
            const double away = 4 * (side[0] + side[1] + side[2]);
            unroll<3>([&](auto a) {
                station[a] = simd::select(delicate, V(box.high[a] + away), station[a]);
            });
        }
    }

    const Offsets<V> offset = offsets(box, station);
    const EdgeSums<V> sums = edge_sums(offset);
    Sheets<V> sheets{};
    evaluate<Fields, false>(side, offset, sums, sheets.w);
    if constexpr (Fields.size() > 1) {
        complete<Fields>(sheets.w, inside);
    }
    if constexpr (Fields.has(Field::potential)) {
        unroll<3>([&](auto a) { sheets.edge[a] = half_log_ratio(V(side[a]), sums[a][0][0]); });
    }
    assemble<Fields>(side, offset, sheets, density, sum);
}

/// The cost of `add`, counting two for each instruction.
constexpr double flops(FieldSet fields) {
    double instructions = 90 + 4 * fields.size() + (fields.has(Field::potential) ? 150 : 0);
    for (int index = 0; index < 18; ++index) {
        instructions += is_evaluated(fields, index) ? 18 : 0;
    }
    return 2 * instructions;
}

} // namespace telar::gravity::faces
