#pragma once

// Matrix products within a kernel: by cuBLAS, by OpenBLAS on one thread, or, where packing the
// factors would cost a core too much, by the loop of thin.cpp. The libraries load on first use.

#include <telar/codelets/blocks/dense/number.hpp>
#include <telar/codelets/blocks/loops.hpp>

#include <span>

namespace telar {

enum class Form { plain, transposed, adjoint };

/// A matrix whose rows lie `stride` entries apart. The next of a batch lies `gap` entries on.
template <class T>
struct Factor {
    const T* data;
    std::size_t stride;
    Form form = Form::plain;
    std::size_t gap = 0;

    /// The part from this row and column of the factor on.
    Factor from(std::size_t row, std::size_t column) const {
        return {data + (form == Form::plain ? row * stride + column : column * stride + row),
                stride, form, gap};
    }
};

/// C = scale·A·B, or C += scale·A·B, for real or complex numbers in either precision.
template <class T>
struct Product {
    struct Result {
        T* data;
        std::size_t stride;
        std::size_t gap = 0;
    };

    Factor<T> a; ///< rows × inner, in its form.
    Factor<T> b; ///< inner × columns, in its form.
    Result c;
    std::size_t rows, columns, inner;
    bool add = false;
    T scale = dense::number<T>(1);
    std::size_t count = 1; ///< The products in the batch.
    /// Memory that the caller reads soon. A core fetches it during a thin product.
    std::span<const std::byte> ahead{};
};

template <class T>
void multiply(CoreLoops& loops, const Product<T>& product);

/// SYRK, for two factors: C is square, and what lies above its diagonal becomes undefined. Exactly
/// one factor is plain. In double precision, and for no batch.
template <class T>
void multiply_lower(CoreLoops& loops, const Product<T>& product);

#ifdef __CUDACC__
template <class T>
void multiply(CardLoops& loops, const Product<T>& product);
template <class T>
void multiply_lower(CardLoops& loops, const Product<T>& product);
#endif

/// The neighbouring elements that one step of a plain loop should take: a core vectorises over
/// them, and a GPU's threads take one each.
template <class Loops>
inline constexpr std::size_t run_length = Loops::threads == 1 ? 256 : 1;

} // namespace telar
