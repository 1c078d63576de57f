#include <telar/codelets/blocks/dense/cublas.cuh>
#include <telar/codelets/blocks/gemm.hpp>

namespace telar {

template <class T>
void gemm(CardLoops& loops, const Gemm<T>& product) {
    const Cublas& blas = Cublas::of(loops.gpu);
    // cuBLAS sees the transposes, so it forms Cᵀ = Bᵀ·A.
    constexpr bool split = sizeof(T) == 4;
    constexpr int parts = split ? 4 : 1;
    const int m = parts * static_cast<int>(product.columns);
    const int n = parts * static_cast<int>(product.rows);
    const cudaDataType factors = split ? CUDA_R_16BF : CUDA_C_64F;
    const simd::Complex<T> one{1, 0};
    const simd::Complex<T> kept{T(product.add ? 1 : 0), 0};
    Cublas::check(blas.gemm(blas.handle, CUBLAS_OP_N, CUBLAS_OP_T, m, n,
                            static_cast<int>(product.inner), &one, product.b, factors, m, product.a,
                            factors, n, &kept, product.c, split ? CUDA_R_32F : CUDA_C_64F, m,
                            split ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F, CUBLAS_GEMM_DEFAULT));
}

template void gemm(CardLoops&, const Gemm<float>&);
template void gemm(CardLoops&, const Gemm<double>&);

} // namespace telar
