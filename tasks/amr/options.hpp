#pragma once

#include <telar/tasks/amr/model.hpp>

namespace telar::amr {

enum class Integrator { automatic, heun, rk3, rk4 };
/// Tiles one by one, or the boxes of Berger and Rigoutsos: of all tags, or of each rank's own.
enum class Clustering { tiles, global, local };

/// Sets the primitives at a point; on the sphere, at a unit vector. Several threads call it.
using Initial = std::function<void(const Point& x, std::span<double> primitives)>;

struct Problem {
    Model model;
    /// The model sets its `dimensions` and `sphere`, and the options its `block`.
    Domain domain;
    Initial initial;
    /// The Gauss points along each axis that make a cell's average; 0 suits the scheme.
    Int3 samples{};
    /// Set if the data are cells of a uniform grid, which is that of this level. Coarser levels are
    /// then restricted from it, and finer ones interpolated.
    std::optional<int> grid_level{};
};

/// A box that is refined whatever the criterion says.
struct Region {
    Point low{}, high{};
    int level = 1;
    double until = std::numeric_limits<double>::infinity(); ///< A time.
};

/// docs/amr.md describes them. A 0 is chosen to suit the rest.
struct Options {
    int levels = 0; ///< Above the base grid.
    int block = 0;
    Scheme scheme = Scheme::automatic;
    Riemann riemann = Riemann::automatic;
    Limiter limiter = Limiter::mc;
    Integrator integrator = Integrator::automatic;
    int order = 0;
    double dissipation = 0.1;
    double courant = 0;
    double max_step = std::numeric_limits<double>::infinity(); ///< Of level 0.
    bool subcycle = true;

    Criterion criterion = Criterion::detail;
    double threshold = 0;
    double keep = 0.25;               ///< A block stays down to this share of the threshold.
    std::vector<std::string> watch{}; ///< The fields that the criterion looks at; all, if none.
    std::vector<Region> regions{};
    int regrid_every = 0;        ///< Steps of a level.
    std::optional<int> buffer{}; ///< Cells round a tag.
    Clustering clustering = Clustering::tiles;
    double efficiency = 0.7;

    std::size_t pack_cells = 0; ///< The most that a task works on.
    bool poison = false; ///< Fills scratch memory with NaN, to find reads of undefined ghosts.
};

} // namespace telar::amr
