#pragma once

#include <telar/codelets/gravity/fields.hpp>
#include <telar/geometry/box.hpp>
#include <telar/simd/pack.hpp>

#include <numbers>

namespace telar::gravity {

/// A corner of some prisms, with the sum of their densities, signed − for each low bound it is on.
struct Vertex {
    Point at;
    double weight;
};

constexpr double vertex_flops(FieldSet fields) {
    return fields.size() == 1 ? 300 : 500;
}

/// The pair function of the corner formula, for G = 1 and z up. Its terms cancel as the cube of the
/// distance, so its exposure is their size. On faces and edges it agrees with faces.hpp.
template <FieldSet Fields>
struct VertexPair {
    using Source = Vertex;
    using Target = Point;
    using Prepared = Vertex;

    static constexpr auto name = "vertex_sum";
    static constexpr int outputs = Fields.width();
    static constexpr double flops = vertex_flops(Fields);

    TELAR_PORTABLE static void prepare(const Vertex& vertex, Vertex& prepared) {
        prepared = vertex;
    }

    template <class Lanes>
    TELAR_PORTABLE static void add(const Vertex* vertices, int count,
                                   const std::array<Lanes, 3>& station,
                                   std::array<Lanes, outputs>& sum) {
        using V = typename Lanes::Part;
        unroll<Lanes::parts>([&](auto k) {
            const auto own = fields<V>(
                vertices, count, {station[0].part[k], station[1].part[k], station[2].part[k]});
            unroll<outputs>([&](auto field) { sum[field].part[k] += own[field]; });
        });
    }

private:
    template <class V>
    [[gnu::noinline, gnu::flatten]] TELAR_PORTABLE static Sums<Fields, V>
    fields(const Vertex* vertices, int count, std::array<V, 3> station) {
        const V zero(0.0);
        const auto or_one = [&](V value) { return simd::select(value == zero, V(1.0), value); };
        Sums<Fields, V> sum;
        unroll<outputs>([&](auto field) { sum[field] = zero; });
        for (const Vertex* vertex = vertices; vertex != vertices + count; ++vertex) {
            std::array<V, 3> x;
            unroll<3>([&](auto a) { x[a] = V(vertex->at[a]) - station[a]; });
            const V r = simd::sqrt(x[0] * x[0] + x[1] * x[1] + x[2] * x[2]);
            std::array<V, 3> line{zero, zero, zero};
            std::array<V, 3> angle{zero, zero, zero};
            unroll<3>([&](auto a) {
                const V b = x[(a + 1) % 3];
                const V c = x[(a + 2) % 3];
                if constexpr (Fields.size() > 1 || decltype(a)::value < 2) {
                    const V far_sum = or_one(r + simd::abs(x[a]));
                    line[a] = simd::log(
                        simd::select(x[a] >= zero, far_sum, or_one(b * b + c * c) / far_sum));
                }
                if constexpr (decltype(a)::value == 2 ||
                              (Fields.size() > 1 && decltype(a)::value == 1)) {
                    angle[a] =
                        simd::select(x[a] == zero, zero, simd::atan(b * c / or_one(x[a] * r)));
                }
            });
            // The three angles add up to a right one, with the sign of the octant.
            const auto sign = [&](V value) {
                return simd::select(value == zero, zero,
                                    simd::select(value < zero, V(-1.0), V(1.0)));
            };
            angle[0] = V(std::numbers::pi / 2) * sign(x[0]) * sign(x[1]) * sign(x[2]) - angle[1] -
                       angle[2];
            const V weight(vertex->weight);
            unroll<3>([&](auto axis) {
                constexpr int a = decltype(axis)::value;
                constexpr int b = (a + 1) % 3;
                constexpr int c = (a + 2) % 3;
                accumulate<Fields, Field::potential>(
                    sum, weight * x[a] * (x[b] * line[c] - V(0.5) * x[a] * angle[a]));
                accumulate<Fields, vector_component(a)>(
                    sum, weight * (x[a] * angle[a] - x[b] * line[c] - x[c] * line[b]));
                accumulate<Fields, tensor_component(a, a)>(sum, -weight * angle[a]);
                accumulate<Fields, tensor_component(a, b)>(sum, weight * line[c]);
            });
            sum.back() += weight * r * weight * r;
        }
        return sum;
    }
};

} // namespace telar::gravity
