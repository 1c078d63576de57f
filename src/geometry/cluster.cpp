#include <telar/geometry/cluster.hpp>

#include <map>
#include <span>
#include <tuple>

namespace telar::amr {
namespace {

struct Cut {
    /// An empty plane beats a change of sign in the counts' second difference, which beats halving.
    /// Then the larger jump wins, and then the cut that leaves the thicker parts.
    std::tuple<int, long, int> merit{-1, 0, 0};
    int axis = 0;
    int at = 0;
};

Cut best_cut(std::span<const Int3> places, const Cuboid& box, int axis) {
    std::map<int, long> counts;
    for (const Int3& place : places) {
        ++counts[place[axis]];
    }
    Cut best;
    const auto consider = [&](int kind, long jump, int at) {
        const Cut cut{{kind, jump, std::min(at - box.low[axis], box.high[axis] - at)}, axis, at};
        best = cut.merit > best.merit ? cut : best;
    };
    std::vector<long> planes;
    int last = box.low[axis] - 1;
    for (const auto& [at, count] : counts) {
        if (at > std::exchange(last, at) + 1) {
            consider(2, 0, at);
        }
        planes.push_back(count);
    }
    if (std::ssize(planes) < box.size(axis) || planes.size() == 1) {
        return best;
    }
    consider(0, 0, box.low[axis] + box.size(axis) / 2);
    const auto bend = [&](int at) { return planes[at - 1] - 2 * planes[at] + planes[at + 1]; };
    for (int at = 2; at + 1 < box.size(axis); ++at) {
        if (bend(at - 1) * bend(at) < 0) {
            consider(1, std::abs(bend(at) - bend(at - 1)), box.low[axis] + at);
        }
    }
    return best;
}

} // namespace

std::vector<Cuboid> cluster(std::vector<Int3> places, double efficiency) {
    std::vector<Cuboid> boxes;
    std::vector<std::span<Int3>> open(places.empty() ? 0 : 1, places);
    while (!open.empty()) {
        const std::span<Int3> part = open.back();
        open.pop_back();
        Cuboid box{part[0], part[0]};
        for (const Int3& place : part) {
            box = box.with({place, {place[0] + 1, place[1] + 1, place[2] + 1}});
        }
        if (static_cast<double>(part.size()) >=
            efficiency * box.size(0) * box.size(1) * box.size(2)) {
            boxes.push_back(box);
            continue;
        }
        const Cut cut = std::ranges::max(
            {best_cut(part, box, 0), best_cut(part, box, 1), best_cut(part, box, 2)}, {},
            &Cut::merit);
        const auto middle = std::ranges::partition(part, [&](const Int3& place) {
                                return place[cut.axis] < cut.at;
                            }).begin();
        open.emplace_back(part.begin(), middle);
        open.emplace_back(middle, part.end());
    }
    return boxes;
}

} // namespace telar::amr
