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

    Blas() { check(TELAR_FIND(library, cublasCreate_v2)(&handle)); }
    ~Blas() { TELAR_FIND(library, cublasDestroy_v2)(handle); }
};

} // namespace

template <class T>
void gemm(CardLoops& loops, const Gemm<T>& product) {
    Blas& blas = loops.gpu.resource<Blas>();
    check(TELAR_FIND(blas.library, cublasSetStream_v2)(blas.handle, loops.gpu.stream));
    // cuBLAS sees the transposes, so it forms Cᵀ = Bᵀ·A.
    constexpr bool split = sizeof(T) == 4;
    constexpr int parts = split ? 4 : 1;
    const int m = parts * product.columns;
    const int n = parts * product.rows;
    const cudaDataType factors = split ? CUDA_R_16BF : CUDA_C_64F;
    const simd::Complex<T> one{1, 0};
    const simd::Complex<T> kept{T(product.add ? 1 : 0), 0};
    // The header overloads this name.
    using Multiply = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                    int, const void*, const void*, cudaDataType, int, const void*,
                                    cudaDataType, int, const void*, void*, cudaDataType, int,
                                    cublasComputeType_t, cublasGemmAlgo_t);
    check(blas.library.template find<Multiply>("cublasGemmEx")(
        blas.handle, CUBLAS_OP_N, CUBLAS_OP_T, m, n, product.inner, &one, product.b, factors, m,
        product.a, factors, n, &kept, product.c, split ? CUDA_R_32F : CUDA_C_64F, m,
        split ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F, CUBLAS_GEMM_DEFAULT));
}

template void gemm(CardLoops&, const Gemm<float>&);
template void gemm(CardLoops&, const Gemm<double>&);

} // namespace telar
