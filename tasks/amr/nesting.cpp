#include <telar/geometry/cluster.hpp>
#include <telar/tasks/amr/nesting.hpp>

#include <bit>
#include <map>

namespace telar::amr {
namespace {

void each_tile(const Domain& domain, int level, const Key& key, unsigned long long tiles,
               const auto& visit) {
    const Int3 first = Family::tiles(domain.dimensions).low;
    for (; tiles != 0; tiles &= tiles - 1) {
        const int bit = std::countr_zero(tiles);
        const Int3 tile{first[0] + bit % 4, first[1] + bit / 4 % 4, first[2] + bit / 16};
        if (const auto child = child_at(domain, level, key, tile, true)) {
            visit(*child);
        }
    }
}

bool overlaps(const Domain& domain, int level, const Key& key, const Region& region) {
    Point low = domain.point(level, key, {});
    Point high = low;
    const Cuboid marks = Cuboid::cube(domain.dimensions, 0, 3);
    for (int index = 0; index < marks.cells(); ++index) {
        const Int3 mark = marks.cell(index);
        const double half = 0.5 * domain.block;
        const Point point =
            domain.point(level, key, {mark[0] * half, mark[1] * half, mark[2] * half});
        for (int axis = 0; axis < 3; ++axis) {
            low[axis] = std::min(low[axis], point[axis]);
            high[axis] = std::max(high[axis], point[axis]);
        }
    }
    for (int axis = 0; axis < (domain.sphere ? 3 : domain.dimensions); ++axis) {
        if (high[axis] <= region.low[axis] || low[axis] >= region.high[axis]) {
            return false;
        }
    }
    return true;
}

void add_boxes(const BlockSet& tagged, double efficiency, BlockSet& wished) {
    std::map<int, std::vector<Int3>> panels;
    for (const Key& key : tagged) {
        panels[key.panel].push_back(key.at);
    }
    for (const auto& [panel, places] : panels) {
        for (const Cuboid& box : cluster(places, efficiency)) {
            box.each([&, own = panel](const Int3& at, int) { wished.insert({own, at}); });
        }
    }
}

/// Visits the blocks of the parent level that a block may read.
void each_parent(const Domain& domain, int level, const Key& key, const auto& visit) {
    const auto round = [&](const Key& place) {
        for (int corner = 0; corner < 1 << domain.dimensions; ++corner) {
            if (const auto parent =
                    neighbour(domain, level - 1, place.parent(), towards_parent(place, corner))) {
                visit(*parent);
            }
        }
    };
    round(key);
    for (int edge = 0; edge < 4 && domain.sphere; ++edge) {
        if (const auto place = beyond_seam(domain, level, key, edge)) {
            round(*place);
        }
    }
}

void add_surroundings(const Domain& domain, int level, const BlockSet& fine, BlockSet& coarse) {
    BlockSet parents;
    for (const Key& key : fine) {
        parents.insert(key.parent());
    }
    const Cuboid steps = Cuboid::cube(domain.dimensions, -1, 2);
    for (const Key& key : parents) {
        steps.each([&](const Int3& step, int) {
            if (const auto next = neighbour(domain, level - 1, key, step, true)) {
                coarse.insert(*next);
            }
        });
    }
}

} // namespace

Int3 towards_parent(const Key& key, int corner) {
    Int3 step{};
    unroll<3>([&](int axis) { step[axis] = (corner >> axis & 1) * (2 * (key.at[axis] & 1) - 1); });
    return step;
}

BlockSet wishes(const Domain& domain, const Options& options, int level, double time,
                const BlockSet& blocks, std::span<const Tags> tags, const BlockSet& present,
                int ranks) {
    BlockSet wished;
    const std::size_t parts = options.clustering == Clustering::local ? ranks : 1;
    for (std::size_t part = 0; part < parts; ++part) {
        BlockSet own;
        BlockSet& tagged = options.clustering == Clustering::tiles ? wished : own;
        for (std::size_t at = tags.size() * part / parts; at < tags.size() * (part + 1) / parts;
             ++at) {
            each_tile(domain, level, blocks[at], tags[at].refine,
                      [&](const Key& key) { tagged.insert(key); });
            each_tile(domain, level, blocks[at], tags[at].keep & ~tags[at].refine,
                      [&](const Key& key) {
                          if (present.find(key) >= 0) {
                              tagged.insert(key);
                          }
                      });
        }
        add_boxes(own, options.efficiency, wished);
    }
    // Richardson's estimate compares a level with its parent, and level 0 has none.
    const bool all = level == 0 && options.criterion == Criterion::richardson;
    const int tiles = all || !options.regions.empty() ? 1 << domain.dimensions : 0;
    for (std::size_t at = 0; at < blocks.size() * tiles; ++at) {
        const Key key = blocks[at / tiles].child(static_cast<int>(at % tiles));
        if (all || std::ranges::any_of(options.regions, [&](const Region& region) {
                return region.level > level && time <= region.until &&
                       overlaps(domain, level + 1, key, region);
            })) {
            wished.insert(key);
        }
    }
    return wished;
}

void nest(const Domain& domain, int first, const BlockSet& fixed, std::span<BlockSet> levels,
          bool roomy) {
    const auto count = static_cast<int>(levels.size());
    for (int index = count - 1; index > 0; --index) {
        if (roomy) {
            add_surroundings(domain, first + index, levels[index], levels[index - 1]);
        }
        for (const Key& key : levels[index]) {
            if (!roomy || domain.sphere) {
                each_parent(domain, first + index, key,
                            [&](const Key& parent) { levels[index - 1].insert(parent); });
            }
        }
    }
    for (int index = 0; index < count; ++index) {
        const BlockSet& parents = index == 0 ? fixed : levels[index - 1];
        BlockSet nested;
        for (const Key& key : levels[index]) {
            bool held = true;
            each_parent(domain, first + index, key,
                        [&](const Key& parent) { held = held && parents.find(parent) >= 0; });
            if (held) {
                nested.insert(key);
            }
        }
        nested.sort();
        levels[index] = std::move(nested);
    }
}

} // namespace telar::amr
