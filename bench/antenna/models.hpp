#pragma once

// Point dipoles, whose fields are known in closed form, and scans of them.

#include <telar/runtime/crew.hpp>
#include <telar/tasks/antenna/image.hpp>

namespace telar::bench {

/// p = ηI·length and m, in V·m.
struct PointDipole {
    Vector3 position;
    antenna::FieldVector electric{}, magnetic{};
};

struct Emitter {
    double frequency = antenna::speed_of_light;
    std::vector<PointDipole> dipoles{};

    antenna::FieldVector electric(const Vector3& at) const;
    antenna::FieldVector magnetic(const Vector3& at) const; ///< ηH.
    antenna::FieldVector far(const Vector3& direction) const;

    /// What an ideal probe reads at the scan's samples.
    std::vector<antenna::Phasor> read(const antenna::Scan& scan, const Crew& crew = {}) const;
    antenna::Scan scan(std::vector<antenna::Pose> samples, const Crew& crew = {}) const;
};

/// A pair of dipoles for each facet.
Emitter emitter_of(const antenna::Surface& surface, const antenna::Currents& currents);

/// Dipoles of both kinds at seeded random places in a box.
Emitter random_emitter(double frequency, const Box& box, int count, unsigned seed = 1);

/// θ from 0° to 180° and φ from 0° to 360°, both ends included, in so many steps.
std::vector<antenna::Pose> spherical_grid(double radius, int theta_steps, int phi_steps);
/// So many samples a side on a square of the plane at this height.
std::vector<antenna::Pose> planar_grid(double width, double height, int count);

/// max|F − F_true|/max|F_true| over 500 directions, of those within `cone` degrees of +z.
double far_error(Runtime& runtime, const antenna::Surface& surface,
                 const antenna::Currents& currents, const Emitter& truth, double cone = 180);

/// An antenna's size and range, with a source of that size.
struct Chamber {
    Box box;
    double cell;
    Emitter source;
    antenna::Scan scan;
};

/// 1.6 m long at 1.8 GHz: 1,926 facets, and 21,901 samples at 5 m.
Chamber base_station();
/// 0.2 m long at 4.5 GHz: 20,640 facets, and 21,901 samples at 4.85 m.
Chamber helix();
/// A cube of so many wavelengths, of about so many facets, in a sphere of about as many samples.
Chamber cube_in_sphere(double side, double count, const Crew& crew);
/// A plate as wide and two wavelengths thick, four wavelengths below a plane twice as wide.
Chamber plate_under_plane(double side, double count, const Crew& crew);

/// Weak point scatterers in a cube of four wavelengths, under 12 waves, at 3,600 samples.
struct Scene {
    Box box{{-2, -2, -2}, {2, 2, 2}};
    double cell = 4.0 / 17;
    std::vector<Vector3> scatterers{};
    std::vector<antenna::PlaneWave> waves{};
    antenna::Scan scan{};
};
Scene imaging_scene();

} // namespace telar::bench
