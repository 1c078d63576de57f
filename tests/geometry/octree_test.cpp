#include "../support/support.hpp"

#include <telar/geometry/octree.hpp>

#include <random>

using namespace telar;

namespace {

/// How often the lists join each target to each source.
std::vector<int> meetings(const Octree& tree, std::size_t top) {
    const std::size_t sources = tree.source_order.size();
    std::vector<int> counts(tree.target_order.size() * sources);
    const auto join = [&](Run targets, Run from) {
        for (std::size_t target = targets.begin; target < targets.end; ++target) {
            for (std::size_t source = from.begin; source < from.end; ++source) {
                ++counts[tree.target_order[target] * sources + tree.source_order[source]];
            }
        }
    };
    for (std::size_t level = 0; level < tree.levels.size(); ++level) {
        const Buffer<Cell>& cells = tree.levels[level].cells;
        for (std::uint32_t index = 0; const Cell& cell : cells) {
            std::vector<Run> runs;
            if (cell.children == 0) {
                append_near(tree, top, level, index, runs);
            }
            if (level >= top) {
                for_each_far(tree, top, level, cell,
                             [&](auto other) { runs.push_back(cells[other].sources); });
            }
            std::ranges::for_each(runs, [&](Run run) { join(cell.targets, run); });
            ++index;
        }
    }
    return counts;
}

} // namespace

TEST_CASE("an octree joins each source to each target once, from any top level") {
    for (unsigned seed = 0; seed < 6; ++seed) {
        std::mt19937 random(seed);
        std::uniform_real_distribution<double> uniform;
        const auto clustered = [&](std::size_t count) {
            std::vector<Point> points(count);
            for (Point& point : points) {
                const double scale = std::pow(uniform(random), 6);
                point = {scale * uniform(random), scale * uniform(random), scale * uniform(random)};
            }
            return points;
        };
        const std::vector<Point> sources = clustered(400);
        const std::vector<Point> others = clustered(150);
        std::vector<float> radii(sources.size());
        std::ranges::generate(radii, [&] { return 0.2 * std::pow(uniform(random), 20); });
        const Octree tree(sources, radii, seed % 2 == 0 ? sources : others, {0.3 + 0.1 * seed, 20});
        REQUIRE(tree.levels.size() > 8);
        for (const std::size_t top : {2, 3, 7, 30}) {
            const std::vector<int> counts = meetings(tree, top);
            CHECK(std::ranges::count(counts, 1) == counts.size());
        }
        for (const Octree::Level& level : std::span(tree.levels).subspan(1)) {
            CHECK(level.largest_radius <= 0.3 * level.lattice.side);
        }
    }
}

TEST_CASE("an octree ends on coincident points") {
    const std::vector<Point> points(100, {1, 2, 3});
    const Octree tree(points, std::vector<float>(100), points, {1, 10});
    CHECK(tree.levels.back().cells.size() == 1);
    CHECK(tree.levels.back().own_sources == 100);
}
