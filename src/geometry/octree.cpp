#include <telar/geometry/morton.hpp>
#include <telar/geometry/octree.hpp>

#include <mutex>
#include <numeric>

namespace telar {
namespace {

constexpr std::size_t cell_grain = 512;

/// The sources and targets in the tree's order, while it grows.
struct Items {
    Buffer<Keyed> sources;
    Buffer<Keyed> targets;
    std::span<const float> radii;
    float largest = 0;
};

/// Cells near the root are few and large.
std::size_t grain_of(const Octree::Level& level) {
    return std::min(cell_grain, divide_up(level.cells.size(), 64));
}

/// Moves the sources that the next level cannot take to the front of their cells.
void hold_large(const Crew& crew, Octree::Level& level, Items& items, double most) {
    const auto large = [&](const Keyed& item) { return items.radii[item.index] > most; };
    const auto first = items.sources.begin();
    crew.share(level.cells.size(), grain_of(level), [&](Range range) {
        for (Cell& cell : std::span(level.cells).subspan(range.begin, range.size())) {
            cell.own_end = items.largest > most
                               ? std::stable_partition(first + cell.sources.begin,
                                                       first + cell.sources.end, large) -
                                     first
                               : cell.sources.begin;
        }
    });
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
Run take(const Buffer<Keyed>& items, Run& rest, int shift, unsigned octant) {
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

/// Calls `visit(uncle, near)` for each neighbour of the cell's parent, with the octants of it that
/// touch the cell.
template <class Visit>
void for_each_uncle(const Octree::Level& above, const Cell& cell, Visit visit) {
    for (const std::uint32_t uncle : above.neighbours[cell.parent]) {
        const auto [x, y, z] = offset(above.cells[cell.parent], above.cells[uncle]);
        visit(uncle, touching_octants[13 + x + 3 * y + 9 * z][cell.octant()]);
    }
}

void find_neighbours(const Crew& crew, const Octree::Level& above, Octree::Level& level) {
    std::vector<std::uint8_t> with_sources(above.cells.size());
    for (const Cell& cell : level.cells) {
        with_sources[cell.parent] |= static_cast<int>(cell.sources.size() > 0) << cell.octant();
    }
    std::vector<std::uint8_t> far(level.cells.size());
    level.neighbours =
        Lists<std::uint32_t>::make(crew, level.cells.size(), [&](std::size_t index, auto& list) {
            int count = 0;
            for_each_uncle(above, level.cells[index], [&](std::uint32_t uncle, unsigned near) {
                const Cell& cell = above.cells[uncle];
                for (unsigned left = cell.children & near; left != 0; left &= left - 1) {
                    list.push_back(cell.first_child +
                                   std::popcount(cell.children & ((left & -left) - 1)));
                }
                count += std::popcount(with_sources[uncle] & ~near);
            });
            far[index] = level.cells[index].targets.size() > 0 ? count : 0;
        });
    level.far_pairs = std::accumulate(far.begin(), far.end(), std::size_t{0});
}

void count_own(const Crew& crew, Octree::Level& level, const Items& items) {
    std::mutex totals;
    crew.share(level.cells.size(), grain_of(level), [&](Range range) {
        float largest = 0;
        std::size_t targets = 0;
        std::size_t sources = 0;
        for (Cell& cell : std::span(level.cells).subspan(range.begin, range.size())) {
            if (cell.children == 0) {
                cell.own_end = cell.sources.end;
                targets += cell.targets.size();
            }
            sources += cell.own().size();
            for (std::uint32_t source = cell.sources.begin; source < cell.own_end; ++source) {
                largest = std::max(largest, items.radii[items.sources[source].index]);
            }
        }
        const std::scoped_lock lock(totals);
        level.largest_radius = std::max<double>(level.largest_radius, largest);
        level.leaf_targets += targets;
        level.own_sources += sources;
    });
}

template <class T, class Value>
Buffer<T> transformed(const Crew& crew, const Buffer<Keyed>& items, Value value) {
    Buffer<T> result(items.size());
    crew.each(items.size(),
              [&](std::size_t index) { result[index] = std::invoke(value, items[index]); });
    return result;
}

} // namespace

Octree::Octree(std::span<const Point> sources, std::span<const float> radii,
               std::span<const Point> targets, const Shape& shape, const Crew& crew) {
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
    Items items{morton_sort(crew, sources, box.low, side), {}, radii};
    items.targets = same ? transformed<Keyed>(crew, items.sources, std::identity())
                         : morton_sort(crew, targets, box.low, side);
    items.largest = radii.empty() ? 0 : std::ranges::max(radii);

    levels.push_back({{vector(box.low), side}});
    levels[0].cells = {{.targets = {0, static_cast<std::uint32_t>(targets.size())},
                        .sources = {0, static_cast<std::uint32_t>(sources.size())}}};
    levels[0].neighbours = {{0, 1}, {0}};
    for (int shift = 3 * (morton_levels - 1);; shift -= 3) {
        Level& level = levels.back();
        Level next{{level.lattice.corner, level.lattice.side / 2}};
        hold_large(crew, level, items, shape.overhang * next.lattice.side);
        auto children =
            Lists<Cell>::make(crew, level.cells.size(), [&](std::size_t cell, auto& list) {
                if (shift >= 0 &&
                    (level.lattice.side > shape.side || crowded(level, cell, shape.crowd))) {
                    split(level.cells[cell], cell, shift, items, list);
                }
            });
        crew.each(level.cells.size(),
                  [&](std::size_t cell) { level.cells[cell].first_child = children.starts[cell]; });
        next.cells = std::move(children.items);
        count_own(crew, level, items);
        if (next.cells.empty()) {
            break;
        }
        find_neighbours(crew, levels.back(), next);
        levels.push_back(std::move(next));
    }
    source_order = transformed<std::uint32_t>(crew, items.sources, &Keyed::index);
    target_order = transformed<std::uint32_t>(crew, items.targets, &Keyed::index);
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
