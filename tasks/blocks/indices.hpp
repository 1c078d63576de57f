#pragma once

#include <telar/runtime/crew.hpp>

namespace telar {

/// 0, 1, 2, …
Buffer<std::uint32_t> identity(std::size_t size);

/// So many of `size` indices, spread evenly but in no pattern.
Buffer<std::uint32_t> sample_of(std::size_t size, std::size_t count = 64);

} // namespace telar
