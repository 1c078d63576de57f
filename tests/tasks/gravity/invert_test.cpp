#include "support.hpp"

#include <telar/tasks/gravity/magnetic.hpp>
#include <telar/tasks/gravity/roughness.hpp>
#include <telar/tasks/gravity/sensitivity.hpp>

#include <numeric>

using namespace telar;
using namespace telar::gravity;
using namespace telar::test;

namespace {

double dot(const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

template <class T>
std::vector<T> all_of(const bench::Model& model, T Prism::* part) {
    std::vector<T> values(model.prisms.size());
    std::ranges::transform(model.prisms, values.begin(), part);
    return values;
}

double likeness(const std::vector<double>& a, const std::vector<double>& b) {
    return dot(a, b) / std::sqrt(dot(a, a) * dot(b, b));
}

} // namespace

TEST_SUITE("graphs") {
    TEST_CASE("gravity: the sensitivities give the fields, and their transpose is exact") {
        Runtime runtime;
        const bench::Model mesh = bench::random_mesh(30, 3, 301);
        const std::vector<double> model = all_of(mesh, &Prism::density);
        for (const auto& [name, tolerance] :
             {std::pair{"g_z", 1e-3}, {"tensor", 1e-3}, {"g_z", 1e-6}}) {
            const std::vector<Field> fields = parse_fields({name});
            std::vector<Component> components(fields.size());
            std::ranges::transform(fields, components.begin(),
                                   [](Field field) { return component_of(field); });
            const Sensitivity matrix(runtime, all_of(mesh, &Prism::box), mesh.stations, components,
                                     tolerance);
            std::vector<double> data(mesh.stations.size() * fields.size());
            matrix.multiply(model, data);
            INFO(std::string(name), " ", tolerance);
            CHECK(peak_error(data, forward(runtime, mesh.prisms, mesh.stations, {fields}).values,
                             fields.size()) < tolerance);
            std::vector<double> other(data.size());
            std::ranges::transform(data, other.begin(), [](double datum) {
                return datum * (1 + std::sin(1e5 * datum));
            });
            std::vector<double> back(model.size());
            matrix.transposed(other, back);
            CHECK(std::abs(dot(model, back) / dot(data, other) - 1) < 1e-12);
        }
    }

    TEST_CASE("gravity: a small inversion fits its data to their errors") {
        Runtime runtime;
        bench::Model mesh = bench::random_mesh(10, 4, 60);
        const InverseProblem problem = bench::buried_bodies(runtime, mesh, Field::g_z);
        const InversionResult result = InversionPlan(problem, {.misfit = 30}).run(runtime);
        CHECK(result.failure.empty());
        CHECK(result.misfit == doctest::Approx(29.5).epsilon(0.02));
    }
}

TEST_CASE("the inversion finds a block and a sphere, and finds them better with what is known") {
    Runtime runtime;
    bench::Model mesh = bench::random_mesh(24, 10, 400);
    InverseProblem problem = bench::buried_bodies(runtime, mesh, Field::g_z);
    problem.data[17] = NAN;
    const std::vector<double> truth = all_of(mesh, &Prism::density);
    double before = 0.4;
    for (const InversionOptions& options :
         {InversionOptions{}, {.lower = 0}, {.lower = 0, .upper = 500, .compact = true}}) {
        const InversionResult result = InversionPlan(problem, options).run(runtime);
        CHECK(result.failure.empty());
        CHECK(result.misfit == doctest::Approx(0.985).epsilon(0.02).scale(0));
        CHECK(std::ranges::min(result.model) >= options.lower);
        CHECK(std::ranges::max(result.model) <= options.upper);
        CHECK(likeness(result.model, truth) > std::exchange(before, likeness(result.model, truth)));
    }
    CHECK(before > 0.7);
}

TEST_CASE("the model found is the least of its objective") {
    Runtime runtime;
    bench::Model mesh = bench::random_mesh(12, 5, 80);
    const InverseProblem problem = bench::buried_bodies(runtime, mesh, Field::g_zz);
    const InversionResult result = InversionPlan(problem).run(runtime);
    // Scaling the least by s changes the objective by nothing to first order.
    double along = 0;
    for (std::size_t datum = 0; datum < problem.data.size(); ++datum) {
        along += result.predicted[datum] * (problem.data[datum] - result.predicted[datum]) /
                 std::pow(problem.errors[datum], 2);
    }
    Roughness roughness({}, problem.cells, 50);
    roughness.weigh(depth_weights({}, problem.cells, problem.stations, 1.5));
    std::vector<double> push(result.model.size());
    roughness.multiply(result.model, push);
    CHECK(along / (result.steps.back().beta * dot(push, result.model)) ==
          doctest::Approx(1).epsilon(0.1).scale(0));
}

TEST_CASE("the roughness integrates a model and its gradient over cells of unlike sizes") {
    const std::vector<Box> cells{{{0, 0, 0}, {2, 2, 2}},
                                 {{2, 0, 0}, {3, 1, 1}},
                                 {{2, 1, 0}, {3, 2, 1}},
                                 {{3, 2, 0}, {4, 3, 1}}};
    Roughness roughness({}, cells, 3);
    roughness.weigh(std::vector(4, 1.0));
    const std::vector<double> model{1, 2, 4, 7};
    std::vector<double> push(4);
    roughness.multiply(model, push);
    CHECK(dot(model, push) == doctest::Approx(8 + 4 + 16 + 49 + 9 * (1 / 1.5 + 9 / 1.5 + 4)));
}

TEST_CASE("magnetic data on the ground and in a borehole are those of the forward run") {
    Runtime runtime;
    bench::Model mesh = bench::random_mesh(8, 4, 40);
    std::ranges::for_each(mesh.stations, [](Point& station) { station[2] = 0; });
    mesh.stations.push_back({60, 70, -33});
    const Polar earth{48'000, -35, 20};
    std::vector<Magnet> magnets(mesh.prisms.size());
    std::ranges::transform(mesh.prisms, magnets.begin(), [](const Prism& prism) {
        return Magnet{prism.box, 1e-4 * std::abs(prism.density)};
    });
    InverseProblem problem{all_of(mesh, &Prism::box),
                           mesh.stations,
                           {magnetic_component(earth.direction(), induced_by(earth))},
                           MagneticPlan(magnets, mesh.stations, {earth}).run(runtime).values,
                           std::vector(41, 0.01)};
    std::ranges::transform(magnets, std::back_inserter(problem.reference), &Magnet::susceptibility);
    const InversionResult result = InversionPlan(problem).run(runtime);
    CHECK(result.steps.empty());
    CHECK(peak_error(result.predicted, problem.data, 1) < 1e-6);
    problem.stations[3] = {25, 60, 0};
    CHECK_HAS(message_of([&] { InversionPlan(problem).run(runtime); }),
              "on an edge of an active cell");
}

TEST_CASE("an inversion that cannot fit says why, and keeps what it reached") {
    Runtime runtime;
    bench::Model mesh = bench::random_mesh(10, 4, 60);
    InverseProblem problem = bench::buried_bodies(runtime, mesh, Field::g_z);
    const InversionResult bounded = InversionPlan(problem, {.lower = 0, .upper = 5}).run(runtime);
    CHECK_HAS(bounded.failure, "within the bounds");
    CHECK(std::ranges::max(bounded.model) == 5);
    CHECK_HAS(InversionPlan(problem, {.most_iterations = 2}).run(runtime).failure,
              "limit of 2 iterations");
    CHECK_HAS(message_of([&] { InversionPlan(problem, {.lower = 1, .upper = 1}); }), "lower bound");
    problem.errors[5] = 0;
    CHECK_HAS(message_of([&] { InversionPlan{problem}; }), "station 5");
}

TEST_CASE("few data, and errors of very unlike sizes, are fitted to their target too") {
    Runtime runtime;
    const Polar earth{50'000, 60, 10};
    for (std::size_t round = 0; round < 18; ++round) {
        bench::Model mesh = bench::random_mesh(10, 5, round % 2 == 0 ? 10 + round : 100);
        InverseProblem problem =
            bench::buried_bodies(runtime, mesh, round % 4 < 2 ? Field::g_z : Field::g_zz);
        if (round >= 9) {
            problem.components = {magnetic_component(earth.direction(), induced_by(earth))};
        }
        Sensitivity(runtime, problem.cells, problem.stations, problem.components, 1e-6)
            .multiply(all_of(mesh, &Prism::density), problem.data);
        const double floor = 1e-4 * std::ranges::max(problem.data);
        std::ranges::transform(problem.data, problem.errors.begin(),
                               [&](double datum) { return floor + 0.02 * std::abs(datum); });
        const InversionOptions options{
            .lower = round % 3 == 0 ? -Box::far : 0, .upper = 600, .compact = round % 3 == 2};
        const InversionResult result = InversionPlan(problem, options).run(runtime);
        INFO("round ", round, ": ", result.failure);
        CHECK(result.failure.empty());
        CHECK(result.misfit == doctest::Approx(0.985).epsilon(0.02).scale(0));
    }
}
