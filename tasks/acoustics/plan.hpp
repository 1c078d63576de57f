#pragma once

// The tree and the expansions that the cost model picks.

#include <telar/codelets/acoustics/panel.hpp>
#include <telar/tasks/acoustics/layout.hpp>
#include <telar/tasks/blocks/waves/scheme.hpp>
#include <telar/tuning/knobs.hpp>

#include <optional>

namespace telar::acoustics {

/// What the products from a surface to some targets have to do. Lengths are in the layout's frame.
struct Demand {
    double wavenumber = 0;
    double accuracy = 1e-3;
    bool single = true;
    std::size_t sides = 1; ///< Right-hand sides in all.
    double products = 1;   ///< For each of them.
    double vectors = 2;    ///< That each one in hand needs in memory.
    bool inverse = false;  ///< Whether there is a preconditioner.
    double most_bytes = std::numeric_limits<double>::infinity(); ///< On all ranks together.
    tuning::Settings knobs{};           ///< `method` and `near`, where they are fixed.
    std::optional<double> group_size{}; ///< In wavelengths.
};

Quadrature quadrature_for(const Demand& demand);

struct Cost {
    double flops = 0; ///< In the engine's measure, which is double precision.
    double bytes = 0;
};

struct Plan {
    Octree tree;
    waves::Scheme scheme{};
    Quadrature quadrature{};
    bool stored = false;     ///< The near matrix.
    std::size_t pattern = 0; ///< The preconditioner's width.
    tuning::Settings choices{};
    Cost cost{};
};

/// The cheapest plan that fits the memory; failing that, the smallest.
Plan make_plan(const Layout& layout, std::span<const Point> targets, const Demand& demand,
               const Crew& crew = {});

/// What `make_plan` expects before it builds a tree, for so many targets in a box.
Cost estimate_plan(const Layout& layout, std::size_t targets, const Box& box, const Demand& demand);

} // namespace telar::acoustics
