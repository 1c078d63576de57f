#include "codelets.hpp"

namespace telar::test {

__global__ void mark(Piece piece, Sum<double> rows) {
    for (std::size_t row = threadIdx.x; row < rows.rows; row += blockDim.x) {
        rows(row, 1) += static_cast<double>(piece.columns.size());
    }
}

void Dawdle::cuda(Gpu& gpu, Piece piece, Sum<double> rows) {
    mark<<<1, 128, 0, gpu.stream>>>(piece, rows);
}

const GpuBodies<Fold, Pick, Deposit, ThroughScratch, Visit, Fail, Dawdle> bodies;

} // namespace telar::test
