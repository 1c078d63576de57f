#pragma once

// The built-in equations, and standard problems for them. A problem's domain has so many cells
// along each axis, and may be changed.

#include <telar/tasks/amr/simulation.hpp>

namespace telar::amr {

Model advection(int dimensions, const Point& velocity);
Model burgers(int dimensions);
Model euler(int dimensions, double gamma = 1.4);
Model wave(int dimensions, double speed = 1);
/// With a floor above 0, its own criterion is Ceballos's; else the density of energy.
Model sphere_wave(double speed = 1, double floor = 0);

/// The unit box, with one kind of boundary all round.
Domain unit_box(int cells, Boundary boundary);

/// exp(−r²/width²) round a centre.
struct Bump {
    Point centre{0.5, 0.5, 0.5};
    double width = 0.05;
};

/// A bump that drifts through the periodic unit box.
Problem pulse(int dimensions, int cells, const Point& velocity, const Bump& bump = {});
/// A bump that a vortex winds up until t = 1 and has restored at t = 2, as averages or as points.
Problem swirl(int cells, bool points);
/// u = 0.5 + sin 2πx, which breaks at t = 1/2π.
Problem breaking_sine(int dimensions, int cells);
/// The benchmark of the Parthenon project: Burgers's equation in 3-D with eight scalars.
Problem vibe(int cells);
Options vibe_options();

struct Tube {
    std::array<double, 3> left{1, 0, 1}; ///< Density, velocity and pressure.
    std::array<double, 3> right{0.125, 0, 0.1};
    double jump = 0.5;
    double gamma = 1.4;
    int axis = 0;
};
Problem riemann(int dimensions, int cells, const Tube& tube = {});
/// Sedov's: an energy of 1 in all space, within `width` of the origin. The domain is [0, 0.5] along
/// each axis, with mirrors at 0.
Problem blast(int dimensions, int cells, double gamma = 1.4, double width = 0.02);
/// A dense band that slides through a light gas, in the periodic unit box.
Problem kelvin_helmholtz(int dimensions, int cells, double gamma = 1.4);

/// A bump at rest, in the unit box.
Problem ripple(int dimensions, int cells, double speed = 1, const Bump& bump = {});
/// The same on the sphere, with the chord for r. The centre is a direction.
Problem sphere_ripple(int cells, double speed = 1, const Bump& bump = {{1, 0, 0}, 0.1},
                      double floor = 0);

} // namespace telar::amr
