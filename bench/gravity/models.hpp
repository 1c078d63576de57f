#pragma once

#include <telar/tasks/gravity/forward.hpp>

namespace telar::bench {

struct Model {
    std::vector<gravity::Prism> prisms;
    std::vector<Point> stations;

    double pairs() const { return static_cast<double>(prisms.size() * stations.size()); }
};

/// Seven spheres in a mesh of 700 × 700 × 50 cells: 251,946 prisms under 150 × 100 stations. The
/// mesh and the counts are those of Torres Torres (2019), which does not give its spheres.
Model seven_spheres();

/// Sides of 20 to 300 m, down to 2 km under a 5 km square, with stations scattered 100 m above it.
Model random_prisms(std::size_t prisms, std::size_t stations);

/// Sides of 200 to 300 m under a 1.2 km square: every pair is within ten side lengths.
Model crowded_prisms(std::size_t prisms, std::size_t stations);

/// The ten fields at one station, in the units of `gravity::info`, by the corner formula in long
/// double.
std::array<double, gravity::field_count> reference_fields(std::span<const gravity::Prism> prisms,
                                                          const Point& station);

} // namespace telar::bench
