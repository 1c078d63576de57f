#include <telar/codelets/gravity/tree/products.hpp>
#include <telar/geometry/lists.hpp>
#include <telar/runtime/reduce.hpp>
#include <telar/tasks/gravity/clusters.hpp>
#include <telar/tasks/gravity/method.hpp>
#include <telar/tasks/gravity/sensitivity.hpp>

#include <fmt/core.h>

namespace telar::gravity {
namespace {

using namespace tree;

template <class T>
Tile<T> tile_of(Runtime& runtime, std::span<const T> values, int owner) {
    Tile<T> tile(runtime, values.size(), 1, owner);
    const auto host = tile.write();
    std::copy_n(values.begin(), host.size(), host.begin());
    return tile;
}

/// Links in the order of one of their ends, and where those of each start.
struct Sorted {
    Tile<Link> links;
    Tile<std::uint32_t> starts;
};

Sorted sort_links(Runtime& runtime, std::span<const Link> links, std::size_t count,
                  std::uint32_t Link::* end, int owner) {
    std::vector<std::uint32_t> starts(count + 1);
    for (const Link& link : links) {
        ++starts[link.*end + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    Sorted sorted{{runtime, links.size(), 1, owner},
                  tile_of<std::uint32_t>(runtime, starts, owner)};
    const auto host = sorted.links.write();
    for (const Link& link : links.first(host.size())) {
        host[starts[link.*end]++] = link;
    }
    return sorted;
}

/// The stations of one rank, or of one of its GPUs.
struct Share {
    Range stations;
    double flops;
    Sorted by_group, by_cluster;
    Tile<float> entries;
    Tile<double> points, data, model;
    Tile<Term> terms;
};

FieldSet fields_of(std::span<const Component> components) {
    for (const FieldSet set : {vertical_gravity, tensor}) {
        const auto within = [&](const Component& component) {
            for (int field = 0; field < field_count; ++field) {
                if (!std::isfinite(component.at(field)) ||
                    (component.at(field) != 0 && !set.has(Field{field}))) {
                    return false;
                }
            }
            return true;
        };
        if (!components.empty() && components.size() <= Mixture::most &&
            std::ranges::all_of(components, within)) {
            return set;
        }
    }
    throw InputError("the data must be g_z alone, or up to six components of the tensor or of the "
                     "magnetic field");
}

Mixture mixture_of(std::span<const Component> components, FieldSet fields) {
    Mixture mixture;
    for (const Component& component : components) {
        std::copy_n(&component.at(std::countr_zero(fields.bits)), fields.size(),
                    mixture.weights.at(mixture.count++).begin());
    }
    return mixture;
}

} // namespace

struct Sensitivity::State {
    State(Runtime& runtime, std::span<const Box> cells, std::span<const Point> given,
          std::span<const Component> components, double tolerance)
        : runtime(runtime), crew(runtime), grain(runtime), fields(fields_of(components)),
          mixture(mixture_of(components, fields)), stations(crew, given),
          accuracy(accuracy_for(20 * tolerance, fields.size() == 1 ? 1 : 2)),
          group(grain.gpus > 0 ? 32 : 8),
          tree(
              runtime, cells.size(), [&](std::size_t index) { return cells[index]; }, stations,
              accuracy, 25 * std::pow(accuracy.top_order, 3) / mixture.count) {
        const std::size_t count = grain.ranks * std::max<std::size_t>(grain.gpus, 1);
        const std::size_t each = group * divide_up(given.size(), count * group);
        for (std::size_t first = 0; first < given.size(); first += each) {
            add_share({first, std::min(given.size(), first + each)},
                      static_cast<int>(first / each * grain.ranks / count));
        }
        const std::size_t each_bytes = bytes / shares.size();
        hints = grain.hints_for(static_cast<double>(each_bytes));
        if (bytes / grain.ranks > grain.host_bytes) {
            throw InputError(fmt::format("the sensitivities need {} GB on each rank, and it has {} "
                                         "GB; use more ranks, fewer stations or a larger tolerance",
                                         bytes / grain.ranks >> 30, grain.host_bytes >> 30));
        }
        for (const Share& share : shares) {
            with_kernels([&]<FieldSet Fields> {
                runtime.submit<Looped<Assemble<Fields>>>(
                    hints, share.entries, mixture, share.by_group.links,
                    tree.clusters.beside(share.data), tree.boxes.beside(share.data), share.points);
            });
        }
    }

    template <class Action>
    void with_kernels(Action action) const {
        fields.size() == 1 ? action.template operator()<vertical_gravity>()
                           : action.template operator()<tensor>();
    }

    /// The clusters that act on some stations.
    void link(std::span<const Point> points, const Orders& orders, std::uint32_t number,
              std::vector<Link>& links) const {
        for (std::uint32_t index = 0; index < tree.all.size();) {
            const Cluster& cluster = tree.all[index];
            double least = Box::far;
            for (const Point& point : points) {
                least =
                    std::min(least, squared_gap({point, point}, {cluster.centre, cluster.centre}));
            }
            const int order = orders.at(least / (cluster.radius * cluster.radius));
            const bool far = order <= cluster.order;
            if (far || cluster.leaf) {
                links.push_back({number, index, far ? order : Link::stored, 0});
            }
            index = far ? cluster.next : index + 1;
        }
    }

    void add_share(Range rows, int owner) {
        const std::span points(&stations.points[rows.begin], rows.size());
        const std::size_t groups = divide_up(rows.size(), group);
        const Orders orders(accuracy);
        Buffer<Link> links =
            Lists<Link>::make(crew, groups, [&](std::size_t number, std::vector<Link>& own) {
                link(points.subspan(number * group, std::min(group, rows.size() - number * group)),
                     orders, number, own);
            }).items;
        std::size_t entries = 0;
        double flops = 0;
        for (Link& link : links) {
            link.entries = entries;
            entries += link.order == Link::stored
                           ? std::size_t{tree.all[link.cluster].count} * mixture.count
                           : 0;
            flops += (link.order + 3) * (link.order + 3) * (8 + 2 * fields.size());
        }
        const Share& share = shares.emplace_back(
            Share{rows,
                  (flops + 8 * static_cast<double>(entries)) * static_cast<double>(group),
                  sort_links(runtime, links, groups, &Link::group, owner),
                  sort_links(runtime, links, tree.all.size(), &Link::cluster, owner),
                  {runtime, std::max<std::size_t>(entries, 1), group, owner},
                  {runtime, 3 * groups, group, owner},
                  {runtime, mixture.count * groups, group, owner},
                  {runtime, tree.order.size(), 1, owner},
                  {runtime, tree.terms, 1, owner}});
        for (std::size_t index = 0; double& coordinate : share.points.write()) {
            coordinate =
                points[std::min(rows.size() - 1, index / group / 3 * group + index % group)]
                      [index / group % 3];
            ++index;
        }
        bytes += sizeof(float) * share.entries.size() + 2 * sizeof(Link) * links.size() +
                 sizeof(Term) * tree.terms + (sizeof(Box) + sizeof(double)) * tree.order.size();
    }

    /// Calls `visit(place in the share's tile, place in the caller's data)` for each datum.
    template <class Visit>
    void for_each_datum(const Share& share, Visit visit) const {
        crew.each(share.stations.size(), [&](std::size_t row) {
            for (std::size_t component = 0, count = mixture.count; component < count; ++component) {
                visit((row / group * count + component) * group + row % group,
                      stations.order[share.stations.begin + row] * count + component);
            }
        });
    }

    void check_sizes(std::size_t cells, std::size_t data) const {
        if (cells != tree.order.size() || data != stations.order.size() * mixture.count) {
            throw InputError(fmt::format("a product of {} cells and {} data was given {} and {}",
                                         tree.order.size(), stations.order.size() * mixture.count,
                                         cells, data));
        }
    }

    Runtime& runtime;
    Crew crew;
    Grain grain;
    FieldSet fields;
    Mixture mixture;
    Stations stations;
    Accuracy accuracy;
    std::size_t group; ///< The stations that share their links.
    Clusters tree;
    std::vector<Share> shares;
    std::size_t bytes = 0;
    Hints hints;
};

Sensitivity::Sensitivity(Runtime& runtime, std::span<const Box> cells,
                         std::span<const Point> stations, std::span<const Component> components,
                         double tolerance) {
    if (std::isnan(tolerance) || tolerance < 1e-6 || tolerance > 0.01) {
        throw InputError(fmt::format(
            "the tolerance of sensitivities must lie between 1e-6 and 0.01, not {}", tolerance));
    }
    if (cells.empty() || cells.size() > prism_limit || stations.empty()) {
        throw InputError(
            fmt::format("sensitivities need a station, and 1 to {} cells", prism_limit));
    }
    if (!std::ranges::all_of(cells, [](const Box& cell) { return is_legal({cell, 0}); })) {
        throw InputError(
            fmt::format("a cell's bounds must be in order and within ±{} m", coordinate_limit));
    }
    check_stations(stations);
    state_ = std::make_unique<State>(runtime, cells, stations, components, tolerance);
}

Sensitivity::~Sensitivity() = default;

void Sensitivity::multiply(std::span<const double> model, std::span<double> data) const {
    const State& state = *state_;
    state.check_sizes(model.size(), data.size());
    for (const Share& share : state.shares) {
        {
            const auto host = share.model.write();
            state.crew.each(host.size(), [&](std::size_t index) {
                host[index] = model[state.tree.order[index]];
            });
        }
        state.tree.expand(state.hints, share.terms, share.model);
        state.with_kernels([&]<FieldSet Fields> {
            state.runtime.submit<Looped<Multiply<Fields>>>(
                state.hints, share.data, share.flops, state.mixture, share.by_group.links,
                share.by_group.starts, share.entries, state.tree.clusters.beside(share.data),
                share.points, share.terms, share.model);
        });
    }
    for (const Share& share : state.shares) {
        const auto host = share.data.read();
        state.for_each_datum(share,
                             [&](std::size_t own, std::size_t given) { data[given] = host[own]; });
    }
}

void Sensitivity::transposed(std::span<const double> data, std::span<double> model) const {
    const State& state = *state_;
    state.check_sizes(model.size(), data.size());
    std::vector<Tile<double>> parts;
    for (const Share& share : state.shares) {
        if (const auto host = share.data.write(); host.size() > 0) {
            std::ranges::fill(host, 0);
            state.for_each_datum(
                share, [&](std::size_t own, std::size_t given) { host[own] = data[given]; });
        }
        state.with_kernels([&]<FieldSet Fields> {
            state.runtime.submit<Looped<Transpose<Fields>>>(
                state.hints, share.model, share.terms, share.flops, state.mixture,
                share.by_cluster.links, share.by_cluster.starts, share.entries,
                state.tree.clusters.beside(share.data), share.points, share.data,
                state.accuracy.top_order);
        });
        state.tree.contract(state.hints, share.model, share.terms);
        parts.push_back(share.model);
    }
    const auto host = reduce(state.runtime, parts, state.hints).read();
    state.crew.each(model.size(),
                    [&](std::size_t index) { model[state.tree.order[index]] = host[index]; });
}

} // namespace telar::gravity
