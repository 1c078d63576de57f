#pragma once

// From directions to what lies upstream and downstream of each cell.

#include <telar/tasks/river/surface.hpp>

namespace telar::river {

/// A map of whole numbers of a unit.
struct Amounts {
    Plane<std::int64_t> plane;
    double unit = 1;

    double value(std::int64_t amount) const {
        return amount == no_amount ? NAN : static_cast<double>(amount) * unit;
    }
};

void write_amounts(const Mosaic& grid, const Amounts& amounts, const GridSink& sink);
std::vector<double> values_at(const Mosaic& grid, const Amounts& amounts,
                              std::span<const Cell> cells);

/// The sum over each cell and all that drain through it.
struct Accumulation : Amounts {
    std::uint64_t outlets = 0;
    double at_outlets = 0; ///< Their sum.
    double greatest = NAN;
    Cell greatest_cell = 0; ///< The first that has it.
};

// These throw InputError if the directions have a cycle.

/// Of cells.
Accumulation accumulate(const Mosaic& grid, const Directions& codes);
/// Of square metres. `counts` is what the above gave, if it is at hand.
Accumulation upstream_area(const Mosaic& grid, const Directions& codes,
                           std::optional<Accumulation> counts = {});
/// Of weights, or of weights times areas, each rounded to 2⁻⁵⁷ of the sum of their sizes. NaN
/// counts as 0.
Accumulation accumulate(const Mosaic& grid, const Directions& codes, const GridSource& weights,
                        bool per_area = false);

// These need directions that have no cycle.

/// The number, from 1, of the first of these different cells on each cell's way down, or 0.
Amounts first_downstream(const Mosaic& grid, const Directions& codes, std::span<const Cell> cells);
/// Metres along the way to the outlet.
Amounts flow_length(const Mosaic& grid, const Directions& codes);

/// For each cell, the one with the greatest amount within so many metres; of several, the nearest.
/// A cell stays as it is if there is no data in reach.
std::vector<Cell> snap(const Mosaic& grid, const Amounts& amounts, std::span<const Cell> cells,
                       double radius);

} // namespace telar::river
