#include <telar/geometry/box_tree.hpp>
#include <telar/geometry/locate.hpp>
#include <telar/geometry/morton.hpp>
#include <telar/tasks/antenna/check.hpp>
#include <telar/tasks/antenna/fields.hpp>

namespace telar::antenna {
namespace {

/// E, and then −ηH, along these axes of each pose.
std::vector<Phasor> both_fields(Runtime& runtime, const Surface& surface, const Currents& currents,
                                std::span<const Pose> poses, std::size_t axes, double tolerance) {
    if (poses.empty()) {
        return {};
    }
    const Link link(Crew(runtime), surface, currents.frequency, both_kinds,
                    Ports::ideal(poses, both_kinds, std::span(all_axes).first(axes)), 1);
    return radiate(runtime, link, {tolerance}, unknowns_of(surface, {&currents, 1}));
}

enum class Trust : char { none, rough, full };

/// What the currents give at each point.
std::vector<Trust> judge(const Crew& crew, const Surface& surface, const Currents& currents,
                         std::span<const Point> points) {
    std::vector<Trust> trusts(points.size(), Trust::full);
    std::vector<std::size_t> close;
    const double reach = 4 * surface.side * surface.side;
    for (std::size_t index = 0; const Point& at : points) {
        if (!(length(vector(at)) < 1e15)) {
            throw InputError("a field point is not finite");
        }
        if (currents.front && dot(*currents.front, vector(at) - surface.facets[0].position) <= 0) {
            trusts[index] = Trust::none;
        } else if (squared_gap(surface.bounds, {at, at}) < reach) {
            close.push_back(index);
        }
        ++index;
    }
    if (close.empty()) {
        return trusts;
    }
    std::vector<Point> centroids(surface.facets.size());
    std::ranges::transform(surface.facets, centroids.begin(),
                           [](const Pose& facet) { return point(facet.position); });
    const std::vector<std::size_t> order = morton_order(centroids, crew);
    const auto box_of = [&](std::size_t at) {
        return Box{centroids[order[at]], centroids[order[at]]};
    };
    const BoxTree tree(crew, order.size(), box_of);
    const Locator locate(surface.mesh);
    crew.share(close.size(), 256, [&](Range range) {
        for (const std::size_t index : std::span(close).subspan(range.begin, range.size())) {
            const Box here{points[index], points[index]};
            double least = reach;
            tree.search(here, reach, [&](Range facets, double) {
                for (std::size_t at = facets.begin; at < facets.end; ++at) {
                    least = std::min(least, squared_gap(here, box_of(at)));
                }
                return least;
            });
            if (least < reach / 4.1 ||
                (surface.closed && locate(points[index]).side != Side::outside)) {
                trusts[index] = Trust::none;
            } else if (least < reach) {
                trusts[index] = Trust::rough;
            }
        }
    });
    return trusts;
}

} // namespace

Fields near_field(Runtime& runtime, const Surface& surface, const Currents& currents,
                  std::span<const Point> points, double tolerance) {
    check_currents(surface, currents);
    const std::vector<Trust> trusts = judge(Crew(runtime), surface, currents, points);
    std::vector<Pose> poses;
    for (std::size_t index = 0; index < points.size(); ++index) {
        if (trusts[index] != Trust::none) {
            poses.push_back({vector(points[index])});
        }
    }
    const std::vector<Phasor> values = both_fields(runtime, surface, currents, poses, 3, tolerance);
    Fields fields{
        std::vector<FieldVector>(points.size()), std::vector<FieldVector>(points.size()), {}};
    for (std::size_t at = 0; const Trust trust : trusts) {
        for (std::size_t axis = 0; axis < 3 && trust != Trust::none; ++axis) {
            fields.electric[fields.valid.size()][axis] = values[at + axis];
            fields.magnetic[fields.valid.size()][axis] = -values[at + 3 + axis] / impedance;
        }
        at += trust == Trust::none ? 0 : 6;
        fields.valid.push_back(trust == Trust::full);
    }
    return fields;
}

Currents love_currents(Runtime& runtime, const Surface& surface, const Currents& currents,
                       const Surface& outer) {
    check_currents(surface, currents);
    if (!surface.closed || !outer.closed) {
        throw InputError("Love's currents need a closed surface");
    }
    const std::vector<Phasor> values =
        both_fields(runtime, surface, currents, outer.facets, 2, 1e-3);
    Currents love{currents.frequency, std::vector<std::array<Phasor, 4>>(outer.facets.size())};
    for (std::size_t at = 0; std::array<Phasor, 4> & densities : love.densities) {
        densities = {values[at + 3] / impedance, -values[at + 2] / impedance, values[at + 1],
                     -values[at]};
        at += 4;
    }
    return love;
}

std::vector<Phasor> predict(Runtime& runtime, const Surface& surface, const Currents& currents,
                            const Scan& scan, double tolerance) {
    check_currents(surface, currents);
    Scan unread{currents.frequency,
                scan.samples,
                scan.axes,
                {std::vector<Phasor>(scan.samples.size() * scan.axes.size())},
                {},
                scan.far,
                scan.probe};
    check_scan(unread);
    if (sample_inside(surface, unread)) {
        throw InputError("a sample lies on or inside the surface");
    }
    const Link link(Crew(runtime), surface, currents.frequency, both_kinds,
                    ports_of(surface, unread), 1);
    return radiate(runtime, link, {tolerance}, unknowns_of(surface, {&currents, 1}));
}

} // namespace telar::antenna
