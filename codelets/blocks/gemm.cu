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
    const auto call = [&]<class Number>(auto multiply, Number one) {
        const Number kept = product.add ? one : Number{};
        check(multiply(blas.handle, CUBLAS_OP_N, CUBLAS_OP_T, product.columns, product.rows,
                       product.inner, &one, reinterpret_cast<const Number*>(product.b),
                       product.columns, reinterpret_cast<const Number*>(product.a), product.rows,
                       &kept, reinterpret_cast<Number*>(product.c), product.columns));
    };
    if constexpr (sizeof(T) == 4) {
        call(getenv("G4") ? TELAR_FIND(blas.library, cublasCgemm_v2) : TELAR_FIND(blas.library, cublasCgemm3m), cuComplex{1, 0});
    } else {
        call(TELAR_FIND(blas.library, cublasZgemm_v2), cuDoubleComplex{1, 0});
    }
}

template void gemm(CardLoops&, const Gemm<float>&);
template void gemm(CardLoops&, const Gemm<double>&);

} // namespace telar
