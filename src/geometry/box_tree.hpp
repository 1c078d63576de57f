#pragma once

#include <telar/geometry/box.hpp>
#include <telar/runtime/crew.hpp>

#include <vector>

namespace telar {

constexpr double squared_gap(const Box& a, const Box& b) {
    double sum = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const double gap = std::max({a.low[axis] - b.high[axis], b.low[axis] - a.high[axis], 0.0});
        sum += gap * gap;
    }
    return sum;
}

/// Finds what lies near a box, among items whose order keeps neighbours together, as Morton's does.
class BoxTree {
public:
    /// `box(index)` bounds an item.
    template <class Bounds>
    BoxTree(const Crew& crew, std::size_t count, Bounds box) : count_(count) {
        const auto join = [&](std::size_t below, std::size_t fan, auto part) {
            std::vector<Box> level(divide_up(below, fan));
            crew.each(level.size(), [&](std::size_t node) {
                for (std::size_t at = node * fan; at < std::min(below, (node + 1) * fan); ++at) {
                    const Box own = part(at);
                    level[node].include(own.low);
                    level[node].include(own.high);
                }
            });
            levels_.push_back(std::move(level));
        };
        join(count, run, box);
        while (levels_.back().size() > 1) {
            join(levels_.back().size(), 2, [&](std::size_t at) { return levels_.back()[at]; });
        }
    }

    /// Calls `visit(range, gap2)` for the short runs of items whose common box is within a squared
    /// gap of `reach2`, nearer ones early. It returns the reach from then on; a negative one ends
    /// the search.
    template <class Visit>
    void search(const Box& box, double reach2, Visit visit) const {
        struct Node {
            std::size_t level, index;
            double gap2;
        };
        const auto node = [&](std::size_t level, std::size_t index) {
            const bool exists = index < levels_[level].size();
            return Node{level, index, exists ? squared_gap(box, levels_[level][index]) : -1};
        };
        std::array<Node, 64> stack;
        stack[0] = node(levels_.size() - 1, 0);
        for (std::size_t size = 1; size > 0;) {
            const auto [level, index, gap2] = stack[--size];
            if (gap2 < 0 || gap2 > reach2) {
                continue;
            }
            if (level == 0) {
                reach2 = visit(Range{index * run, std::min(count_, (index + 1) * run)}, gap2);
                continue;
            }
            const Node low = node(level - 1, 2 * index);
            const Node high = node(level - 1, 2 * index + 1);
            stack[size++] = low.gap2 < high.gap2 ? high : low;
            stack[size++] = low.gap2 < high.gap2 ? low : high;
        }
    }

private:
    static constexpr std::size_t run = 8;

    std::size_t count_;
    std::vector<std::vector<Box>> levels_;
};

} // namespace telar
