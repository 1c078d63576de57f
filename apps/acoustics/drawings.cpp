#include "drawings.hpp"

#include <telar/geometry/vector.hpp>
#include <telar/io/picture.hpp>

namespace telar::app {
namespace {

constexpr std::array<std::array<int, 2>, 3> planes{{{0, 1}, {0, 2}, {1, 2}}};

bool is_one_plane_wave(const acoustics::Incident& incident) {
    return incident.point_sources.empty() && incident.plane_waves.size() == 1 &&
           incident.plane_waves.front().amplitude != 0.0;
}

} // namespace

void draw_surface_level(const std::filesystem::path& png, const std::string& subject,
                        const Mesh& mesh, std::span<const Phasor> pressure) {
    io::SurfaceLevels picture{"Sound pressure level on the surface " + subject, "dB re 20 µPa",
                              &mesh, std::vector<double>(pressure.size())};
    std::ranges::transform(pressure, picture.levels.begin(), sound_level);
    io::write_surface(png, picture);
}

std::vector<Point> directivity_circles(const Mesh& mesh, double wavenumber) {
    Box box;
    for (const Point& vertex : mesh.vertices) {
        box.include(vertex);
    }
    // A body of size D has at most kD lobes round a circle. The picture resolves 1440 points.
    const double lobes = wavenumber * length(vector(box.high) - vector(box.low));
    const int steps = 360 * static_cast<int>(std::clamp(std::ceil(8 * lobes / 360), 1.0, 4.0));
    std::vector<Point> directions;
    for (const auto& [right, up] : planes) {
        for (int step = 0; step < steps; ++step) {
            const Point flat = direction(90, 360.0 * step / steps);
            Point& along = directions.emplace_back();
            along[right] = flat[0];
            along[up] = flat[1];
        }
    }
    return directions;
}

double target_strength(Phasor far_field, const acoustics::Incident& incident) {
    return is_one_plane_wave(incident)
               ? 20 * std::log10(std::abs(far_field / incident.plane_waves.front().amplitude))
               : NAN;
}

void draw_directivity(const std::filesystem::path& png, const std::string& subject,
                      const acoustics::Incident& incident, std::span<const Phasor> far_field) {
    const bool target = is_one_plane_wave(incident);
    const bool radiated = incident.point_sources.empty() && incident.plane_waves.empty();
    io::PolarLevels picture{std::string("Directivity of the ") +
                                (radiated ? "radiated" : "scattered") + " field " + subject,
                            target ? "target strength, dB re 1 m²"
                                   : "far field referred to 1 m, dB re 20 µPa",
                            {}};
    const std::size_t steps = far_field.size() / planes.size();
    for (const auto& [right, up] : planes) {
        io::PolarPanel panel{{"xyz"[right]}, {"xyz"[up]}, {}};
        for (const Phasor value : far_field.subspan(picture.panels.size() * steps, steps)) {
            panel.levels.push_back(target ? target_strength(value, incident) : sound_level(value));
        }
        picture.panels.push_back(std::move(panel));
    }
    io::write_polar(png, picture);
}

} // namespace telar::app
