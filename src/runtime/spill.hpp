#pragma once

#include <cstddef>
#include <span>

namespace telar {

/// A place outside the memory for data that an algorithm needs again. Each rank has its own.
class Spill {
public:
    virtual ~Spill() = default;
    virtual void write(std::size_t offset, std::span<const std::byte> bytes) = 0;
    virtual void read(std::size_t offset, std::span<std::byte> bytes) = 0;
};

} // namespace telar
