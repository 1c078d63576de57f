// The order of each scheme, with the solution crossing a level boundary under subcycling.

#include "support.hpp"

#include <numbers>

using namespace telar;
using namespace telar::amr;
using namespace telar::test;
using std::numbers::pi;

namespace {

double plane_wave(const Point& x, int dimensions, double shift) {
    return std::sin(2 * pi *
                    (x[0] + (dimensions > 1 ? x[1] : 0) + (dimensions > 2 ? x[2] : 0) - shift));
}

double observed_order(int cells, const std::function<double(int)>& error) {
    const double coarse = error(cells);
    const double fine = error(2 * cells);
    INFO("errors ", coarse, " and ", fine);
    CHECK(fine > 1e-13);
    return std::log2(coarse / fine);
}

double advection_order(int dimensions, int cells, const Options& options) {
    Runtime runtime;
    return observed_order(cells, [&](int count) {
        const Problem problem{
            advection(dimensions, {1, 0.5, -0.25}), unit_box(count, Boundary::periodic),
            [&](const Point& x, std::span<double> w) { w[0] = plane_wave(x, dimensions, 0); }};
        const double shift = 0.3 * std::array{1.0, 1.5, 1.25}[dimensions - 1];
        const Hierarchy found =
            evolved(runtime, problem, patch(options, {0.25, 0.25, 0.25}, {0.75, 0.75, 0.75}), 0.3);
        CHECK(coverage(found) == std::pow(0.5, dimensions));
        return bench::errors_of(
                   found, [&](const Point& x) { return plane_wave(x, dimensions, shift); }, 3)
            .mean;
    });
}

double wave_order(int dimensions, int cells, const Options& options) {
    Runtime runtime;
    return observed_order(cells, [&](int count) {
        const Problem problem{
            wave(dimensions), unit_box(count, Boundary::periodic),
            [&](const Point& x, std::span<double> w) { w[0] = plane_wave(x, dimensions, 0); }};
        const Hierarchy found =
            evolved(runtime, problem, patch(options, {0.25, 0.25, 0.25}, {0.75, 0.75, 0.75}), 0.3);
        CHECK(coverage(found) == std::pow(0.5, dimensions));
        const double swing = std::cos(2 * pi * std::sqrt(dimensions) * 0.3);
        return bench::errors_of(
                   found, [&](const Point& x) { return swing * plane_wave(x, dimensions, 0); })
            .most;
    });
}

} // namespace

TEST_CASE("Hancock's schemes are of order 2 across a level boundary") {
    for (const Scheme scheme : {Scheme::split, Scheme::unsplit}) {
        CHECK(advection_order(1, 256, {.scheme = scheme}) > 1.8);
        CHECK(advection_order(2, 64, {.scheme = scheme}) > 1.8);
    }
    CHECK(advection_order(3, 32, {}) > 1.8);
    CHECK(advection_order(1, 256, {.limiter = Limiter::van_leer}) > 1.8);
    CHECK(advection_order(1, 256, {.limiter = Limiter::minmod}) > 1.8);
    CHECK(advection_order(2, 64, {.subcycle = false}) > 1.8);
}

TEST_CASE("fifth-order faces have their integrator's order across a level boundary") {
    for (const Scheme scheme : {Scheme::weno, Scheme::upwind}) {
        CHECK(advection_order(1, 128, {.scheme = scheme, .integrator = Integrator::heun}) > 1.8);
        CHECK(advection_order(1, 128, {.scheme = scheme, .integrator = Integrator::rk3}) > 2.8);
        CHECK(advection_order(1, 128, {.scheme = scheme, .integrator = Integrator::rk4}) > 3.8);
        CHECK(advection_order(2, 64, {.scheme = scheme, .integrator = Integrator::rk4}) > 3.8);
        CHECK(advection_order(
                  1, 32, {.scheme = scheme, .integrator = Integrator::rk4, .courant = 0.05}) > 4.8);
    }
    CHECK(advection_order(
              1, 128, {.scheme = Scheme::weno, .integrator = Integrator::rk4, .subcycle = false}) >
          3.8);
}

TEST_CASE("centred differences have their order across a level boundary") {
    for (const int dimensions : {1, 2}) {
        CHECK(wave_order(dimensions, 64, {.order = 2}) > 1.8);
        CHECK(wave_order(dimensions, 64, {.order = 4}) > 3.8);
        CHECK(wave_order(dimensions, 32, {.order = 6, .courant = 0.02}) > 5.8);
    }
    CHECK(wave_order(1, 128, {.integrator = Integrator::rk3, .order = 4}) > 2.8);
    CHECK(wave_order(3, 32, {.order = 4}) > 3.8);
}

TEST_CASE("a sound wave in a gas has the scheme's order across a level boundary") {
    Runtime runtime;
    // A simple wave: each state moves at u + c, and all follow from u.
    const auto state = [](double x, double time) {
        double u = 0;
        for (int turn = 0; turn < 60; ++turn) {
            u = 0.1 * std::sin(2 * pi * (x - (1 + 1.2 * u) * time));
        }
        const double rho = std::pow(1 + 0.2 * u, 5);
        return std::array{rho, u, std::pow(rho, 1.4) / 1.4};
    };
    const auto order = [&](const Options& options) {
        return observed_order(128, [&](int cells) {
            const Problem problem{euler(1), unit_box(cells, Boundary::periodic),
                                  [&](const Point& x, std::span<double> w) {
                                      std::ranges::copy(state(x[0], 0), w.begin());
                                  }};
            return bench::errors_of(
                       evolved(runtime, problem, patch(options, {0.25}, {0.75}), 0.4),
                       [&](const Point& x) { return state(x[0], 0.4)[0]; }, 3)
                .mean;
        });
    };
    CHECK(order({}) > 1.8);
    CHECK(order({.riemann = Riemann::hll}) > 1.8);
    CHECK(order({.riemann = Riemann::rusanov}) > 1.8);
    CHECK(order({.scheme = Scheme::weno, .integrator = Integrator::rk4}) > 3.8);
}

TEST_CASE("a spherical harmonic keeps its order across seams and a refined corner") {
    Runtime runtime;
    const auto harmonic = [](const Point& x) {
        const double c = (2 * x[0] + 3 * x[1] + 6 * x[2]) / 7;
        return 2.5 * c * c * c - 1.5 * c;
    };
    for (const int order : {2, 4, 6}) {
        const double seen = observed_order(32, [&](int cells) {
            const Problem problem{sphere_wave(), unit_box(cells, Boundary::outflow),
                                  [&](const Point& x, std::span<double> w) { w[0] = harmonic(x); }};
            const Options options{.order = order, .courant = order == 6 ? 0.1 : 0};
            const Hierarchy found =
                evolved(runtime, problem, patch(options, {0.01, 0.01, 0.01}, {1, 1, 1}), 0.25);
            CHECK(coverage(found) == 0.125);
            return bench::errors_of(
                       found,
                       [&](const Point& x) { return harmonic(x) * std::cos(std::sqrt(12) * 0.25); })
                .mean;
        });
        CHECK(seen > order - 0.2);
    }
}
