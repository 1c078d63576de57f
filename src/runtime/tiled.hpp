#pragma once

#include <telar/runtime/tile.hpp>

#include <vector>

namespace telar {

/// A run of ranks. None means all.
struct Owners {
    int first = 0;
    int count = 0;
};

/// An array cut into tiles of whole rows. Each rank owns a run of neighbouring tiles.
template <class T>
class Tiled {
public:
    Tiled(Runtime& runtime, std::size_t rows, std::size_t tile_rows, std::size_t columns = 1,
          Owners owners = {})
        : rows_(rows), tile_rows_(tile_rows), columns_(columns), owners_(owners) {
        if (tile_rows == 0) {
            throw InputError("a tile needs at least one row");
        }
        const std::size_t count = divide_up(rows, tile_rows);
        const int ranks = owners.count > 0 ? owners.count : runtime.ranks();
        tiles_.reserve(count);
        for (std::size_t index = 0; index < count; ++index) {
            tiles_.emplace_back(runtime, range(index).size(), columns,
                                owners.first + static_cast<int>(index * ranks / count));
        }
    }

    /// The caller's array, for tasks to read. It must stay as it is while any of the tiles lives.
    /// One rank reads it in place, and then a tile's end waits for its tasks. Several ranks copy
    /// their own tiles, because a rank that fails cannot wait for the others.
    static Tiled borrow(Runtime& runtime, std::span<const T> array, std::size_t tile_rows) {
        Tiled tiled(runtime, array.size(), tile_rows);
        if (runtime.ranks() > 1) {
            tiled.generate([&](std::size_t index) { return array[index]; });
        }
        for (std::size_t index = 0; index < tiled.tiles() && runtime.ranks() == 1; ++index) {
            detail::lend(tiled[index].storage(), &array[index * tile_rows]);
        }
        return tiled;
    }

    /// A new, undefined array with the same rows on the same ranks, and these or other columns.
    Tiled like(Runtime& runtime, std::size_t columns = 0) const {
        return {runtime, rows_, tile_rows_, columns == 0 ? columns_ : columns, owners_};
    }

    std::size_t rows() const { return rows_; }
    std::size_t tile_rows() const { return tile_rows_; }
    std::size_t columns() const { return columns_; }
    std::size_t tiles() const { return tiles_.size(); }
    const Tile<T>& operator[](std::size_t index) const { return tiles_[index]; }
    auto begin() const { return tiles_.begin(); }
    auto end() const { return tiles_.end(); }

    /// The tile that holds a row.
    std::size_t tile_of(std::size_t row) const { return row / tile_rows_; }
    /// For an `Across` that reads only these tiles.
    Some<T> only(TileSet present) const { return {tiles_, present}; }

    /// The rows of the whole array that a tile holds.
    Range range(std::size_t index) const {
        return {index * tile_rows_, std::min(rows_, (index + 1) * tile_rows_)};
    }

    /// Sets element i, counted over the whole array, to `value(i)`. A rank computes only its own.
    template <class Value>
    void generate(Value value) const {
        for (std::size_t index = 0; index < tiles(); ++index) {
            std::size_t element = range(index).begin * columns_;
            for (T& target : tiles_[index].write()) {
                target = value(element++);
            }
        }
    }

    /// The whole array, on every rank.
    std::vector<T> gather() const {
        std::vector<T> all;
        all.reserve(rows_ * columns_);
        for (const Tile<T>& tile : tiles_) {
            {
                const auto host = tile.read();
                all.insert(all.end(), host.begin(), host.end());
            }
            tile.flush();
        }
        return all;
    }

private:
    std::size_t rows_;
    std::size_t tile_rows_;
    std::size_t columns_;
    Owners owners_;
    std::vector<Tile<T>> tiles_;
};

} // namespace telar
