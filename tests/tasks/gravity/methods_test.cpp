#include "support.hpp"

#include <random>

using namespace telar;
using namespace telar::gravity;
using namespace telar::test;

namespace {

ForwardOptions by(const char* method, double tolerance = 1e-9,
                  const std::vector<Field>& fields = ten_fields) {
    return {fields, tolerance, newton_constant, {{"method", method}}};
}

/// Two level grids over a mesh, one at half its spacing and reaching past it.
bench::Model gridded_mesh() {
    bench::Model model = bench::random_mesh(9, 5, 0);
    for (int j = 0; j < 7; ++j) {
        for (int i = 0; i < 11; ++i) {
            model.stations.push_back({-37.0 + 12.5 * i, 100 + 25.0 * j, 4});
            model.stations.push_back({50.0 * i + 3, 25.0 * j, 30});
        }
    }
    return model;
}

} // namespace

TEST_SUITE("graphs") {
    TEST_CASE("gravity: every fast method and kernel agrees with the corner formula") {
        Runtime runtime;
        const bench::Model model = gridded_mesh();
        const std::vector<double> all = reference(model);
        for (const std::vector<std::string>& names : std::vector<std::vector<std::string>>{
                 {"g_z"}, {"g_n", "potential"}, {"tensor"}, {"g_ez", "g_e"}, {"all"}}) {
            const std::vector<Field> fields = parse_fields(names);
            for (const char* method : {"tree", "fft", "vertices"}) {
                INFO(std::string(method), " ", names[0]);
                const ForwardResult result =
                    forward(runtime, model.prisms, model.stations, by(method, 1e-10, fields));
                CHECK(peak_error(result.values, columns(all, fields), fields.size()) < 1e-10);
                CHECK(result.choices.at("method") == method);
            }
        }
    }

    TEST_CASE("gravity: a tree of many levels and tiles meets its tolerance, and repeats") {
        Runtime runtime({.reproducible = true});
        const bench::Model model = bench::random_mesh(32, 3, 700);
        const std::vector<double> exact =
            forward(runtime, model.prisms, model.stations, by("direct", 1e-11)).values;
        const std::vector<double> found =
            forward(runtime, model.prisms, model.stations, by("tree", 1e-5)).values;
        CHECK(peak_error(found, exact) < 1e-5);
        CHECK(peak_error(found, exact) > 1e-10);
        CHECK(found == forward(runtime, model.prisms, model.stations, by("tree", 1e-5)).values);
    }
}

TEST_CASE(
    "the tree meets its tolerance for prisms of any size and shape, and stations among them") {
    Runtime runtime;
    std::mt19937_64 generator(5);
    std::uniform_real_distribution<double> unit(0, 1);
    for (int round = 0; round < 12; ++round) {
        bench::Model model{std::vector<Prism>(1500), std::vector<Point>(150)};
        const Point spread{1000, round % 3 == 0 ? 10.0 : 1000.0, round % 2 == 0 ? 1000.0 : 50.0};
        for (auto& [box, density] : model.prisms) {
            const double size = std::pow(10, (round % 4) * std::pow(unit(generator), 8));
            for (int axis = 0; axis < 3; ++axis) {
                box.low[axis] = 7e6 + spread[axis] * unit(generator);
                box.high[axis] = box.low[axis] + size * (0.01 + unit(generator));
            }
            density = round < 6 ? 2000 * unit(generator) - 1000 : 2670;
        }
        for (Point& station : model.stations) {
            std::ranges::transform(spread, station.begin(),
                                   [&](double side) { return 7e6 + side * 1.5 * unit(generator); });
        }
        const double tolerance = std::pow(10, -2 - round % 8);
        const ForwardResult exact =
            forward(runtime, model.prisms, model.stations, by("direct", 1e-11));
        const ForwardResult found =
            forward(runtime, model.prisms, model.stations, by("tree", tolerance));
        INFO("round ", round);
        CHECK(peak_error(found.values, exact.values) < tolerance);
        CHECK(found.buried_stations == exact.buried_stations);
    }
}

TEST_CASE("every method judges faces and edges by the whole ensemble") {
    Runtime runtime;
    bench::Model model = bench::random_mesh(4, 3, 0);
    std::ranges::for_each(model.prisms, [](Prism& prism) { prism.density = 300; });
    for (int index = 0; index < 9 * 9 * 5; ++index) {
        const std::array at{index % 9, index / 9 % 9, index / 81};
        model.stations.push_back({12.5 * at[0], 12.5 * at[1], -20.0 * at[2]});
    }
    const ForwardResult whole =
        forward(runtime, {{{{0, 0, -60}, {100, 100, 0}}, 300}}, model.stations);
    for (const char* method : {"tree", "vertices"}) {
        const ForwardResult cells = forward(runtime, model.prisms, model.stations, by(method));
        CHECK(peak_error(cells.values, whole.values) < 1e-9);
        CHECK(cells.singular_stations == whole.singular_stations);
    }
    CHECK(peak_error(
              forward(runtime, model.prisms, model.stations, by("fft", 1e-9, {Field::g_z})).values,
              columns(whole.values, {Field::g_z}), 1) < 1e-9);
    CHECK_HAS(message_of([&] { ForwardPlan(model.prisms, model.stations, by("fft")); }),
              "sides of cells");
}

