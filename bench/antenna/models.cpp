#include "models.hpp"

#include <telar/geometry/angles.hpp>
#include <telar/tasks/antenna/pattern.hpp>

#include <random>

namespace telar::bench {
namespace {

using antenna::component;
using antenna::FieldVector;
using antenna::Phasor;
using antenna::Pose;

constexpr double pi = std::numbers::pi;
constexpr Phasor j{0, 1};

/// Adds a·p + b·(u·p)u − c·u × m.
void add(FieldVector& sum, const Vector3& u, const FieldVector& p, const FieldVector& m, Phasor a,
         Phasor b, Phasor c) {
    const Phasor radial = b * component(p, u);
    sum[0] += a * p[0] + radial * u.x - c * (u.y * m[2] - u.z * m[1]);
    sum[1] += a * p[1] + radial * u.y - c * (u.z * m[0] - u.x * m[2]);
    sum[2] += a * p[2] + radial * u.z - c * (u.x * m[1] - u.y * m[0]);
}

Box shrunk(const Box& box, double margin) {
    const Vector3 step{margin, margin, margin};
    return {point(vector(box.low) + step), point(vector(box.high) - step)};
}

Chamber chamber(const Box& box, double cell, const Emitter& source, std::vector<Pose> samples,
                const Crew& crew = {}) {
    return {box, cell, source, source.scan(std::move(samples), crew)};
}

} // namespace

FieldVector Emitter::electric(const Vector3& at) const {
    const double k = 2 * pi * frequency / antenna::speed_of_light;
    FieldVector sum{};
    for (const auto& [position, p, m] : dipoles) {
        const double distance = length(at - position);
        const double t = 1 / (k * distance);
        const Phasor g = -j * k * std::polar(1 / (4 * pi * distance), -k * distance);
        add(sum, 1 / distance * (at - position), p, m, g * Phasor(1 - t * t, -t),
            g * Phasor(3 * t * t - 1, 3 * t), g * Phasor(1, -t));
    }
    return sum;
}

FieldVector Emitter::magnetic(const Vector3& at) const {
    Emitter dual = *this;
    for (auto& [position, p, m] : dual.dipoles) {
        p = std::exchange(m, {-p[0], -p[1], -p[2]});
    }
    return dual.electric(at);
}

FieldVector Emitter::far(const Vector3& direction) const {
    const double k = 2 * pi * frequency / antenna::speed_of_light;
    FieldVector sum{};
    for (const auto& [position, p, m] : dipoles) {
        const Phasor g = -j * std::polar(k / (4 * pi), k * dot(direction, position));
        add(sum, direction, p, m, g, -g, g);
    }
    return sum;
}

std::vector<Phasor> Emitter::read(const antenna::Scan& scan, const Crew& crew) const {
    std::vector<Phasor> readings(scan.samples.size() * scan.axes.size());
    crew.each(scan.samples.size(), [&](std::size_t sample) {
        const Pose& pose = scan.samples[sample];
        const FieldVector field = scan.far ? far(pose.position) : electric(pose.position);
        for (std::size_t at = sample * scan.axes.size(); const int axis : scan.axes) {
            readings[at++] = component(field, pose.axis(axis));
        }
    });
    return readings;
}

antenna::Scan Emitter::scan(std::vector<Pose> samples, const Crew& crew) const {
    antenna::Scan scan{frequency, std::move(samples)};
    scan.readings = {read(scan, crew)};
    return scan;
}

Emitter emitter_of(const antenna::Surface& surface, const antenna::Currents& currents) {
    Emitter emitter{currents.frequency};
    for (std::size_t facet = 0; const auto& [ju, jv, mu, mv] : currents.densities) {
        const auto& [position, u, v] = surface.facets[facet];
        const double area = surface.areas[facet++];
        PointDipole& dipole = emitter.dipoles.emplace_back(PointDipole{position});
        for (int axis = 0; axis < 3; ++axis) {
            dipole.electric[axis] =
                antenna::impedance * area * (ju * point(u)[axis] + jv * point(v)[axis]);
            dipole.magnetic[axis] = area * (mu * point(u)[axis] + mv * point(v)[axis]);
        }
    }
    return emitter;
}

Emitter random_emitter(double frequency, const Box& box, int count, unsigned seed) {
    std::mt19937 random(seed);
    const auto uniform = [&] { return static_cast<double>(random()) / std::mt19937::max(); };
    Emitter emitter{frequency, std::vector<PointDipole>(count)};
    for (auto& [position, p, m] : emitter.dipoles) {
        Point at{};
        for (int axis = 0; axis < 3; ++axis) {
            at[axis] = box.low[axis] + uniform() * box.side(axis);
            p[axis] = {uniform() - 0.5, uniform() - 0.5};
            m[axis] = {uniform() - 0.5, uniform() - 0.5};
        }
        position = vector(at);
    }
    return emitter;
}

std::vector<Pose> spherical_grid(double radius, int theta_steps, int phi_steps) {
    std::vector<Pose> samples;
    for (int row = 0; row <= theta_steps; ++row) {
        for (int column = 0; column <= phi_steps; ++column) {
            samples.push_back(antenna::spherical_pose(180.0 * row / theta_steps,
                                                      360.0 * column / phi_steps, radius));
        }
    }
    return samples;
}

std::vector<Pose> planar_grid(double width, double height, int count) {
    std::vector<Pose> samples;
    for (int row = 0; row < count; ++row) {
        for (int column = 0; column < count; ++column) {
            samples.push_back({{width * (column / (count - 1.0) - 0.5),
                                width * (row / (count - 1.0) - 0.5), height}});
        }
    }
    return samples;
}

double far_error(Runtime& runtime, const antenna::Surface& surface,
                 const antenna::Currents& currents, const Emitter& truth, double cone) {
    std::vector<Point> directions(500);
    std::ranges::generate(directions, [&, index = 0.5]() mutable {
        const double theta =
            180 / pi * std::acos(1 - (1 - std::cos(cone * pi / 180)) * index / 500);
        return direction(theta, 137.50776 * index++);
    });
    double gap = 0;
    double peak = 0;
    for (std::size_t index = 0;
         const FieldVector& found : antenna::Pattern(runtime, surface, currents)(directions)) {
        const FieldVector exact = truth.far(vector(directions[index++]));
        const double own =
            antenna::squared({found[0] - exact[0], found[1] - exact[1], found[2] - exact[2]});
        gap = std::isfinite(own) ? std::max(gap, own) : Box::far;
        peak = std::max(peak, antenna::squared(exact));
    }
    return std::sqrt(gap / peak);
}

Chamber base_station() {
    constexpr double cell = 1.6 / 49;
    // Ten slanted dipoles, each before a reflector, with a taper and a tilt.
    Emitter source{1.8e9};
    for (int element = 0; element < 10; ++element) {
        const double z = 0.15 * (element - 4.5);
        const Phasor feed = std::polar(1 - z * z, 4 * z);
        source.dipoles.push_back({{0.04, 0, z}, {0, feed, feed}});
        source.dipoles.push_back({{-0.04, 0, z}, {0, -feed, -feed}});
        source.dipoles.push_back({{0, 0, z}, {}, {0, -2.0 * j * feed, 2.0 * j * feed}});
    }
    return chamber({{-4.5 * cell, -4.5 * cell, -0.8}, {4.5 * cell, 4.5 * cell, 0.8}}, cell, source,
                   spherical_grid(5, 180, 120));
}

Chamber helix() {
    constexpr double cell = 0.2 / 109;
    constexpr double wavelength = antenna::speed_of_light / 4.5e9;
    constexpr double radius = wavelength / (2 * pi);
    // A wave that travels along eleven turns, each a wavelength round.
    Emitter source{4.5e9};
    for (int step = 0; step < 11 * 8; ++step) {
        const double angle = pi * step / 4;
        const double z = 0.17 * (step / 87.0 - 0.5);
        const Phasor current = std::polar(1 - step / 180.0, -angle - 2.2 * pi * z / wavelength);
        source.dipoles.push_back(
            {{radius * std::cos(angle), radius * std::sin(angle), z},
             {-std::sin(angle) * current, std::cos(angle) * current, 0.23 * current}});
    }
    return chamber({{-20 * cell, -20 * cell, -0.1}, {20 * cell, 20 * cell, 0.1}}, cell, source,
                   spherical_grid(4.85, 180, 120));
}

Chamber cube_in_sphere(double side, double count, const Crew& crew) {
    const Box box{{-side / 2, -side / 2, -side / 2}, {side / 2, side / 2, side / 2}};
    const auto steps = static_cast<int>(std::sqrt(count / 2));
    return chamber(box, side / std::ceil(std::sqrt(count / 6)),
                   random_emitter(antenna::speed_of_light, shrunk(box, 0.7), 64),
                   spherical_grid(3 * side, steps, 2 * steps), crew);
}

Chamber plate_under_plane(double side, double count, const Crew& crew) {
    const Box box{{-side / 2, -side / 2, -2}, {side / 2, side / 2, 0}};
    // A tapered array of Huygens sources, whose beam the plane holds.
    Emitter source;
    for (const Pose& element : planar_grid(side - 1.4, -1, 8)) {
        const double taper = std::exp(-8 * dot(element.position, element.position) / (side * side));
        source.dipoles.push_back({element.position, {taper, 0, 0}, {0, taper, 0}});
    }
    return chamber(box, std::sqrt(side * (2 * side + 8) / count), source,
                   planar_grid(2 * side, 4.0, static_cast<int>(std::ceil(std::sqrt(count)))), crew);
}

Scene imaging_scene() {
    Scene scene{.scatterers = {{-0.75, 0.25, 0}, {1, -0.5, -0.5}, {1, 0.75, -0.5}},
                .scan = {antenna::speed_of_light}};
    for (int index = 0; index < 3600; ++index) {
        const auto [row, column] = std::div(index, 60);
        scene.scan.samples.push_back(antenna::spherical_pose(1.5 + 3 * row, 6 * column, 10));
    }
    for (int wave = 0; wave < 12; ++wave) {
        const Vector3 arrival = vector(direction(90, 30 * wave));
        Emitter scattered;
        for (const Vector3& at : scene.scatterers) {
            scattered.dipoles.push_back({at, {0, 0, std::polar(1.0, 2 * pi * dot(arrival, at))}});
        }
        scene.waves.push_back({arrival, {0, 0, 1}});
        scene.scan.readings.push_back(scattered.read(scene.scan));
    }
    return scene;
}

} // namespace telar::bench
