#include <telar/codelets/blocks/gemm.hpp>
#include <telar/runtime/library.hpp>

#include <cblas.h>

namespace telar {

template <class T>
void gemm(CoreLoops&, const Gemm<T>& product) {
    static const auto multiply = [] {
        const Library library("libopenblas.so.0");
        TELAR_FIND(library, openblas_set_num_threads)(1);
        return sizeof(T) == 4 ? TELAR_FIND(library, cblas_cgemm) : TELAR_FIND(library, cblas_zgemm);
    }();
    const simd::Complex<T> one{1, 0};
    const simd::Complex<T> kept{T(product.add ? 1 : 0), 0};
    multiply(CblasRowMajor, CblasTrans, CblasNoTrans, product.rows, product.columns, product.inner,
             &one, product.a, product.rows, product.b, product.columns, &kept, product.c,
             product.columns);
}

template void gemm(CoreLoops&, const Gemm<float>&);
template void gemm(CoreLoops&, const Gemm<double>&);

} // namespace telar
