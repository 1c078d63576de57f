#pragma once

#include <telar/tasks/nbody/forces.hpp>

namespace telar::bench {

/// The thesis's bodies in a plane: whole numbers from N to 100 N, drawn by glibc with the seed 1.
Bodies thesis_bodies(std::size_t count);

inline constexpr double thesis_constant = 6.67e-11;

/// The acceleration and then the potential at a point, by a plain sum in long double that leaves
/// out one body.
std::array<double, 4> reference_pull(const Bodies& bodies, const Point& at, std::size_t self,
                                     const nbody::Gravity& gravity);

} // namespace telar::bench
