#include "support.hpp"

#include <telar/tasks/antenna/check.hpp>
#include <telar/tasks/antenna/fields.hpp>
#include <telar/tasks/antenna/probe.hpp>

using namespace telar;
using namespace telar::antenna;
using namespace telar::test;
using krylov::Stop;

namespace {

const bench::Emitter source = bench::random_emitter(metre_wave, cube(0.3), 5);
const Surface box = Surface::box(cube(1), 0.2);

Fit fit_of(Runtime& runtime, const Surface& surface, const Scan& scan,
           const ReconstructOptions& options = {}) {
    return reconstruct(runtime, surface, {&scan, 1}, options)[0].fits[0];
}

} // namespace

TEST_SUITE("graphs") {
    TEST_CASE("every operator and both solvers reconstruct the same pattern") {
        Runtime runtime;
        const Scan scan = source.scan(bench::spherical_grid(5, 12, 24));
        const Fit exact = fit_of(runtime, box, scan,
                                 {.solver = {.residual = 0.02},
                                  .knobs = {{"method", "recomputed"}, {"precision", "double"}}});
        CHECK(exact.residual == doctest::Approx(exact.course.residuals.back()).epsilon(1e-9));
        CHECK(bench::far_error(runtime, box, exact.currents, source) < 0.03);
        for (int index = 0; const char* method : {"modal", "recomputed", "stored", "fmm"}) {
            INFO(std::string(method));
            const Fit fit = fit_of(
                runtime, box, scan,
                {.solver = {static_cast<krylov::LeastSquaresOptions::Method>(index++ % 2), 0.02},
                 .tolerance = 1e-4,
                 .knobs = {{"method", method}}});
            CHECK(fit.iterations() == exact.iterations());
            CHECK(distance(unknowns_of(box, {&fit.currents, 1}),
                           unknowns_of(box, {&exact.currents, 1})) < 3e-4);
        }
    }

    TEST_CASE("frequencies and illuminations in one graph give each one's own pattern and image") {
        Runtime runtime;
        std::vector<Scan> scans;
        std::vector<std::vector<PlaneWave>> waves;
        std::vector<bench::Emitter> sources;
        for (unsigned index = 0; index < 4; ++index) {
            sources.push_back(
                bench::random_emitter(metre_wave * (1 - 0.1 * index), cube(0.3), 3, index));
            scans.push_back(sources.back().scan(spiral(3, 150)));
            scans.back().readings.insert(scans.back().readings.begin(), std::vector<Phasor>(300));
            waves.push_back({{{1, 0, 0}, {0, 0, 1}}, {{0, 0.6, 0.8}, {1, 0, 0}}});
        }
        const std::vector<Reconstruction> results =
            reconstruct(runtime, box, scans, {.solver = {.residual = 0.005}});
        const Voxels voxels = Voxels::within(cube(1), 0.25);
        const Image picture = image(runtime, box, results, voxels, waves);
        const Vector3 at = vector(voxels[63]);
        double power = 0;
        Phasor coherent;
        for (std::size_t index = 0; index < scans.size(); ++index) {
            const Fit& dark = results[index].fits[0];
            const Fit& lit = results[index].fits[1];
            CHECK(dark.iterations() == 0);
            CHECK(std::ranges::count(flattened(dark.currents.densities), 0.0) ==
                  4 * box.facets.size());
            CHECK(lit.course.stop == Stop::residual);
            CHECK(bench::far_error(runtime, box, lit.currents, sources[index]) < 0.015);
            const FieldVector field = bench::emitter_of(box, lit.currents).electric(at);
            power += squared(field);
            coherent +=
                field[0] * std::polar(1.0, -2 * std::numbers::pi / scans[index].wavelength() *
                                               dot(waves[index][1].arrival, at));
        }
        CHECK(picture.incoherent[63] == doctest::Approx(std::sqrt(power / 24)).epsilon(1e-4));
        CHECK(picture.coherent[63] == doctest::Approx(std::abs(coherent) / 8).epsilon(1e-4));
        CHECK(picture.incoherent[0] == 0);
    }
}

