// From a spherical near-field scan of a short dipole to its directivity, which is 1.5.

#include <telar/tasks/antenna/figures.hpp>
#include <telar/tasks/antenna/reconstruct.hpp>

#include <cstdio>
#include <numbers>

int main() {
    using namespace telar;
    antenna::Scan scan{.frequency = 1e9, .readings = {{}}};
    const double radius = 1;
    const double t = scan.wavelength() / (2 * std::numbers::pi * radius);
    for (int theta = 0; theta <= 180; theta += 10) {
        for (int phi = 0; phi < 360; phi += 10) {
            const antenna::Pose sample = antenna::spherical_pose(theta, phi, radius);
            scan.samples.push_back(sample);
            // Along θ̂, which is the pose's u, and along φ̂.
            scan.readings[0].push_back(sample.u.z * antenna::Phasor(1 - t * t, -t) *
                                       std::polar(1.0, -1 / t));
            scan.readings[0].emplace_back(0);
        }
    }
    const auto box =
        antenna::Surface::box({{-0.15, -0.15, -0.15}, {0.15, 0.15, 0.15}}, scan.wavelength() / 5);

    Runtime runtime;
    const antenna::Fit fit = antenna::reconstruct(runtime, box, {&scan, 1})[0].fits[0];
    const antenna::Figures figures = antenna::figures_of({runtime, box, fit.currents});
    std::printf("stopped by %s at %.1e; directivity %.2f\n", krylov::name_of(fit.course.stop),
                fit.residual, figures.directivity);
}
