#include <telar/tasks/blocks/replicated.hpp>
#include <telar/tasks/river/layout.hpp>

#include <fmt/core.h>

#include <numeric>

namespace telar::river {
namespace {

constexpr double reading_limit = 2e8;

/// Fitted to the lowest quarter of the main river, since a surveyed bed has pools.
double bed_slope(std::span<const Section> sections, std::size_t mouth) {
    const std::vector<std::size_t> above = main_stems(sections);
    Series bed{{0}, {0}};
    for (std::size_t at = mouth; above[at] != at; at = above[at]) {
        bed.times.push_back(bed.times.back() + sections[above[at]].length);
        bed.values.push_back(sections[above[at]].shape.bed - sections[mouth].shape.bed);
    }
    const auto count =
        std::ranges::lower_bound(bed.times, bed.times.back() / 4) - bed.times.begin() + 1;
    const double middle = std::accumulate(bed.times.begin(), bed.times.begin() + count, 0.0) /
                          static_cast<double>(count);
    double rise = 0;
    double run = 0;
    for (std::ptrdiff_t at = 0; at < count; ++at) {
        rise += (bed.times[at] - middle) * bed.values[at];
        run += (bed.times[at] - middle) * (bed.times[at] - middle);
    }
    return rise / run;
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
    return Layout(sections, options).nodes.size();
}

ChannelRun flow_down(Runtime& runtime, std::span<const Section> sections, const Outfall& outfall,
                     const ChannelOptions& options) {
    const Scheme& scheme = options.scheme;
    require(std::clamp(scheme.theta, 0.5, 1.0) == scheme.theta, "theta must be from 0.5 to 1");
    require(scheme.step > 0 && std::isfinite(scheme.step), "the time step must be above 0");
    require(static_cast<double>(options.steps) * static_cast<double>(sections.size()) <=
                reading_limit,
            "the steps times the sections are more than the limit of 2e8; take longer steps");
    const Layout layout(sections, options);
    const Mouth mouth = mouth_of(outfall, bed_slope(sections, layout.sections.back()));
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
    ChannelRun run{.mouth = mouth};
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
