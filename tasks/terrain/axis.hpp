#pragma once

#include <telar/codelets/terrain/strips.hpp>
#include <telar/tasks/blocks/replicated.hpp>
#include <telar/tasks/terrain/basis.hpp>

namespace telar::terrain {

/// A row of a basis's polynomials, or of their derivatives, for each cell of a window.
Buffer<double> tabulate(const Crew& crew, const Basis& basis, std::size_t terms, const Ruler& ruler,
                        Range window, bool derivative = false);

/// Such a table in the form of strips.hpp, to within rounding.
struct Axis {
    /// A block ends at each multiple of `length`, counted from the cell `origin`.
    Axis(Runtime& runtime, std::span<const double> table, Range window, std::size_t length,
         std::size_t origin);

    std::size_t terms;
    std::vector<Block> blocks;
    Replicated<double> tables;
};

/// The length of the blocks in x. At a high degree, only short ones keep Q in the first cache.
inline std::size_t block_length(Range window, std::size_t degree) {
    return std::max<std::size_t>(degree < 128 ? 192 : 128,
                                 simd::padded(divide_up(window.size(), Blocks::most)));
}

/// Those of a strip whose first row is `top`.
Blocks blocks_of(const Axis& x, const Axis& y, const Block& row_block, std::size_t top);

} // namespace telar::terrain
