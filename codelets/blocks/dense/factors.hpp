#pragma once

// The steps of Cholesky's and Householder's factorisations, by LAPACK and cuSOLVER. A triangle is
// the lower one of a square tile.

#include <telar/runtime/codelet.hpp>

namespace telar::dense {

/// Overwrites a triangle of G with L, where L·Lᵀ = G. If G is not positive definite, the diagonal
/// is NaN from the first pivot that fails.
struct FactorTile {
    static constexpr auto name = "potrf";
    static double cost(InOut<double> tile) {
        return static_cast<double>(tile.size() * tile.rows) / 3;
    }
    static void cpu(InOut<double> tile);
    static void cuda(Gpu& gpu, InOut<double> tile);
};

/// B ← B·L⁻ᵀ.
struct SolveTile {
    static constexpr auto name = "trsm";
    static double cost(InOut<double> tile, In<double>) {
        return static_cast<double>(tile.size() * tile.columns);
    }
    static void cpu(InOut<double> tile, In<double> triangle);
    static void cuda(Gpu& gpu, InOut<double> tile, In<double> triangle);
};

/// Changes L so that L·Lᵀ grows by B·Bᵀ, by reflections. B is spoilt. Above its diagonal, the tile
/// of L holds zeros and keeps them.
struct Absorb {
    static constexpr auto name = "tsqr";
    static double cost(InOut<double>, InOut<double> more) {
        return static_cast<double>(2 * more.size() * more.rows);
    }
    static void cpu(InOut<double> triangle, InOut<double> more);
    static void cuda(Gpu& gpu, InOut<double> triangle, InOut<double> more);
};

} // namespace telar::dense
