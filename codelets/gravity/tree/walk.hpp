#pragma once

// The fields of a tree at stations. Neighbouring stations walk it together, and take each cluster
// at the lowest order that its own moments allow for the nearest of them.

#include <telar/codelets/gravity/tree/forms.hpp>

namespace telar::gravity::tree {

/// A row for each cluster: the squared distance from which each order serves, and in the last
/// column the power of its strongest degree.
struct Judge {
    static constexpr auto name = "judge_clusters";
    static double cost(Out<double> reach, auto...) {
        return 400 * static_cast<double>(reach.size());
    }

    template <class Loops>
    static void run(Loops& loops, Out<double> reach, In<Cluster> clusters, In<Term> moments,
                    Accuracy accuracy) {
        share(loops, clusters.rows, 256, [=] TELAR_STEP(std::size_t index) {
            const Cluster& cluster = clusters[index];
            const int order = cluster.order;
            double* row = &reach(index, 0);
            double strongest = std::numeric_limits<double>::min();
            for (int n = 0; n <= order; ++n) {
                row[n] = harmonics::power(&moments[cluster.terms], n);
                strongest = std::max(strongest, row[n]);
            }
            row[reach.columns - 1] = strongest;
            // The first degree left out is taken for as strong as the last ones kept.
            double power =
                std::max({row[order], row[std::max(order - 1, 0)], row[std::max(order - 2, 0)]});
            double least = 0;
            for (int n = order; n >= 0; --n) {
                if (n < order || order == accuracy.top_order) {
                    least = std::max(least, accuracy.reach(n + 1, power / strongest));
                }
                power = row[n];
                row[n] = least * cluster.radius * cluster.radius;
            }
        });
    }
};

/// What one of `parts` walks sums, which take turns.
template <FieldSet Fields, class V>
TELAR_PORTABLE Sums<Fields, V> walk(In<Cluster> clusters, In<double> reach, const Term* moments,
                                    const Box* boxes, const double* densities,
                                    const std::array<V, 3>& station, int part, int parts) {
    Sums<Fields, V> sum = no_fields<Fields, V>();
    for (std::uint32_t index = 0, turn = part; index < clusters.rows;) {
        const Cluster& cluster = clusters[index];
        const double* from = &reach(index, 0);
        Ray<V> ray(cluster.centre, station);
        const auto least = simd::lowest(ray.distance2);
        const bool far = simd::above(least, from[cluster.order]);
        index = far ? cluster.next : index + 1;
        if (far && (turn++ & (parts - 1)) == 0) {
            int order = cluster.order;
            while (order > 0 && simd::above(least, from[order - 1])) {
                --order;
            }
            harmonics::Image<V> image(ray.offset, ray.distance2, cluster.radius);
            add_expansion<Fields>(moments + cluster.terms, order, cluster.radius, image, sum);
            V size = V(from[reach.columns - 1]) * image.inverse * image.inverse;
            size = Fields.has_any(tensor) ? size * image.inverse : size;
            sum.back() += size * size;
        } else if (!far && cluster.leaf) {
            const int skip = static_cast<int>(turn++ & (parts - 1));
            const auto near = exact_fields<Fields, V>(
                boxes + cluster.first + skip, densities + cluster.first + skip,
                std::int64_t{cluster.count} - skip, parts, station);
            unroll<Fields.size()>([&](auto field) { sum[field] += near[field]; });
        }
    }
    return sum;
}

/// Writes rows of `Sums`. `flops` is the cost of a station.
template <FieldSet Fields>
struct Walk {
    static constexpr auto name = "tree_sum";
    static double cost(Out<double> sums, double flops, auto...) {
        return flops * static_cast<double>(sums.rows);
    }

    template <class Loops>
    static void run(Loops& loops, Out<double> sums, double, In<Point> stations,
                    In<Cluster> clusters, In<double> reach, In<Term> moments, In<Box> boxes,
                    In<double> densities) {
        using V = simd::Native<double>;
        const std::size_t groups = divide_up(sums.rows, simd::breadth<V>);
        const int parts = static_cast<int>(
            std::bit_floor(std::clamp<std::size_t>(Loops::threads / 2 / sums.rows, 1, 32)));
        double* partial =
            parts == 1 ? sums.data : loops.template workspace<double>(parts * sums.size());
        squads(loops, groups * parts, 16, 0, [=] TELAR_STEP(Squad, std::size_t index) {
            const std::size_t first = index / parts * simd::breadth<V> + Squad::member();
            std::array<V, 3> station;
            unroll<3>([&](auto axis) {
                station[axis] = simd::by_lane<V>([&](int lane) {
                    return stations[std::min(first + lane, sums.rows - 1)][axis];
                });
            });
            const auto sum = walk<Fields, V>(clusters, reach, moments.data, boxes.data,
                                             densities.data, station, index % parts, parts);
            double* rows = partial + index % parts * sums.size();
            for (std::size_t row = first; row < std::min(sums.rows, first + simd::width<V>);
                 ++row) {
                unroll<Fields.width()>([&](auto field) {
                    rows[row * Fields.width() + field] = simd::spread(sum[field])[row - first];
                });
            }
        });
        add_parts(loops, sums, partial, parts);
    }
};

} // namespace telar::gravity::tree
