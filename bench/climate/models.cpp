#include "models.hpp"

#include "../noise.hpp"

#include <algorithm>

namespace telar::bench {
namespace {

using climate::Network;

double distance(const Network& network, std::size_t station, double x, double y) {
    if (!network.geographic) {
        return std::hypot(x - network.x[station], y - network.y[station]);
    }
    constexpr double radian = std::numbers::pi / 180;
    const double haversine = std::pow(std::sin((y - network.y[station]) * radian / 2), 2) +
                             std::cos(y * radian) * std::cos(network.y[station] * radian) *
                                 std::pow(std::sin((x - network.x[station]) * radian / 2), 2);
    return 2 * climate::earth_radius * std::asin(std::sqrt(std::min(1.0, haversine)));
}

using Usable = std::vector<std::pair<double, std::size_t>>;

double slope(const Network& network, std::span<const double> values, const Usable& usable) {
    double mean = 0;
    for (const auto& [gap, station] : usable) {
        mean += network.heights[station] / static_cast<double>(usable.size());
    }
    double top = 0;
    double bottom = 0;
    for (const auto& [gap, station] : usable) {
        top += (network.heights[station] - mean) * values[station];
        bottom += std::pow(network.heights[station] - mean, 2);
    }
    return bottom > 1e-12 ? top / bottom : 0;
}

} // namespace

Network random_network(std::size_t stations, std::size_t steps, double gaps, double side,
                       std::uint64_t seed) {
    Network network;
    for (std::size_t at = 0; at < stations; ++at) {
        network.x.push_back(side * uniform(at, 4 * seed + 1));
        network.y.push_back(side * uniform(at, 4 * seed + 2));
        network.heights.push_back(1000 * uniform(at, 4 * seed + 3));
    }
    for (std::size_t at = 0; at < stations * steps; ++at) {
        const std::size_t station = at % stations;
        const std::size_t step = at / stations;
        const double field = std::sin(9 * network.x[station] / side + static_cast<double>(step)) *
                             std::cos(7 * network.y[station] / side);
        network.values.push_back(uniform(2 * at, 4 * seed) < gaps
                                     ? NAN
                                     : 16 + 10 * field + 4 * uniform(2 * at + 1, 4 * seed) -
                                           0.0065 * network.heights[station]);
    }
    return network;
}

double plain_estimate(const Network& network, const climate::Weighting& weighting, std::size_t step,
                      double exponent, double x, double y, double height, bool leaves_out) {
    const std::span<const double> values = network.step(step);
    Usable usable;
    for (std::size_t station = 0; station < values.size(); ++station) {
        if (const double gap = distance(network, station, x, y);
            !std::isnan(values[station]) && (gap > 0 || !leaves_out)) {
            usable.emplace_back(gap, station);
        }
    }
    const double rate = weighting.lapse == climate::Lapse::regressed
                            ? slope(network, values, usable)
                            : weighting.rate;
    std::ranges::sort(usable);
    std::erase_if(usable, [&](const auto& each) { return each.first > weighting.radius; });
    usable.resize(weighting.nearest > 0 ? std::min(usable.size(), weighting.nearest)
                                        : usable.size());
    double top = 0;
    double bottom = 0;
    for (const auto& [gap, station] : usable) {
        const double own = std::hypot(gap, weighting.smoothing);
        const double nearest = std::hypot(usable[0].first, weighting.smoothing);
        const double weight =
            nearest == 0 ? static_cast<double>(own == 0) : std::pow(nearest / own, exponent);
        top += weight *
               (values[station] + (rate == 0 ? 0 : rate * (height - network.heights[station])));
        bottom += weight;
    }
    return usable.size() < weighting.least ? NAN : top / bottom;
}

} // namespace telar::bench
