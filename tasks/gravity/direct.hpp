#pragma once

#include <telar/codelets/gravity/prism_pair.hpp>
#include <telar/tasks/blocks/all_pairs.hpp>

namespace telar::gravity {

/// One direct sum, with every choice made.
struct DirectSum {
    FieldSet fields = vertical_gravity; ///< One that `kernel_fields` returns.
    double tolerance = 1e-9;            ///< Of each pair.
    bool mixed = false;                 ///< The far field in single precision.
    Split split = Split::targets;
    Launch launch{};
    double flops = 200; ///< The mean cost of a pair.
};

/// Submits the sum of all prisms at each station, for G = 1, in SI units with z up, as rows of
/// `Sums`. On a prism's surface T still lacks its `boundary_term`. It is fastest when neighbouring
/// stations are close.
Tiled<double> direct_sum(Runtime& runtime, const Tiled<Point>& stations, const Tiled<Prism>& prisms,
                         const DirectSum& sum);

} // namespace telar::gravity
