#pragma once

// Cells from the host.

#include <telar/tasks/amr/levels.hpp>

namespace telar::amr {

/// Calls `write(block, cells)` for this rank's blocks of a level, on several threads.
void write_blocks(Levels& levels, int level,
                  const std::function<void(std::size_t, double*)>& write);

/// Evaluates the initial data, and keeps account of them.
class Sampler {
public:
    Sampler(Levels& levels, const Problem& problem);

    void fill(int level);
    // These are collective.
    struct Totals {
        std::vector<double> sums, sizes;
    };
    /// Of the values on level 0, and of their magnitudes.
    Totals base_totals() const;
    /// Each field's range in all that has been filled; if it is constant, its size.
    std::vector<double> scales() const;

private:
    struct Extent {
        double low = std::numeric_limits<double>::infinity();
        double high = -low;
        double total = 0, size = 0;

        void add(const Extent& other);
    };
    using Extents = std::array<Extent, most_fields>;

    Extents fill_block(int level, const Key& key, double* cells) const;
    Extents of_all_ranks(const Extents& own) const;

    Levels& levels_;
    const Problem& problem_;
    std::vector<std::pair<Point, double>> nodes_{{{}, 1}}; ///< In a unit cell, with their weights.
    Extents extents_{};
};

} // namespace telar::amr