TEST_CASE("the cheapest method is chosen") {
    Runtime runtime({.gpus = 0});
    const auto chosen = [&](const bench::Model& model) {
        return forward(runtime, model.prisms, model.stations, {}).choices.at("method");
    };
    CHECK(chosen(bench::random_prisms(30, 30)) == "direct");
    bench::Model mesh = bench::random_mesh(50, 8, 20'000);
    CHECK(chosen(mesh) == "tree");
    bench::Model uniform = mesh;
    std::ranges::for_each(uniform.prisms, [](Prism& prism) { prism.density = 0.1; });
    CHECK(chosen(uniform) == "vertices");
    for (Point& station : mesh.stations) {
        station = {25 * std::floor(station[0] / 25), 25 * std::floor(station[1] / 25), 5};
    }
    CHECK(chosen(mesh) == "fft");
}

TEST_CASE("a method that rounding defeats is not chosen, and says so if it is forced") {
    Runtime runtime;
    bench::Model model = bench::random_mesh(20, 5, 3000);
    std::ranges::for_each(model.prisms, [](Prism& prism) { prism.density = 1; });
    std::ranges::for_each(model.stations, [](Point& station) { station[2] = 1e6; });
    const ForwardResult result = forward(runtime, model.prisms, model.stations, {});
    const ForwardResult whole =
        forward(runtime, {{{{0, 0, -100}, {500, 500, 0}}, 1}}, model.stations, {});
    CHECK(peak_error(result.values, whole.values, 1) < 1e-9);
    CHECK_THROWS_AS(forward(runtime, model.prisms, model.stations, by("vertices")),
                    ToleranceMissed);
}

TEST_CASE("where the prisms' fields cancel, the tree is tightened") {
    Runtime runtime;
    bench::Model model = bench::random_mesh(20, 4, 200);
    std::ranges::for_each(model.prisms, [](Prism& prism) { prism.density = 1000.1; });
    model.prisms.push_back({{{0, 0, -80}, {500, 500, 0}}, -1000});
    const ForwardResult result = forward(runtime, model.prisms, model.stations, by("tree", 1e-4));
    model.prisms = {{model.prisms.back().box, 1000.1 - 1000}};
    CHECK(peak_error(result.values, reference(model)) < 1e-4);
}

TEST_CASE("methods are refused where they do not apply") {
    const bench::Model model = bench::random_prisms(10, 10);
    const auto refusal = [&](const tuning::Settings& knobs) {
        return message_of([&] { ForwardPlan(model.prisms, model.stations, {.knobs = knobs}); });
    };
    CHECK_HAS(refusal({{"method", "fft"}}), "one even lattice");
    CHECK_HAS(refusal({{"method", "fmm"}}), "direct, tree, fft, vertices");
    CHECK_HAS(refusal({{"method", "tree"}, {"split", "prisms"}}), "direct method alone");
}

TEST_CASE("just above the nodes of a mesh in UTM, the lattice is used only where its rounding is "
          "harmless") {
    Runtime runtime({.gpus = 0});
    bench::Model model = bench::random_mesh(30, 4, 0);
    const auto in_utm = [](const Point& at) {
        return Point{512'345.6 + at[0] / 25 * 3.3, 7'123'456.7 + at[1] / 25 * 3.3, at[2]};
    };
    for (Prism& prism : model.prisms) {
        prism.box = {in_utm(prism.box.low), in_utm(prism.box.high)};
    }
    for (const double height : {1e-6, 1e-2, 30.0}) {
        model.stations.clear();
        for (const Prism& prism : model.prisms) {
            if (prism.box.high[2] == 0) {
                model.stations.push_back({std::nextafter(prism.box.low[0], prism.density * 1e9),
                                          prism.box.low[1], height});
            }
        }
        const ForwardResult result =
            forward(runtime, model.prisms, model.stations, {{Field::g_zz}});
        const ForwardResult exact =
            forward(runtime, model.prisms, model.stations, by("direct", 1e-11, {Field::g_zz}));
        CHECK(peak_error(result.values, exact.values, 1) < 1e-9);
        CHECK((result.choices.at("method") == "fft") == (height > 1));
    }
}
