#pragma once

// The cost model behind `make_plan`.

#include <telar/tasks/acoustics/plan.hpp>

namespace telar::acoustics {

/// A surface crosses so many cells for each square of their side, and each cell touches so many.
inline constexpr double cells_per_square = 1.5;
inline constexpr double neighbours = 13.5;

/// What the cost of a tree depends on: counted in a real one, or guessed.
struct Census {
    struct Level {
        double side = 0;
        double overhang = 0;
        Offset extent{};
        double cells = 0, source_cells = 0, target_cells = 0;
        double far_pairs = 0, own_sources = 0, leaf_targets = 0;
    };
    std::vector<Level> levels;
    double sources = 0, targets = 0;
    double strips = 0;
    double near_entries = 0; ///< With the strips' padding.
};

Census count(const Octree& tree);

/// For even panels, all in leaves of this side. Targets with no box are the panels themselves.
Census guess(const Layout& layout, std::size_t targets, const std::optional<Box>& apart,
             double side);

waves::Basis basis_of(const Census::Level& level, const Demand& demand);

/// One way to run the products on a tree.
struct Way {
    std::size_t top = 0;
    waves::Scheme::Top translation = waves::Scheme::Top::direct;
    bool stored = false;
    std::size_t sides = 1;
    std::size_t pattern = 0;
    Cost cost{};
    /// Orders ways by their time if they fit the memory, and after those by their size.
    double badness = 0;
};

/// For the settings' `method` and `near`.
Way best_way(const Census& census, const Demand& demand, const tuning::Settings& settings);

} // namespace telar::acoustics
