#pragma once

#include <telar/tasks/acoustics/radiation.hpp>

namespace telar::acoustics {

/// The thesis's five ways to sum the field directly.
enum class Direct {
    bmvp,         ///< One right-hand side at a time.
    mmvp,         ///< Each entry serves four.
    small_blocks, ///< Cached blocks and GEMM, on the cores.
    big_blocks,   ///< Large blocks and GEMM.
    heterogeneous ///< The best of those for so many sides, shared between the cores and the GPUs.
};

/// Of one pair, in the engine's flops.
double direct_flops(Direct method, std::size_t sides, bool single);

/// The field Dp − Sq: a row for each receiver, with the two parts of each right-hand side. `plain`
/// says that the densities are pressures and the receivers have no slant, which is quicker.
template <class T>
Tiled<double> direct_field(const Panels<T>& panels, const Grain& grain,
                           const Replicated<Receiver<T>>& receivers, const Densities<T>& densities,
                           Direct method, bool plain);

} // namespace telar::acoustics
