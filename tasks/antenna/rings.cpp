#include <telar/geometry/morton.hpp>
#include <telar/simd/lanes.hpp>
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
    // Coarse keys leave heights that differ by rounding in the caller's order.
    const double step = std::max({tolerance / 16, (high[2] - low[2]) * 0x1p-61, 1e-300});
    const int shift =
        std::countl_zero(static_cast<std::uint64_t>((high[2] - low[2]) / step + 1)) - 1;
    Buffer<Keyed> keys(points.size());
    Buffer<Circle> own(points.size());
    Buffer<double> angles(points.size() + simd::narrow);
    crew.share(points.size(), 1 << 15, [&, top = high[2]](Range range) {
        using V = simd::Native<double>;
        for (std::size_t first = range.begin; first < range.end; first += simd::width<V>) {
            const auto part = [&](int axis) {
                return simd::by_lane<V>([&](int lane) {
                    return points[std::min(first + lane, range.end - 1)][axis] - centre[axis];
                });
            };
            const V x = part(0);
            const V y = part(1);
            simd::store(&angles[first], simd::select(x == 0 && y == 0, V(0),
                                                     simd::atan2(y, x) / (2 * std::numbers::pi)));
        }
        for (std::size_t index = range.begin; index < range.end; ++index) {
            const Vector3 at = vector(points[index]) - vector(centre);
            own[index] = {std::sqrt(at.x * at.x + at.y * at.y), at.z};

            keys[index] = {static_cast<std::uint64_t>(std::rint((top - points[index][2]) / step))
                               << shift,
                           index};
        }
    });
    if (!std::ranges::is_sorted(keys, {}, &Keyed::key)) {
        Buffer<Keyed> sorted(points.size());
        sort_by_key(crew, keys, sorted);
        keys = std::move(sorted);
    }
    std::ranges::transform(keys, order.begin(), &Keyed::index);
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
                for (std::uint32_t row = ring.begin; row < ring.end; ++row) {
                    const Circle& circle = own[order[row]];
                    spread = std::max(spread, std::abs(circle.rho - circles.back().rho) +
                                                  std::abs(circle.z - circles.back().z));
                    turns[row] = angles[order[row]];
                }
            });
    };
    for_equal(
        {0, static_cast<std::uint32_t>(points.size())}, tolerance,
        [&](std::uint32_t row) { return -own[order[row]].z; }, add_level);
}

} // namespace telar::antenna
