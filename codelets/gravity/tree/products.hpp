#pragma once

// The sensitivity matrix of a tree, and its transpose. Stations come in groups of equal size, and
// a table of them has a row for each group and column: coordinates, or components of the data.

#include <telar/codelets/gravity/tree/forms.hpp>

namespace telar::gravity::tree {

/// A cluster that acts on a group.
struct Link {
    static constexpr int stored = -1;

    std::uint32_t group, cluster;
    int order;           ///< Of the expansion, or `stored`.
    std::size_t entries; ///< Where the stored rows start: one for each prism and component.
};

/// How the components of the data follow from a kernel's fields.
struct Mixture {
    static constexpr int most = 6;

    int count = 0;
    std::array<std::array<double, 6>, most> weights{};

    template <FieldSet Fields, class V>
    TELAR_PORTABLE V apply(int component, const Sums<Fields, V>& fields) const {
        V sum(0.0);
        unroll<Fields.size()>(
            [&](auto slot) { sum += V(weights[component][slot]) * fields[slot]; });
        return sum;
    }
};

template <class V>
TELAR_PORTABLE std::array<V, 3> stations_of(In<double> stations, std::size_t group, int lane) {
    const auto along = [&](int axis) { return simd::load<V>(&stations(3 * group + axis, lane)); };
    return {along(0), along(1), along(2)};
}

template <class V>
TELAR_PORTABLE V widen(const float* entries) {
    return simd::by_lane<V>([&](int lane) { return entries[lane]; });
}

/// The entries of the stored links.
template <FieldSet Fields>
struct Assemble {
    static constexpr auto name = "near_entries";
    static double cost(Out<float> entries, Mixture mixture, auto...) {
        return faces::flops(Fields) * static_cast<double>(entries.size()) / mixture.count;
    }

    template <class Loops>
    static void run(Loops& loops, Out<float> entries, Mixture mixture, In<Link> links,
                    In<Cluster> clusters, In<Box> boxes, In<double> stations) {
        using V = simd::Native<double>;
        squads(loops, links.rows, 256, 0, [=] TELAR_STEP(Squad, std::size_t index) {
            const Link link = links[index];
            const Cluster& leaf = clusters[link.cluster];
            const std::uint32_t count = link.order == Link::stored ? leaf.count : 0;
            const double density = 1;
            Squad::lanes<V>(static_cast<int>(stations.columns), [&](int lane) {
                const auto station = stations_of<V>(stations, link.group, lane);
                std::size_t row = link.entries;
                for (std::uint32_t prism = leaf.first; prism < leaf.first + count; ++prism) {
                    const auto fields =
                        exact_fields<Fields, V>(&boxes[prism], &density, 1, 1, station);
                    for (int component = 0; component < mixture.count; ++component) {
                        float* entry = &entries(row++, lane);
                        for (const double value :
                             simd::spread(mixture.apply<Fields>(component, fields))) {
                            *entry++ = static_cast<float>(value);
                        }
                    }
                }
            });
        });
    }
};

/// The data of a model. The links are in the order of groups, which start at `starts`.
template <FieldSet Fields>
struct Multiply {
    static constexpr auto name = "sensitivity";
    static double cost(Out<double>, double flops, auto...) { return flops; }

