#include <telar/geometry/morton.hpp>
#include <telar/tasks/antenna/rings.hpp>

#include <numbers>

namespace telar::antenna {
namespace {

/// Calls `visit(run)` for the runs of sorted values that lie within the tolerance of their first.
template <class Value, class Visit>
void for_equal(Run all, double tolerance, Value value, Visit visit) {
    for (Run run{all.begin, all.begin}; run.end < all.end; run.begin = run.end) {
        const double last = value(run.begin) + tolerance;
        while (run.end < all.end && value(run.end) <= last) {
            ++run.end;
        }
        visit(run);
    }
}

} // namespace

Rings::Rings(const Crew& crew, std::span<const Point> points, const Point& centre, double tolerance)
    : order(points.size()), turns(points.size()) {
    const auto [low, high] = std::ranges::minmax(points, {}, [](const Point& at) { return at[2]; });
    // Coarse keys leave equal heights in the caller's order, which is quick to sort.
    const double step = std::max({tolerance / 16, (high[2] - low[2]) * 0x1p-62, 1e-300});
    const int shift =
        std::countl_zero(static_cast<std::uint64_t>((high[2] - low[2]) / step) | 1) - 1;
    Buffer<Keyed> unsorted(points.size());
    Buffer<Keyed> sorted(points.size());
    Buffer<Circle> own(points.size());
    Buffer<double> angles(points.size());
    crew.share(points.size(), 4096, [&, bottom = low[2]](Range range) {
        for (std::size_t index = range.begin; index < range.end; ++index) {
            const Vector3 at = vector(points[index]) - vector(centre);
            own[index] = {std::sqrt(at.x * at.x + at.y * at.y), at.z};
            angles[index] = std::atan2(at.y, at.x) / (2 * std::numbers::pi);
            unsorted[index] = {
                static_cast<std::uint64_t>((points[index][2] - bottom) / step) << shift, index};
        }
    });
    sort_by_key(crew, unsorted, sorted);
    std::ranges::transform(sorted, order.begin(), &Keyed::index);
    const auto rho = [&](std::uint32_t index) { return own[index].rho; };
    const auto add_level = [&](Run level) {
        const auto rows = std::span(order).subspan(level.begin, level.size());
        if (const auto [inner, outer] = std::ranges::minmax(rows, {}, rho);
            rho(outer) - rho(inner) > tolerance / 2) {
            std::ranges::stable_sort(rows, {}, rho);
        }
        for_equal(
            level, tolerance, [&](std::uint32_t row) { return rho(order[row]); },
            [&](Run ring) {
                circles.push_back(own[order[ring.begin]]);
                members.push_back(ring);
            });
    };
    for_equal(
        {0, static_cast<std::uint32_t>(points.size())}, tolerance,
        [&](std::uint32_t row) { return own[order[row]].z; }, add_level);
    std::ranges::transform(order, turns.begin(),
                           [&](std::uint32_t index) { return angles[index]; });
}

} // namespace telar::antenna
