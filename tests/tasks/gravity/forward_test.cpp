#include "support.hpp"

#include <numbers>

using namespace telar;
using namespace telar::gravity;
using namespace telar::test;

TEST_SUITE("graphs") {
    TEST_CASE("gravity: every kernel and split agrees with the corner formula") {
        Runtime runtime;
        bench::Model model = bench::random_prisms(75, 131);
        model.stations[7] = {model.prisms[3].box.centre(0), model.prisms[3].box.centre(1),
                             model.prisms[3].box.centre(2)};
        const std::vector<double> all = reference(model);
        int turn = 0;
        for (const std::vector<std::string>& names : std::vector<std::vector<std::string>>{
                 {"g_z"}, {"g_n", "potential"}, {"tensor"}, {"g_ez", "g_e"}, {"all"}}) {
            const std::vector<Field> fields = parse_fields(names);
            const std::vector<double> expected = columns(all, fields);
            for (const auto& [precision, tolerance] :
                 {std::pair{"double", 1e-10}, {"mixed", 1e-6}}) {
                const tuning::Settings knobs{{"precision", precision},
                                             {"split", turn % 3 == 0 ? "prisms" : "stations"},
                                             {"threads", std::to_string(32 << turn % 4)}};
                ++turn;
                const ForwardResult result = forward(runtime, model.prisms, model.stations,
                                                     {fields, tolerance, newton_constant, knobs});
                CHECK(peak_error(result.values, expected, fields.size()) < tolerance);
                CHECK(result.choices.at("precision") == precision);
                CHECK(result.buried_stations == 1);
            }
        }
    }

    TEST_CASE("gravity: many tiles give the sums of one") {
        Runtime runtime;
        const bench::Model model = bench::random_prisms(700, 333);
        const auto sums = [&](std::size_t station_rows, std::size_t prism_rows, Split split) {
            const Tiled<Point> stations(runtime, model.stations.size(), station_rows);
            const Tiled<Prism> prisms(runtime, model.prisms.size(), prism_rows);
            stations.generate([&](std::size_t row) { return model.stations[row]; });
            prisms.generate([&](std::size_t row) { return model.prisms[row]; });
            // The inflated cost has the engine cut this small job as it would a large one.
            std::vector<double> rows =
                direct_sum(runtime, stations, prisms, {all_fields, 1e-11, false, split, {}, 1e7})
                    .gather();
            // The exposure depends on which stations share a pack.
            std::erase_if(rows,
                          [&](const double& value) { return (&value - rows.data()) % 11 == 10; });
            return rows;
        };
        const std::vector<double> whole = sums(333, 700, Split::targets);
        CHECK(peak_error(sums(200, 300, Split::targets), whole) < 1e-10);
        CHECK(peak_error(sums(200, 300, Split::sources), whole) < 1e-10);
    }

    TEST_CASE("gravity: a reproducible run repeats bit for bit") {
        Runtime runtime({.reproducible = true});
        const bench::Model model = bench::random_prisms(1500, 200);
        CHECK(forward(runtime, model.prisms, model.stations).values ==
              forward(runtime, model.prisms, model.stations).values);
    }

    TEST_CASE("gravity: no prisms give zeros, and no stations nothing") {
        Runtime runtime;
        const Prism flat{{{0, 0, 0}, {1, 1, 0}}, 1000};
        const Prism speck{{{0, 0, 0}, {0, 0, 0}}, 1000};
        CHECK(forward(runtime, {}, {{0, 0, 0}}).values == std::vector(10, 0.0));
        CHECK(forward(runtime, {flat, speck}, {{0, 0, 0}}).values == std::vector(10, 0.0));
        CHECK(forward(runtime, {flat}, {}).values.empty());
    }
}

TEST_CASE("a wide slab attracts with 2πGρh") {
    Runtime runtime;
    const double g_z =
        forward(runtime, {{{{-1e8, -1e8, -1}, {1e8, 1e8, 0}}, 2670}}, {{3, 4, 0.5}}, {}).values[0];
    CHECK(g_z ==
          doctest::Approx(2e5 * std::numbers::pi * newton_constant * 2670).epsilon(1e-7).scale(0));
}

TEST_CASE("a shift by ten thousand kilometres changes nothing") {
    Runtime runtime;
    bench::Model model = bench::random_prisms(200, 50);
    const auto move_all = [&](double shift) {
        const auto move = [&](Point& point) {
            std::ranges::for_each(point, [&](double& x) { x += shift; });
        };
        std::ranges::for_each(model.stations, move);
        for (Prism& prism : model.prisms) {
            move(prism.box.low);
            move(prism.box.high);
        }
    };
    move_all(1e7);
    const std::vector<double> far = forward(runtime, model.prisms, model.stations).values;
    const ForwardResult mixed = forward(runtime, model.prisms, model.stations, {ten_fields, 1e-6});
    move_all(-1e7); // exact, now that the coordinates are rounded
    const std::vector<double> expected = reference(model);
    CHECK(peak_error(far, expected) < 1e-9);
    CHECK(peak_error(mixed.values, expected) < 1e-6);
    CHECK(mixed.choices.at("precision") == "mixed");
}

