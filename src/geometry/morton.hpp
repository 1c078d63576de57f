#pragma once

#include <telar/geometry/box.hpp>
#include <telar/runtime/crew.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace telar {

/// The levels of a key. Each takes three bits, the coarsest highest, and x is the lowest of them.
inline constexpr int morton_levels = 21;

struct Keyed {
    std::uint64_t key;
    std::size_t index;
};

/// Puts `from`, which it spoils, into `to` in the order of keys of 63 bits, and then of indices,
/// which must be ascending.
void sort_by_key(const Crew& crew, std::span<Keyed> from, std::span<Keyed> to);

/// The points of a cube in the order of their keys, of which `levels` are kept. Points with equal
/// keys keep their order. It takes linear time, unless many share their first 11 levels.
Buffer<Keyed> morton_sort(const Crew& crew, std::span<const Point> points, const Point& corner,
                          double side, int levels = morton_levels);

/// The indices of the points along a Z curve through 2048³ cubic cells, so that points close in
/// the order are close in space. Points of one cell keep their order. It takes linear time.
std::vector<std::size_t> morton_order(std::span<const Point> points, const Crew& crew = {});

} // namespace telar
