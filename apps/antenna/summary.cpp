#include "outputs.hpp"

#include <telar/io/picture.hpp>

#include <fmt/format.h>

#include <numbers>

namespace telar::app {
namespace {

using antenna::decibels;

/// θ and φ in degrees, with φ from 0 to below 360.
std::array<double, 2> angles_of(const Vector3& direction) {
    constexpr double radian = 180 / std::numbers::pi;
    const double phi = std::hypot(direction.x, direction.y) < 1e-4
                           ? 0
                           : radian * std::atan2(direction.y, direction.x);
    return {radian * std::atan2(std::hypot(direction.x, direction.y), direction.z),
            phi < -0.05 ? phi + 360 : std::max(0.0, phi)};
}

/// "+x", or the three parts.
std::string axis_name(const Vector3& direction) {
    for (int axis = 0; axis < 3; ++axis) {
        if (const double part = point(direction)[axis]; std::abs(part) > 0.9995) {
            return {part > 0 ? '+' : '-', "xyz"[axis]};
        }
    }
    return fmt::format("({:.3f})", fmt::join(point(direction), ", "));
}

std::string co_name(const antenna::Polarisation& polarisation) {
    return std::array<std::string, 5>{
        "linear along " + axis_name(polarisation.reference), "right-hand circular",
        "left-hand circular", "along θ about " + axis_name(polarisation.boresight),
        "along φ about " + axis_name(polarisation.boresight)}[static_cast<int>(polarisation.sense)];
}

Json or_null(const std::optional<double>& value) {
    return value ? Json(*value) : Json();
}

std::string or_none(const std::optional<double>& value, const char* unit) {
    return value ? fmt::format("{:.1f}{}", std::abs(*value) < 0.05 ? 0 : *value, unit) : "none";
}

std::string title_of(const char* subject, const Radiated& result) {
    return fmt::format("{} at {}{}", subject, hertz(result.currents.frequency),
                       result.solved.failed ? " (not converged)" : "");
}

} // namespace

Json describe(const Radiated& result) {
    const antenna::Figures& figures = result.figures;
    const auto& [along, across] = figures.cuts;
    const auto [theta, phi] = angles_of(figures.peak);
    return {{"directivity_dbi", decibels(figures.directivity)},
            {"directivity_uncertain", !result.solved.outlook.complete()},
            {"radiated_power_w", result.power},
            {"beam_theta_deg", theta},
            {"beam_phi_deg", phi},
            {"boresight", point(figures.polarisation.boresight)},
            {"reference", point(figures.polarisation.reference)},
            {"co_polar", co_name(figures.polarisation)},
            {"beam_widths_deg", {or_null(along.beam_width), or_null(across.beam_width)}},
            {"sidelobe_levels_db", {or_null(along.sidelobe_db), or_null(across.sidelobe_db)}},
            {"cross_polar_db", figures.cross_polar_db},
            {"axial_ratio_db", figures.axial_ratio_db},
            {"valid_sector_deg", or_null(result.solved.sector)}};
}

std::string summary_of(const Radiated& result, bool lit) {
    const antenna::Figures& figures = result.figures;
    const auto& [along, across] = figures.cuts;
    const auto [theta, phi] = angles_of(figures.peak);
    return fmt::format("{}: {:.2f} dBi{} towards θ = {:.1f}°, φ = {:.1f}°; {}, cross-polar {:.1f} "
                       "dB; widths {} and {}; sidelobes {} and {}",
                       hertz(result.currents.frequency) +
                           (lit ? fmt::format(", incidence {:g}", result.solved.incidence) : ""),
                       decibels(figures.directivity),
                       result.solved.outlook.complete() ? "" : " (uncertain)", theta, phi,
                       co_name(figures.polarisation), figures.cross_polar_db,
                       or_none(along.beam_width, "°"), or_none(across.beam_width, "°"),
                       or_none(along.sidelobe_db, " dB"), or_none(across.sidelobe_db, " dB"));
}

void draw_cuts(const Path& png, const Radiated& result) {
    const antenna::Figures& figures = result.figures;
    const double lowest = decibels(figures.directivity) - 60;
    const auto [theta, phi] = angles_of(figures.peak);
    io::Charts charts{title_of("Far field", result) +
                      fmt::format(": peak at θ = {:.1f}°, φ = {:.1f}°; {}", theta, phi,
                                  co_name(figures.polarisation))};
    const Vector3 along = figures.polarisation.axis(figures.peak);
    for (const antenna::Cut& cut : figures.cuts) {
        io::CurvePanel panel{
            "Towards " + axis_name(charts.panels.empty() ? along : cross(figures.peak, along)),
            "Angle from the peak (°)",
            "Directivity (dBi)",
            false,
            {{"co-polar", cut.angles, cut.co}, {"cross-polar", cut.angles, cut.cross}}};
        for (io::Curve& curve : panel.curves) {
            std::ranges::transform(curve.y, curve.y.begin(),
                                   [&](double value) { return std::max(lowest, decibels(value)); });
        }
        // The stretch about the peak that the scan sees.
        const auto end = [&](std::ptrdiff_t way) {
            auto at = std::ssize(cut.angles) / 2;
            while (at > 0 && at + 1 < std::ssize(cut.angles) &&
                   result.valid(vector(cut.directions[at + way]))) {
                at += way;
            }
            return cut.angles[at];
        };
        if (end(1) - end(-1) < 360) {
            panel.title += fmt::format("; valid from {:.0f}° to {:.0f}°", end(-1), end(1));
        }
        charts.panels.push_back(std::move(panel));
    }
    io::write_charts(png, charts);
}

void draw_currents(const Path& png, const antenna::Surface& surface, const Radiated& result) {
    Mesh mesh{surface.mesh.vertices, surface.mesh.triangles};
    const std::size_t count = mesh.triangles.size();
    for (const auto [a, b, c] :
         std::span(surface.mesh.triangles).first(surface.closed ? 0 : count)) {
        mesh.triangles.push_back({a, c, b}); // an open surface shows its back too
    }
    io::SurfaceLevels picture{title_of("Equivalent currents √(|ηJ|² + |M|²)", result),
                              "dB re 1 V/m", &mesh, std::vector<double>(mesh.triangles.size())};
    for (std::size_t triangle = 0; double& level : picture.levels) {
        const auto& [ju, jv, mu, mv] =
            result.currents.densities[surface.mesh.face(triangle++ % count)];
        level = decibels(antenna::impedance * antenna::impedance * (std::norm(ju) + std::norm(jv)) +
                         std::norm(mu) + std::norm(mv));
    }
    io::write_surface(png, picture);
}

} // namespace telar::app
