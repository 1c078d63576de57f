#pragma once

// SI units, peak phasors, and the time factor e^{+jωt}.

#include <telar/tasks/antenna/surface.hpp>

#include <complex>

namespace telar::antenna {

using Phasor = std::complex<double>;
using FieldVector = std::array<Phasor, 3>;

inline constexpr double speed_of_light = 299'792'458;
inline constexpr double impedance = 376.730313668; ///< Of free space.

/// The dipoles that give a probe's pattern, if it looks along +z and is polarised along x.
struct Probe {
    struct Dipole {
        Vector3 offset; ///< In wavelengths.
        FieldVector electric, magnetic;
    };
    std::vector<Dipole> dipoles; ///< None means an ideal probe, which reads E at a point.
};

/// What was read at one frequency.
struct Scan {
    double frequency = 0;
    std::vector<Pose> samples{};
    std::vector<int> axes{0, 1}; ///< Those of a sample's pose along which E was read.
    /// For each illumination, or just one: the first sample's readings, then the second's, and so
    /// on.
    std::vector<std::vector<Phasor>> readings{};
    /// What each sample's residual is multiplied by. None means the root of the area that it owns.
    std::vector<double> weights{};
    bool far = false; ///< The positions are unit vectors, and the readings are of F = r e^{jkr} E.
    Probe probe{};    ///< Turned so that its x lies along each of the axes in turn.

    double wavelength() const { return speed_of_light / frequency; }
};

/// At (θ, φ) in degrees and this distance from the origin, with u = θ̂ and v = φ̂. θ may be signed.
Pose spherical_pose(double theta, double phi, double radius = 1);

/// Throws InputError if the scan's parts do not fit together, or hold a number that is not finite.
void check_scan(const Scan& scan);

/// The first sample that lies on or inside the surface.
std::optional<std::size_t> sample_inside(const Surface& surface, const Scan& scan);

/// The equivalent currents for one frequency and illumination.
struct Currents {
    double frequency = 0;
    /// For each facet: J along u and v, in A/m, and M along u and v, in V/m.
    std::vector<std::array<Phasor, 4>> densities{};
    /// One kind of current on a plane stands for the field on this side of it alone.
    std::optional<Vector3> front{};
};

} // namespace telar::antenna
