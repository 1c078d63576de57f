#pragma once

// The exact moments of clusters of prisms, and their transposes. Over a box the mean of xⁱyʲzᵏ is a
// product of three means, so a leaf sums those, and converts the sums to harmonics once.

#include <telar/codelets/gravity/tree/cluster.hpp>
#include <telar/simd/pack.hpp>

namespace telar::gravity::tree {

/// Where the sum of degree n lies, of which d is horizontal, and j of that along y.
TELAR_PORTABLE constexpr int monomial(int n, int d = 0, int j = 0) {
    return n * (n + 1) * (n + 2) / 6 + d * (d + 1) / 2 + j;
}

/// The table of what x^(d−j) yʲ gives to the harmonics of order m: for each d and m a row of real
/// parts and one of imaginary parts, by j and filled up with zeros.
struct Conversion {
    static constexpr int row = 32;

    TELAR_PORTABLE static constexpr int place(int d, int m) {
        return (d * (d + 1) / 2 + m) * 2 * row;
    }
};

/// The means of (centre − coordinate)ⁱ/i! over some prisms, in radii. Those of z carry the mass.
template <class V>
struct Means {
    static constexpr int prisms = std::max(4 * simd::width<V>, simd::breadth<V>);
    static constexpr int vectors = prisms / simd::width<V>;

    /// The last entry keeps rows in different banks of shared memory.
    struct Row : std::array<V, vectors + 1> {};
    using Degree = std::array<Row, 3>;

    /// A squad's memory, for the sums of one order and beside them either means or totals.
    static constexpr std::size_t bytes(int order) {
        const std::size_t sums = monomial(order + 1);
        return sums * sizeof(V) +
               std::max((order + 1) * sizeof(Degree), (sums + Conversion::row) * sizeof(double));
    }

    /// For the prisms from `first` on, whose densities are `density(index)`.
    template <class Density>
    TELAR_PORTABLE static void fill(Degree* means, const Cluster& cluster, const Box* boxes,
                                    std::uint32_t first, Density density) {
        const std::uint32_t end = cluster.first + cluster.count;
        Squad::lanes<V>(prisms, [&](int lane) {
            const auto index = [&](int more) { return std::min(first + lane + more, end - 1); };
            std::array<V, 3> low;
            std::array<V, 3> high;
            V mass = simd::by_lane<V>(
                [&](int more) { return first + lane + more < end ? density(index(more)) : 0.0; });
            unroll<3>([&](auto axis) {
                const V from = simd::by_lane<V>([&](int k) { return boxes[index(k)].low[axis]; });
                const V to = simd::by_lane<V>([&](int k) { return boxes[index(k)].high[axis]; });
                mass *= to - from;
                low[axis] = (V(cluster.centre[axis]) - from) * V(1 / cluster.radius);
                high[axis] = (V(cluster.centre[axis]) - to) * V(1 / cluster.radius);
            });
            // The mean of xⁱ from a to b is Σ aʲ bⁱ⁻ʲ/(i + 1), in which no width cancels.
            std::array<V, 3> power{V(1.0), V(1.0), mass};
            std::array<V, 3> sum = power;
            double factor = 1;
            for (int degree = 0; degree <= cluster.order; factor /= ++degree + 1) {
                unroll<3>([&](auto axis) {
                    means[degree][axis][lane / simd::width<V>] = sum[axis] * V(factor);
                    power[axis] *= low[axis];
                    sum[axis] = sum[axis] * high[axis] + power[axis];
                });
            }
        });
    }
};

/// Writes a leaf's moments.
template <class V>
TELAR_PORTABLE void expand_leaf(Squad squad, const Cluster& leaf, const Box* boxes,
                                const double* densities, const double* table, Term* moments) {
    const int order = leaf.order;
    const int size = monomial(order + 1);
    V* sums = squad.room<V>();
    auto* means = reinterpret_cast<typename Means<V>::Degree*>(sums + size);
    Squad::each(size, [&](int index) { sums[index] = V(0.0); });
    for (std::uint32_t done = 0; done < leaf.count; done += Means<V>::prisms) {
        Means<V>::fill(means, leaf, boxes, leaf.first + done,
                       [&](std::uint32_t index) { return densities[index]; });
        Squad::triangle(order, [&](int rest, int j) {
            std::array<V, Means<V>::vectors> across;
            unroll<across.size()>(
                [&](auto v) { across[v] = means[j][1][v] * means[rest - j][2][v]; });
            V* sum = sums + monomial(rest, j, j);
            for (int i = 0, layer = (rest + 1) * (rest + 2) / 2; i <= order - rest; ++i) {
                V own = *sum;
                unroll<across.size()>([&](auto v) { own += across[v] * means[i][0][v]; });
                *sum = own;
                sum += layer + j + i + 1;
                layer += rest + i + 2;
            }
        });
    }
    auto* totals = reinterpret_cast<double*>(means);
    Squad::each(size + Conversion::row, [&](int index) {
        totals[index] = index < size ? simd::lane_total(sums[index]) : 0;
    });
    Squad::triangle(order, [&](int n, int m) {
        auto moment = simd::Complex<V>::zero();
        for (int d = m; d <= n; d += 2) {
            for (int j = 0; j <= d; j += simd::width<V>) {
                moment.add(simd::load<V>(totals + monomial(n, d, j)),
                           simd::load<V>(table + Conversion::place(d, m) + j, Conversion::row));
            }
        }
        moments[harmonics::place(n, m)] = {simd::lane_total(moment.re),
                                           simd::lane_total(moment.im)};
    });
    Squad::each(order + 1, [&](int n) { harmonics::pad(moments, n); });
}

/// The transpose: adds to each prism's `result` what its unit density gives against the duals.
template <class V>
TELAR_PORTABLE void contract_leaf(Squad squad, const Cluster& leaf, const Box* boxes,
                                  const Term* duals, const double* table, double* result) {
    const int order = leaf.order;
    auto* weights = squad.room<double>();
    auto* means =
        reinterpret_cast<typename Means<V>::Degree*>(squad.room<V>() + monomial(order + 1));
    Squad::triangle(order, [&](int n, int d) {
        for (int j = 0; j <= d; ++j) {
            double sum = 0;
            for (int m = d % 2; m <= d; m += 2) {
                const Term dual = duals[harmonics::place(n, m)];
                const double* entry = table + Conversion::place(d, m) + j;
                sum += (m == 0 ? 1 : 2) * (dual.re * entry[0] - dual.im * entry[Conversion::row]);
            }
            weights[monomial(n, d, j)] = sum;
        }
    });
    using Own = simd::Pack<V, Means<V>::prisms / simd::breadth<V>>;
    const int member = Squad::member();
    for (std::uint32_t done = 0; done < leaf.count; done += Means<V>::prisms) {
        Means<V>::fill(means, leaf, boxes, leaf.first + done, [](std::uint32_t) { return 1.0; });
        const auto mean = [&](int degree, int axis) {
            return Own::of([&](int v) { return means[degree][axis][member + v]; });
        };
        Own sum = 0.0;
        for (int i = 0; i <= order; ++i) {
            for (int j = 0; i + j <= order; ++j) {
                Own along = 0.0;
                const double* weight = weights + monomial(i + j, i + j, j);
                for (int n = i + j; n <= order; ++n, weight += n * (n + 1) / 2) {
                    along = along + Own(*weight) * mean(n - i - j, 2);
                }
                sum = sum + along * mean(i, 0) * mean(j, 1);
            }
        }
        for (std::uint32_t at = done + member;
             const double value : std::bit_cast<std::array<double, Own::lanes>>(sum)) {
            if (at < leaf.count) {
                result[leaf.first + at++] += value;
            }
        }
    }
}

/// The moments of all clusters.
struct Expand {
    static constexpr auto name = "prism_moments";
    static double cost(Out<Term> moments, In<Cluster>, In<std::uint32_t>, In<Box> boxes, In<double>,
                       In<double>, Rounds, int top_order) {
        return 20.0 * top_order * (static_cast<double>(moments.size() + 2 * boxes.size()));
    }

