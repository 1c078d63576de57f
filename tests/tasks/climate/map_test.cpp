#include "../../../bench/climate/models.hpp"
#include "../../../bench/noise.hpp"
#include "../../support/support.hpp"

#include <telar/tasks/climate/map.hpp>

using namespace telar;
using namespace telar::climate;
using bench::plain_estimate;
using bench::random_network;

namespace {

/// Less than the range of a step's values.
constexpr double range = 20;

std::vector<Period> each_step(const Network& network, double exponent) {
    std::vector<Period> periods;
    while (periods.size() < network.steps()) {
        periods.push_back({{periods.size()}, exponent});
    }
    return periods;
}

double plain_period(const Network& network, const MapOptions& options, const Period& period,
                    std::array<double, 3> at) {
    double sum = 0;
    double count = 0;
    for (const std::size_t step : period.steps) {
        const double value =
            plain_estimate(network, options.weighting, step, period.exponent, at[0], at[1], at[2]);
        sum += options.totals || !std::isnan(value) ? value : 0;
        count += std::isnan(value) ? 0 : 1;
    }
    return sum / (options.totals ? 1 : count);
}

struct Outcome {
    double error = 0; ///< As a share of the range.
    MapSummary summary;
};

/// Against the definition, at every `stride`-th cell.
Outcome compare(Runtime& runtime, const Network& network, const std::vector<Period>& periods,
                const Frame& frame, const MapOptions& options, std::size_t stride = 1) {
    std::vector<double> heights(frame.cells());
    std::ranges::generate(
        heights, [at = 0]() mutable { return ++at % 50 == 0 ? NAN : 2000 * bench::uniform(at); });
    const GridInMemory dem(frame, {heights.data(), true});
    const bool lapse = options.weighting.lapse != Lapse::none;
    const auto exact = [&](const Period& period, std::size_t cell) {
        return lapse && std::isnan(heights[cell])
                   ? NAN
                   : plain_period(network, options, period,
                                  {frame.x[cell % frame.x.cells], frame.y[cell / frame.x.cells],
                                   heights[cell]});
    };
    Outcome outcome;
    std::size_t cells_given = 0;
    outcome.summary = map(
        runtime, network, periods, frame, lapse ? &dem : nullptr, options,
        [&](std::size_t layer, Range rows, Cells cells) {
            cells_given += rows.size() * frame.x.cells;
            for (std::size_t at = layer % stride; at < rows.size() * frame.x.cells; at += stride) {
                const double value = exact(periods[layer], rows.begin * frame.x.cells + at);
                const double error = std::isnan(value) && std::isnan(cells[at])
                                         ? 0
                                         : std::abs(cells[at] - value) / range;
                outcome.error = std::max(outcome.error, std::isnan(error) ? INFINITY : error);
            }
        });
    CHECK(cells_given == frame.cells() * periods.size());
    return outcome;
}

double at_point(Runtime& runtime, const Network& network, double exponent, double x, double y,
                const Weighting& weighting = {}) {
    return estimate(runtime, network, each_step(network, exponent), {std::array{x}, std::array{y}},
                    {weighting})
        .values.back();
}

} // namespace

TEST_SUITE("graphs") {
    TEST_CASE("direct maps agree with the definition") {
        Runtime runtime;
        const Frame frame{{41, 0, 0.05}, {37, 2, -0.05}};
        for (int trial = 0; trial < 16; ++trial) {
            Network network = random_network(17 + trial, (trial & 1) != 0 ? 3 : 1, 0.2, 8, trial);
            network.geographic = (trial & 2) != 0;
            network.x[3] = frame.x[5];
            network.y[3] = frame.y[7];
            const MapOptions options{{.lapse = trial % 3 == 0 ? Lapse::regressed : Lapse::none},
                                     false,
                                     (trial & 4) != 0 ? 1e-5 : 1e-12,
                                     {{"method", "direct"}}};
            INFO(trial);
            const Outcome outcome = compare(
                runtime, network, each_step(network, (trial & 8) != 0 ? 2 : 3.3), frame, options);
            CHECK(outcome.error < options.tolerance);
            CHECK(outcome.summary.choices.at("precision") ==
                  ((trial & 4) != 0 ? "single" : "double"));
        }
    }

    TEST_CASE("the far field and the nearest stations agree with the definition") {
        Runtime runtime;
        const Network network = random_network(150, 2, 0.1);
        const Frame frame{{150, 0, 1.0 / 150}, {130, 1, -1.0 / 150}};
        if (runtime.cpus() > 0) {
            CHECK(compare(runtime, network, each_step(network, 2.5), frame,
                          {.knobs = {{"method", "far-field"}}}, 61)
                      .error < 1e-12);
            CHECK(compare(runtime, network, each_step(network, 2.5), frame, {{.nearest = 5}}, 61)
                      .error < 1e-12);
        }
        CHECK(at_point(runtime, {{1, -2}, {0, 0}, {}, false, {0, 10}}, 3, 0, 0) ==
              doctest::Approx(10.0 / 9).epsilon(1e-15));
    }
}

