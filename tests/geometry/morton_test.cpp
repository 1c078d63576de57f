#include "../support/support.hpp"

#include <telar/geometry/morton.hpp>

#include <random>

using namespace telar;

TEST_CASE("in Morton order each run of 64 points of a shuffled lattice is a cube of 4 × 4 × 4") {
    std::vector<Point> points;
    points.reserve(4096);
    for (int index = 0; index < 16 * 16 * 16; ++index) {
        points.push_back({7e6 + (index & 15), -5.0 + (index >> 4 & 15), 1.0 * (index >> 8)});
    }
    std::shuffle(points.begin(), points.end(), std::mt19937(4));
    std::vector<std::size_t> order = morton_order(points);
    for (std::size_t first = 0; first < points.size(); first += 64) {
        Box box;
        for (std::size_t index = first; index < first + 64; ++index) {
            box.include(points[order[index]]);
        }
        CHECK(box.volume() == 27);
    }
    std::ranges::sort(order);
    CHECK(std::ranges::adjacent_find(order) == order.end());
}

TEST_CASE("coincident points keep their order, and no points have none") {
    CHECK(morton_order(std::vector<Point>(3, {1, 2, 3})) == std::vector<std::size_t>{0, 1, 2});
    CHECK(morton_order({}).empty());
}
