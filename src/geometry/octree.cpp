#include <telar/geometry/morton.hpp>
#include <telar/geometry/octree.hpp>

namespace telar {
namespace {

/// The sources and targets in the tree's order, while it grows.
struct Items {
    std::vector<Keyed> sources;
    std::vector<Keyed> targets;
    std::span<const float> radii;
    float largest = 0;
};

/// Moves the sources that the next level cannot take to the front of their cells.
void hold_large(Octree::Level& level, Items& items, double most) {
    for (Cell& cell : level.cells) {
        const auto first = items.sources.begin();
        cell.own_end = cell.sources.begin;
        if (items.largest > most) {
            cell.own_end = std::stable_partition(
                               first + cell.sources.begin, first + cell.sources.end,
                               [&](const Keyed& item) { return items.radii[item.index] > most; }) -
                           first;
        }
    }
}

bool crowded(const Octree::Level& level, std::size_t cell, double crowd) {
    double sources = 0;
    double targets = 0;
    for (const std::uint32_t neighbour : level.neighbours[cell]) {
        sources += level.cells[neighbour].sources.end - level.cells[neighbour].own_end;
        targets += level.cells[neighbour].targets.size();
    }
    return sources * targets > crowd * crowd;
}

/// Takes from the front of `rest` the items of one octant.
Run take(const std::vector<Keyed>& items, Run& rest, int shift, unsigned octant) {
    const auto end =
        std::partition_point(items.begin() + rest.begin, items.begin() + rest.end,
                             [&](const Keyed& item) { return (item.key >> shift & 7) <= octant; });
    const Run run{rest.begin, static_cast<std::uint32_t>(end - items.begin())};
    rest.begin = run.end;
    return run;
}

void split(Cell& cell, std::uint32_t index, int shift, const Items& items,
           std::vector<Cell>& children) {
    Run sources{cell.own_end, cell.sources.end};
    Run targets = cell.targets;
    cell.first_child = children.size();
    for (int octant = 0; sources.size() + targets.size() > 0; ++octant) {
        const Cell child{.at = {2 * cell.at[0] + (octant & 1), 2 * cell.at[1] + (octant >> 1 & 1),
                                2 * cell.at[2] + (octant >> 2)},
                         .parent = index,
                         .targets = take(items.targets, targets, shift, octant),
                         .sources = take(items.sources, sources, shift, octant)};
        if (child.sources.size() + child.targets.size() > 0) {
            cell.children |= 1U << octant;
            children.push_back(child);
        }
    }
}

/// For each offset between two touching cells, and each octant of the first, the octants of the
/// second that touch it.
constexpr auto touching_octants = [] {
    std::array<std::array<std::uint8_t, 8>, 27> table{};
    for (int index = 0; index < 27 * 64; ++index) {
        const int place = index / 64;
        const int own = index / 8 % 8;
        const int other = index % 8;
        bool touches = true;
        for (int axis = 0, scale = 1; axis < 3; ++axis, scale *= 3) {
            const int gap = 2 * (place / scale % 3 - 1) + (own >> axis & 1) - (other >> axis & 1);
            touches = touches && gap * gap <= 1;
        }
        table[place][own] |= static_cast<int>(touches) << other;
    }
    return table;
}();

void find_neighbours(const Octree::Level& above, Octree::Level& level) {
    struct Uncle {
        std::uint32_t first_child, children, with_sources;
        int place;
    };
    std::vector<std::uint8_t> with_sources(above.cells.size());
    for (const Cell& cell : level.cells) {
        with_sources[cell.parent] |= static_cast<int>(cell.sources.size() > 0) << cell.octant();
    }
    std::vector<Uncle> uncles;
    level.neighbours.items.reserve(15 * level.cells.size());
    for (std::size_t index = 0; const Cell& cell : level.cells) {
        if (const Cell& parent = above.cells[cell.parent]; index++ == parent.first_child) {
            uncles.clear();
            for (const std::uint32_t neighbour : above.neighbours[cell.parent]) {
                const Cell& uncle = above.cells[neighbour];
                const auto [x, y, z] = offset(parent, uncle);
                uncles.push_back({uncle.first_child, uncle.children, with_sources[neighbour],
                                  13 + x + 3 * y + 9 * z});
            }
        }
        for (const Uncle& uncle : uncles) {
            const unsigned near = touching_octants[uncle.place][cell.octant()];
            for (unsigned left = uncle.children & near; left != 0; left &= left - 1) {
                level.neighbours.items.push_back(
                    uncle.first_child + std::popcount(uncle.children & ((left & -left) - 1)));
            }
            level.far_pairs +=
                cell.targets.size() > 0 ? std::popcount(uncle.with_sources & ~near) : 0;
        }
        level.neighbours.close();
    }
}

void count_own(Octree::Level& level, const Items& items) {
    float largest = 0;
    for (Cell& cell : level.cells) {
        if (cell.children == 0) {
            cell.own_end = cell.sources.end;
            level.leaf_targets += cell.targets.size();
        }
        level.own_sources += cell.own().size();
        for (std::uint32_t source = cell.sources.begin; source < cell.own_end; ++source) {
            largest = std::max(largest, items.radii[items.sources[source].index]);
        }
    }
    level.largest_radius = largest;
}

std::vector<std::uint32_t> indices(const std::vector<Keyed>& items) {
    std::vector<std::uint32_t> order(items.size());
    std::ranges::transform(items, order.begin(), &Keyed::index);
    return order;
}

} // namespace

Octree::Octree(std::span<const Point> sources, std::span<const float> radii,
               std::span<const Point> targets, const Shape& shape) {
    if (std::max(sources.size(), targets.size()) >> 31 != 0) {
        throw InputError("a tree holds fewer than 2^31 sources or targets");
    }
    const bool same = sources.data() == targets.data() && sources.size() == targets.size();
    Box box;
    for (const auto& points : {sources, same ? targets.first(0) : targets}) {
        std::ranges::for_each(points, [&](const Point& point) { box.include(point); });
    }
    double side = shape.side;
    while (side <= std::max({box.side(0), box.side(1), box.side(2)})) {
        side *= 2;
    }
    Items items{morton_sort(sources, box.low, side), {}, radii};
    items.targets = same ? items.sources : morton_sort(targets, box.low, side);
    items.largest = radii.empty() ? 0 : std::ranges::max(radii);

    levels.push_back({{vector(box.low), side}});
    levels[0].cells = {{.targets = {0, static_cast<std::uint32_t>(targets.size())},
                        .sources = {0, static_cast<std::uint32_t>(sources.size())}}};
    levels[0].neighbours = {{0, 1}, {0}};
    for (int shift = 3 * (morton_levels - 1);; shift -= 3) {
        Level& level = levels.back();
        Level next{{level.lattice.corner, level.lattice.side / 2}};
        hold_large(level, items, shape.overhang * next.lattice.side);
        for (std::uint32_t cell = 0; cell < level.cells.size() && shift >= 0; ++cell) {
            if (level.lattice.side > shape.side || crowded(level, cell, shape.crowd)) {
                split(level.cells[cell], cell, shift, items, next.cells);
            }
        }
        count_own(level, items);
        if (next.cells.empty()) {
            break;
        }
        find_neighbours(level, next);
        levels.push_back(std::move(next));
    }
    source_order = indices(items.sources);
    target_order = indices(items.targets);
}

void append_near(const Octree& tree, std::size_t top, std::size_t level, std::uint32_t leaf,
                 std::vector<Run>& runs) {
    const std::size_t first = runs.size();
    const auto append = [&](Run run) {
        if (runs.size() > first && runs.back().end == run.begin) {
            runs.back().end = run.end;
        } else if (run.size() > 0) {
            runs.push_back(run);
        }
    };
    std::uint32_t cell = leaf;
    for (std::size_t at = level + 1; at-- > 0; cell = tree.levels[at].cells[cell].parent) {
        const Octree::Level& here = tree.levels[at];
        const auto take_from = [&](const Cell& other) {
            append(at == level ? other.sources : other.own());
        };
        if (at < level && here.own_sources == 0) {
            continue;
        }
        if (at < top) {
            std::ranges::for_each(here.cells, take_from);
            continue;
        }
        for (const std::uint32_t neighbour : here.neighbours[cell]) {
            take_from(here.cells[neighbour]);
        }
    }
}

} // namespace telar
