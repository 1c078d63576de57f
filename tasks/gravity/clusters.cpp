#include <telar/codelets/gravity/tree/moments.hpp>
#include <telar/tasks/gravity/clusters.hpp>

#include <complex>

namespace telar::gravity::tree {
namespace {

/// Above this a leaf is split though no station is near: smaller ones need lower orders.
constexpr std::size_t largest_leaf = 768;
/// A part of the tree so small is finished by one core, in its cache.
constexpr std::size_t local_items = 8192;

struct Item {
    Point centre;
    std::array<float, 3> half; ///< Rounded up.
    std::uint32_t index;

    float size() const { return std::max({half[0], half[1], half[2]}); }
};

struct Pending {
    Range items;
    int depth;
};

/// As std::partition, without a branch to mispredict.
template <class Test>
std::size_t divide(std::span<Item> items, Test is_first) {
    std::size_t first = 0;
    for (Item& item : items) {
        const Item own = item;
        item = items[first];
        items[first] = own;
        first += is_first(own) ? 1 : 0;
    }
    return first;
}

struct Builder {
    std::span<Item> items;
    const Stations& stations;
    Orders orders;
    int top_order;
    double leaf_pairs;
    std::size_t least_split;

    /// Makes a cluster of some items, and appends its children, if any, to `pending`.
    Cluster settle(Pending node, std::vector<Pending>& pending) const {
        const std::span own = items.subspan(node.items.begin, node.items.size());
        Box whole;
        Box centres;
        float smallest = std::numeric_limits<float>::max();
        float largest = 0;
        for (const Item& item : own) {
            centres.include(item.centre);
            unroll<3>([&](auto axis) {
                whole.low[axis] = std::min(whole.low[axis], item.centre[axis] - item.half[axis]);
                whole.high[axis] = std::max(whole.high[axis], item.centre[axis] + item.half[axis]);
            });
            smallest = std::min(smallest, item.size());
            largest = std::max(largest, item.size());
        }
        Cluster cluster{};
        cluster.centre = {whole.centre(0), whole.centre(1), whole.centre(2)};
        cluster.radius =
            std::max(1e-100, std::hypot(whole.side(0), whole.side(1), whole.side(2)) / 2);
        cluster.first = node.items.begin;
        cluster.count = own.size();
        const double radius2 = cluster.radius * cluster.radius;
        cluster.order =
            std::min(top_order, orders.at(stations.clearance2(cluster.centre) / radius2));

        const int axis = std::ranges::max({0, 1, 2}, {}, [&](int a) { return centres.side(a); });
        // Large prisms would keep the clusters of small ones large.
        const bool mixed = largest > 0.4 * cluster.radius && largest > 4 * smallest;
        const bool shrinks = mixed || centres.side(axis) > 0.4 * cluster.radius;
        std::size_t middle = 0;
        if (node.depth < most_depth &&
            (own.size() > largest_leaf || (shrinks && is_crowded(cluster)))) {
            const double plane = centres.centre(axis);
            middle = mixed
                         ? divide(own, [&](const Item& item) { return 3 * item.size() > largest; })
                         : divide(own, [&](const Item& item) { return item.centre[axis] < plane; });
        }
        cluster.leaf = middle == 0 || middle == own.size();
        if (!cluster.leaf) {
            pending.push_back({{node.items.begin + middle, node.items.end}, node.depth + 1});
            pending.push_back({{node.items.begin, node.items.begin + middle}, node.depth + 1});
        }
        return cluster;
    }

    bool is_crowded(const Cluster& cluster) const {
        const auto enough = static_cast<std::size_t>(leaf_pairs / cluster.count) + 1;
        const double reach2 = orders.nearest() * cluster.radius * cluster.radius;
        return cluster.count >= least_split && cluster.order == top_order &&
               stations.count_within(cluster.centre, reach2, enough) >= enough;
    }

