#pragma once

#include <telar/runtime/view.hpp>

#include <vector>

namespace telar {

/// A rectangle of work. Each row has its own row of the result, summed over the columns.
struct Piece {
    Range rows;
    Range columns;

    double area() const {
        return static_cast<double>(rows.size()) * static_cast<double>(columns.size());
    }
};

enum class Axis { rows, columns };

/// Work of rows × columns items, and how it likes to be cut.
struct Grid {
    std::size_t rows = 0;
    std::size_t columns = 1;
    std::size_t row_grain = 1; ///< Cuts fall on multiples of the grains.
    std::size_t column_grain = 1;
    std::size_t band = 4096; ///< The rows that a core works on at once; a multiple of the grain.
    Axis between =
        Axis::rows; ///< The axis that is shared out between devices, where it is long enough.
};

/// Cuts `whole` into pieces for cores. The first are large and the last small, down to
/// `smallest_area`, so that the cores end together whatever each piece turns out to cost.
std::vector<Piece> taper(const Grid& grid, Piece whole, int cores, double smallest_area);

/// Cuts `whole` into about `count` pieces of like area for cores.
std::vector<Piece> deal(const Grid& grid, Piece whole, int count);

/// Cuts `whole` across the axis between devices into two: the second has about `fraction` of it.
std::pair<Piece, Piece> divide(const Grid& grid, Piece whole, double fraction);

} // namespace telar
