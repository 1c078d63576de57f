#include <telar/codelets/river/hydraulics.hpp>

namespace telar::river {
namespace {

constexpr double least_depth = 1e-6;

/// The greatest depth at which a test stops holding, as the water falls from one that is too high.
/// A section with banks may have several.
template <class Test>
double highest_turn(Test holds, double high) {
    while (!holds(high) && high < 1e6) {
        high *= 2;
    }
    while (high > least_depth && holds(0.97 * high)) {
        high *= 0.97;
    }
    return depth_where(holds, 0.97 * high, high);
}

} // namespace

Line outflow(const Waterway& way, double depth, const Wetted& wet) {
    if (way.mouth.kind == Mouth::Kind::normal) {
        return {wet.growth * std::sqrt(way.mouth.slope),
                wet.conveyance * std::sqrt(way.mouth.slope)};
    }
    const auto next = std::ranges::lower_bound(way.rating.begin() + 1, way.rating.end() - 1, depth,
                                               {}, &RatingPoint::depth);
    const double slope = (next->discharge - next[-1].discharge) / (next->depth - next[-1].depth);
    return {slope, next->discharge + slope * (depth - next->depth)};
}

void inspect(const Waterway& way, std::span<const Water> waters, Ledger& ledger) {
    ledger.volume = 0;
    for (std::size_t at = waters.size(); at-- > 0 && ledger.trouble == Trouble::none;) {
        const Water& water = waters[at];
        const bool mouth = at + 1 == waters.size();
        ledger.troubled_node = at;
        if (water.depth < least_depth) {
            ledger.trouble = Trouble::dry;
        } else if (froude_squared(water.discharge, water.wet) >= 1) {
            ledger.trouble = Trouble::supercritical;
        } else if (mouth && way.mouth.kind == Mouth::Kind::rating &&
                   std::abs(
                       std::clamp(water.depth, way.rating.front().depth, way.rating.back().depth) -
                       water.depth) > least_depth) {
            ledger.trouble = Trouble::off_rating;
        }
        ledger.volume += mouth ? 0 : volume(way.nodes[at], water, waters[way.nodes[at].below]);
    }
}

Wetted Waterway::wet(const Node& node, double depth) const {
    const Wetted one = wetted(layers.subspan(node.one.begin, node.one.size()), depth);
    if (node.way == 0) {
        return one;
    }
    const Wetted other = wetted(layers.subspan(node.other.begin, node.other.size()), depth);
    const auto mix = [&](double Wetted::* part) {
        return one.*part + node.way * (other.*part - one.*part);
    };
    return {mix(&Wetted::area),   mix(&Wetted::top),  mix(&Wetted::conveyance),
            mix(&Wetted::growth), mix(&Wetted::beta), mix(&Wetted::beta_growth)};
}

void Waterway::settle(Forcing forcing, std::span<Water> waters, Ledger& ledger) const {
    std::ranges::fill(waters, Water{});
    for (std::size_t at = 0; at < nodes.size(); ++at) {
        Water& water = waters[at];
        water.discharge += source(forcing, nodes[at].inflow);
        water.arriving = water.discharge + nodes[at].share * source(forcing, nodes[at].lateral);
        waters[nodes[at].below].discharge += at + 1 < nodes.size() ? water.arriving : 0;
    }
    for (std::size_t at = nodes.size(); at-- > 0;) {
        const Node& node = nodes[at];
        Water& water = waters[at];
        const auto set = [&](double depth) -> const Wetted& {
            water.depth = depth;
            return water.wet = wet(node, depth);
        };
        if (at + 1 == nodes.size()) {
            set(mouth.kind == Mouth::Kind::stage ? forcing.back() : depth_where([&](double depth) {
                return outflow(*this, depth, set(depth)).offset >= water.discharge;
            }));
        } else if (node.length == 0) {
            set(waters[node.below].depth - node.drop);
        } else {
            const Water& down = waters[node.below];
            const auto calm = [&](double depth) {
                return froude_squared(water.discharge, set(depth)) < 1;
            };
            const double depth = highest_turn(
                [&](double tried) { return calm(tried) && momentum(node, water, down) <= 0; },
                1.5 * (down.depth + std::abs(node.drop)) + least_depth);
            // If the flow turns critical before it balances, it is left so for `inspect`.
            set(calm(depth * (1 - 1e-9)) ? depth : depth * (1 - 1e-9));
        }
    }
    inspect(*this, waters, ledger);
}

void Waterway::read(std::span<const Water> waters, Reading* row) const {
    for (std::size_t at = 0; at < nodes.size(); ++at) {
        if (const Water& water = waters[at]; nodes[at].reading != no_source) {
            row[nodes[at].reading] = {
                water.depth, water.discharge,
                std::sqrt(std::max(froude_squared(water.discharge, water.wet), 0.0))};
        }
    }
}

} // namespace telar::river