TEST_CASE("each surface and kind of current reconstructs a source, at any scale") {
    Runtime runtime;
    Scan scan = source.scan(spiral(4, 400));
    for (const Surface& surface : {box, Surface::cylinder(0.55, -0.5, 0.5, 0.2),
                                   Surface::sphere({}, 0.62, 0.2), Surface::of(box.mesh, true)}) {
        for (const Kinds kinds : {Kinds::both, Kinds::electric, Kinds::magnetic}) {
            CHECK(bench::far_error(runtime, surface,
                                   fit_of(runtime, surface, scan, {kinds}).currents,
                                   source) < 2e-3);
        }
    }
    for (const double scale : {1e-9, 1e7}) {
        bench::Emitter scaled{metre_wave / scale, source.dipoles};
        std::ranges::for_each(scaled.dipoles,
                              [&](auto& dipole) { dipole.position = scale * dipole.position; });
        const Surface surface = Surface::box(cube(scale), 0.2 * scale);
        CHECK(
            bench::far_error(runtime, surface,
                             fit_of(runtime, surface, scaled.scan(spiral(4 * scale, 400))).currents,
                             scaled) < 2e-3);
    }
}

TEST_CASE("more illuminations than one block takes are each solved") {
    Runtime runtime;
    Scan scan = source.scan(spiral(4, 100));
    for (int side = 1; side < 70; ++side) {
        scan.readings.push_back(scan.readings[0]);
        std::ranges::for_each(scan.readings.back(),
                              [&](Phasor& value) { value *= Phasor(1, side); });
    }
    const std::vector<Fit> fits =
        reconstruct(runtime, box, {&scan, 1}, {.solver = {.residual = 0.02}})[0].fits;
    CHECK(std::abs(fits[69].currents.densities[7][2] / fits[0].currents.densities[7][2] -
                   Phasor(1, 69)) < 0.01);
}

TEST_CASE("noise stops a solve by discrepancy or stagnation, and a surface that misses stalls it") {
    Runtime runtime;
    Scan scan = source.scan(spiral(4, 2000));
    const std::vector<Phasor> clean = scan.readings[0];
    const std::vector<Phasor> noise = random_phasors(clean.size(), 3);
    const auto add = [&](double size) {
        std::ranges::transform(clean, noise, scan.readings[0].begin(),
                               [&](Phasor a, Phasor b) { return a + size * b; });
    };
    add(1);
    add(0.01 / distance(scan.readings[0], clean));
    const Fit early = fit_of(runtime, box, scan, {.solver = {.noise = 0.01}});
    const Fit late = fit_of(runtime, box, scan);
    CHECK(early.course.stop == Stop::discrepancy);
    CHECK(late.course.stop == Stop::stagnation);
    CHECK(late.iterations() < 2 * early.iterations());
    CHECK(bench::far_error(runtime, box, late.currents, source) < 4e-3);
    const Fit missed = fit_of(runtime, Surface::box(cube(0.3, {2, 0, 0}), 0.2), scan);
    CHECK(missed.course.stop == Stop::stagnation);
    CHECK(missed.residual > 0.5);
    CHECK_HAS(message_of([&] { fit_of(runtime, Surface::box(cube(8), 1), scan); }), "sample 1 at");
}

