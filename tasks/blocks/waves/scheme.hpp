#pragma once

#include <telar/tasks/blocks/waves/basis.hpp>

namespace telar::waves {

/// How a tree's far field is computed. One level gives the single-level method, or FMM-FFT.
struct Scheme {
    enum class Top {
        none, ///< Nothing is translated on any level: the user ascends or descends.
        direct,
        fft,     ///< Keeps the transform of T.
        lean_fft ///< Transforms T on every use.
    };

    std::size_t top = 0; ///< The coarsest level in use. There all cells that do not touch are far.
    Top translation = Top::direct;
    std::vector<Basis> bases{}; ///< From that level down. None means no far field.
    double accuracy = 1e-3;
    std::size_t sides = 1; ///< The most right-hand sides at once.
};

/// The cells along each axis of the box that holds a level's.
inline Offset extent(const Buffer<Cell>& cells) {
    Offset size{1, 1, 1};
    for (const Cell& cell : cells) {
        size = {std::max(size[0], cell.at[0] + 1), std::max(size[1], cell.at[1] + 1),
                std::max(size[2], cell.at[2] + 1)};
    }
    return size;
}

} // namespace telar::waves
