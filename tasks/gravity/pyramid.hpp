#pragma once

#include <telar/codelets/gravity/terrain/sum.hpp>
#include <telar/runtime/tiled.hpp>
#include <telar/tasks/blocks/replicated.hpp>
#include <telar/tasks/gravity/terrain.hpp>

namespace telar::gravity::terrain {

/// A DEM's tiles on every rank, and the two ways to sum it. Both write rows of the attraction, for
/// G = 1, and its exposure.
class Surface {
public:
    Surface(Runtime& runtime, const Grain& grain, const Dem& dem, const TerrainOptions& options);

    void sum_directly(const Tiled<double>& sums, const Tiled<Point>& stations,
                      double tolerance) const;
    /// `Real` is the precision of the far blocks.
    template <class Real>
    void sum_by_pyramid(const Tiled<double>& sums, const Tiled<Point>& stations,
                        double tolerance) const;

private:
    Law law(double tolerance) const;

    Runtime& runtime_;
    const Grain& grain_;
    const Dem& dem_;
    const TerrainOptions& options_;
    Filling filling_;
    Replicated<double> heights_, densities_, east_, north_;
};

/// The forecasts of `sum_by_pyramid`.
double station_flops(const Dem& dem, const TerrainOptions& options, double tolerance);
double pyramid_bytes(const Dem& dem, double tolerance, std::size_t number_bytes);

} // namespace telar::gravity::terrain
