#pragma once

#include <telar/codelets/blocks/dense/tiles.hpp>
#include <telar/tasks/blocks/dense/layout.hpp>

namespace telar::dense {

/// A handle to a matrix of double or Complex entries, in tiles that hold their rows in turn.
template <class T>
class Matrix {
public:
    /// Its entries are undefined.
    Matrix(Runtime& runtime, const Layout& layout) : layout_(layout) {
        tiles_.reserve(layout.down() * layout.across());
        for (std::size_t i = 0; i < layout.down(); ++i) {
            for (std::size_t j = 0; j < layout.across(); ++j) {
                tiles_.emplace_back(runtime, layout.depth * layout.row_range(i).size(),
                                    layout.column_range(j).size(), layout.owner(i, j));
            }
        }
    }

    const Layout& layout() const { return layout_; }
    const Tile<T>& tile(std::size_t i, std::size_t j) const {
        return tiles_[i * layout_.across() + j];
    }
    Place place(std::size_t i, std::size_t j) const {
        return {layout_.row_range(i).begin, layout_.column_range(j).begin, layout_.rows};
    }
    Hints hints(int priority = 0) const { return {priority, layout_.where}; }

    /// Sets each entry to `value(row, column)`, which several threads call at once. A rank makes
    /// only its own. The rows of a stack are counted through all its matrices.
    template <class Value>
    void generate(Runtime& runtime, Value value) const {
        in_turn(
            runtime, [](const Tile<T>& tile) { return tile.write(); },
            [&](T* line, std::size_t row, Range columns) {
                for (std::size_t column = columns.begin; column < columns.end; ++column) {
                    *line++ = value(row, column);
                }
            });
    }

    /// Copies the whole matrix, row after row, on every rank or on one.
    void store(Runtime& runtime, std::span<T> all, int rank = detail::every_rank) const {
        const std::size_t size = layout_.columns;
        in_turn(
            runtime, [&](const Tile<T>& tile) { return tile.read(rank); },
            [&](const T* line, std::size_t row, Range columns) {
                std::copy_n(line, columns.size(), &all[row * size + columns.begin]);
            });
        if (layout_.symmetry == Symmetry::none ||
            (rank != detail::every_rank && rank != runtime.rank())) {
            return;
        }
        Crew(runtime).share(size, 16, [&](Range rows) {
            for (std::size_t column = layout_.column_range(rows.begin / layout_.tile_rows).end;
                 column < size; ++column) {
                for (std::size_t row = rows.begin; row < std::min(rows.end, column); ++row) {
                    all[row * size + column] = mirrored(all[column * size + row], layout_.symmetry);
                }
            }
        });
    }

private:
    /// Holds a tile at a time on the host, and shares its rows between the cores.
    template <class Open, class Step>
    void in_turn(Runtime& runtime, Open open, Step step) const {
        layout_.each([&](std::size_t i, std::size_t j) {
            {
                const auto host = open(tile(i, j));
                Crew(runtime).share(host.rows, divide_up(1 << 14, host.columns), [&](Range rows) {
                    for (std::size_t row = rows.begin; row < rows.end; ++row) {
                        step(&host(row, 0), layout_.row_range(i).begin + row,
                             layout_.column_range(j));
                    }
                });
            }
            tile(i, j).flush();
        });
    }

    Layout layout_;
    std::vector<Tile<T>> tiles_;
};

} // namespace telar::dense
