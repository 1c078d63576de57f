#pragma once

// Units are SI, the time factor is e^{+jωt}, and normals point into the fluid.

#include <telar/geometry/box.hpp>

#include <complex>
#include <numbers>
#include <optional>
#include <vector>

namespace telar::acoustics {

using Phasor = std::complex<double>;

struct Fluid {
    double speed = 343;
    double density = 1.2;

    double wavenumber(double frequency) const { return 2 * std::numbers::pi * frequency / speed; }
};

/// amplitude · e^{−jk direction·x}, with a unit vector along the travel.
struct PlaneWave {
    Point direction{0, 0, 1};
    Phasor amplitude = 1;
};

/// amplitude · e^{−jkr} / 4πr.
struct PointSource {
    Point position{};
    Phasor amplitude = 1;
};

/// One configuration: the sources that sound together. It may have none.
struct Incident {
    std::vector<PlaneWave> plane_waves{};
    std::vector<PointSource> point_sources{};

    Phasor pressure(double wavenumber, const Point& at) const;
    std::array<Phasor, 3> gradient(double wavenumber, const Point& at) const;
};

/// What holds on a triangle: p = pressure if that is given, and otherwise
/// ∂p/∂n = jk·admittance·p − jωρ·velocity. The default is rigid.
struct Condition {
    Phasor admittance = 0; ///< ρc/Z.
    Phasor velocity = 0;   ///< Outwards, in m/s.
    std::optional<Phasor> pressure{};
};

struct Problem {
    double frequency = 0;
    Fluid fluid{};
    std::vector<Incident> incidents{};   ///< One or more; each gets its own solution.
    std::vector<Condition> conditions{}; ///< One for each triangle, or none for a rigid body.
};

/// The total field on the surface, which is all that the field around it needs.
struct Solution {
    double frequency = 0;
    Fluid fluid{};
    std::vector<Incident> incidents{};
    std::vector<std::vector<Phasor>> pressure{}; ///< For each configuration and triangle.
    std::vector<std::vector<Phasor>> gradient{}; ///< ∂p/∂n likewise; empty for a rigid body.
};

} // namespace telar::acoustics
