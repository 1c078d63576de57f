#pragma once

// For every target, the sum of a pair function over all sources. A pair function is a plain struct:
//
//   name, outputs          its name, and the number of values that it sums for each target
//   Source, Target         a Target is a std::array<double, N>
//   Prepared               a source in the form that the inner loop wants
//   flops                  a member: the mean cost of one pair
//   prepare(source, prepared)
//   add(prepared, count, target, sum)
//                          adds up to 32 prepared sources to a pack of neighbouring targets;
//                          `target` and `sum` are std::arrays of simd::Pack, one for each
//                          coordinate or output
//
// Both functions are TELAR_PORTABLE. One .cpp file instantiates `cpu` from all_pairs_cpu.hpp, and
// one .cu file includes all_pairs.cuh and lists the codelet in a GpuBodies.

#include <telar/runtime/gpu.hpp>
#include <telar/runtime/pieces.hpp>

namespace telar {

/// The shape of the CUDA launch.
struct Launch {
    int threads = 128; ///< In a block: a multiple of 32, up to `most_threads`.
    int blocks = 0;    ///< About so many in all; 0 means enough to fill the card many times.

    static constexpr int most_threads = 256;
};

template <class Pair>
struct AllPairs {
    using Targets = In<typename Pair::Target>;
    using Sources = In<typename Pair::Source>;

    static constexpr auto name = Pair::name;
    static double cost(Piece piece, Sum<double>, Targets, Sources, Pair pair, Launch) {
        return piece.area() * pair.flops;
    }
    static void cpu(Piece piece, Sum<double> sums, Targets targets, Sources sources, Pair pair,
                    Launch launch);
    static void cuda(Gpu& gpu, Piece piece, Sum<double> sums, Targets targets, Sources sources,
                     Pair pair, Launch launch);
};

} // namespace telar
