#include <telar/runtime/error.hpp>
#include <telar/tasks/climate/network.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace telar::climate {
namespace {

constexpr double largest = 1e30;

void require(bool holds, const std::string& message) {
    if (!holds) {
        throw InputError(message);
    }
}

} // namespace

void check_places(std::span<const double> x, std::span<const double> y, bool geographic,
                  const char* noun) {
    require(x.size() == y.size(), fmt::format("each {} needs two coordinates", noun));
    for (std::size_t at = 0; at < x.size(); ++at) {
        const bool fits = std::abs(x[at]) <= (geographic ? 720 : largest) &&
                          std::abs(y[at]) <= (geographic ? 90 : largest);
        if (!fits) {
            throw InputError(fmt::format(
                "{} {} (counted from 0) lies at {}, {}, which is {}", noun, at, x[at], y[at],
                geographic ? "no longitude and latitude" : "not finite or too far"));
        }
    }
}

void check(const Network& network, const Weighting& weighting) {
    const std::size_t count = network.stations();
    require(count > 0 && !network.values.empty(), "there is no station with a value");
    require(count >> 31 == 0 && network.values.size() % count == 0,
            "there must be a value, or NaN, for each station at each step");
    check_places(network.x, network.y, network.geographic, "station");
    const auto bad = std::ranges::find_if(network.values,
                                          [](double value) { return std::abs(value) > largest; });
    const auto place = static_cast<std::size_t>(bad - network.values.begin());
    require(bad == network.values.end(),
            fmt::format("the value of station {} at step {} (counted from 0) is above {:g}",
                        place % count, place / count, largest));
    require(weighting.smoothing >= 0 && weighting.smoothing <= largest,
            "the smoothing must be 0 or more");
    require(weighting.radius > 0, "the radius must be above 0");
    require(weighting.least >= 1 &&
                (weighting.nearest == 0 || weighting.least <= weighting.nearest),
            "the least number of stations must be from 1 to the number of nearest ones");
    require(std::abs(weighting.rate) <= largest, "the lapse rate must be finite");
    require(weighting.lapse == Lapse::none ||
                (network.heights.size() == count &&
                 std::ranges::all_of(network.heights,
                                     [](double height) { return std::abs(height) <= largest; })),
            "a lapse needs the elevation of every station");
}

void check(const Network& network, const Steps& steps, double exponent) {
    require(exponent >= 0 && exponent <= exponent_limit,
            fmt::format("the exponent must be from 0 to {}, not {}", exponent_limit, exponent));
    require(!steps.empty() && std::ranges::max(steps) < network.steps(),
            "a group needs steps, all of which the network has");
}

} // namespace telar::climate