    template <class Loops>
    static void run(Loops& loops, Out<double> data, double, Mixture mixture, In<Link> links,
                    In<std::uint32_t> starts, In<float> entries, In<Cluster> clusters,
                    In<double> stations, In<Term> moments, In<double> model) {
        using V = simd::Native<double>;
        squads(loops, starts.rows - 1, 4, 0, [=] TELAR_STEP(Squad, std::size_t group) {
            Squad::lanes<V>(static_cast<int>(data.columns), [&](int lane) {
                const auto station = stations_of<V>(stations, group, lane);
                Sums<Fields, V> far = no_fields<Fields, V>();
                std::array<V, Mixture::most> near;
                unroll<Mixture::most>([&](auto component) { near[component] = V(0.0); });
                for (std::uint32_t at = starts[group]; at < starts[group + 1]; ++at) {
                    const Link& link = links[at];
                    const Cluster& cluster = clusters[link.cluster];
                    if (link.order != Link::stored) {
                        Ray<V> ray(cluster.centre, station);
                        add_expansion<Fields, V>(&moments[cluster.terms], link.order,
                                                 cluster.radius,
                                                 {ray.offset, ray.distance2, cluster.radius}, far);
                        continue;
                    }
                    for (int component = 0; component < mixture.count; ++component) {
                        near[component] += dot<V>(&entries(link.entries + component, lane),
                                                  mixture.count * entries.columns,
                                                  &model[cluster.first], cluster.count);
                    }
                }
                for (int component = 0; component < mixture.count; ++component) {
                    simd::store<V>(&data(group * mixture.count + component, lane),
                                   near[component] + mixture.apply<Fields>(component, far));
                }
            });
        });
    }

private:
    template <class V>
    TELAR_PORTABLE static V dot(const float* entries, std::size_t stride, const double* model,
                                std::uint32_t count) {
        std::array<V, 4> sums{V(0.0), V(0.0), V(0.0), V(0.0)};
        std::uint32_t at = 0;
        for (; at + 4 <= count; at += 4) {
            unroll<4>([&](auto k) {
                sums[k] += widen<V>(entries + (at + k) * stride) * V(model[at + k]);
            });
        }
        for (; at < count; ++at) {
            sums[0] += widen<V>(entries + at * stride) * V(model[at]);
        }
        return (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
};

/// The transpose of Multiply. The links are in the order of clusters, which start at `starts`.
template <FieldSet Fields>
struct Transpose {
    static constexpr auto name = "sensitivity_transposed";
    static double cost(Out<double>, Out<Term>, double flops, auto...) { return flops; }

    template <class Loops>
    static void run(Loops& loops, Out<double> model, Out<Term> duals, double, Mixture mixture,
                    In<Link> links, In<std::uint32_t> starts, In<float> entries,
                    In<Cluster> clusters, In<double> stations, In<double> data, int top_order) {
        using V = simd::Native<double>;
        using Raw = simd::Complex<V>;
        const int lanes = static_cast<int>(data.columns);
        squads(
            loops, clusters.rows, 8, harmonics::size(top_order) * sizeof(Raw),
            [=] TELAR_STEP(Squad squad, std::size_t index) {
                const Cluster cluster = clusters[index];
                const int prisms = cluster.leaf ? static_cast<int>(cluster.count) : 0;
                Raw* raw = squad.room<Raw>();
                Squad::each(harmonics::size(cluster.order), [&](int at) { raw[at] = Raw::zero(); });
                Squad::each(prisms, [&](int prism) { model[cluster.first + prism] = 0; });
                for (std::uint32_t at = starts[index]; at < starts[index + 1]; ++at) {
                    const Link link = links[at];
                    const double* own = &data(std::size_t{link.group} * mixture.count, 0);
                    if (link.order == Link::stored) {
                        const int size = mixture.count * lanes;
                        Squad::each(prisms, [&](int prism) {
                            const float* row =
                                &entries(link.entries + std::size_t{1} * prism * mixture.count, 0);
                            V sum(0.0);
                            for (int k = 0; k < size; k += simd::width<V>) {
                                sum += widen<V>(row + k) * simd::load<V>(own + k);
                            }
                            model[cluster.first + prism] += simd::lane_total(sum);
                        });
                        continue;
                    }
                    Squad::lanes<V>(lanes, [&](int lane) {
                        Sums<Fields, V> weight = no_fields<Fields, V>();
                        for (int component = 0; component < mixture.count; ++component) {
                            const V datum = simd::load<V>(&own[component * lanes + lane]);
                            unroll<Fields.size()>([&](auto slot) {
                                weight[slot] += V(mixture.weights[component][slot]) * datum;
                            });
                        }
                        Ray<V> ray(cluster.centre, stations_of<V>(stations, link.group, lane));
                        collect_expansion<Fields, V>(weight, link.order, cluster.radius,
                                                     {ray.offset, ray.distance2, cluster.radius},
                                                     raw);
                    });
                }
                Squad::triangle(cluster.order, [&](int n, int m) {
                    duals[cluster.terms + harmonics::place(n, m)] = harmonics::dual(raw, n, m);
                });
            });
    }
};

} // namespace telar::gravity::tree
