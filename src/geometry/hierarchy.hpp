#pragma once

#include <telar/geometry/blocks.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace telar::amr {

/// What a run knows besides its cells.
struct Progress {
    double time = 0;
    std::uint64_t steps = 0;      ///< Of level 0.
    std::uint64_t updates = 0;    ///< Steps of cells that no finer one covers.
    std::uint64_t retries = 0;    ///< Steps of level 0 that were taken back.
    std::uint64_t careful = 0;    ///< For so many more steps, fluxes are checked for positivity.
    double step = 0;              ///< The next one of level 0.
    int levels = 0;               ///< The most that there may be above the base.
    double threshold = 0;         ///< Of the detail, as the initial data suggest it.
    std::vector<double> scales{}; ///< Of each field in the initial data.
};

/// A solution on an adaptive mesh, at one time.
struct Hierarchy {
    struct Level {
        BlockSet blocks;
        /// For each block, field after field, with x fastest. Covered cells have values too.
        std::vector<const double*> values;
    };
    struct Leaf {
        int level;
        Key key;
        Int3 cell;
        Point centre;
        double volume;
        std::span<const double> fields;
    };

    Domain domain;
    std::vector<std::string> names;
    bool points = false; ///< Whether the values are those at the centres, or the cells' averages.
    Progress progress;
    std::vector<Level> levels;
    /// Quantities that follow from a cell's fields, such as pressure.
    std::vector<std::string> derived_names;
    std::function<void(const double* fields, double* derived)> derive;
    std::shared_ptr<void> memory; ///< Keeps the values.

    /// The fields and then the derived quantities.
    std::vector<std::string> all_names() const;
    void read(int level, std::size_t block, int cell, std::span<double> all) const;
    /// The same for a whole block, one after the other.
    std::vector<double> read(int level, std::size_t block) const;

    struct Tile {
        int level;
        std::size_t block;
        Int3 corner; ///< Its first cell.
    };
    /// Those that no finer block covers, in an order that no run changes.
    std::vector<Tile> leaf_tiles() const;
    void each_leaf(const std::function<void(const Leaf&)>& visit) const;
    /// Each field's integral.
    std::vector<double> totals() const;

    /// The block and the cell of the leaf that holds a point; on the sphere, a direction.
    struct Place {
        int level;
        std::size_t block;
        int cell;
    };
    Place locate(const Point& point) const;
    /// All quantities of that leaf.
    std::vector<double> at(const Point& point) const;
    /// The same with limited slopes, so of order 2 and within the neighbours' range.
    std::vector<double> sample(const Point& point) const;
};

} // namespace telar::amr
