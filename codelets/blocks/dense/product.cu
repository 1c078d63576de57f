// cuBLAS sees the transposes of matrices that lie row after row, so it forms Cᵀ = Bᵀ·Aᵀ.

#include <telar/codelets/blocks/dense/cublas.cuh>
#include <telar/codelets/blocks/dense/product.hpp>

namespace telar {
namespace {

using dense::is_complex;

cublasOperation_t code(Form form) {
    return std::array{CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C}[static_cast<int>(form)];
}

} // namespace

template <class T>
void multiply(CardLoops& loops, const Product<T>& p) {
    if (p.rows * p.columns * p.count == 0) {
        return;
    }
    const Cublas& blas = Cublas::of(loops.gpu);
    constexpr bool single = sizeof(T) == (is_complex<T> ? 8 : 4);
    constexpr cudaDataType type =
        is_complex<T> ? (single ? CUDA_C_32F : CUDA_C_64F) : (single ? CUDA_R_32F : CUDA_R_64F);
    constexpr cublasComputeType_t sums = single ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F;
    const T kept = dense::number<T>(p.add ? 1 : 0);
    Cublas::check(p.count == 1
                      ? blas.gemm(blas.handle, code(p.b.form), code(p.a.form), p.columns, p.rows,
                                  p.inner, &p.scale, p.b.data, type, p.b.stride, p.a.data, type,
                                  p.a.stride, &kept, p.c.data, type, p.c.stride, sums,
                                  CUBLAS_GEMM_DEFAULT)
                      : blas.batch(blas.handle, code(p.b.form), code(p.a.form), p.columns, p.rows,
                                   p.inner, &p.scale, p.b.data, type, p.b.stride, p.b.gap, p.a.data,
                                   type, p.a.stride, p.a.gap, &kept, p.c.data, type, p.c.stride,
                                   p.c.gap, p.count, sums, CUBLAS_GEMM_DEFAULT));
}

template <class T>
void multiply_lower(CardLoops& loops, const Product<T>& p) {
    const Cublas& blas = Cublas::of(loops.gpu);
    // The three routines differ only in their types. Hermitian's β is the real part of this one.
    using Routine = cublasStatus_t(cublasHandle_t, cublasFillMode_t, cublasOperation_t, int, int,
                                   const T*, const T*, int, const T*, int, const T*, T*, int);
    const bool hermitian = p.a.form == Form::adjoint || p.b.form == Form::adjoint;
    const char* name =
        is_complex<T> ? (hermitian ? "cublasZherkx" : "cublasZsyrkx") : "cublasDsyrkx";
    const T kept = dense::number<T>(p.add ? 1 : 0);
    Cublas::check(blas.library.find<Routine>(name)(
        blas.handle, CUBLAS_FILL_MODE_UPPER, code(p.b.form), p.rows, p.inner, &p.scale, p.b.data,
        p.b.stride, p.a.data, p.a.stride, &kept, p.c.data, p.c.stride));
}

template void multiply(CardLoops&, const Product<float>&);
template void multiply(CardLoops&, const Product<double>&);
template void multiply(CardLoops&, const Product<simd::Complex<float>>&);
template void multiply(CardLoops&, const Product<dense::Complex>&);
template void multiply_lower(CardLoops&, const Product<double>&);
template void multiply_lower(CardLoops&, const Product<dense::Complex>&);

} // namespace telar
