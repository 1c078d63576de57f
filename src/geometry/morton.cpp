#include <telar/geometry/morton.hpp>

#include <cstdint>
#include <numeric>

namespace telar {
namespace {

constexpr int bits = 11;
constexpr std::size_t cells = 1 << bits;

/// Each cell number with two zeros between its bits.
constexpr auto spread = [] {
    std::array<std::uint64_t, cells> table{};
    for (std::size_t cell = 1; cell < cells; ++cell) {
        table[cell] = table[cell / 2] << 3 | (cell & 1);
    }
    return table;
}();

} // namespace

std::vector<std::size_t> morton_order(std::span<const Point> points) {
    Box box;
    for (const Point& point : points) {
        box.include(point);
    }
    const double side = std::max({box.side(0), box.side(1), box.side(2), 1e-300});
    std::vector<std::uint64_t> keys(points.size());
    for (std::size_t index = 0; index < points.size(); ++index) {
        for (int axis = 0; axis < 3; ++axis) {
            const double cell = (points[index][axis] - box.low[axis]) / side * (cells - 1);
            keys[index] |= spread[static_cast<std::size_t>(cell)] << axis;
        }
    }
    std::vector<std::size_t> order(points.size());
    std::iota(order.begin(), order.end(), 0);
    std::vector<std::size_t> sorted(points.size());
    for (int shift = 0; shift < 3 * bits; shift += bits) {
        std::array<std::size_t, cells> starts{};
        for (const std::uint64_t key : keys) {
            ++starts[(key >> shift) % cells];
        }
        std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
        for (const std::size_t index : order) {
            sorted[starts[(keys[index] >> shift) % cells]++] = index;
        }
        order.swap(sorted);
    }
    return order;
}

} // namespace telar
