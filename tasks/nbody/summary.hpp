#pragma once

#include <telar/geometry/bodies.hpp>

#include <span>

namespace telar::nbody {

/// What shows whether a run is sound.
struct Summary {
    /// The shares of the mass that `radii` hold.
    static constexpr std::array shares{0.01, 0.1, 0.25, 0.5, 0.75, 0.9};

    double time = 0;
    double kinetic = 0, potential = 0;
    Point momentum{};
    Point angular_momentum{};                  ///< About the origin.
    std::array<double, shares.size()> radii{}; ///< Lagrangian, about the centre of mass.

    double energy() const { return kinetic + potential; }
    /// The change since the start over |E₀|. Where E₀ is under 1e-6 of its parts it is over their
    /// sum, and where they are 0 it is the change itself.
    double energy_error(const Summary& start) const;
};

/// The potentials are those of `forces`.
Summary summarise(const Bodies& bodies, std::span<const double> potentials);

} // namespace telar::nbody
