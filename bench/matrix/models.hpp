#pragma once

// Test matrices, and what their functions do to a vector, found without any product of matrices.

#include <telar/tasks/matrix/arrays.hpp>

namespace telar::bench {

enum class MatrixKind { general, symmetric, markov };

/// Gaussian entries, or a generator with their sizes as its rates, scaled to this 1-norm.
Buffer<double> random_matrix(const Crew& crew, MatrixKind kind, std::size_t size, double norm,
                             std::uint64_t seed = 0);

using ComplexVector = std::vector<matrix::Scalar>;

ComplexVector times_vector(const Crew& crew, const matrix::Matrices& matrix,
                           const ComplexVector& vector);

/// Of the request's result with this index, on the vector cos 1, cos 2, …: relative, in the 2-norm.
/// A polynomial is taken by Horner's rule, and the rest by short steps of Taylor's series.
double action_error(const Crew& crew, const matrix::Matrices& input, const matrix::Request& request,
                    const matrix::Matrices& result, std::size_t which = 0);

} // namespace telar::bench