    template <class Loops>
    static void run(Loops& loops, Out<Term> moments, In<Cluster> clusters,
                    In<std::uint32_t> schedule, In<Box> boxes, In<double> densities,
                    In<double> table, Rounds rounds, int top_order) {
        using V = simd::Native<double>;
        squads(loops, rounds.starts[1], 8, Means<V>::bytes(top_order),
               [=] TELAR_STEP(Squad squad, std::size_t index) {
                   const Cluster leaf = clusters[schedule[index]];
                   expand_leaf<V>(squad, leaf, boxes.data, densities.data, table.data,
                                  &moments[leaf.terms]);
               });
        for (int round = 1; round < rounds.count; ++round) {
            const std::uint32_t* own = &schedule[rounds.starts[round]];
            squads(loops, rounds.starts[round + 1] - rounds.starts[round], 64, 0,
                   [=] TELAR_STEP(Squad, std::size_t index) {
                       const Cluster parent = clusters[own[index]];
                       Term* terms = &moments[parent.terms];
                       Squad::each(harmonics::size(parent.order),
                                   [&](int at) { terms[at] = Term::zero(); });
                       for (std::uint32_t at = own[index] + 1; at != parent.next;
                            at = clusters[at].next) {
                           const Cluster& child = clusters[at];
                           const harmonics::Step step = child.step_to(parent);
                           Squad::each(parent.order + 1, [&](int n) {
                               harmonics::lift(&moments[child.terms], child.order, step, n, terms);
                               harmonics::pad(terms, n);
                           });
                       }
                   });
        }
    }
};

/// The transpose of Expand, added to `result`. It uses the duals up.
struct Contract {
    static constexpr auto name = "prism_duals";
    static double cost(InOut<double> result, InOut<Term> duals, In<Cluster>, In<std::uint32_t>,
                       In<Box>, In<double>, Rounds, int top_order) {
        return 20.0 * top_order * (static_cast<double>(duals.size() + 2 * result.size()));
    }

    template <class Loops>
    static void run(Loops& loops, InOut<double> result, InOut<Term> duals, In<Cluster> clusters,
                    In<std::uint32_t> schedule, In<Box> boxes, In<double> table, Rounds rounds,
                    int top_order) {
        using V = simd::Native<double>;
        for (int round = rounds.count - 2; round >= 0; --round) {
            const std::uint32_t* own = &schedule[rounds.starts[round]];
            squads(loops, rounds.starts[round + 1] - rounds.starts[round], 64, 0,
                   [=] TELAR_STEP(Squad, std::size_t index) {
                       const Cluster child = clusters[own[index]];
                       const Cluster& parent = clusters[child.parent];
                       const harmonics::Step step = child.step_to(parent);
                       Squad::each(child.order + 1, [&](int k) {
                           harmonics::lower(&duals[parent.terms], parent.order, step, k,
                                            &duals[child.terms]);
                       });
                   });
        }
        squads(loops, rounds.starts[1], 8, Means<V>::bytes(top_order),
               [=] TELAR_STEP(Squad squad, std::size_t index) {
                   const Cluster leaf = clusters[schedule[index]];
                   contract_leaf<V>(squad, leaf, boxes.data, &duals[leaf.terms], table.data,
                                    result.data);
               });
    }
};

} // namespace telar::gravity::tree
