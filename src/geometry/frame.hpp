#pragma once

// Even grids of cells, and the ends through which their values stream, row after row.

#include <telar/runtime/view.hpp>

#include <cstring>
#include <functional>

namespace telar {

/// The cells of one axis. A value belongs to the centre of its cell.
struct Ruler {
    std::size_t cells = 0;
    double edge = 0; ///< Where the first cell begins.
    double step = 1; ///< Negative for rows that run from the north.

    TELAR_PORTABLE double centre(double index) const { return edge + (index + 0.5) * step; }
    double operator[](std::size_t index) const { return centre(static_cast<double>(index)); }
};

struct Frame {
    Ruler x, y;

    std::size_t cells() const { return x.cells * y.cells; }
};

/// Doubles if they are `wide`, and otherwise floats. NaN is no data.
struct Cells {
    const void* data = nullptr;
    bool wide = true;

    TELAR_PORTABLE double operator[](std::size_t at) const {
        return wide ? static_cast<const double*>(data)[at] : static_cast<const float*>(data)[at];
    }
    TELAR_PORTABLE std::size_t cell_bytes() const { return wide ? sizeof(double) : sizeof(float); }
    TELAR_PORTABLE Cells from(std::size_t at) const {
        return {static_cast<const std::byte*>(data) + at * cell_bytes(), wide};
    }
};

/// A grid whose values are read when they are needed.
class GridSource {
public:
    virtual ~GridSource() = default;
    /// Writes whole rows as doubles, or as floats if the grid is not wide and they are not asked to
    /// be. Several threads may call it at once.
    virtual void read(Range rows, void* cells, bool wide) const = 0;

    Frame frame;
    /// Says whether floats would lose digits. Its data is null unless the grid is in memory.
    Cells whole;
};

/// The caller's array, which must outlive it.
class GridInMemory final : public GridSource {
public:
    GridInMemory(const Frame& place, Cells cells) {
        frame = place;
        whole = cells;
    }

    void read(Range rows, void* cells, bool wide) const override {
        const Cells part = whole.from(rows.begin * frame.x.cells);
        const std::size_t count = rows.size() * frame.x.cells;
        if (wide == whole.wide) {
            std::memcpy(cells, part.data, count * part.cell_bytes());
        }
        for (std::size_t at = 0; at < count && wide != whole.wide; ++at) {
            static_cast<double*>(cells)[at] = part[at];
        }
    }
};

/// Takes whole rows of one of the maps on a grid.
using GridSink = std::function<void(std::size_t layer, Range rows, Cells cells)>;

} // namespace telar
