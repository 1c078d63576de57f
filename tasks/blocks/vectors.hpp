#pragma once

#include <telar/runtime/tiled.hpp>
#include <telar/simd/complex.hpp>

namespace telar::krylov {

/// Complex vectors, a column for each right-hand side, in at most 128 tiles.
template <class T>
using Vectors = Tiled<simd::Complex<T>>;

/// Submits the tasks that write all of y from x.
template <class T>
using Operator = std::function<void(const Vectors<T>& x, const Vectors<T>& y)>;

} // namespace telar::krylov
