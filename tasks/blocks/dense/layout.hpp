#pragma once

#include <telar/codelets/blocks/dense/number.hpp>
#include <telar/tasks/blocks/grain.hpp>
#include <telar/tuning/knobs.hpp>

namespace telar::dense {

/// How a matrix is cut into tiles, and who works on them.
struct Layout {
    std::size_t rows = 0, columns = 0;
    std::size_t tile_rows = 1, tile_columns = 1;
    /// With one, the tiles are square, and those above the diagonal do not exist.
    Symmetry symmetry = Symmetry::none;
    /// With more than 1, a single tile holds a stack of square matrices.
    std::size_t depth = 1;
    /// Tiles are dealt to a grid of so many ranks, cyclically both ways.
    int grid_rows = 1, grid_columns = 1, first_rank = 0;
    Where where = Where::cpu;
    /// The columns of tiles that a product completes before it goes on, so that a card that cannot
    /// hold the matrices keeps those. 0 is all.
    std::size_t resident_columns = 0;

    std::size_t down() const { return divide_up(rows, tile_rows); }
    std::size_t across() const { return divide_up(columns, tile_columns); }
    Range row_range(std::size_t i) const {
        return {i * tile_rows, std::min(rows, (i + 1) * tile_rows)};
    }
    Range column_range(std::size_t j) const {
        return {j * tile_columns, std::min(columns, (j + 1) * tile_columns)};
    }
    bool has(std::size_t i, std::size_t j) const { return symmetry == Symmetry::none || j <= i; }
    int owner(std::size_t i, std::size_t j) const {
        return first_rank + static_cast<int>(i % grid_rows * grid_columns + j % grid_columns);
    }
    /// "whole", "2 panels" or "4 × 4 tiles".
    std::string describe() const;

    /// Calls `step(i, j)` for each tile.
    template <class Step>
    void each(Step step) const {
        for (std::size_t j = 0; j < across(); ++j) {
            for (std::size_t i = symmetry == Symmetry::none ? 0 : j; i < down(); ++i) {
                step(i, j);
            }
        }
    }

    bool operator==(const Layout&) const = default;
};

/// Products of square matrices.
struct Workload {
    std::size_t size = 0;
    Symmetry symmetry = Symmetry::none;
    bool complex = false;
    std::size_t matrices = 3; ///< Those that live at once.

    double matrix_bytes() const;
    double product_flops() const;
};

/// The knobs are `layout`, which is tiles or panels, and `tile`, their side or width. Throws
/// InputError if the matrices do not fit in the hosts' memory.
Layout choose_layout(const Grain& grain, const Workload& work, const tuning::Settings& fixed = {});

/// The time of one product.
double product_seconds(const Grain& grain, const Workload& work, const Layout& layout);

} // namespace telar::dense
