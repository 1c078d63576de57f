// LAPACK sees the transposes, whose triangles are the upper ones.

#include <telar/codelets/blocks/dense/factors.hpp>
#include <telar/codelets/blocks/dense/openblas.hpp>

#include <cblas.h>

namespace telar::dense {

void FactorTile::cpu(InOut<double> tile) {
    static const auto potrf =
        openblas().find<void(const char*, const int*, double*, const int*, int*)>("dpotrf_");
    const auto size = static_cast<int>(tile.rows);
    int failed = 0;
    potrf("U", &size, tile.data, &size, &failed);
    for (int row = failed - 1; failed > 0 && row < size; ++row) {
        tile(row, row) = NAN;
    }
}

void SolveTile::cpu(InOut<double> tile, In<double> triangle) {
    static const auto trsm = TELAR_FIND(openblas(), cblas_dtrsm);
    const auto size = static_cast<int>(tile.columns);
    trsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit,
         static_cast<int>(tile.rows), size, 1, triangle.data, size, tile.data, size);
}

void Absorb::cpu(InOut<double> triangle, InOut<double> more) {
    using Size = const int*;
    static const auto tpqrt = openblas()
                                  .find<void(Size, Size, Size, Size, double*, Size, double*, Size,
                                             double*, Size, double*, int*)>("dtpqrt_");
    const auto length = static_cast<int>(more.columns);
    const auto size = static_cast<int>(triangle.rows);
    const int panel = std::min(size, size > 128 ? 32 : 8);
    const int none = 0;
    int failed = 0;
    auto* work = CoreLoops::workspace<double>(2 * triangle.rows * panel);
    tpqrt(&length, &size, &none, &panel, triangle.data, &size, more.data, &length, work, &panel,
          work + triangle.rows * panel, &failed);
}

} // namespace telar::dense
