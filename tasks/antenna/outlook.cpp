#include <telar/geometry/angles.hpp>
#include <telar/geometry/morton.hpp>
#include <telar/tasks/antenna/outlook.hpp>

#include <atomic>
#include <unordered_set>

namespace telar::antenna {
namespace {

constexpr double lobe_reach = 1.25;

/// The least angle, under half a turn, that holds the offsets which it was given.
class Wedge {
public:
    explicit Wedge(const Vector3& axis) : axis_(axis) {}

    /// Returns true once no such angle is left: the offsets then surround the axis.
    bool add(const Vector3& offset) {
        if (!sides_) {
            sides_ = {offset, offset};
        }
        auto& [right, left] = *sides_;
        const double slack = 1e-9 * length(offset);
        const bool past_left = dot(axis_, cross(left, offset)) > slack * length(left);
        const bool past_right = dot(axis_, cross(offset, right)) > slack * length(right);
        // What lies opposite to a wedge of no width goes to one side.
        left = past_left || (!past_right && dot(offset, left) < 0 && dot(offset, right) < 0)
                   ? offset
                   : left;
        right = past_right ? offset : right;
        return past_left && past_right;
    }

private:
    Vector3 axis_;
    std::optional<std::array<Vector3, 2>> sides_;
};

} // namespace

/// In Morton order; and of a large scan, one in each sixteenth of a beam width.
auto Outlook::Sky::stars_of(const Crew& crew, const Scan& scan) const -> std::vector<Star> {
    std::vector<Star> stars;
    std::vector<Point> places;
    std::unordered_set<std::int64_t> taken;
    for (std::size_t index = 0; index < scan.samples.size(); ++index) {
        const Vector3 ray =
            scan.far ? scan.samples[index].position : scan.samples[index].position - from;
        const Vector3 direction = 1 / length(ray) * ray;
        const Vector3 at = 16 * in_lobes(direction);
        const bool counts = length(ray) > 0 && (scan.weights.empty() || scan.weights[index] > 0);
        if (counts &&
            (scan.samples.size() < 4096 ||
             taken
                 .insert((std::llround(at.x) * (1 << 20) + std::llround(at.y)) * (1 << 20) +
                         std::llround(at.z))
                 .second)) {
            stars.push_back(
                {direction, scan.far ? 0 : std::min(1.0, 0.9 * scan.wavelength() / length(ray))});
            places.push_back(point(at));
        }
    }
    std::vector<Star> sorted(stars.size());
    std::ranges::transform(morton_order(places, crew), sorted.begin(),
                           [&](std::size_t index) { return stars[index]; });
    return sorted.empty() ? std::vector<Star>{{{0, 0, 1}, 0}} : sorted;
}

Outlook::Sky::Sky(const Crew& crew, const Scan& scan, const Vector3& from, const Vector3& lobes)
    : from(from), lobes_(lobes), stars_(stars_of(crew, scan)),
      tree_(crew, stars_.size(), [&](std::size_t index) {
          const auto& [direction, reach] = stars_[index];
          const Vector3 half{std::max(reach, lobe_reach / lobes.x),
                             std::max(reach, lobe_reach / lobes.y),
                             std::max(reach, lobe_reach / lobes.z)};
          return Box{point(direction - half), point(direction + half)};
      }) {}

bool Outlook::Sky::surrounds(const Vector3& direction) const {
    Wedge wedge(direction);
    bool closed = false;
    tree_.search({point(direction), point(direction)}, 0, [&](Range range, double) {
        for (std::size_t index = range.begin; index < range.end && !closed; ++index) {
            const Vector3 gap = stars_[index].direction - direction;
            const double square = dot(gap, gap);
            const bool close = square < std::pow(stars_[index].reach, 2) ||
                               dot(in_lobes(gap), in_lobes(gap)) < lobe_reach * lobe_reach;
            closed = close && square > 1e-16 && wedge.add(gap - dot(gap, direction) * direction);
        }
        return closed ? -1 : 0;
    });
    return closed;
}

Outlook::Outlook(const Surface& surface, const Scan& scan, const Crew& crew) {
    const Box& box = surface.bounds;
    // Even a point has a dipole's lobes.
    const Vector3 lobes =
        1 / scan.wavelength() * (vector(box.high) - vector(box.low)) + Vector3{1, 1, 1};
    const Sky sky(crew, scan, 0.5 * (vector(box.low) + vector(box.high)), lobes);
    const double count = std::clamp(4 * dot(lobes, lobes), 1e3, 1e6);
    std::atomic<bool> whole = true;
    crew.share(static_cast<std::size_t>(count), 256, [&](Range range) {
        for (std::size_t index = range.begin; index < range.end && whole; ++index) {
            const auto turn = static_cast<double>(index);
            if (!sky.surrounds(
                    vector(direction(180 / std::numbers::pi * std::acos(1 - (2 * turn + 1) / count),
                                     137.50776 * turn)))) {
                whole = false;
            }
        }
    });
    complete_ = whole;
    for (int corner = 0; corner < (scan.far ? 1 : 8) && !complete_; ++corner) {
        const auto bound = [&](int axis) {
            return ((corner >> axis & 1) != 0 ? box.high : box.low)[axis];
        };
        corners_.emplace_back(crew, scan, Vector3{bound(0), bound(1), bound(2)}, lobes);
    }
}

bool Outlook::sees(const Vector3& direction) const {
    return std::ranges::all_of(corners_, [&](const Sky& sky) { return sky.surrounds(direction); });
}

bool Outlook::sees_point(const Vector3& at) const {
    return std::ranges::all_of(corners_, [&](const Sky& sky) {
        return length(at - sky.from) > 0 &&
               sky.surrounds(1 / length(at - sky.from) * (at - sky.from));
    });
}

} // namespace telar::antenna
