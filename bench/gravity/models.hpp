#pragma once

#include <telar/tasks/gravity/invert.hpp>
#include <telar/tasks/gravity/terrain.hpp>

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

/// Cells of 25 × 25 × 20 m under the plane z = 0, with stations scattered 1 to 21 m above it.
Model random_mesh(std::size_t side, std::size_t layers, std::size_t stations);

/// The same prisms with densities from −500 to 500 kg/m³, so that no vertex cancels.
Model with_random_densities(Model model);

struct Landscape {
    gravity::Dem dem;
    std::vector<Point> stations;
};

/// Mountains and seas that are rough at every scale, on a square of cells, with stations scattered
/// on the ground and on the water.
Landscape landscape(std::size_t side, double cell, std::size_t stations);

/// The data of a block and a sphere in the cells of `mesh`, with noise of 1 % of their peak.
gravity::InverseProblem buried_bodies(Runtime& runtime, Model& mesh, gravity::Field field);

/// The ten fields at one station, in the units of `gravity::info`, by the corner formula in long
/// double.
std::array<double, gravity::field_count> reference_fields(std::span<const gravity::Prism> prisms,
                                                          const Point& station);

} // namespace telar::bench
