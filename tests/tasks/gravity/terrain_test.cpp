#include "../../../apps/gravity/inputs.hpp"
#include "support.hpp"

#include <numbers>

using namespace telar;
using namespace telar::gravity;
using namespace telar::test;

namespace {

std::vector<double> effect(Runtime& runtime, const std::vector<Dem>& dems,
                           const std::vector<Point>& stations, TerrainOptions options,
                           const char* method = "terrain") {
    options.knobs["method"] = method;
    return TerrainPlan(dems, stations, options).run(runtime).values;
}

/// By the prisms' own formulas, with the columns of each station chosen and lowered one by one.
std::vector<double> by_prisms(Runtime& runtime, const Dem& dem, const std::vector<Point>& stations,
                              const TerrainOptions& options) {
    app::GravityModel all;
    app::add_columns(all, dem, options);
    if (!options.curvature && std::isinf(options.radius)) {
        return forward(runtime, all.prisms, stations,
                       {.tolerance = 1e-11, .knobs = {{"method", "direct"}}})
            .values;
    }
    std::vector<double> values;
    for (const Point& station : stations) {
        std::vector<Prism> own;
        for (Prism prism : all.prisms) {
            const double range =
                std::hypot(prism.box.centre(0) - station[0], prism.box.centre(1) - station[1]);
            const double drop = options.curvature ? range * range / (2 * earth_radius) : 0;
            prism.box.low[2] -= drop;
            prism.box.high[2] -= drop;
            if (range <= options.radius) {
                own.push_back(prism);
            }
        }
        values.push_back(forward(runtime, own, {station}, {}).values[0]);
    }
    return values;
}

Dem plate(double west, double cell, std::size_t side, double height) {
    Dem dem{std::vector<double>(side + 1), {}, std::vector(side * side, height)};
    std::ranges::generate(dem.x_edges, [&, index = 0]() mutable { return west + cell * index++; });
    dem.y_edges = dem.x_edges;
    return dem;
}

} // namespace

TEST_SUITE("graphs") {
    TEST_CASE("gravity: the terrain form agrees with the prisms, over land, sea and gaps") {
        Runtime runtime;
        bench::Landscape land = bench::landscape(101, 200, 40);
        std::fill_n(&land.dem.heights[3000], 900, NAN);
        // On a corner of a top, on a side, inside the rock, at the base, and far away.
        land.stations.insert(land.stations.end(), {{400, 600, land.dem.heights[3 * 101 + 2]},
                                                   {400, 650, 30},
                                                   {900, 900, 100},
                                                   {800, 800, 450},
                                                   {-9e4, 3e4, 5e3}});
        TerrainOptions options{.reference = 450};
        const std::vector<double> exact = by_prisms(runtime, land.dem, land.stations, options);
        for (const double tolerance : {1e-3, 1e-6, 1e-10}) {
            options.tolerance = tolerance;
            CHECK(peak_error(effect(runtime, {land.dem}, land.stations, options), exact, 1) <
                  tolerance);
        }
        CHECK(peak_error(effect(runtime, {land.dem}, land.stations, options, "direct"), exact, 1) <
              1e-10);
    }
}

TEST_CASE("the terrain method meets its tolerance on cliffs, spikes and uneven cells") {
    Runtime runtime;
    for (const double cell : {0.5, 30.0, 2000.0}) {
        bench::Landscape land = bench::landscape(203, cell, 120);
        land.dem.for_each_cell([&](std::size_t index, double x, double y) {
            land.dem.heights[index] +=
                (x + 0.3 * y > 120 * cell ? 700 : 0) - (index % 1013 == 0 ? 900 : 0);
        });
        std::ranges::for_each(land.dem.y_edges, [&](double& y) { y += y * y / (300 * cell); });
        const std::vector<double> exact = by_prisms(runtime, land.dem, land.stations, {});
        for (const double tolerance : {1e-3, 1e-5, 1e-7, 1e-9}) {
            INFO("cell ", cell, ", tolerance ", tolerance);
            CHECK(peak_error(effect(runtime, {land.dem}, land.stations, {.tolerance = tolerance}),
                             exact, 1) < tolerance);
        }
    }
}

