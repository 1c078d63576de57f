#include "basin.hpp"

namespace telar::test {
namespace {

using namespace river;
using bench::river_frame;
using bench::uniform;

constexpr double mm_an_hour = 1e-3 / 3600;

struct Valley : Basin {
    Valley(Runtime& runtime, std::size_t side)
        : Basin(runtime, river_frame(side, side),
                {bench::hills({}, river_frame(side, side)).data(), false}, 8192),
          areas(upstream_area(grid, codes)) {}

    Routing routing(const Land& land, const Rain& rain, RoutingOptions options) const {
        options.knobs = on_device(grid.runtime, options.knobs);
        return {grid, codes, heights, land, rain, options};
    }

    Accumulation areas;
};

std::vector<double> between(std::size_t cells, double least, double most, std::uint64_t seed) {
    std::vector<double> values(cells);
    std::ranges::generate(
        values, [&, at = 0]() mutable { return std::lerp(least, most, uniform(at++, seed)); });
    return values;
}

/// Per metre of width, at the foot of a plane 100 m long under 50 mm/h for 1800 s.
double plane_discharge(double time) {
    const double rain = 50 * mm_an_hour;
    const double k = std::sqrt(0.01) / 0.03;
    if (time <= 1800) {
        return std::min(k * std::pow(rain * time, 5.0 / 3), 100 * rain);
    }
    double low = 0;
    double high = 100 * rain;
    while (high - low > 1e-15) {
        const double q = (low + high) / 2;
        (q / rain + 5.0 / 3 * std::pow(k, 0.6) * std::pow(q, 0.4) * (time - 1800) > 100 ? high
                                                                                        : low) = q;
    }
    return low;
}

} // namespace

TEST_SUITE("graphs") {
    TEST_CASE("routing matches Newton's loop, with rain on grids and losses") {
        Runtime runtime;
        const Valley valley(runtime, 30);
        const auto manning = between(900, 0.02, 0.2, 1);
        const auto width = between(900, 1, 10, 2);
        const auto share = between(900, 0.3, 1, 3);
        const auto curve = between(900, 70, 100, 4);
        const Land land{{0, manning}, {0, width}, {0, share}, {0, curve}};
        const Rain rain{
            {250, 300, 310, 900}, {}, [](std::size_t interval, std::span<double> cells) {
                std::ranges::copy(between(900, 0, 0.03, 10 + interval), cells.begin());
            }};
        const auto run_off = [&](Cell cell, double time) {
            double depth = 0;
            for (std::size_t at = 0; at < 4; ++at) {
                const double begin = at == 0 ? 0 : rain.ends[at - 1];
                depth += 30 * uniform(cell, 10 + at) *
                         std::clamp((time - begin) / (rain.ends[at] - begin), 0.0, 1.0);
            }
            const double retention = 25400 / curve[cell] - 254;
            return 1e-3 * share[cell] * std::pow(std::max(depth - 0.2 * retention, 0.0), 2) /
                   (depth + 0.8 * retention);
        };
        const RoutingOptions options{.step = 60, .gauges = {valley.areas.greatest_cell, 465, 465}};
        Routing whole = valley.routing(land, rain, options);
        whole.advance(20);
        bench::PlainRouting plain(valley.grid, valley.codes, valley.heights, land, 60);
        for (int step = 0; step < 20; ++step) {
            const double outflow = plain.advance([&](Cell cell) {
                return run_off(cell, 60 * step + 60) - run_off(cell, 60 * step);
            });
            const double* found = &whole.hydrographs().discharges[std::size_t{4} * step];
            CHECK(std::abs(found[3] - outflow) <= 1e-11 * outflow);
            CHECK(std::abs(found[0] - plain.discharges[options.gauges[0]]) <= 1e-11 * found[0]);
            CHECK(std::abs(found[2] - plain.discharges[465]) <= 1e-11 * found[1]);
        }
        const Balance balance = whole.balance();
        CHECK(std::abs(balance.relative()) < 1e-13);
        CHECK(std::min({balance.losses, balance.outflow, balance.stored}) > 0.01 * balance.inflow);
        CHECK(whole.hydrographs().storages.back() ==
              doctest::Approx(balance.stored).epsilon(1e-13));
        CHECK(whole.hydrographs().rain.back() * 9e4 ==
              doctest::Approx(balance.inflow).epsilon(1e-13));

        // In pieces and blocks, and from a saved state, it gives the same bits.
        RoutingOptions cut = options;
        cut.knobs = {{"subbasin", "64"}, {"block", "4"}};
        Routing first = valley.routing(land, rain, cut);
        CHECK(first.summary().subbasins > 8);
        first.advance(7);
        cut.knobs["subbasin"] = "256";
        Routing second = valley.routing(land, rain, cut);
        second.restore(first.state());
        second.advance(13);
        CHECK(second.hydrographs().discharges == whole.hydrographs().discharges);
        CHECK(second.state().peaks == whole.state().peaks);
    }

    TEST_CASE("steady rain gives its rate times the area, and no rain gives nothing") {
        Runtime runtime;
        const Valley valley(runtime, 20);
        const Cell mouth = valley.areas.greatest_cell;
        Routing routing =
            valley.routing({}, {{1e5, 1e7}, {0, 9.9e6 * 10 * mm_an_hour}},
                           {.step = 1e4, .every = 10, .gauges = {mouth}, .outlets = {mouth}});
        routing.advance(60);
        const Hydrographs& found = routing.hydrographs();
        REQUIRE(found.records() == 6);
        CHECK(found.discharges[0] == 0);
        CHECK(found.storages[1] == 0);
        CHECK(found.discharges.back() / valley.areas.greatest / mm_an_hour ==
              doctest::Approx(10).epsilon(1e-11));
        CHECK(routing.summary().area == valley.areas.greatest);
    }
}

TEST_CASE("a plane's hydrograph converges to the characteristics'") {
    Runtime runtime;
    CHECK(plane_discharge(2400) * 1e4 == doctest::Approx(2.895977).epsilon(1e-6));
    for (const auto& [cells, expected] : {std::pair{50, 1.06}, {100, 0.53}, {200, 0.26}}) {
        const double side = 100.0 / cells;
        const Frame frame{{static_cast<std::size_t>(cells), 0, side}, {1, 0, -1}};
        std::vector<double> heights(cells);
        std::ranges::generate(heights, [&, at = 0]() mutable { return -0.01 * side * at++; });
        const Basin plane(runtime, frame, {heights.data()}, 64, {}, rectangles(1, side, side));
        Routing routing(plane.grid, plane.codes, plane.heights,
                        {.manning = {0.03}, .least_slope = 0.01}, {{1800}, {0.025}},
                        {.step = 5 * side, .every = static_cast<std::size_t>(4 / side)});
        routing.advance(static_cast<std::size_t>(720 / side));
        double error = 0;
        double sum = 0;
        for (double time = 0; const double discharge : routing.hydrographs().discharges) {
            sum += plane_discharge(time += 20);
            error += std::abs(discharge / side - plane_discharge(time));
        }
        CHECK(std::abs(100 * error / sum - expected) < 0.01);
        // The wave's speed at the foot, in steady flow.
        const double speed = 5.0 / 3 * std::pow(0.1 / 0.03, 0.6) * std::pow(5000 * mm_an_hour, 0.4);
        CHECK(routing.courant() == doctest::Approx(5 * speed).epsilon(1e-6));
    }
}

TEST_CASE("a curve number of 80 lets 50.539 of 100 mm run off") {
    Runtime runtime;
    const Valley valley(runtime, 8);
    Routing routing = valley.routing({.curve_number = {80}}, {{3600}, {0.1}}, {.step = 700});
    routing.advance(9);
    const Balance balance = routing.balance();
    CHECK((balance.outflow + balance.stored) / 6.4 == doctest::Approx(50.539).epsilon(1e-5));
    CHECK(routing.runoff()[9] * 1000 == doctest::Approx(50.539).epsilon(1e-5));
}

TEST_CASE("one cell solves its equation over thirty decades") {
    Runtime runtime;
    const Valley cell(runtime, 1);
    for (double depth = 1e-24; depth < 1e6; depth *= 1.9) {
        Routing routing = cell.routing({}, {{60}, {depth}}, {});
        routing.advance(1);
        const double flow = routing.hydrographs().discharges[0];
        const double alpha = std::pow(0.05 * std::pow(10, 2.0 / 3) / std::sqrt(1e-3), 0.6);
        CHECK(std::abs((6 * flow + alpha * std::pow(flow, 0.6)) / (10 * depth) - 1) < 1e-14);
    }
}

TEST_CASE("a conduit passes on at once what it gets") {
    Runtime runtime;
    const Valley cell(runtime, 1);
    Routing routing = cell.routing({}, {{60}, {0.006}}, {.conduits = {0}});
    routing.advance(2);
    CHECK(routing.hydrographs().discharges[0] == doctest::Approx(0.01).epsilon(1e-14));
    CHECK(routing.hydrographs().discharges[1] == 0);
}

TEST_CASE("bad land and bad rain are named") {
    Runtime runtime;
    const Valley valley(runtime, 8);
    const auto complaint = [&](const Land& land, const Rain& rain) {
        return message_of([&] { valley.routing(land, rain, {}).advance(3); });
    };
    std::vector<double> manning(64, 0.05);
    manning[10] = 0;
    CHECK_HAS(complaint({{0, manning}}, {{60}, {0}}), "row 1, column 2: Manning's n is 0");
    CHECK_HAS(complaint({}, {{60}, {-1}}), "interval 1 has a depth of -1");
    CHECK_HAS(complaint({}, {{60, 30}, {1, 1}}), "interval 2 does not end after");
    const auto gap = [](std::size_t interval, std::span<double> cells) {
        std::ranges::fill(cells, 0);
        cells[63] = interval == 1 ? NAN : 0;
    };
    CHECK_HAS(complaint({}, {{60, 120}, {}, gap}),
              "row 7, column 7: the rain of interval 2 is missing");
}

} // namespace telar::test
