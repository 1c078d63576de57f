#include "../case.hpp"
#include "models.hpp"

#include <telar/tasks/antenna/check.hpp>
#include <telar/tasks/antenna/pattern.hpp>

#include <fmt/format.h>

#include <chrono>
#include <random>

namespace telar::bench {
namespace {

using namespace antenna;
using Make = std::function<Chamber(double size, const Crew&)>;

std::string described(const tuning::Settings& choices) {
    return choices.at("method") +
           (choices.contains("levels") ? " on " + choices.at("levels") + " levels" : "") +
           (choices.contains("gathering") ? " by faces" : "");
}

/// Exactly so many iterations, as the thesis made.
ReconstructOptions iterations(int count, double tolerance) {
    return {.solver = {.residual = 0, .stagnation = false, .most_iterations = count},
            .tolerance = tolerance};
}

/// From the box to the currents. The error is the far field's, within the cone about +z.
auto solve(const Make& make, const ReconstructOptions& options, double cone = 180,
           int frequencies = 1) {
    return [=](Runtime& runtime, const Settings& settings) -> Record {
        Chamber chamber = make(settings.size, Crew(runtime));
        std::vector<Scan> scans{std::move(chamber.scan)};
        for (Emitter source = chamber.source; std::ssize(scans) < frequencies;) {
            source.frequency *= 0.99;
            scans.push_back(source.scan(scans[0].samples, Crew(runtime)));
        }
        std::vector<Reconstruction> results;
        const Timing timing = measure(runtime, settings, [&] {
            results = reconstruct(runtime, Surface::box(chamber.box, chamber.cell), scans, options);
        });
        const Surface surface = Surface::box(chamber.box, chamber.cell);
        const Fit& fit = results[0].fits[0];
        return {timing,
                1.0 * frequencies,
                "solves",
                far_error(runtime, surface, fit.currents, chamber.source, cone),
                {},
                fmt::format(
                    "{} facets, {} samples; {}; {} iterations to {:.1e}; operator's error {:.0e}",
                    surface.facets.size(), scans[0].samples.size(), described(results[0].choices),
                    fit.iterations(), fit.residual, results[0].operator_error)};
    };
}

/// Products of random currents, without their set-up, in single precision: the mean of a forward
/// and an adjoint one.
auto multiply(const Make& make, const char* method, bool far = false) {
    return [=](Runtime& runtime, const Settings& settings) -> Record {
        Chamber chamber = make(settings.size, Crew(runtime));
        for (Pose& sample :
             std::span(chamber.scan.samples).first(far ? chamber.scan.samples.size() : 0)) {
            sample.position = 1 / length(sample.position) * sample.position;
        }
        chamber.scan.far = far;
        const Surface surface = Surface::box(chamber.box, chamber.cell);
        const Grain grain(runtime);
        std::vector<Phasor> x(4 * surface.facets.size());
        std::ranges::generate(x, [random = std::minstd_rand()]() mutable {
            return std::polar(1.0, static_cast<double>(random()));
        });

        const auto start = std::chrono::steady_clock::now();
        const Link link(Crew(runtime), surface, chamber.scan.frequency, both_kinds,
                        ports_of(surface, chamber.scan), 1);
        const Plan plan = make_plan(
            Crew(runtime), grain, link,
            {settings.tolerance.value_or(1e-4), 60, {{"method", method}, {"precision", "single"}}});
        const auto matrix = make_operator<float>(runtime, grain, link, plan);
        const Vectors<float> currents = filled(matrix->unknowns(), x);
        const Vectors<float> y = matrix->readings();
        const Vectors<float> back = matrix->unknowns();
        matrix->forward(currents, y);
        runtime.wait();
        const std::chrono::duration<double> first = std::chrono::steady_clock::now() - start;
        Timing timing = measure(runtime, settings, [&] {
            matrix->forward(currents, y);
            matrix->adjoint(y, back);
        });
        const Check check(runtime, grain, link);
        check.submit(x);
        timing.median /= 2;
        timing.first = first.count();
        // Single precision has twice the peak, and a multiply-add is two flops.
        return {timing,
                static_cast<double>(surface.facets.size() * chamber.scan.samples.size()),
                "pairs",
                check.error(gathered(y)),
                plan.cost.product / timing.median / settings.peak_flops,
                fmt::format("{} facets, {} samples; {}", surface.facets.size(),
                            chamber.scan.samples.size(), described(plan.choices()))};
    };
}

/// The error is that of 200 voxels against the fields of each illumination, summed pair by pair.
Record imaging(Runtime& runtime, const Settings& settings) {
    const Scene scene = imaging_scene();
    const Surface box = Surface::box(scene.box, scene.cell);
    const Voxels voxels = Voxels::within(inner_region(box), 0.135 / std::cbrt(settings.size));
    std::vector<Reconstruction> results;
    Image picture;
    const Timing timing = measure(runtime, settings, [&] {
        const Surface surface = Surface::box(scene.box, scene.cell);
        results = reconstruct(runtime, surface, {&scene.scan, 1}, iterations(12, 1e-3));
        picture = image(runtime, surface, results, voxels, {&scene.waves, 1});
    });
    std::vector<double> squares(200);
    for (const Fit& fit : results[0].fits) {
        const Emitter currents = emitter_of(box, fit.currents);
        for (std::size_t index = 0; double& square : squares) {
            square +=
                squared(currents.electric(vector(voxels[index++ * (voxels.size() / 200)]))) / 36;
        }
    }
    double error = 0;
    for (std::size_t index = 0; const double square : squares) {
        error +=
            std::pow(picture.incoherent[index++ * (voxels.size() / 200)] / std::sqrt(square) - 1,
                     2) /
            200;
    }
    return {timing,
            static_cast<double>(voxels.size()),
            "voxels",
            std::sqrt(error),
            {},
            fmt::format("{} voxels; {}; ρ = {:.1e}", voxels.size(), described(results[0].choices),
                        results[0].fits[0].residual)};
}

} // namespace

std::vector<Case> antenna_cases() {
    const Make station = [](double, const Crew&) { return base_station(); };
    const Make coil = [](double, const Crew&) { return helix(); };
    const auto scaled = [](auto shape, double side, double count) -> Make {
        return [=](double size, const Crew& crew) {
            return shape(side * std::sqrt(size), count * size, crew);
        };
    };
    const Make cube = scaled(cube_in_sphere, 18, 5e4);
    const Make plate = scaled(plate_under_plane, 20, 2.2e4);
    return {
        {"antenna/base-station", "The thesis's base station: 10 iterations",
         solve(station, iterations(10, 1e-4))},
        {"antenna/helix", "Its helix: 9 iterations", solve(coil, iterations(9, 1e-4))},
        {"antenna/imaging", "Its imaging: 12 iterations for 12 waves, and 19,683 voxels", imaging},
        {"antenna/sweep", "The base station at 32 frequencies, with the defaults",
         solve(station, {}, 180, 32)},
        {"antenna/cube", "A cube of 18 wavelengths in a sphere, with the defaults",
         solve(cube, {})},
        {"antenna/plate", "A plate of 20 wavelengths under a plane, with the defaults",
         solve(plate, {}, 30)},
        {"antenna/product-recomputed", "One product for the helix, pair by pair",
         multiply(coil, "recomputed")},
        {"antenna/product-far-helix", "One modal product for the helix's far field",
         multiply(coil, "modal", true)},
        {"antenna/product-far-station", "The same for the base station",
         multiply(station, "modal", true)},
        {"antenna/product-far-cube", "The same for the cube", multiply(cube, "modal", true)},
        {"antenna/product-plate", "One multipole product for the plate", multiply(plate, "fmm")},
        {"thesis/antenna-cube-1M", "A million facets and samples at ka = 305, on a sphere",
         solve(scaled(cube_in_sphere, 56, 1e6), {})},
        {"thesis/antenna-plate-1M", "A million of each at ka = 302, on a close plane",
         solve(scaled(plate_under_plane, 68, 1e6), {}, 30)}};
}

} // namespace telar::bench
