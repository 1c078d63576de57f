#pragma once

#include <telar/tasks/blocks/dense/algebra.hpp>
#include <telar/tasks/matrix/plan.hpp>

namespace telar::matrix {

/// Submits a plan's tasks, and returns its results. The inputs have one layout, and are not
/// changed.
template <class T>
std::vector<dense::Matrix<T>> execute(Runtime& runtime, const Plan& plan,
                                      const std::vector<dense::Matrix<T>>& inputs);

/// (I + E)^(2^count), by the squaring of codelets/matrix/squaring.hpp. E is spoilt.
template <class T>
dense::Matrix<T> square_carefully(Runtime& runtime, dense::Matrix<T> e, int count);

} // namespace telar::matrix
