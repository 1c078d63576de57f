#pragma once

// A grid in square patches. A patch is stored with the ring of cells around it. Its own outermost
// cells are its rim, and the rims of all patches are the seam: all that one learns of another.

#include <telar/codelets/blocks/frontier.hpp>

#include <limits>

namespace telar::river {

/// Direction k has the code 2^k, as ESRI has it: east first, and then clockwise.
inline constexpr int outlet = 0, no_direction = 255;

TELAR_PORTABLE constexpr int row_step(int direction) {
    return (0x00012221 >> 4 * direction & 3) - 1;
}
TELAR_PORTABLE constexpr int column_step(int direction) {
    return row_step((direction + 2) % 8);
}
TELAR_PORTABLE constexpr int opposite(int direction) {
    return direction ^ 4;
}

/// No data lies below all land, so that whatever is beside it drains.
template <class T>
inline constexpr T no_height = -std::numeric_limits<T>::infinity();

inline constexpr std::int64_t no_amount = std::numeric_limits<std::int64_t>::min();

/// The cells of one row, in metres.
struct Metric {
    double across, down, diagonal, area;

    TELAR_PORTABLE double length(int direction) const {
        const double straight = direction % 4 == 0 ? across : down;
        return direction % 2 == 1 ? diagonal : straight;
    }
};

struct Place {
    int row, column;
};

/// A cell that the user has named.
struct Stop {
    std::uint32_t at; ///< In its patch.
    std::uint32_t number;
};

struct Tiling {
    int rows = 0, columns = 0;
    int side = 1;

    TELAR_PORTABLE int across() const { return (columns + side - 1) / side; }
    TELAR_PORTABLE int down() const { return (rows + side - 1) / side; }
    TELAR_PORTABLE std::size_t patches() const { return std::size_t{1} * across() * down(); }
    TELAR_PORTABLE int patch_of(Place place) const {
        return place.row / side * across() + place.column / side;
    }

    // Of the largest patch.
    TELAR_PORTABLE int width() const { return columns < side ? columns : side; }
    TELAR_PORTABLE int height() const { return rows < side ? rows : side; }
    /// A rim has places for its top, bottom, left and right. Not all are used.
    TELAR_PORTABLE int slots() const { return 2 * (width() + height()); }

    /// Node 0 of the seam stands for all that is off the grid, and the rims follow it.
    TELAR_PORTABLE std::size_t nodes() const { return 1 + patches() * slots(); }
};

struct Patch {
    Patch() = default;
    TELAR_PORTABLE Patch(const Tiling& tiling, int index)
        : tiling(tiling), index(index), top(index / tiling.across() * tiling.side),
          left(index % tiling.across() * tiling.side),
          rows(tiling.rows - top < tiling.side ? tiling.rows - top : tiling.side),
          columns(tiling.columns - left < tiling.side ? tiling.columns - left : tiling.side),
          stride(columns + 2) {}

    /// The cells with the ring.
    TELAR_PORTABLE std::uint32_t size() const { return (rows + 2) * stride; }
    /// With room for a vector that begins in the last row.
    TELAR_PORTABLE std::uint32_t room() const { return size() + 32; }

    /// Rows and columns count from the patch's own first; the ring's are −1.
    TELAR_PORTABLE int at(int row, int column) const { return (row + 1) * stride + column + 1; }
    TELAR_PORTABLE int at(Place place) const { return at(place.row, place.column); }
    TELAR_PORTABLE Place place(int at) const { return {at / stride - 1, at % stride - 1}; }
    TELAR_PORTABLE int offset(int direction) const {
        return row_step(direction) * stride + column_step(direction);
    }
    std::array<int, 8> offsets() const {
        std::array<int, 8> all{};
        std::ranges::generate(all, [&, direction = 0]() mutable { return offset(direction++); });
        return all;
    }
    TELAR_PORTABLE bool holds(Place place) const {
        return place.row >= 0 && place.row < rows && place.column >= 0 && place.column < columns;
    }
    /// Counted over the whole grid.
    TELAR_PORTABLE std::uint64_t cell(int row, int column) const {
        return std::uint64_t{1} * (top + row) * tiling.columns + left + column;
    }

    TELAR_PORTABLE int ring_size() const { return 2 * (stride + rows); }
    TELAR_PORTABLE Place ring(int number) const {
        if (number < 2 * stride) {
            return {number < stride ? -1 : rows, number % stride - 1};
        }
        return {number / 2 - stride, number % 2 == 0 ? -1 : columns};
    }

    /// Where the cell of a slot is stored, or 0 if the slot is not used.
    TELAR_PORTABLE int rim(int slot) const {
        const int width = tiling.width();
        const int rest = slot - 2 * width;
        const Place place = rest < 0 ? Place{slot < width ? 0 : rows - 1, slot % width}
                                     : Place{rest / 2, rest % 2 == 0 ? 0 : columns - 1};
        return holds(place) && slot_of(place) == slot ? at(place) : 0;
    }
    TELAR_PORTABLE int slot_of(Place place) const {
        if (place.row == 0 || place.row == rows - 1) {
            return place.column + (place.row == 0 ? 0 : tiling.width());
        }
        return 2 * (tiling.width() + place.row) + (place.column == 0 ? 0 : 1);
    }

    TELAR_PORTABLE std::uint32_t node(int slot) const {
        return 1 + std::uint32_t{1} * index * tiling.slots() + slot;
    }
    /// Of a cell of the ring.
    TELAR_PORTABLE std::uint32_t node(Place place) const {
        const Place whole{top + place.row, left + place.column};
        if (whole.row < 0 || whole.row >= tiling.rows || whole.column < 0 ||
            whole.column >= tiling.columns) {
            return 0;
        }
        const Patch other(tiling, tiling.patch_of(whole));
        return other.node(other.slot_of({whole.row - other.top, whole.column - other.left}));
    }

    Tiling tiling;
    int index = 0, top = 0, left = 0, rows = 0, columns = 0, stride = 0;
};

/// A core's vectors run over the end of a row, into the ring and into cells that are written later.
/// So a loop of them is followed by this.
template <class Loops, class T>
void set_ring(Loops& loops, const Patch& patch, T* plane, T value) {
    loops.each(patch.ring_size(),
               [=] TELAR_STEP(int number) { plane[patch.at(patch.ring(number))] = value; });
}

template <class V>
std::size_t lanes_of(const Patch& patch) {
    return divide_up(patch.columns, simd::width<V>) * simd::width<V>;
}

/// Copies what one patch has to say into the array of all.
template <class T>
struct Stitch {
    static constexpr auto name = "stitch";
    static double cost(InOut<T>, In<T> part, std::size_t) {
        return static_cast<double>(part.size());
    }
    template <class Loops>
    static void run(Loops& loops, InOut<T> whole, In<T> part, std::size_t first) {
        loops.each(part.size(),
                   [=] TELAR_STEP(std::size_t index) { whole[first + index] = part[index]; });
    }
};

} // namespace telar::river