    std::vector<Cluster> build(const Crew& crew) const {
        std::vector<Cluster> all;
        for (std::vector<Pending> wave{{{0, items.size()}, 0}}; !wave.empty();) {
            std::vector<std::vector<Cluster>> made(wave.size());
            std::vector<std::vector<Pending>> left(wave.size());
            crew.share(wave.size(), 1, [&](Range job) {
                std::vector<Pending>& pending = left[job.begin];
                made[job.begin].push_back(settle(wave[job.begin], pending));
                while (wave[job.begin].items.size() <= local_items && !pending.empty()) {
                    const Pending node = pending.back();
                    pending.pop_back();
                    made[job.begin].push_back(settle(node, pending));
                }
            });
            wave.clear();
            for (std::size_t job = 0; job < made.size(); ++job) {
                all.insert(all.end(), made[job].begin(), made[job].end());
                wave.insert(wave.end(), left[job].begin(), left[job].end());
            }
        }
        std::ranges::stable_sort(all, {}, &Cluster::first);
        return all;
    }
};

/// x differentiates by w (ζ − 1/ζ)/2, and y by −i w (ζ + 1/ζ)/2.
std::vector<double> conversion_table(int order) {
    using Laurent = std::vector<std::complex<double>>;
    const int zero = order + 1;
    const auto times = [&](const Laurent& p, std::complex<double> up, std::complex<double> down) {
        Laurent product(p.size());
        for (int m = 1; m < 2 * zero; ++m) {
            product[m] = up * p[m - 1] + down * p[m + 1];
        }
        return product;
    };
    std::vector<double> table(Conversion::place(order + 1, 0));
    Laurent across(2 * zero + 1);
    across[zero] = 1;
    for (int j = 0; j <= order; ++j, across = times(across, {0, -0.5}, {0, -0.5})) {
        Laurent both = across;
        for (int d = j; d <= order; ++d, both = times(both, 0.5, -0.5)) {
            for (int m = 0; m <= d; ++m) {
                table[Conversion::place(d, m) + j] = both[zero + m].real();
                table[Conversion::place(d, m) + Conversion::row + j] = both[zero + m].imag();
            }
        }
    }
    return table;
}

} // namespace

Accuracy accuracy_for(double tolerance, int derivatives) {
    const double error = 0.15 * tolerance;
    // The top order then serves from about two radii.
    const auto order = static_cast<int>(-2.8 * std::log10(error)) + 2 * (derivatives - 1);
    return {error, derivatives, std::clamp(order, 6, harmonics::top_order)};
}

Orders::Orders(const Accuracy& accuracy) {
    for (int order = 0; order <= accuracy.top_order; ++order) {
        // Little of a box lies near its sphere.
        reach_.push_back(accuracy.reach(order + 1, std::min(1.0, 2.0 / (order + 1) / (order + 1))));
    }
}

int Orders::at(double distance2) const {
    return static_cast<int>(
        std::ranges::count_if(reach_, [&](double reach) { return distance2 <= reach; }));
}

Clusters::Clusters(Runtime& runtime, std::size_t count, const std::function<Box(std::size_t)>& box,
                   const Stations& stations, const Accuracy& accuracy, double leaf_pairs)
    : order(count), runtime_(runtime), top_order_(accuracy.top_order) {
    const Crew crew(runtime);
    {
        Buffer<Item> items(count);
        crew.each(count, [&](std::size_t index) {
            const Box own = box(index);
            unroll<3>([&](auto axis) {
                items[index].centre[axis] = own.centre(axis);
                items[index].half[axis] = static_cast<float>(own.side(axis) * 0.5000001);
            });
            items[index].index = index;
        });
        // However dense the stations, the expansions take about 2 GB at most.
        const std::size_t least_split = 12 + count * harmonics::size(top_order_) / 30'000'000;
        all = Builder{items, stations, Orders(accuracy), top_order_, leaf_pairs, least_split}.build(
            crew);
        crew.each(count, [&](std::size_t index) { order[index] = items[index].index; });
    }
    schedule_ = {runtime, link()};
    clusters = {runtime, all};
    table_ = {runtime, conversion_table(top_order_)};
    boxes = {runtime, count, 1};
    boxes.generate([&](std::size_t index) { return box(order[index]); });
}

std::vector<std::uint32_t> Clusters::link() {
    std::vector<int> heights(all.size());
    for (auto index = static_cast<std::uint32_t>(all.size()); index-- > 0;) {
        Cluster& cluster = all[index];
        cluster.next = index + 1;
        for (int child = 0; child < 2 && !cluster.leaf; ++child) {
            all[cluster.next].parent = index;
            heights[index] = std::max(heights[index], heights[cluster.next] + 1);
            cluster.next = all[cluster.next].next;
        }
        ++rounds_.starts.at(heights[index] + 1);
    }
    rounds_.count = heights[0] + 1;
    std::partial_sum(rounds_.starts.begin(), rounds_.starts.end(), rounds_.starts.begin());
    std::vector<std::uint32_t> schedule(all.size());
    auto places = rounds_.starts;
    for (std::uint32_t index = 0; index < all.size(); ++index) {
        schedule[places.at(heights[index])++] = index;
        all[index].terms = terms;
        terms += harmonics::size(all[index].order);
    }
    return schedule;
}

void Clusters::expand(Hints hints, const Tile<Term>& moments, const Tile<double>& densities) const {
    runtime_.submit<Looped<Expand>>(hints, moments, clusters.beside(moments),
                                    schedule_.beside(moments), boxes.beside(moments), densities,
                                    table_.beside(moments), rounds_, top_order_);
}

void Clusters::contract(Hints hints, const Tile<double>& result, const Tile<Term>& duals) const {
    runtime_.submit<Looped<Contract>>(hints, result, duals, clusters.beside(duals),
                                      schedule_.beside(duals), boxes.beside(duals),
                                      table_.beside(duals), rounds_, top_order_);
}

} // namespace telar::gravity::tree