TEST_CASE("where the prisms' fields cancel, the run is repeated until it meets the tolerance") {
    Runtime runtime;
    // A prism, less the same prism in two parts, leaves a hundred-thousandth of its field.
    bench::Model model = bench::random_prisms(0, 300);
    model.prisms = {{{{0, 0, -300}, {200, 100, -200}}, 1000.01},
                    {{{0, 0, -300}, {70, 100, -200}}, -1000},
                    {{{70, 0, -300}, {200, 100, -200}}, -1000}};
    const ForwardResult result = forward(runtime, model.prisms, model.stations, {ten_fields, 1e-6});
    model.prisms = {{model.prisms[0].box, 1000.01 - 1000}};
    CHECK(peak_error(result.values, reference(model)) < 1e-6);
    CHECK(result.choices.at("precision") == "double");
    CHECK(result.error_estimate < 1e-6);
}

TEST_CASE("cancellation in one small part of a wide survey is found too") {
    Runtime runtime;
    bench::Model model{{{{{9000, 0, -60}, {9010, 10, -50}}, 300}}, {}};
    for (int row = 0; row < 101; ++row) {
        for (int column = 0; column < 101; ++column) {
            model.stations.push_back({400.0 * column - 19'800.5, 400.0 * row - 19'999.5, 1});
        }
    }
    const std::vector<double> expected = reference(model, {Field::g_z});
    model.prisms.insert(model.prisms.end(), {{{{0, 0, -400}, {300, 300, -100}}, 2670},
                                             {{{0, 0, -400}, {137, 300, -100}}, -2670},
                                             {{{137, 0, -400}, {300, 300, -100}}, -2670}});
    for (const double tolerance : {1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8}) {
        const ForwardResult result =
            forward(runtime, model.prisms, model.stations, {.tolerance = tolerance});
        CHECK(peak_error(result.values, expected, 1) < tolerance);
    }
}

TEST_CASE("beside a needle the small component along it is accurate") {
    Runtime runtime;
    for (const double side : {0.1, 0.01}) {
        std::vector<Point> stations;
        std::vector<double> expected;
        for (const double distance : {3.0, 5.0, 9.0, 11.0, 13.0}) {
            stations.push_back({0.6 * distance, 0.8 * distance, -300});
            // A line mass, and below, the first correction for its cross-section.
            const auto end = [&](double z) { return 1 / std::hypot(distance, z); };
            expected.push_back(1e5 * newton_constant * 8000 * side * side * (end(300) - end(700)));
        }
        const Prism needle{{{-side / 2, -side / 2, -1000}, {side / 2, side / 2, 0}}, 8000};
        const double section = 1 - side * side / 12 * (std::pow(300, -3) - std::pow(700, -3)) /
                                       (1.0 / 300 - 1.0 / 700);
        std::ranges::for_each(expected, [&](double& value) { value *= section; });
        INFO("side ", side);
        CHECK(peak_error(forward(runtime, {needle}, stations, {}).values, expected, 1) < 1e-9);
        const std::vector<double> all = forward(runtime, {needle}, stations).values;
        for (std::size_t row = 0; row < stations.size(); ++row) {
            CHECK(std::abs(all[row * field_count + 3] / expected[row] - 1) < 1e-9);
        }
    }
}

TEST_CASE("the sampled error is the true one, even where it is far within the tolerance") {
    Runtime runtime;
    bench::Model model = bench::random_prisms(100, 16);
    std::ranges::for_each(model.stations, [](Point& station) { station[2] = 3e4; });
    const ForwardResult result = forward(runtime, model.prisms, model.stations, {.tolerance = 0.1});
    const double error = peak_error(result.values, reference(model, {Field::g_z}), 1);
    CHECK(error > 1e-7);
    CHECK(result.error_estimate == doctest::Approx(error).epsilon(0.01).scale(0));
}

TEST_CASE("a centimetre cube in UTM keeps its accuracy near and far") {
    Runtime runtime;
    const Prism speck{{{500000.01, 7200000.01, 0}, {500000.02, 7200000.02, 0.01}}, 1000};
    for (const double distance : {0.11, 0.53, 1.7}) {
        const bench::Model model{{speck},
                                 {{500000 + distance, 7200000 - distance / 2, distance / 3}}};
        CHECK(peak_error(forward(runtime, model.prisms, model.stations).values, reference(model)) <
              1e-9);
    }
    const double mass = speck.density * speck.box.volume();
    const double g_z =
        forward(runtime, {speck}, {{speck.box.centre(0), speck.box.centre(1), 5e4 + 0.005}}, {})
            .values[0];
    CHECK(g_z == doctest::Approx(1e5 * newton_constant * mass / 25e8).epsilon(1e-11).scale(0));
}

TEST_CASE("bad jobs are refused before they start") {
    const auto refusal = [](const Prism& prism, const Point& station,
                            const ForwardOptions& options = {}) {
        return message_of([&] { ForwardPlan({&prism, 1}, {&station, 1}, options); });
    };
    const Prism cube{{{0, 0, 0}, {1, 1, 1}}, 1};
    CHECK_HAS(refusal({{{0, 0, 1}, {1, 1, 0}}, 1}, {}), "prism 0 runs from (0, 0, 1)");
    CHECK_HAS(refusal({cube.box, NAN}, {}), "density nan");
    CHECK_HAS(refusal(cube, {0, INFINITY, 0}), "station 0");
    CHECK_HAS(refusal(cube, {}, {.fields = {}}), "no field");
    CHECK_HAS(refusal(cube, {}, {.tolerance = 1e-15}), "between 1e-12 and 0.1");
    CHECK_HAS(refusal(cube, {}, {.knobs = {{"precision", "mixed"}}}),
              "cannot meet a tolerance of 1e-09");
    CHECK_HAS(refusal(cube, {}, {.tolerance = 1e-3, .knobs = {{"precision", "single"}}}),
              "use mixed or double");
    CHECK_HAS(message_of([] { parse_fields({"gz"}); }), "no field 'gz'");
}
