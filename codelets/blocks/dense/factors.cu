// The libraries see the transposes, whose triangles are the upper ones.

#include <telar/codelets/blocks/dense/cublas.cuh>
#include <telar/codelets/blocks/dense/factors.hpp>
#include <telar/codelets/blocks/steering.hpp>

#include <cusolverDn.h>

namespace telar::dense {
namespace {

void check(cusolverStatus_t status) {
    if (status != CUSOLVER_STATUS_SUCCESS) {
        throw Error("cuSOLVER failed with code " + std::to_string(status));
    }
}

struct Solver {
    const Library library{"libcusolver.so." + std::to_string(CUSOLVER_VER_MAJOR)};
    cusolverDnHandle_t handle = nullptr;

    Solver() { check(TELAR_FIND(library, cusolverDnCreate)(&handle)); }
    ~Solver() { TELAR_FIND(library, cusolverDnDestroy)(handle); }

    static const Solver& of(Gpu& gpu) {
        const Solver& solver = gpu.resource<Solver>();
        check(TELAR_FIND(solver.library, cusolverDnSetStream)(solver.handle, gpu.stream));
        return solver;
    }
};

const GpuBodies<FactorTile, SolveTile, Absorb> bodies;

} // namespace

void FactorTile::cuda(Gpu& gpu, InOut<double> tile) {
    const auto& [library, handle] = Solver::of(gpu);
    const int size = tile.rows;
    int room = 0;
    check(TELAR_FIND(library, cusolverDnDpotrf_bufferSize)(handle, CUBLAS_FILL_MODE_UPPER, size,
                                                           tile.data, size, &room));
    CardLoops loops{gpu};
    const auto [work, status] = carve<double, int>(loops, room, 1);
    check(TELAR_FIND(library, cusolverDnDpotrf)(handle, CUBLAS_FILL_MODE_UPPER, size, tile.data,
                                                size, work, room, status));
    const int* failed = status;
    loops.each(size, [=] TELAR_STEP(int row) {
        if (*failed > 0 && row + 1 >= *failed) {
            tile(row, row) = NAN;
        }
    });
}

void SolveTile::cuda(Gpu& gpu, InOut<double> tile, In<double> triangle) {
    const Cublas& blas = Cublas::of(gpu);
    const double one = 1;
    Cublas::check(TELAR_FIND(blas.library, cublasDtrsm_v2)(
        blas.handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_T, CUBLAS_DIAG_NON_UNIT,
        tile.columns, tile.rows, &one, triangle.data, tile.columns, tile.data, tile.columns));
}

// cuSOLVER factors no triangle on top of a block, so the two are copied into one matrix.
void Absorb::cuda(Gpu& gpu, InOut<double> triangle, InOut<double> more) {
    const auto& [library, handle] = Solver::of(gpu);
    const std::size_t size = triangle.rows;
    const std::size_t length = size + more.columns;
    int room = 0;
    check(TELAR_FIND(library, cusolverDnDgeqrf_bufferSize)(handle, length, size, nullptr, length,
                                                           &room));
    CardLoops loops{gpu};
    const auto [matrix, scalars, work, status] =
        carve<double, double, double, int>(loops, size * length, size, room, 1);
    double* both = matrix;
    loops.each(size * length, [=] TELAR_STEP(std::size_t index) {
        const std::size_t row = index / length;
        const std::size_t column = index % length;
        both[index] = column < size ? triangle(row, column) : more(row, column - size);
    });
    check(TELAR_FIND(library, cusolverDnDgeqrf)(handle, length, size, both, length, scalars, work,
                                                room, status));
    loops.each(triangle.size(), [=] TELAR_STEP(std::size_t index) {
        const std::size_t row = index / size;
        triangle[index] = index % size <= row ? both[row * length + index % size] : 0;
    });
}

} // namespace telar::dense
