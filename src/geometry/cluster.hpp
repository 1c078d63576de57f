#pragma once

#include <telar/geometry/lattice.hpp>

#include <vector>

namespace telar::amr {

/// The boxes of Berger and Rigoutsos. They are disjoint and hold all the places, which are at least
/// the share `efficiency` of each box.
std::vector<Cuboid> cluster(std::vector<Int3> places, double efficiency);

} // namespace telar::amr
