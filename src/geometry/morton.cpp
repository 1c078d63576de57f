#include <telar/geometry/morton.hpp>

#include <utility>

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

/// Counting sorts order the keys from this bit upwards.
constexpr int counted_from = 3 * (morton_levels - bits);

/// A stable counting sort by the digit at `shift`.
void sort_digit(const Crew& crew, std::span<const Keyed> from, std::span<Keyed> to, int shift) {
    const std::size_t grain = std::max<std::size_t>(1 << 15, divide_up(from.size(), 64));
    std::vector<std::array<std::size_t, cells>> starts(divide_up(from.size(), grain));
    crew.share(from.size(), grain, [&](Range range) {
        auto& counts = starts[range.begin / grain];
        for (std::size_t index = range.begin; index < range.end; ++index) {
            ++counts[(from[index].key >> shift) % cells];
        }
    });
    for (std::size_t digit = 0, first = 0; digit < cells; ++digit) {
        for (auto& start : starts) {
            first += std::exchange(start[digit], first);
        }
    }
    crew.share(from.size(), grain, [&](Range range) {
        auto& start = starts[range.begin / grain];
        for (std::size_t index = range.begin; index < range.end; ++index) {
            to[start[(from[index].key >> shift) % cells]++] = from[index];
        }
    });
}

} // namespace

void sort_by_key(const Crew& crew, std::span<Keyed> from, std::span<Keyed> to) {
    sort_digit(crew, from, to, counted_from);
    sort_digit(crew, to, from, counted_from + bits);
    sort_digit(crew, from, to, counted_from + 2 * bits);
    const auto counted = [](const Keyed& item) { return item.key >> counted_from; };
    std::vector<std::size_t> cuts{0};
    while (cuts.back() < to.size()) {
        const Keyed& last = to[std::min(to.size() - 1, cuts.back() + (1 << 15))];
        cuts.push_back(std::ranges::upper_bound(to, counted(last), {}, counted) - to.begin());
    }
    crew.share(cuts.size() - 1, 1, [&](Range part) {
        const std::span items = to.first(cuts[part.end]).subspan(cuts[part.begin]);
        for (auto run = items.begin(); run != items.end();) {
            const auto end = std::find_if(run, items.end(), [&](const Keyed& item) {
                return counted(item) != counted(*run);
            });
            if (!std::ranges::is_sorted(run, end, {}, &Keyed::key)) {
                std::ranges::sort(run, end, {}, [](const Keyed& item) {
                    return std::pair(item.key, item.index);
                });
            }
            run = end;
        }
    });
}

Buffer<Keyed> morton_sort(const Crew& crew, std::span<const Point> points, const Point& corner,
                          double side, int levels) {
    constexpr double finest = 1 << morton_levels;
    const int dropped = 3 * (morton_levels - levels);
    Buffer<Keyed> order(points.size());
    crew.each(points.size(), [&](std::size_t index) {
        std::uint64_t key = 0;
        for (int axis = 0; axis < 3; ++axis) {
            const auto cell = static_cast<std::uint32_t>(
                std::clamp((points[index][axis] - corner[axis]) / side * finest, 0.0, finest - 1));
            key |= (spread[cell / cells] << 3 * bits | spread[cell % cells]) << axis;
        }
        order[index] = {key >> dropped << dropped, index};
    });
    Buffer<Keyed> sorted(points.size());
    sort_by_key(crew, order, sorted);
    return sorted;
}

std::vector<std::size_t> morton_order(std::span<const Point> points, const Crew& crew) {
    Box box;
    for (const Point& point : points) {
        box.include(point);
    }
    const double side = std::max({box.side(0), box.side(1), box.side(2), 1e-300});
    std::vector<std::size_t> order(points.size());
    std::ranges::transform(morton_sort(crew, points, box.low, side, bits), order.begin(),
                           &Keyed::index);
    return order;
}

} // namespace telar
