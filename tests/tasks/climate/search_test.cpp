#include "../../../bench/climate/models.hpp"
#include "../../support/support.hpp"

#include <telar/tasks/climate/search.hpp>

#include <numeric>

using namespace telar;
using namespace telar::climate;

namespace {

/// Of one station, or of all.
Errors plain_errors(const Network& network, const Weighting& weighting, const Steps& steps,
                    double exponent, Range stations) {
    Errors errors;
    for (const std::size_t step : steps) {
        for (std::size_t at = stations.begin; at < stations.end; ++at) {
            const double error =
                bench::plain_estimate(network, weighting, step, exponent, network.x[at],
                                      network.y[at], network.heights[at], true) -
                network.step(step)[at];
            if (!std::isnan(error)) {
                errors = {errors.count + 1, errors.sizes + std::abs(error),
                          errors.squares + error * error, errors.sum + error};
            }
        }
    }
    return errors;
}

void check_errors(const Errors& found, const Errors& exact) {
    CHECK(found.count == exact.count);
    CHECK(found.sizes == doctest::Approx(exact.sizes).epsilon(1e-10));
    CHECK(found.squares == doctest::Approx(exact.squares).epsilon(1e-10));
    CHECK(std::abs(found.sum - exact.sum) <= 1e-10 * (1 + exact.sizes));
}

void check_search(Runtime& runtime, std::size_t trial, const Weighting& weighting,
                  std::size_t steps = 7) {
    Network network = bench::random_network(9 + trial * 11 % 50, steps,
                                            0.1 * static_cast<double>(trial % 5), 10, trial);
    network.geographic = trial % 3 == 2 && std::isinf(weighting.radius);
    network.x[4] = network.x[1];
    network.y[4] = network.y[1];
    std::vector<Steps> groups{{0}, Steps(steps - 1)};
    std::iota(groups[1].begin(), groups[1].end(), 1);
    const Scan scan{0, 2.5, 11};
    const std::vector<Curve> curves = search(runtime, network, groups, scan, weighting);
    INFO(trial);
    for (std::size_t group = 0; group < groups.size(); ++group) {
        for (const std::size_t at : {0, 1, 10}) {
            check_errors(curves[group].errors[at], plain_errors(network, weighting, groups[group],
                                                                scan[at], {0, network.stations()}));
        }
    }
    const std::vector<Errors> each = errors_by_station(runtime, network, groups[1], 3.3, weighting);
    for (const std::size_t station : {std::size_t{1}, network.stations() - 1}) {
        check_errors(each[station],
                     plain_errors(network, weighting, groups[1], 3.3, {station, station + 1}));
    }
}

} // namespace

TEST_SUITE("graphs") {
    TEST_CASE("leaving one out agrees with the definition") {
        Runtime runtime;
        for (std::size_t trial = 0; trial < 3; ++trial) {
            check_search(runtime, trial,
                         {.lapse = static_cast<Lapse>(trial), .rate = trial == 1 ? -0.0065 : 0});
        }
    }
}

TEST_CASE("so it does with neighbourhoods, and over many steps") {
    Runtime runtime;
    for (std::size_t trial = 0; trial < 24; ++trial) {
        check_search(runtime, trial,
                     {trial % 5 == 1 ? 0.3 : 0, trial % 4 < 2 ? 0U : 4U,
                      trial % 2 == 0 ? INFINITY : 3.0, trial % 7 == 0 ? 3U : 1U,
                      trial % 3 == 0 ? Lapse::regressed : Lapse::none},
                     trial < 2 ? 450 : 7);
    }
}

TEST_CASE("ties go to the smallest exponent, and lone values are skipped") {
    Runtime runtime;
    const Network network{{0, 1, 5}, {0, 0, 0}, {}, false, {1, 2, NAN, NAN, 7, NAN, NAN, NAN, NAN}};
    const std::vector<Curve> curves = search(runtime, network, std::vector<Steps>{{0, 1, 2}, {1}});
    CHECK(curves[0].best == 0);
    CHECK(curves[0].errors[250].mae() == doctest::Approx(1));
    CHECK(curves[0].skipped == 1);
    CHECK(std::isnan(curves[1].errors[0].mae()));
    CHECK(Scan()[3] == 0.3);
}