TEST_CASE("a radius and the curvature act on each station's own columns") {
    Runtime runtime;
    const bench::Landscape land = bench::landscape(160, 900, 6);
    for (const double radius : {5e4, Box::far}) {
        TerrainOptions options{.reference = 300, .radius = radius, .curvature = true};
        const std::vector<double> exact = by_prisms(runtime, land.dem, land.stations, options);
        CHECK(peak_error(effect(runtime, {land.dem}, land.stations, options), exact, 1) < 1e-6);
        options.tolerance = 1e-9;
        CHECK(peak_error(TerrainPlan({&land.dem, 1}, land.stations, options).run(runtime).values,
                         exact, 1) < 2e-9);
    }
}

TEST_CASE("a plate attracts as a cylinder does, and bent as Bullard's cap") {
    Runtime runtime;
    constexpr double radius = 166'735;
    const std::vector dems{plate(-170'125, 250, 1361, 1500)};
    const double slab = slab_effect(1500, {});
    CHECK(slab == doctest::Approx(0.1119688 * 1500).epsilon(1e-6));
    const double cylinder = slab / 1500 * (1500 + radius - std::hypot(radius, 1500));
    CHECK(effect(runtime, dems, {{0, 0, 1500}}, {.radius = radius})[0] ==
          doctest::Approx(cylinder).epsilon(1e-6));
    CHECK(effect(runtime, dems, {{0, 0, 1500}}, {.radius = radius, .curvature = true})[0] - slab ==
          doctest::Approx(1.40).epsilon(0.01).scale(0));
}

TEST_CASE("nested DEMs cover each point once, and the finer prevails") {
    Runtime runtime;
    std::vector dems{plate(1030, 10, 20, 130), plate(700, 70, 12, 110), plate(0, 500, 5, 100)};
    dems[0].heights[0] = NAN;
    nest(dems);
    const std::vector<Prism> steps{{{{0, 0, 0}, {2500, 2500, 100}}, 2670},
                                   {{{700, 700, 100}, {1540, 1540, 110}}, 2670},
                                   {{{1030, 1030, 110}, {1230, 1230, 130}}, 2670},
                                   {{{1030, 1030, 110}, {1040, 1040, 130}}, -2670}};
    const std::vector<Point> stations{
        {1035, 1035, 110}, {1100, 1200, 130}, {701, 1500, 110}, {20, 2000, 300}};
    CHECK(peak_error(effect(runtime, dems, stations, {.tolerance = 1e-10}),
                     forward(runtime, steps, stations, {}).values, 1) < 1e-9);
}

TEST_CASE("each cell may have its own rock") {
    Runtime runtime;
    Dem dem = plate(0, 10, 100, -50);
    dem.densities.assign(5000, 2000);
    dem.densities.resize(10'000, 3000);
    const std::vector<Prism> halves{{{{0, 0, -50}, {1000, 500, 0}}, 1040 - 2000},
                                    {{{0, 500, -50}, {1000, 1000, 0}}, 1040 - 3000}};
    const std::vector<Point> stations{{100, 200, 0}, {500, 500, 0}, {900, 700, -50}};
    CHECK(peak_error(effect(runtime, {dem}, stations, {}),
                     forward(runtime, halves, stations, {}).values, 1) < 1e-6);
}

TEST_CASE("normal gravity has the values of WGS 84") {
    CHECK(std::abs(normal_gravity(0, 0) - 978032.53359) < 1e-4);
    CHECK(std::abs(normal_gravity(-90, 0) - 983218.49378) < 1e-3);
    CHECK(std::abs(normal_gravity(45, 0) - normal_gravity(45, 100) - 30.855) < 2e-3);
}

TEST_CASE("bad terrain is refused, and none gives zeros") {
    const auto refusal = [](const Dem& dem, const TerrainOptions& options = {}) {
        return message_of([&] { TerrainPlan({&dem, 1}, {}, options); });
    };
    CHECK_HAS(refusal({{0, 1}, {1, 0}, {5}}), "ascending");
    CHECK_HAS(refusal({{0, 1}, {0, 1}, {5, 6}}), "1 cells has 2 heights");
    CHECK_HAS(refusal({{0, 1}, {0, 1}, {INFINITY}}), "heights must be within");
    CHECK_HAS(refusal(plate(0, 1, 1, 1), {.radius = 0}), "radius");
    Runtime runtime;
    CHECK(effect(runtime, {plate(0, 1, 40, NAN)}, {{1, 2, 3}}, {}) == std::vector{0.0});
    CHECK(effect(runtime, {plate(0, 1, 40, 5)}, {}, {}).empty());
}
