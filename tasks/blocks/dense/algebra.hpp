#pragma once

// Tiled algebra. Each function submits its tasks and returns, unless it returns numbers.

#include <telar/tasks/blocks/dense/matrix.hpp>

namespace telar::dense {

/// C = scale·A·B, or C += scale·A·B, with the terms of each entry added in a fixed order. C's tiles
/// have the rows of A's and the columns of B's. If C has a symmetry, the product must have it too,
/// and only half of it is computed.
template <class T>
void multiply(Runtime& runtime, const Matrix<T>& c, const Matrix<T>& a, const Matrix<T>& b,
              T scale = number<T>(1), bool add = false);

/// SYRK: C = scale·A·Aᴴ, or A·Aᵀ unless C is Hermitian; or adds that to C, which has a symmetry.
template <class T>
void multiply_by_transpose(Runtime& runtime, const Matrix<T>& c, const Matrix<T>& a,
                           T scale = number<T>(1), bool add = false);

/// Sets up to three outputs to linear combinations of the identity and of one or more inputs. All
/// have one layout.
template <class T>
void combine(Runtime& runtime, std::span<const Matrix<T>> outputs,
             std::span<const Matrix<T>> inputs, std::span<const Weights<T>> weights);

struct Measures {
    double norm = 0; ///< Frobenius's.
    Complex trace{};
};

template <class T>
Measures measure(Runtime& runtime, const Matrix<T>& matrix);

template <class T>
bool is_finite(Runtime& runtime, const Matrix<T>& matrix);

} // namespace telar::dense
