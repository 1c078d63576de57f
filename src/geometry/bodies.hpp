#pragma once

#include <telar/geometry/box.hpp>

#include <cstdint>
#include <vector>

namespace telar {

/// Point masses at one time.
struct Bodies {
    std::vector<double> masses{};
    std::vector<Point> positions{};
    std::vector<Point> velocities{};   ///< Empty where only forces are wanted.
    std::vector<std::int64_t> ids{};   ///< If empty, a body's id is its index.
    std::vector<std::uint8_t> types{}; ///< Gadget's, from 0 to 5. If empty, all are 1.
    double time = 0;

    std::size_t size() const { return masses.size(); }
    std::int64_t id(std::size_t index) const {
        return ids.empty() ? static_cast<std::int64_t>(index) : ids[index];
    }
};

} // namespace telar
