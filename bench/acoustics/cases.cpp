#include "../case.hpp"
#include "models.hpp"
#include "series.hpp"

#include <telar/geometry/sphere.hpp>
#include <telar/tasks/acoustics/field.hpp>
#include <telar/tasks/acoustics/system.hpp>

#include <fmt/format.h>

namespace telar::bench {
namespace {

using namespace acoustics;

/// A unit sphere in a plane wave. A case of another size keeps the triangles' size in wavelengths.
struct Sphere {
    int frequency;
    double wavenumber;

    std::pair<Mesh, Problem> make(double size) const {
        const int scaled = std::max(1, static_cast<int>(std::lround(frequency * std::sqrt(size))));
        return {geodesic_sphere(scaled),
                {wavenumber * scaled / frequency * 340 / (2 * pi), {340}, {{.plane_waves = {{}}}}}};
    }
};

std::pair<Mesh, Problem> make_aircraft(double triangles) {
    const Mesh mesh = airframe(static_cast<std::size_t>(triangles));
    const double frequency = frequency_for(mesh, 6);
    return {mesh, {frequency, {340}, {{.point_sources = {{{6, 14, 3}}, {{4, 25, 3.5}}}}}}};
}

/// Times the work, and counts the flops that its codelets declare against the single-precision
/// peak.
Record timed(Runtime& runtime, const Settings& settings, const std::function<void()>& work) {
    const auto flops = [&] {
        runtime.wait();
        double sum = 0;
        for (const WorkerLoad& load : runtime.statistics().workers) {
            sum += load.flops;
        }
        return sum * runtime.ranks();
    };
    const double before = flops();
    Record record{measure(runtime, settings, work), 0, "unknowns"};
    record.ceiling = (flops() - before) / (settings.repeats + 1) / record.timing.median /
                     (2 * settings.peak_flops);
    return record;
}

std::string method_of(const tuning::Settings& choices) {
    return choices.contains("group_size")
               ? fmt::format("{}, {} levels from {} λ", choices.at("method"), choices.at("levels"),
                             choices.at("group_size"))
               : choices.at("method");
}

/// The error is the solution's against the series for a sphere, and else the product's.
Record time_solve(Runtime& runtime, const Settings& settings, const std::pair<Mesh, Problem>& model,
                  const SolveOptions& options, bool sphere) {
    const auto& [mesh, problem] = model;
    SolveResult result;
    Record record = timed(runtime, settings, [&] {
        result = solve(runtime, Surface(model.first), model.second, options);
    });
    record.items = static_cast<double>(mesh.triangles.size());
    record.error = result.product_error;
    if (sphere) {
        const SphereSeries series(problem.fluid.wavenumber(problem.frequency));
        record.error = relative_error(
            result.solution.pressure[0],
            [&](std::size_t index) { return series.surface(centroid(model.first, index)); },
            1 + mesh.triangles.size() / 30'000);
    }
    record.remark =
        fmt::format("{}; set-up {:.3g} s, {} iterations of {:.3g} s, product's error {:.1e}",
                    method_of(result.choices), result.setup_seconds, result.iterations(),
                    result.product_seconds, result.product_error);
    return record;
}

auto solve_sphere(Sphere sphere, const tuning::Settings& knobs = {}) {
    return [=](Runtime& runtime, const Settings& settings) {
        return time_solve(runtime, settings, sphere.make(settings.size), {.knobs = knobs}, true);
    };
}

auto solve_aircraft(double triangles) {
    return [=](Runtime& runtime, const Settings& settings) {
        return time_solve(runtime, settings, make_aircraft(triangles * settings.size),
                          {.residual = 1e-2}, false);
    };
}

auto multiply(Sphere sphere) {
    return [=](Runtime& runtime, const Settings& settings) {
        const auto [mesh, problem] = sphere.make(settings.size);
        const Surface surface(mesh);
        const Layout& layout = surface.layout();
        const Plan plan =
            make_plan(layout, layout.centroids,
                      {.wavenumber = problem.fluid.wavenumber(problem.frequency) * layout.unit,
                       .products = 18});
        const Grain grain(runtime);
        System<float> system(runtime, grain, layout, plan, problem, 1);
        const Vectors<float> x = system.right_sides(problem.incidents);
        const Vectors<float> y = x.like(runtime);
        Record record = timed(runtime, settings, [&] { system.multiply(x, y); });
        record.items = static_cast<double>(layout.size());
        double squares = 0;
        for (const auto& [re, im] : y.gather()) {
            squares += re * re + im * im;
        }
        record.error = system.sampled_error(x, y)[0] / std::sqrt(squares / record.items);
        record.remark = method_of(plan.choices);
        return record;
    };
}

/// The densities are the incident pressures of sources along a wing: any serve for the timing.
auto ground_field(double triangles, int across, const std::string& method,
                  std::size_t configurations) {
    return [=](Runtime& runtime, const Settings& settings) {
        const auto [mesh, problem] = make_aircraft(triangles * settings.size);
        const Surface surface(mesh);
        Solution solution{problem.frequency, problem.fluid};
        for (std::size_t index = 0; index < configurations; ++index) {
            const Incident incident{
                .point_sources = {{{6, 8 + 0.2 * static_cast<double>(index), 3}}}};
            solution.incidents.push_back(incident);
            for (std::size_t triangle = 0;
                 Phasor & pressure : solution.pressure.emplace_back(surface.size())) {
                pressure = incident.pressure(problem.fluid.wavenumber(problem.frequency),
                                             centroid(mesh, triangle++));
            }
        }
        const auto count = static_cast<int>(across * std::sqrt(settings.size));
        std::vector<Point> receivers;
        for (int row = 0; row < count; ++row) {
            for (int column = 0; column < count; ++column) {
                receivers.push_back({90.0 * row / count - 45, 90.0 * column / count - 45, 0});
            }
        }
        FieldResult result;
        Record record = timed(runtime, settings, [&] {
            result = field(runtime, surface, solution, receivers, {.knobs = {{"method", method}}});
        });
        record.items = static_cast<double>(surface.size()) * static_cast<double>(receivers.size());
        record.unit = "pairs";
        record.error = result.error;
        record.remark = method_of(result.choices);
        return record;
    };
}

} // namespace

std::vector<Case> acoustics_cases() {
    constexpr Sphere large{548, 425.04};
    std::vector<Case> cases{
        {"acoustics/sphere-20k", "20,480 triangles at ka = 25, set-up included",
         solve_sphere({32, 25})},
        {"acoustics/low-20k", "The same at ka = 0.1", solve_sphere({32, 0.1})},
        {"acoustics/aircraft-50k", "An airframe at four edges a wavelength, to 1e-2",
         solve_aircraft(50'000)},
        {"acoustics/product-100k", "One product, 100,820 triangles at ka = 55", multiply({71, 55})},
        {"acoustics/field-direct",
         "An airframe of 100,000 triangles at 100² receivers on the ground",
         ground_field(100'000, 100, "heterogeneous", 1)},
        {"acoustics/field-fmm", "The same by the multipole method",
         ground_field(100'000, 100, "fmm", 1)},
        {"thesis/product-6M", "One product, 6,006,080 triangles at ka = 425", multiply(large)},
        {"thesis/sphere-6M", "That sphere, solved", solve_sphere(large)},
        {"thesis/lean-6M", "The same with no stored near field",
         solve_sphere(large, {{"near", "recomputed"}})},
        {"thesis/aircraft-1M", "The airframe with a million triangles, to 1e-2",
         solve_aircraft(1'009'392)}};
    for (const char* method : {"fmm", "fmm-fft"}) {
        for (const char* placement : {"free", "thesis"}) {
            cases.push_back({fmt::format("thesis/one-level/{}/{}", method, placement),
                             "The large sphere: method and placement",
                             solve_sphere(large, {{"method", method}, {"placement", placement}})});
        }
    }
    for (const char* method :
         {"bmvp", "mmvp", "small-blocks", "big-blocks", "heterogeneous", "fmm"}) {
        for (const std::size_t configurations : {1, 16, 64, 128}) {
            cases.push_back({fmt::format("thesis/field/{}/{:03}", method, configurations),
                             "That airframe at 1060² receivers: method and configurations",
                             ground_field(1'009'392, 1060, method, configurations)});
        }
    }
    return cases;
}

} // namespace telar::bench