TEST_CASE("the far field keeps its tolerance") {
    Runtime runtime;
    for (std::size_t trial = 0; trial < 48; ++trial) {
        // Few stations are the hard case: no near one drowns the error of a far one.
        Network network = random_network(trial % 4 == 0 ? 200 : 2 + trial % 5, 1 + trial % 3,
                                         trial % 3 == 2 ? 0.2 : 0, 20, trial);
        network.geographic = trial % 2 == 1;
        const double north = trial % 6 == 1 ? 70 : 0;
        std::ranges::for_each(network.y, [&](double& y) { y += north; });
        network.x[0] += trial % 8 == 3 ? 180 : 0;
        network.y[0] *= trial % 8 == 3 ? -1 : 1;
        const MapOptions options{{.smoothing = trial % 7 == 0 ? 0.3 : 0},
                                 false,
                                 std::array{1e-3, 1e-5, 1e-8, 1e-12}[trial / 12],
                                 {{"method", "far-field"}}};
        const double exponent = std::array{0.0, 0.3, 1.0, 2.0, 3.3, 6.0, 11.0}[trial % 7];
        INFO(trial);
        CHECK(compare(runtime, network, each_step(network, exponent),
                      {{401, 0, 0.05}, {333, north + 20, -0.06}}, options, 211)
                  .error < options.tolerance);
    }
}

TEST_CASE("neighbourhoods, lapses and periods agree with the definition") {
    Runtime runtime;
    for (std::size_t trial = 0; trial < 60; ++trial) {
        Network network = random_network(1 + trial * 13 % 90, 11,
                                         0.1 * static_cast<double>(trial % 9), 10, trial);
        network.geographic = trial % 4 == 3;
        std::fill_n(&network.values[2 * network.stations()], network.stations(), NAN);
        std::copy_n(network.values.begin(), network.stations(),
                    &network.values[5 * network.stations()]);
        const double scale = network.geographic ? 111e3 : 1;
        const Weighting weighting{
            trial % 7 == 0 ? 0.4 * scale : 0,        trial % 3 == 0 ? 0 : 3 + trial % 11,
            trial % 2 == 0 ? INFINITY : 2.5 * scale, trial % 5 == 0 ? 3U : 1U,
            static_cast<Lapse>(trial / 3 % 3),       trial / 3 % 3 == 1 ? -0.0065 : 0};
        const double exponent = std::array{0.0, 2.0, 3.3, 25.0, 100.0}[trial / 2 % 5];
        std::vector<Period> periods = each_step(network, exponent);
        periods.insert(periods.end(), {{{0, 1, 2, 5}, exponent}, {{0, 3, 4, 5, 9}, 1.5}});
        INFO(trial);
        CHECK(compare(runtime, network, periods, {{37, -2, 0.4}, {21, 11, -0.6}},
                      {weighting, trial % 8 > 5}, 5)
                  .error < 1e-11);
    }
}

TEST_CASE("small networks give the values that are known") {
    Runtime runtime;
    const Network two{{1, -2}, {0, 0}, {}, false, {0, 10}};
    for (const double p : {0.0, 1.0, 2.0, 7.7}) {
        CHECK(at_point(runtime, two, p, 0, 0) ==
              doctest::Approx(10 / (std::pow(2, p) + 1)).epsilon(1e-14));
        CHECK(at_point(runtime, {{1e-9, -2e-9}, {0, 0}, {}, false, {0, 10}}, p, 0, 0) ==
              doctest::Approx(10 / (std::pow(2, p) + 1)).epsilon(1e-14));
        CHECK(at_point(runtime, {{1, 1, 5}, {0, 0, 0}, {}, false, {2, 4, 100}}, p, 1, 0) ==
              doctest::Approx(3).epsilon(1e-14));
        CHECK(at_point(runtime, {{1, 2, 5}, {0, 3, 0}, {}, false, {0.1, 0.1, 0.1}}, p, 7, 7) ==
              0.1);
    }
    // The station at the target is missing, and the weights of the others underflow.
    CHECK(at_point(runtime, {{0, 1, 1 + 1e-9}, {0, 0, 0}, {}, false, {1, 2, 3, 7, NAN, NAN}}, 100,
                   1e7, 0) == 7);
    // Ties go to the earlier station, and a radius includes its rim.
    CHECK(at_point(runtime, {{9, 1, -1, 0}, {0, 0, 0, 1}, {}, false, {0, NAN, 2, 3}}, 2, 0, 0,
                   {.nearest = 1}) == 2);
    CHECK(at_point(runtime, two, 2, 0, 0, {.radius = 2}) == doctest::Approx(2));
    const Network across{{-179.5}, {60}, {}, true, {4}};
    CHECK(at_point(runtime, across, 2, 179.5, 60, {.radius = 55597.012}) == 4);
    CHECK(std::isnan(at_point(runtime, across, 2, 179.5, 60, {.radius = 55597.010})));
    CHECK(at_point(runtime, {{350, 20, 0}, {90, 0, 10}, {}, true, {1, 2, 3}}, 0.01, -77, 90) ==
          doctest::Approx(1).epsilon(1e-14));
}

TEST_CASE("a map refuses what cannot be") {
    Runtime runtime;
    const auto refusal = [&](const Network& network, double exponent,
                             const Weighting& weighting = {}) {
        return test::message_of([&] { at_point(runtime, network, exponent, 0, 0, weighting); });
    };
    const Network one{{1}, {91}, {}, false, {1}};
    CHECK_HAS(refusal(one, -1), "exponent");
    CHECK_HAS(refusal(one, 2, {.radius = 0}), "radius");
    CHECK_HAS(refusal(one, 2, {.lapse = Lapse::given}), "elevation");
    CHECK_HAS(refusal({{1}, {91}, {}, true, {1}}, 2), "no longitude and latitude");
    CHECK_HAS(refusal({{1}, {1}, {}, false, {INFINITY}}, 2), "station 0 at step 0");
}
