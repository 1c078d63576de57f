#include <telar/codelets/blocks/gemm.hpp>
#include <telar/runtime/library.hpp>

#include <cublas_v2.h>

namespace telar {
namespace {

void check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) {
        throw Error("cuBLAS failed with code " + std::to_string(status));
    }
}

struct Blas {
    const Library library{"libcublas.so." + std::to_string(CUBLAS_VER_MAJOR)};
    cublasHandle_t handle = nullptr;
    // The header overloads this name.
    using Multiply = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                    int, const void*, const void*, cudaDataType, int, const void*,
                                    cudaDataType, int, const void*, void*, cudaDataType, int,
                                    cublasComputeType_t, cublasGemmAlgo_t);
    Multiply* gemm = library.find<Multiply>("cublasGemmEx");

    Blas() { check(TELAR_FIND(library, cublasCreate_v2)(&handle)); }
    ~Blas() { TELAR_FIND(library, cublasDestroy_v2)(handle); }

    static Blas& of(Gpu& gpu) {
        Blas& blas = gpu.resource<Blas>();
        check(TELAR_FIND(blas.library, cublasSetStream_v2)(blas.handle, gpu.stream));
        return blas;
    }
};

} // namespace

template <class T>
void gemm(CardLoops& loops, const Gemm<T>& product) {
    Blas& blas = Blas::of(loops.gpu);
    // cuBLAS sees the transposes, so it forms Cᵀ = Bᵀ·A.
    constexpr bool split = sizeof(T) == 4;
    constexpr int parts = split ? 4 : 1;
    const int m = parts * product.columns;
    const int n = parts * product.rows;
    const cudaDataType factors = split ? CUDA_R_16BF : CUDA_C_64F;
    const simd::Complex<T> one{1, 0};
    const simd::Complex<T> kept{T(product.add ? 1 : 0), 0};
    check(blas.gemm(blas.handle, CUBLAS_OP_N, CUBLAS_OP_T, m, n, product.inner, &one, product.b,
                    factors, m, product.a, factors, n, &kept, product.c,
                    split ? CUDA_R_32F : CUDA_C_64F, m,
                    split ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F, CUBLAS_GEMM_DEFAULT));
}

template <class T>
void multiply(CardLoops& loops, const Product<T>& product) {
    const auto [a, b, c, rows, columns, inner, adjoint] = product;
    Blas& blas = Blas::of(loops.gpu);
    const cudaDataType type = sizeof(T) == 4 ? CUDA_C_32F : CUDA_C_64F;
    const simd::Complex<T> one{1, 0};
    const simd::Complex<T> zero{0, 0};
    check(blas.gemm(blas.handle, CUBLAS_OP_N, adjoint ? CUBLAS_OP_C : CUBLAS_OP_N, columns, rows,
                    inner, &one, b, type, columns, a, type, adjoint ? rows : inner, &zero, c, type,
                    columns, sizeof(T) == 4 ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F,
                    CUBLAS_GEMM_DEFAULT));
}

template void multiply(CardLoops&, const Product<float>&);
template void multiply(CardLoops&, const Product<double>&);
template void gemm(CardLoops&, const Gemm<float>&);
template void gemm(CardLoops&, const Gemm<double>&);

} // namespace telar