TEST_CASE("a probe fitted to its pattern is corrected for") {
    Runtime runtime;
    // A tapered aperture 0.75 wavelengths wide, as 3 × 2 Huygens sources.
    bench::Emitter horn;
    Scan scan{metre_wave, spiral(2.5, 500)};
    for (const double x : {-0.15, 0.15}) {
        for (const double y : {-0.3, 0.0, 0.3}) {
            const Phasor strength = y == 0 ? 0.125 : 0.0625;
            horn.dipoles.push_back({{x, y, 0}, {strength, 0, 0}, {0, strength, 0}});
            scan.probe.dipoles.push_back({{x, y, 0}, {strength, 0, 0}, {0, strength, 0}});
        }
    }
    const Surface around = Surface::box(cube(1.6), 0.2);
    const Currents truth =
        fit_of(runtime, around, bench::random_emitter(metre_wave, cube(1), 9).scan(spiral(4, 500)))
            .currents;
    scan.readings = {predict(runtime, around, truth, scan, 1e-6)};
    Scan pattern{.frequency = metre_wave, .samples = spiral(1, 300), .far = true};
    pattern.readings = {horn.read(pattern)};
    const ProbeFit fitted = fit_probe(runtime, pattern);
    CHECK(fitted.residual < 3e-3);
    const auto error_with = [&](const Probe& probe) {
        scan.probe = probe;
        return bench::far_error(runtime, around, fit_of(runtime, around, scan).currents,
                                bench::emitter_of(around, truth));
    };
    const double with_true_probe = error_with(scan.probe);
    CHECK(with_true_probe < 3e-3);
    CHECK(error_with({}) > 0.05);
    CHECK(error_with(fitted.probe) < with_true_probe + 3e-3);
    for (const bench::PointDipole& wrong :
         {bench::PointDipole{{}, {0, 1, 0}}, {{}, {1, 0, 0}, {0, -1, 0}}}) {
        pattern.readings = {bench::Emitter{metre_wave, {wrong}}.read(pattern)};
        CHECK_HAS(message_of([&] { fit_probe(runtime, pattern); }), "along +z, polarised along x");
    }
    std::swap(scan.samples[7].u, scan.samples[7].v);
    CHECK_HAS(message_of([&] { fit_of(runtime, around, scan); }), "cannot face the surface");
}

TEST_CASE("the default operator follows the set-up, and gives way where it cannot serve") {
    const auto plan_for = [](const Surface& surface, const std::vector<Pose>& samples,
                             tuning::Settings knobs = {}) {
        const Scan scan{metre_wave, samples};
        Grain grain;
        grain.host_bytes = std::size_t{4} << 30;
        return make_plan({}, grain,
                         {{}, surface, metre_wave, both_kinds, ports_of(surface, scan), 1},
                         {1e-4, 60, std::move(knobs)})
            .method;
    };
    const Surface plate = Surface::box({{-8, -8, -1}, {8, 8, 0}}, 0.2);
    CHECK(plan_for(plate, bench::spherical_grid(40, 90, 180)) == "modal");
    CHECK(plan_for(plate, bench::planar_grid(40, 3, 100)) == "fmm");
    CHECK(plan_for(box, bench::planar_grid(2, 0.9, 5)) == "recomputed");
    CHECK(plan_for(plate, bench::planar_grid(40, 3, 100), {{"method", "stored"}}) == "recomputed");
    CHECK_HAS(
        message_of([&] { plan_for(plate, bench::planar_grid(40, 3, 10), {{"method", "modal"}}); }),
        "well outside the sphere");
}

TEST_CASE("the self-check finds an operator that is too coarse") {
    Runtime runtime;
    const Scan scan{metre_wave, spiral(3, 200)};
    const Link link({}, box, metre_wave, both_kinds, ports_of(box, scan), 1);
    const std::vector<Phasor> x = random_phasors(link.facets.rows(), 1);
    Demand demand{1e-5, 1, {{"method", "modal"}}, 1e-4};
    const Plan coarse = make_plan({}, Grain(), link, demand);
    const auto matrix = make_operator<double>(runtime, Grain(runtime), link, coarse);
    const Vectors<double> y = matrix->readings();
    matrix->forward(filled(matrix->unknowns(), x), y);
    const Check check(runtime, Grain(runtime), link);
    check.submit(x);
    const double error = check.error(gathered(y));
    const std::vector<Phasor> exact = radiate(runtime, link, {1e-12}, x);
    std::vector<Phasor> found = gathered(y);
    std::ranges::for_each(found, [&](Phasor& value) { value *= link.gain; });
    CHECK(error > 1e-4);
    CHECK(error == doctest::Approx(distance(found, exact)).scale(0).epsilon(0.5));
    // Left to choose, it moves on until the tolerance is met; held to the method, it says so.
    CHECK_HAS(message_of<NumericalError>([&] { radiate(runtime, link, demand, x); }), "errs by");
    demand.knobs.clear();
    demand.products = 1e6;
    CHECK(distance(radiate(runtime, link, demand, x), exact) < 1e-5);
}
