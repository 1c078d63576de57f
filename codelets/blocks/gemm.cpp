#include <telar/codelets/blocks/gemm.hpp>
#include <telar/runtime/library.hpp>

#include <cblas.h>

namespace telar {
namespace {

template <class T>
struct Blas {
    const Library library{"libopenblas.so.0"};
    decltype(cblas_cgemm)* gemm =
        sizeof(T) == 4 ? TELAR_FIND(library, cblas_cgemm) : TELAR_FIND(library, cblas_zgemm);
    decltype(cblas_cgemv)* gemv =
        sizeof(T) == 4 ? TELAR_FIND(library, cblas_cgemv) : TELAR_FIND(library, cblas_zgemv);

    Blas() { TELAR_FIND(library, openblas_set_num_threads)(1); }

    static const Blas& loaded() {
        static const Blas blas;
        return blas;
    }
};

} // namespace

template <class T>
void gemm(CoreLoops&, const Gemm<T>& product) {
    const simd::Complex<T> one{1, 0};
    const simd::Complex<T> kept{T(product.add ? 1 : 0), 0};
    Blas<T>::loaded().gemm(CblasRowMajor, CblasTrans, CblasNoTrans, product.rows, product.columns,
                           product.inner, &one, product.a, product.rows, product.b, product.columns,
                           &kept, product.c, product.columns);
}

template <class T>
void multiply(CoreLoops&, const Product<T>& product) {
    const auto [a, b, c, rows, columns, inner, adjoint] = product;
    const simd::Complex<T> one{1, 0};
    const simd::Complex<T> zero{0, 0};
    const CBLAS_TRANSPOSE form = adjoint ? CblasConjTrans : CblasNoTrans;
    const int width = adjoint ? rows : inner;
    if (columns == 1) {
        std::fill_n(c, rows, zero); // OpenBLAS would multiply what is there by zero
        Blas<T>::loaded().gemv(CblasRowMajor, form, adjoint ? inner : rows, width, &one, a, width,
                               b, 1, &one, c, 1);
    } else {
        Blas<T>::loaded().gemm(CblasRowMajor, form, CblasNoTrans, rows, columns, inner, &one, a,
                               width, b, columns, &zero, c, columns);
    }
}

template void gemm(CoreLoops&, const Gemm<float>&);
template void gemm(CoreLoops&, const Gemm<double>&);
template void multiply(CoreLoops&, const Product<float>&);
template void multiply(CoreLoops&, const Product<double>&);

} // namespace telar
