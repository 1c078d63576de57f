#pragma once

#include <telar/codelets/blocks/dense/product.hpp>
#include <telar/runtime/library.hpp>

namespace telar {

/// Set to one thread.
const Library& openblas();

/// One real product, whose B is plain, straight from where its factors lie.
template <class T>
void multiply_thin(const Product<T>& product);

} // namespace telar
