#include <telar/codelets/blocks/dense/openblas.hpp>

#include <cblas.h>

namespace telar {
namespace {

using dense::is_complex;

template <class T>
auto find_gemm() {
    if constexpr (std::is_same_v<T, float>) {
        return TELAR_FIND(openblas(), cblas_sgemm);
    } else if constexpr (std::is_same_v<T, double>) {
        return TELAR_FIND(openblas(), cblas_dgemm);
    } else {
        return sizeof(T) == 8 ? TELAR_FIND(openblas(), cblas_cgemm)
                              : TELAR_FIND(openblas(), cblas_zgemm);
    }
}

CBLAS_TRANSPOSE code(Form form) {
    return std::array{CblasNoTrans, CblasTrans, CblasConjTrans}[static_cast<int>(form)];
}

/// CBLAS takes a complex scalar by its address.
template <class T>
auto passed(const T& scalar) {
    if constexpr (is_complex<T>) {
        return &scalar;
    } else {
        return scalar;
    }
}

/// A complex matrix times a vector.
template <class T>
void multiply_vector(const Product<T>& p) {
    static const auto gemv =
        sizeof(T) == 8 ? TELAR_FIND(openblas(), cblas_cgemv) : TELAR_FIND(openblas(), cblas_zgemv);
    const T one = dense::number<T>(1);
    const bool plain = p.a.form == Form::plain;
    if (!p.add) {
        std::fill_n(p.c.data, p.rows, T::zero()); // OpenBLAS would multiply what is there by zero
    }
    gemv(CblasRowMajor, code(p.a.form), plain ? p.rows : p.inner, plain ? p.inner : p.rows,
         &p.scale, p.a.data, p.a.stride, p.b.data, p.b.stride, &one, p.c.data, 1);
}

/// OpenBLAS copies both factors, which pays only if each entry is then used many times.
template <class T>
bool is_thin(const Product<T>& p) {
    constexpr std::size_t cached = 1 << 16;
    return p.b.form == Form::plain && std::min(p.rows, p.columns) <= 96 &&
           (p.a.form == Form::plain || p.rows * p.inner <= cached);
}

template <class T>
void multiply_one(const Product<T>& p) {
    if constexpr (is_complex<T>) {
        if (p.columns == 1 && p.b.form == Form::plain && p.c.stride == 1) {
            multiply_vector(p);
            return;
        }
    } else if (is_thin(p)) {
        multiply_thin(p);
        return;
    }
    static const auto gemm = find_gemm<T>();
    const T kept = dense::number<T>(p.add ? 1 : 0);
    gemm(CblasRowMajor, code(p.a.form), code(p.b.form), p.rows, p.columns, p.inner, passed(p.scale),
         p.a.data, p.a.stride, p.b.data, p.b.stride, passed(kept), p.c.data, p.c.stride);
}

} // namespace

const Library& openblas() {
    static const Library library = [] {
        const Library loaded("libopenblas.so.0");
        TELAR_FIND(loaded, openblas_set_num_threads)(1);
        return loaded;
    }();
    return library;
}

template <class T>
void multiply(CoreLoops&, const Product<T>& product) {
    Product<T> one = product;
    for (std::size_t index = 0; index < product.count && one.rows * one.columns > 0; ++index) {
        multiply_one(one);
        one.a.data += one.a.gap;
        one.b.data += one.b.gap;
        one.c.data += one.c.gap;
    }
}

// Small squares cover the diagonal, and squares that double in size cover the rest.
template <class T>
void multiply_lower(CoreLoops&, const Product<T>& product) {
    constexpr std::size_t least = 64;
    const auto square = [&](std::size_t row, std::size_t column, std::size_t side) {
        Product<T> part = product;
        part.a = product.a.from(row, 0);
        part.b = product.b.from(0, column);
        part.c.data += row * product.c.stride + column;
        part.rows = std::min(side, product.rows - row);
        part.columns = std::min(side, product.rows - column);
        multiply_one(part);
    };
    for (std::size_t row = 0; row < product.rows; row += least) {
        square(row, row, least);
    }
    for (std::size_t side = least; side < product.rows; side *= 2) {
        for (std::size_t row = side; row < product.rows; row += 2 * side) {
            square(row, row - side, side);
        }
    }
}

template void multiply(CoreLoops&, const Product<float>&);
template void multiply(CoreLoops&, const Product<double>&);
template void multiply(CoreLoops&, const Product<simd::Complex<float>>&);
template void multiply(CoreLoops&, const Product<dense::Complex>&);
template void multiply_lower(CoreLoops&, const Product<double>&);
template void multiply_lower(CoreLoops&, const Product<dense::Complex>&);

} // namespace telar
