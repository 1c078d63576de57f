#pragma once

// Exact solutions, and the distance from them.

#include <telar/tasks/amr/problems.hpp>

namespace telar::bench {

using Exact = std::function<double(const Point&)>;

struct Errors {
    double mean = 0; ///< L1, weighted by volume.
    double most = 0;
};

/// Of the first field in the leaf cells. Cell averages are taken of so many Gauss points along each
/// axis.
Errors errors_of(const amr::Hierarchy& solution, const Exact& exact, int samples = 1);

/// Sedov's density for an energy of 1, a density of 1 and γ = 1.4.
Exact sedov_density(int dimensions, double time);
/// Of `amr::swirl`, by following the flow backwards.
Exact swirled(double time);
/// Of `amr::sphere_ripple` at speed 1, by Legendre's series. The centre is a unit vector.
Exact sphere_wave_height(const amr::Bump& bump, double time);

} // namespace telar::bench
