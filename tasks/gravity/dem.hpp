#pragma once

#include <optional>
#include <span>
#include <vector>

namespace telar::gravity {

/// Flat-topped cells, in metres.
struct Dem {
    std::vector<double> x_edges, y_edges; ///< Ascending.
    std::vector<double> heights;          ///< East fastest, from the south; NaN is no data.
    std::vector<double> densities{};      ///< Of each cell's rock, in kg/m³; or none.

    std::size_t columns() const { return x_edges.size() - 1; }
    std::size_t rows() const { return y_edges.size() - 1; }
    /// The cell that holds a point.
    std::optional<std::size_t> cell_at(double x, double y) const;
    /// Calls `visit(cell, x, y)` with the centre of each.
    template <class Visit>
    void for_each_cell(Visit visit) const {
        for (std::size_t row = 0; row < rows(); ++row) {
            for (std::size_t column = 0; column < columns(); ++column) {
                visit(row * columns() + column, (x_edges[column] + x_edges[column + 1]) / 2,
                      (y_edges[row] + y_edges[row + 1]) / 2);
            }
        }
    }
};

/// The height in the first DEM that has one there, or NaN.
double height_at(std::span<const Dem> dems, double x, double y);

/// Makes overlapping DEMs cover each point once, so that their effects add up. Earlier ones
/// prevail: later ones fill their gaps, and are cut along their borders. None may have densities
/// yet.
void nest(std::span<Dem> dems);

/// Throws InputError unless the sizes agree, and the numbers are within the limits of prism.hpp.
void check(const Dem& dem);

} // namespace telar::gravity
