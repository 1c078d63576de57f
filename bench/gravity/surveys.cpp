#include "../case.hpp"
#include "models.hpp"

#include <fmt/core.h>

#include <cmath>

namespace telar::bench {
namespace {

using gravity::Field;

/// The worst error at 200 stations, over each field's peak, against `exact(those stations)`.
template <class Exact>
double error_at_sample(const std::vector<Point>& stations, const std::vector<double>& values,
                       Exact exact) {
    const std::size_t width = values.size() / stations.size();
    const std::size_t step = divide_up(stations.size(), 200);
    std::vector<Point> sample(divide_up(stations.size(), step));
    std::ranges::generate(sample,
                          [&, row = std::size_t{0}]() mutable { return stations[step * row++]; });
    const std::vector<double> expected = exact(sample);
    std::vector<double> peak(width);
    for (std::size_t index = 0; index < values.size(); ++index) {
        peak[index % width] = std::max(peak[index % width], std::abs(values[index]));
    }
    double worst = 0;
    for (std::size_t index = 0; index < expected.size(); ++index) {
        const double error = values[index / width * step * width + index % width] - expected[index];
        worst =
            std::isnan(error) ? INFINITY : std::max(worst, std::abs(error) / peak[index % width]);
    }
    return worst;
}

auto forward(const std::function<Model(double size)>& make,
             const gravity::ForwardOptions& options) {
    return [=](Runtime& runtime, const Settings& settings) -> Record {
        const Model model = make(settings.size);
        gravity::ForwardResult result;
        const Timing timing = measure(runtime, settings, [&] {
            result = gravity::ForwardPlan(model.prisms, model.stations, options).run(runtime);
        });
        const double error =
            error_at_sample(model.stations, result.values, [&](const std::vector<Point>& sample) {
                return gravity::ForwardPlan(model.prisms, sample,
                                            {options.fields,
                                             1e-12,
                                             gravity::newton_constant,
                                             {{"method", "direct"}}})
                    .attempt(runtime)
                    .values;
            });
        return {timing, model.pairs(), "pairs", error, {}, result.choices.at("method")};
    };
}

auto terrain(double cells, double stations, const gravity::TerrainOptions& options) {
    return [=](Runtime& runtime, const Settings& settings) -> Record {
        const Landscape land = landscape(static_cast<std::size_t>(std::sqrt(cells * settings.size)),
                                         30.0, static_cast<std::size_t>(stations * settings.size));
        gravity::ForwardResult result;
        const Timing timing = measure(runtime, settings, [&] {
            result = gravity::TerrainPlan({&land.dem, 1}, land.stations, options).run(runtime);
        });
        const double error =
            error_at_sample(land.stations, result.values, [&](const std::vector<Point>& sample) {
                gravity::TerrainOptions exact = options;
                exact.tolerance = 1e-10;
                exact.knobs = {{"method", "direct"}};
                return gravity::TerrainPlan({&land.dem, 1}, sample, exact).run(runtime).values;
            });
        return {timing,     static_cast<double>(land.stations.size()),
                "stations", error,
                {},         result.choices.at("precision")};
    };
}

Model mesh(double size) {
    return random_mesh(static_cast<std::size_t>(100 * std::sqrt(size)), 20,
                       static_cast<std::size_t>(5000 * size));
}

Model mesh_under_grid(double size) {
    Model model = mesh(size);
    model.stations.clear();
    for (const gravity::Prism& prism : model.prisms) {
        if (prism.box.high[2] == 0) {
            model.stations.push_back({prism.box.centre(0), prism.box.centre(1), 10});
        }
    }
    return model;
}

auto invert(Field field) {
    return [=](Runtime& runtime, const Settings& settings) -> Record {
        Model model = mesh(settings.size);
        const gravity::InverseProblem problem = buried_bodies(runtime, model, field);
        gravity::InversionResult result;
        const Timing timing = measure(
            runtime, settings, [&] { result = gravity::InversionPlan(problem).run(runtime); });
        double iterations = 0;
        for (const gravity::InversionStep& step : result.steps) {
            iterations += step.iterations;
        }
        return {timing,  iterations,
                "steps", result.error_estimate,
                {},      fmt::format("misfit {:.3f}", result.misfit)};
    };
}

} // namespace

std::vector<Case> survey_cases() {
    const std::vector<Field> nine = gravity::parse_fields({"vector", "tensor"});
    const auto spheres = [](double) { return seven_spheres(); };
    const auto speckled = [](double) { return with_random_densities(seven_spheres()); };
    return {
        {"survey/spheres-1e-9", "The seven spheres, nine fields, by the cheapest method",
         forward(spheres, {nine})},
        {"survey/spheres-1e-5", "The same to 1e-5", forward(spheres, {nine, 1e-5})},
        {"survey/speckled-1e-9", "The same cells with random densities", forward(speckled, {nine})},
        {"survey/speckled-1e-5", "The same to 1e-5", forward(speckled, {nine, 1e-5})},
        {"survey/vertices", "The seven spheres by their 22,184 weighted vertices",
         forward(spheres, {nine, 1e-9, gravity::newton_constant, {{"method", "vertices"}}})},
        {"survey/mesh-g_z",
         "200,000 cells of random densities at 5,000 scattered stations, to 1e-9",
         forward(mesh, {})},
        {"survey/mesh-nine", "The same, vector and tensor", forward(mesh, {nine})},
        {"survey/grid-g_z", "The same cells under a level grid of 10,000 stations",
         forward(mesh_under_grid, {})},
        {"survey/grid-nine", "The same, vector and tensor", forward(mesh_under_grid, {nine})},
        {"survey/terrain", "A DEM of a million cells at 10,000 stations, to 1e-6",
         terrain(1e6, 1e4, {})},
        {"survey/invert-g_z", "200,000 cells from 5,000 stations with 1 % of noise",
         invert(Field::g_z)},
        {"survey/invert-g_zz", "The same from a gradient", invert(Field::g_zz)},
        {"thesis/terrain-100M", "A DEM of 100 million cells at a million stations, to 1e-5",
         terrain(1e8, 1e6, {.tolerance = 1e-5})}};
}

} // namespace telar::bench
