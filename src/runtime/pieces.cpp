#include <telar/runtime/pieces.hpp>

#include <algorithm>
#include <cmath>

namespace telar {
namespace {

/// Cuts `whole` into pieces, asking `next_area(area left)` for the size of each.
template <class NextArea>
std::vector<Piece> cut(const Grid& grid, Piece whole, NextArea next_area) {
    std::vector<Piece> pieces;
    std::vector<Piece> uncut;
    if (whole.area() > 0) {
        uncut.push_back(whole);
    }
    for (double left = whole.area(); !uncut.empty(); left -= pieces.back().area()) {
        const double area = next_area(left);
        Piece piece = uncut.back();
        uncut.pop_back();
        const auto trim = [&](Range Piece::* axis, Range Piece::* other, std::size_t grain) {
            const double grains = area / static_cast<double>((piece.*other).size() * grain);
            const double size = std::max(1.0, std::ceil(grains)) * static_cast<double>(grain);
            if (size < static_cast<double>((piece.*axis).size())) {
                uncut.push_back(piece);
                (uncut.back().*axis).begin += static_cast<std::size_t>(size);
                (piece.*axis).end = (uncut.back().*axis).begin;
            }
        };
        trim(&Piece::rows, &Piece::columns, grid.band);
        trim(&Piece::columns, &Piece::rows, grid.column_grain);
        if (piece.area() > 2 * area) {
            trim(&Piece::rows, &Piece::columns, grid.row_grain);
        }
        pieces.push_back(piece);
    }
    return pieces;
}

} // namespace

std::vector<Piece> taper(const Grid& grid, Piece whole, int cores, double smallest_area) {
    if (cores == 1) {
        return deal(grid, whole, 1);
    }
    // A piece may cost four times its forecast before it delays the end.
    const double smallest = std::max(smallest_area, whole.area() / (256.0 * cores));
    return cut(grid, whole, [&](double left) { return std::max(smallest, left / (4.0 * cores)); });
}

std::vector<Piece> deal(const Grid& grid, Piece whole, int count) {
    return cut(grid, whole, [&](double) { return whole.area() / count; });
}

std::pair<Piece, Piece> divide(const Grid& grid, Piece whole, double fraction) {
    const auto grains = [&](Axis axis) {
        return axis == Axis::rows ? divide_up(whole.rows.size(), grid.row_grain)
                                  : divide_up(whole.columns.size(), grid.column_grain);
    };
    const Axis other = grid.between == Axis::rows ? Axis::columns : Axis::rows;
    const bool too_short = static_cast<double>(grains(grid.between)) * fraction < 4 &&
                           grains(other) > grains(grid.between);
    const Axis axis = too_short ? other : grid.between;
    const auto kept =
        static_cast<std::size_t>(std::round(static_cast<double>(grains(axis)) * (1 - fraction)));

    Range Piece::* range = axis == Axis::rows ? &Piece::rows : &Piece::columns;
    const std::size_t grain = axis == Axis::rows ? grid.row_grain : grid.column_grain;
    Piece first = whole;
    Piece second = whole;
    (first.*range).end = (second.*range).begin =
        std::min((whole.*range).begin + kept * grain, (whole.*range).end);
    return {first, second};
}

} // namespace telar
