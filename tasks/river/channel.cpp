#include <telar/tasks/blocks/replicated.hpp>
#include <telar/tasks/river/channel.hpp>

#include <fmt/core.h>

namespace telar::river {
namespace {

constexpr double node_limit = 2e6;
constexpr double reading_limit = 2e8;

void require(bool holds, const std::string& cause) {
    if (!holds) {
        throw InputError(cause);
    }
}

void check(const Series& series, const std::string& what) {
    const auto finite = [](double value) { return std::isfinite(value); };
    require(
        series.times.size() == series.values.size() && std::ranges::all_of(series.times, finite) &&
            std::ranges::all_of(series.values, finite) &&
            std::ranges::adjacent_find(series.times, std::greater_equal()) == series.times.end(),
        what + " must have a number at each of its points, in rising order");
}

/// Each section before the one that it flows to.
std::vector<std::size_t> in_order(std::span<const Section> sections) {
    std::vector<std::size_t> waiting(sections.size());
    for (const Section& section : sections) {
        require(section.below.value_or(0) < sections.size() && !section.shape.layers.empty(),
                "section " + section.name + " has no shape, or flows to none that exists");
        require(std::clamp(section.length, 0.0, 1e8) == section.length &&
                    std::clamp(section.storage, 0.0, section.length > 0 ? 1e13 : 0) ==
                        section.storage,
                "section " + section.name +
                    " needs a length and a storage of 0 or more, and no storage without a length");
        check(section.inflow, "the inflow of " + section.name);
        waiting[section.below.value_or(0)] += section.below ? 1 : 0;
    }
    require(sections.size() > 1 &&
                std::ranges::count_if(sections, [](const Section& each) { return !each.below; }) ==
                    1,
            "a river has at least two sections, and one mouth");
    std::vector<std::size_t> order;
    for (std::size_t at = 0; at < sections.size(); ++at) {
        order.insert(order.end(), waiting[at] == 0 ? 1 : 0, at);
    }
    for (std::size_t done = 0; done < order.size(); ++done) {
        if (const auto below = sections[order[done]].below; below && --waiting[*below] == 0) {
            order.push_back(*below);
        }
    }
    if (order.size() < sections.size()) {
        throw InputError("the river runs in a circle through section " +
                         sections[std::ranges::max_element(waiting) - waiting.begin()].name);
    }
    return order;
}

struct Layout {
    std::vector<Node> nodes;
    std::vector<Layer> layers;
    std::vector<std::size_t> sections; ///< That at or above each node.
    std::vector<const Series*> sources;
    double last_slope = 0;
};

/// How many links stand for the way below a section, where so much flows at least.
double links_below(const Section& section, double drop, double low_flow, double total_length,
                   const ChannelOptions& options) {
    if (options.spacing || section.length == 0) {
        return std::max(1.0, std::ceil(section.length / options.spacing.value_or(1) - 1e-9));
    }
    const double depth = depth_where([&](double tried) {
        return wetted(section.shape.layers, tried).conveyance * std::sqrt(drop / section.length) >=
               low_flow;
    });
    const double wanted = std::max(10 * drop / depth, 100 * section.length / total_length);
    return std::max(1.0, std::ceil(std::min(wanted, 1e5 * section.length / total_length) - 1e-9));
}

Layout lay_out(std::span<const Section> sections, const ChannelOptions& options) {
    require(options.spacing.value_or(1) > 0, "the spacing must be above 0");
    const std::vector<std::size_t> order = in_order(sections);
    struct Known {
        Range layers{};
        int source = no_source;
        double length_above = 0, low_flow = 0;
        std::size_t node = 0;
    };
    std::vector<Known> known(sections.size());
    Layout layout;
    double total_length = 0;
    for (std::size_t at = 0; at < sections.size(); ++at) {
        const Section& section = sections[at];
        known[at].layers = {layout.layers.size(),
                            layout.layers.size() + section.shape.layers.size()};
        std::ranges::copy(section.shape.layers, std::back_inserter(layout.layers));
        if (!section.inflow.values.empty()) {
            known[at].source = static_cast<int>(layout.sources.size());
            known[at].low_flow = std::ranges::min(section.inflow.values);
            layout.sources.push_back(&section.inflow);
        }
        known[section.below.value_or(0)].length_above += section.below ? section.length : 0;
        total_length += section.below ? section.length : 0;
    }
    require(total_length > 0, "the river has no length");
    std::vector<std::pair<std::size_t, std::size_t>> ends;
    for (const std::size_t at : order) {
        const Section& section = sections[at];
        const std::size_t below = section.below.value_or(at);
        const Known &own = known[at], &next = known[below];
        const double length = section.below ? section.length : 0;
        const double drop = section.shape.bed - sections[below].shape.bed;
        const double links =
            below == at ? 1
                        : links_below(section, std::abs(drop), own.low_flow, total_length, options);
        require(static_cast<double>(layout.nodes.size()) + links <= node_limit,
                "that spacing gives more than the limit of 2,000,000 sections");
        known[at].node = layout.nodes.size();
        for (int link = 0; link < static_cast<int>(links); ++link) {
            layout.nodes.push_back({layout.nodes.size() + 1, length / links, drop / links,
                                    section.storage / links, own.layers, next.layers, link / links,
                                    link == 0 && own.length_above == 0 ? own.source : no_source,
                                    length > 0 ? next.source : no_source,
                                    length > 0 ? length / links / next.length_above : 0,
                                    link == 0 ? static_cast<int>(at) : no_source});
            layout.sections.push_back(at);
        }
        ends.emplace_back(layout.nodes.size() - 1, below);
        known[below].low_flow += own.low_flow;
        layout.last_slope = length > 0 ? drop / length : layout.last_slope;
    }
    for (const auto& [node, section] : ends) {
        layout.nodes[node].below = known[section].node;
    }
    return layout;
}

Mouth mouth_of(const Outfall& outfall, double bed_slope) {
    check(outfall.stage, "the stage at the mouth");
    check(outfall.rating, "a rating curve");
    const std::vector<double>& flows = outfall.rating.values;
    require(outfall.stage.values.empty() || flows.empty(),
            "the mouth takes a stage or a rating curve, not both");
    if (!flows.empty()) {
        require(flows.size() > 1 &&
                    std::ranges::adjacent_find(flows, std::greater_equal()) == flows.end(),
                "a rating curve needs two points or more, whose discharge rises with the stage");
        return {Mouth::Kind::rating};
    }
    const double slope = outfall.slope.value_or(bed_slope);
    require(
        !outfall.stage.values.empty() || (slope > 0 && slope < 1),
        fmt::format("the slope at the mouth is {:.3g}, which has no uniform flow; give another, a "
                    "stage or a rating curve",
                    slope));
    return {outfall.stage.values.empty() ? Mouth::Kind::normal : Mouth::Kind::stage, slope};
}

std::string describe(const Ledger& ledger, const Layout& layout, std::span<const Section> sections,
                     double time) {
    const Node& node = layout.nodes[ledger.troubled_node];
    const Section& section = sections[layout.sections[ledger.troubled_node]];
    constexpr std::array causes{
        "", "the bed falls dry", "the flow turns supercritical, which the scheme cannot follow,",
        "the iteration does not settle", "the stage leaves the rating curve"};
    return fmt::format("{} {} section {}, at {} s", causes[static_cast<int>(ledger.trouble)],
                       node.way > 0 ? fmt::format("{:.0f} m below", node.way * section.length)
                                    : "at",
                       section.name, time);
}

} // namespace

std::size_t count_nodes(std::span<const Section> sections, const ChannelOptions& options) {
    return lay_out(sections, options).nodes.size();
}

ChannelRun flow_down(Runtime& runtime, std::span<const Section> sections, const Outfall& outfall,
                     const ChannelOptions& options) {
    const Scheme& scheme = options.scheme;
    require(std::clamp(scheme.theta, 0.5, 1.0) == scheme.theta, "theta must be from 0.5 to 1");
    require(scheme.step > 0 && std::isfinite(scheme.step), "the time step must be above 0");
    require(static_cast<double>(options.steps) * static_cast<double>(sections.size()) <=
                reading_limit,
            "the steps times the sections are more than the limit of 2e8; take longer steps");
    const Layout layout = lay_out(sections, options);
    const Mouth mouth = mouth_of(outfall, layout.last_slope);
    const double bed = sections[layout.sections.back()].shape.bed;
    std::vector<RatingPoint> rating(std::max<std::size_t>(outfall.rating.times.size(), 1));
    std::ranges::transform(
        outfall.rating.times, outfall.rating.values, rating.begin(),
        [&](double stage, double flow) { return RatingPoint{stage - bed, flow}; });
    const auto forcing = [&](Range steps) {
        std::vector<double> table;
        for (std::size_t step = steps.begin; step <= steps.end; ++step) {
            const double time = static_cast<double>(step) * scheme.step;
            for (const Series* series : layout.sources) {
                table.push_back((*series)(time));
            }
            table.push_back(mouth.kind == Mouth::Kind::stage ? outfall.stage(time) - bed : 0);
        }
        return table;
    };

    const Waterway way{layout.nodes, layout.layers, rating, mouth};
    std::vector<Water> start(layout.nodes.size());
    Ledger first;
    way.settle(forcing({}), start, first);
    ChannelRun run;
    if (first.trouble != Trouble::none) {
        run.failure = describe(first, layout, sections, 0);
        return run;
    }
    run.readings.resize(sections.size());
    way.read(start, run.readings.data());

    const auto tile = [&]<class T>(const std::vector<T>& values, std::size_t columns = 1) {
        return *Replicated<T>(runtime, values, columns).begin();
    };
    const auto nodes = tile(layout.nodes);
    const auto layers = tile(layout.layers);
    const auto curve = tile(rating);
    const auto waters = tile(start);
    const auto ledger = tile(std::vector{first});
    const std::size_t block = divide_up(200'000, start.size());
    Ledger last = first;
    while (last.steps < options.steps && last.trouble == Trouble::none) {
        const Range steps{last.steps, std::min(last.steps + block, options.steps)};
        const Tile<Reading> readings(runtime, steps.size(), sections.size());
        runtime.submit<FlowDown>(nodes, tile(forcing(steps), layout.sources.size() + 1), layers,
                                 curve, mouth, scheme, waters, ledger, readings);
        last = ledger.read()[0];
        std::copy_n(readings.read().data, (last.steps - steps.begin) * sections.size(),
                    std::back_inserter(run.readings));
    }
    run.balance = {last.inflow, 0, last.outflow, last.volume - first.volume};
    run.split_steps = last.split_steps;
    if (last.trouble != Trouble::none) {
        run.failure =
            describe(last, layout, sections, static_cast<double>(last.steps + 1) * scheme.step);
    }
    return run;
}

} // namespace telar::river
