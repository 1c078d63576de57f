#include <telar/tasks/river/layout.hpp>

#include <numeric>

namespace telar::river {
namespace {

constexpr double node_limit = 2e6;

/// Each section before the one that it flows to.
std::vector<std::size_t> in_order(std::span<const Section> sections) {
    std::vector<std::size_t> waiting(sections.size());
    for (const Section& section : sections) {
        require(section.below.value_or(0) < sections.size(),
                "section " + section.name + " flows to none that exists");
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

/// What is known of a section, with the link below it.
struct Known {
    Range layers{};
    int source = no_source;
    double length = 0, length_above = 0, low_flow = 0;
    std::size_t node = 0, links = 1;
};

/// The node at which one of a section's links begins.
Node node_of(const Section& section, const Known& own, const Known& next, double drop,
             std::size_t link) {
    const auto links = static_cast<double>(own.links);
    return {own.node + link + 1,
            own.length / links,
            drop / links,
            section.storage / links,
            own.layers,
            next.layers,
            static_cast<double>(link) / links,
            link == 0 && own.length_above == 0 ? own.source : no_source,
            own.length > 0 ? next.source : no_source,
            own.length > 0 ? own.length / links / next.length_above : 0};
}

} // namespace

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

Layout::Layout(std::span<const Section> river, const ChannelOptions& options) {
    require(options.spacing.value_or(1) > 0, "the spacing must be above 0");
    const std::vector<std::size_t> order = in_order(river);
    std::vector<Known> known(river.size());
    double total_length = 0;
    for (std::size_t at = 0; at < river.size(); ++at) {
        const Section& section = river[at];
        require(!section.shape.layers.empty(), "section " + section.name + " has no shape");
        known[at].layers = {layers.size(), layers.size() + section.shape.layers.size()};
        std::ranges::copy(section.shape.layers, std::back_inserter(layers));
        if (!section.inflow.values.empty()) {
            known[at].source = static_cast<int>(sources.size());
            known[at].low_flow = std::ranges::min(section.inflow.values);
            sources.push_back(&section.inflow);
        }
        known[at].length = section.below ? section.length : 0;
        known[section.below.value_or(at)].length_above += known[at].length;
        total_length += known[at].length;
    }
    require(total_length > 0, "the river has no length");
    for (const std::size_t at : order) {
        const Section& section = river[at];
        const std::size_t below = section.below.value_or(at);
        const double drop = section.shape.bed - river[below].shape.bed;
        Known& own = known[at];
        const double links =
            below == at ? 1
                        : links_below(section, std::abs(drop), own.low_flow, total_length, options);
        require(static_cast<double>(nodes.size()) + links <= node_limit,
                "that spacing gives more than the limit of 2,000,000 sections");
        own.node = nodes.size();
        own.links = static_cast<std::size_t>(links);
        for (std::size_t link = 0; link < own.links; ++link) {
            nodes.push_back(node_of(section, own, known[below], drop, link));
        }
        nodes[own.node].reading = static_cast<int>(at);
        sections.resize(nodes.size(), at);
        known[below].low_flow += own.low_flow;
    }
    for (std::size_t at = 0; at < river.size(); ++at) {
        nodes[known[at].node + known[at].links - 1].below =
            known[river[at].below.value_or(at)].node;
    }
}

std::vector<std::size_t> main_stems(std::span<const Section> sections) {
    std::vector<std::size_t> above(sections.size());
    std::iota(above.begin(), above.end(), 0);
    std::vector<double> lengths(sections.size());
    const auto rank = [&](std::size_t at) {
        return std::pair(sections[at].length > 0, lengths[at]);
    };
    for (const std::size_t at : in_order(sections)) {
        lengths[at] = lengths[above[at]] + sections[at].length;
        if (const auto below = sections[at].below;
            below && (above[*below] == *below || rank(at) > rank(above[*below]))) {
            above[*below] = at;
        }
    }
    return above;
}

} // namespace telar::river
