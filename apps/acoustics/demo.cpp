#include "demo.hpp"

#include "drawings.hpp"

#include <telar/tasks/acoustics/solve.hpp>

#include <fmt/core.h>

namespace telar::app {
namespace {

/// About the z axis, 1 m across.
Mesh torus() {
    constexpr std::uint32_t around = 192;
    constexpr std::uint32_t across = 54;
    constexpr double tube = 0.14;
    Mesh mesh;
    const auto vertex = [](std::uint32_t i, std::uint32_t j) {
        return i % around * across + j % across;
    };
    for (std::uint32_t i = 0; i < around; ++i) {
        for (std::uint32_t j = 0; j < across; ++j) {
            const Point out = direction(90, 360.0 * i / around);
            const Point section = direction(90, 360.0 * j / across);
            const double radius = 0.5 - tube + tube * section[0];
            mesh.vertices.push_back({radius * out[0], radius * out[1], tube * section[1]});
            mesh.triangles.push_back({vertex(i, j), vertex(i + 1, j), vertex(i + 1, j + 1)});
            mesh.triangles.push_back({vertex(i, j), vertex(i + 1, j + 1), vertex(i, j + 1)});
        }
    }
    return mesh;
}

} // namespace

void demonstrate_scattering(Job& job, Runtime& runtime, const Path& png) {
    constexpr double frequency = 2000;
    job.status("solving a scatterer");
    const acoustics::Surface surface(torus());
    const acoustics::Incident wave{.plane_waves = {{direction(115, 200)}}};
    const double before = job.report["seconds"]["compute"];
    const acoustics::SolveResult result =
        acoustics::solve(runtime, surface, {.frequency = frequency, .incidents = {wave}});
    job.computed();
    const double seconds = job.report["seconds"]["compute"].get<double>() - before;
    job.report["result"]["scattering"] = {
        {"triangles", surface.size()},           {"seconds", seconds},
        {"iterations", result.iterations()},     {"residual", result.residual()},
        {"product_error", result.product_error}, {"choices", result.choices}};
    if (!job.leads()) {
        return;
    }
    fmt::print("\nA rigid ring of {} triangles in a plane wave of {} Hz\n"
               "{:.3g} s by the {} method, {}, residual {:.1e}, sampled error {:.1e}\n",
               surface.size(), frequency, seconds, result.choices.at("method"),
               counted(result.iterations(), "iteration"), result.residual(), result.product_error);
    if (!png.empty()) {
        draw_surface_level(png, fmt::format("of a ring at {} Hz", frequency), surface.mesh(),
                           result.solution.pressure.front());
        fmt::print("The sound level on it is drawn in {}\n", png.string());
    }
}

} // namespace telar::app
