#include <telar/geometry/box_tree.hpp>
#include <telar/geometry/morton.hpp>
#include <telar/tasks/antenna/coverage.hpp>

#include <numbers>

namespace telar::antenna {
namespace {

constexpr double pi = std::numbers::pi;
constexpr double degrees = 180 / pi;
/// Positions that differ by this share of the scan's size are the same: files round them.
constexpr double rounding = 2e-5;

/// The sorted angles of a circle, in turns, and the gap after each.
struct Arc {
    explicit Arc(std::vector<double> all) : turns(std::move(all)) {
        std::ranges::transform(turns, turns.begin(),
                               [](double turn) { return turn > 0.5 - 1e-6 ? turn - 1 : turn; });
        std::ranges::sort(turns);
        turns.erase(
            std::ranges::unique(turns, [](double a, double b) { return b - a < 1e-6; }).begin(),
            turns.end());
        gaps.resize(turns.size());
        for (std::size_t at = 0; at < turns.size(); ++at) {
            gaps[at] = (at + 1 < turns.size() ? turns[at + 1] : turns[0] + 1) - turns[at];
        }
        const auto widest = std::ranges::max_element(gaps);
        const double width = std::exchange(*widest, 0);
        step = std::ranges::max(gaps);
        step = *widest = width > 2.5 * step && step > 0 ? step : width;
    }

    std::size_t place(double turn) const {
        return std::ranges::upper_bound(turns, (turn > 0.5 - 1e-6 ? turn - 1 : turn)) -
               turns.begin() - 1;
    }

