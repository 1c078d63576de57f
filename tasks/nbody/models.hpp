#pragma once

#include <telar/geometry/bodies.hpp>

namespace telar::nbody {

/// The total mass is 1, and the centre of mass is at rest at the origin. A seed gives the same
/// bodies on every machine, up to the rounding of its mathematical library.
struct Model {
    std::size_t count = 0;
    std::uint64_t seed = 1;
    double mass_range = 1; ///< Masses are uniform between some m and so many times m.
};

/// Plummer's sphere in Hénon's units, G = 1 and E = −¼, without its outermost thousandth.
Bodies plummer_sphere(const Model& model);

/// At rest, and uniform in a cube of side 2.
Bodies uniform_cube(const Model& model);

/// At rest, and uniform in a ball of radius 1.
Bodies cold_sphere(const Model& model);

} // namespace telar::nbody
