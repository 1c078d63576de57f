#pragma once

#include <telar/codelets/gravity/fields.hpp>
#include <telar/codelets/gravity/prism.hpp>
#include <telar/tasks/gravity/stations.hpp>

namespace telar::gravity {

/// The density of the whole ensemble just beside a station, in each of the eight octants around it.
/// Bit a of an octant's number is set on the high side of axis a.
using Octants = std::array<double, 8>;

struct Surrounded {
    std::size_t station; ///< The caller's index.
    Octants octants;
};

/// The stations within the prisms' common box, in their sorted order. `hands` cores share them.
std::vector<Surrounded> surroundings(const Crew& crew, std::size_t hands,
                                     std::span<const Prism> prisms, const Box& extent,
                                     const Stations& stations);

/// Whether there is mass all around the station.
bool is_buried(const Octants& octants);

/// The prisms' sum gives the mean of the two sides of a face, and something finite on an edge. This
/// is what to add to a component of T, for G = 1 and z up: on a face, the step to the side where
/// |`strength`| is smaller (the high side in a tie); NaN where the component has no limit;
/// otherwise 0.
double boundary_term(const Octants& octants, Field component, const Octants& strength);

} // namespace telar::gravity