    std::vector<double> turns, gaps; ///< A hole counts as a step.
    double step = 0;
};

/// Each sample's share of its ring.
std::vector<double> shares_of(const std::vector<double>& turns) {
    const Arc arc(turns);
    std::vector<std::size_t> places(turns.size());
    std::vector<int> counts(arc.turns.size());
    for (std::size_t at = 0; at < turns.size(); ++at) {
        places[at] = arc.place(turns[at]);
        ++counts[places[at]];
    }
    std::vector<double> shares(turns.size());
    std::ranges::transform(places, shares.begin(), [&](std::size_t place) {
        return (arc.gaps[place] + arc.gaps[(place == 0 ? counts.size() : place) - 1]) /
               (2 * counts[place]);
    });
    return shares;
}

/// The square of the distance to the sixth nearest other place, so that crowded samples count for
/// less. Lonely ones, as on an edge, count for no more than the median.
std::vector<double> areas_by_neighbours(const Crew& crew, std::span<const Point> points,
                                        double tolerance) {
    const std::vector<std::size_t> order = morton_order(points, crew);
    const BoxTree tree(crew, points.size(),
                       [&](std::size_t at) { return Box{points[order[at]], points[order[at]]}; });
    std::vector<double> areas(points.size());
    std::vector<int> copies(points.size());
    const auto measure = [&](std::size_t index) {
        std::array<double, 6> nearest;
        nearest.fill(1e300);
        tree.search({points[index], points[index]}, nearest.back(), [&](Range others, double) {
            for (std::size_t other = others.begin; other < others.end; ++other) {
                const Vector3 gap = vector(points[order[other]]) - vector(points[index]);
                if (const double square = dot(gap, gap); square <= tolerance * tolerance) {
                    ++copies[index];
                } else if (square < nearest.back()) {
                    nearest.back() = square;
                    std::ranges::sort(nearest);
                }
            }
            return copies[index] < 1000 ? nearest.back() : -1;
        });
        areas[index] = std::min(nearest.back(), 1e100);
    };
    crew.share(points.size(), 1024, [&](Range range) {
        std::ranges::for_each(std::span(order).subspan(range.begin, range.size()), measure);
    });
    std::vector<double> sorted = areas;
    const auto median = sorted.begin() + std::ssize(sorted) / 2;
    std::ranges::nth_element(sorted, median);
    std::ranges::transform(areas, copies, areas.begin(),
                           [&](double area, int count) { return std::min(area, *median) / count; });
    return areas;
}

template <class Measure>
std::optional<double> common_value(std::span<const Point> points, Measure squared) {
    const auto [low, high] = std::ranges::minmax(points, {}, squared);
    const double radius = std::sqrt(squared(high));
    return radius > 0 && std::sqrt(squared(low)) > (1 - 1e-3) * radius ? std::optional(radius)
                                                                       : std::nullopt;
}

double squared_rho(const Point& at) {
    return at[0] * at[0] + at[1] * at[1];
}
double squared_radius(const Point& at) {
    return dot(vector(at), vector(at));
}

} // namespace

Coverage::Coverage(const Surface& surface, const Scan& scan, const Crew& crew) {
    Box box;
    std::vector<Point> points(scan.samples.size());
    for (std::size_t index = 0; index < points.size(); ++index) {
        box.include(points[index] = point(scan.samples[index].position));
    }
    const std::array sides{box.side(0), box.side(1), box.side(2)};
    const double size = std::ranges::max(sides);
    const auto normal = static_cast<int>(std::ranges::min_element(sides) - sides.begin());
    if (const auto radius = common_value(points, squared_radius)) {
        shape = Shape::sphere;
        radius_ = *radius;
    } else if (const auto rho = common_value(points, squared_rho)) {
        shape = Shape::cylinder;
        radius_ = *rho;
    } else if (sides[normal] < 0.1 * scan.wavelength()) {
        shape = Shape::plane;
        survey_plane(points, box, surface.bounds, normal, scan.wavelength());
    }
    const Steps steps = radius_ > 0 ? survey_rings(crew, points) : Steps{};
    if (areas.empty()) {
        areas = areas_by_neighbours(crew, points, rounding * size);
    }
    const auto judge = [&](const char* along, double step, double needed, double unit) {
        if (step > 1.02 * needed) {
            coarse.push_back({along, unit * step, unit * needed});
        }
    };
    const auto needed = [&](auto squared) {
        return scan.wavelength() / 2 /
               std::sqrt(squared(std::ranges::max(surface.mesh.vertices, {}, squared)));
    };
    if (radius_ > 0) {
        shape == Shape::sphere ? judge("θ", steps.across, needed(squared_radius), degrees)
                               : judge("z", steps.across, scan.wavelength() / 2, 1);
        judge("φ", steps.around, needed(squared_rho), degrees);
    }
}

/// If the samples lie on rings, gives each its share of its ring's band.
Coverage::Steps Coverage::survey_rings(const Crew& crew, std::span<const Point> points) {
    rings = {crew, points, {}, rounding * radius_};
    const std::size_t count = rings.circles.size();
    if (count < 2 || 2 * count > points.size()) {
        return {};
    }
    // The latitude on a sphere, and the height on a cylinder.
    std::vector<std::pair<double, std::size_t>> levels(count);
    for (std::size_t ring = 0; const auto [rho, z] : rings.circles) {
        levels[ring] = {shape == Shape::sphere ? std::atan2(z, rho) : z, ring};
        ++ring;
    }
    std::ranges::sort(levels);
    const auto edge = [&](std::size_t at) {
        const std::size_t inner = std::clamp<std::size_t>(at, 1, count - 1);
        const double middle = std::lerp(levels[inner - 1].first, levels[inner].first,
                                        0.5 + static_cast<double>(at) - static_cast<double>(inner));
        return shape == Shape::sphere ? std::sin(std::clamp(middle, -pi / 2, pi / 2)) : middle;
    };
    const auto turns_of = [&](std::size_t ring) {
        return std::vector(rings.turns.begin() + rings.members[ring].begin,
                           rings.turns.begin() + rings.members[ring].end);
    };
    areas.resize(points.size());
    crew.share(count, 1 + (count << 15) / points.size(), [&](Range range) {
        // Most rings have the angles of the one before.
        std::vector<double> known;
        std::vector<double> shares;
        for (std::size_t at = range.begin; at < range.end; ++at) {
            const std::size_t ring = levels[at].second;
            std::vector<double> turns = turns_of(ring);
            if (rings.circles[ring].rho <= rounding * radius_) { // a pole is one place
                std::ranges::fill(turns, 0);
            }
            if (!std::ranges::equal(turns, known,
                                    [](double a, double b) { return std::abs(a - b) < 1e-9; })) {
                shares = shares_of(turns);
                known = std::move(turns);
            }
            const double band = edge(at + 1) - edge(at);
            for (std::uint32_t row = rings.members[ring].begin; const double share : shares) {
                areas[rings.order[row++]] = band * share;
            }
        }
    });
    const auto widest = std::ranges::max_element(rings.circles, {}, &Rings::Circle::rho);
    const Arc arc(turns_of(widest - rings.circles.begin()));
    Steps steps{0, 2 * pi * arc.step};
    for (std::size_t at = 1; at < count; ++at) {
        steps.across = std::max(steps.across, levels[at].first - levels[at - 1].first);
    }
    return steps;
}

void Coverage::survey_plane(std::span<const Point> points, const Box& box, const Box& source,
                            int normal, double wavelength) {
    const std::array along{(normal + 1) % 3, (normal + 2) % 3};
    double step =
        std::sqrt(box.side(along[0]) * box.side(along[1]) / static_cast<double>(points.size()));
    const double distance = std::max(std::abs(box.centre(normal) - source.low[normal]),
                                     std::abs(box.centre(normal) - source.high[normal]));
    double angle = 90;
    for (const int axis : along) {
        std::vector<double> values(points.size());
        std::ranges::transform(points, values.begin(), [&](const Point& at) { return at[axis]; });
        std::ranges::sort(values);
        for (std::size_t at = 1; at < values.size(); ++at) {
            step = std::max(step, values[at] - values[at - 1]);
        }
        angle =
            std::min(angle, degrees * std::atan2(std::max(0.0, box.side(axis) - source.side(axis)),
                                                 2 * distance));
    }
    sector = angle;
    if (step > 1.02 * wavelength / 2) {
        coarse.push_back({"the plane", step, wavelength / 2});
    }
}

std::vector<double> Coverage::weights() const {
    std::vector<double> roots(areas.size());
    std::ranges::transform(areas, roots.begin(), [](double area) { return std::sqrt(area); });
    return roots;
}

} // namespace telar::antenna
