#pragma once

#include <telar/tasks/matrix/evaluate.hpp>

namespace telar::matrix {

/// Square matrices of one size, one after the other and row after row. A complex entry is two
/// numbers, as in an array of std::complex<double>.
struct Matrices {
    std::span<const double> numbers;
    std::size_t size = 0;
    std::size_t count = 1;
    bool complex = false;
};

/// Matrices up to this size go through the plan many at a time.
inline constexpr std::size_t largest_in_batch = 128;

struct Values {
    /// Each result of the request in turn, laid out as the input is.
    Buffer<double> numbers;
    bool complex = false; ///< If the input, the factor or a coefficient is.
    Summary summary;      ///< Of the matrix that took the most products.
    /// How far the results of exp, cos or sin moved, against their largest entry, when the input's
    /// last digits were changed. That is tried only if a matrix is very large, or far from normal.
    std::optional<double> sensitivity{};
};

/// The request's function of `times`·M, for each matrix M. Exact symmetry is found, and halves the
/// work. Every rank is given the whole input, and gets the result unless `reader` names one.
Values apply(Runtime& runtime, const Matrices& matrices, const Request& request, Scalar times = 1,
             int reader = detail::every_rank);

} // namespace telar::matrix
