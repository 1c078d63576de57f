#pragma once

#include <telar/runtime/portable.hpp>

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>

namespace telar {

/// The indices from `begin` up to, and without, `end`.
struct Range {
    std::size_t begin = 0;
    std::size_t end = 0;

    TELAR_PORTABLE constexpr std::size_t size() const { return end - begin; }
    bool operator==(const Range&) const = default;
};

enum class Mode { read, write, update, sum, scratch };

/// What a codelet's body sees of a tile: its elements, row after row, in the worker's memory.
template <class T, Mode Access>
struct View {
    T* data = nullptr;
    std::size_t rows = 0;
    std::size_t columns = 1;

    TELAR_PORTABLE std::size_t size() const { return rows * columns; }
    TELAR_PORTABLE T* begin() const { return data; }
    TELAR_PORTABLE T* end() const { return data + size(); }
    TELAR_PORTABLE T& operator[](std::size_t index) const { return data[index]; }
    TELAR_PORTABLE T& operator()(std::size_t row, std::size_t column) const {
        return data[row * columns + column];
    }
};

/// Read only.
template <class T>
using In = View<const T, Mode::read>;

/// Written whole; what it held before is lost.
template <class T>
using Out = View<T, Mode::write>;

/// Read and written, in program order.
template <class T>
using InOut = View<T, Mode::update>;

/// Added to. Such tasks run one at a time in any order, or in program order when reproducible.
template <class T>
using Sum = View<T, Mode::sum>;

/// The worker's own memory, undefined on entry. Its argument is the number of elements.
template <class T>
using Scratch = View<T, Mode::scratch>;

inline constexpr std::size_t most_tiles_across = 128;

/// Which tiles of an array a task reads.
using TileSet = std::bitset<most_tiles_across>;

/// Read only: an array that is cut into tiles of `tile_rows` rows, of which the task has some or
/// all.
template <class T>
struct Across {
    std::array<const T*, most_tiles_across> tiles{}; ///< Null where the task does not have one.
    TileSet present;
    std::size_t rows = 0;
    std::size_t columns = 1;
    std::uint32_t tile_rows = 1;

    TELAR_PORTABLE std::size_t size() const { return rows * columns; }
    /// A row, counted over the whole array.
    TELAR_PORTABLE const T* row(std::uint32_t index) const {
        const std::uint32_t tile = index < tile_rows ? 0 : index / tile_rows;
        return tiles[tile] + (index - tile * tile_rows) * columns;
    }
};

} // namespace telar
