#include "probe.hpp"

#include "../common/job.hpp"

#include <telar/geometry/vector.hpp>

#include <fmt/format.h>

namespace telar::app {
namespace {

constexpr Phasor no_value(NAN, NAN);

bool at_source(const acoustics::Incident& incident, const Point& point) {
    return std::ranges::any_of(incident.point_sources, [&](const acoustics::PointSource& source) {
        const Vector3 apart = vector(point) - vector(source.position);
        return dot(apart, apart) <= 1e-18;
    });
}

} // namespace

LazyLocator::LazyLocator(const Mesh& mesh) : mesh_(&mesh) {
    for (const Point& vertex : mesh.vertices) {
        near_.include(vertex);
    }
    const double margin = 1e-4 * length(vector(near_.high) - vector(near_.low));
    const Vector3 corner{margin, margin, margin};
    near_ = {point(vector(near_.low) - corner), point(vector(near_.high) + corner)};
}

Location LazyLocator::operator()(const Point& point) {
    if (!near_.contains(point)) {
        return {};
    }
    return (locator_ ? *locator_ : locator_.emplace(*mesh_))(point);
}

void check_sources(LazyLocator& locate, std::span<const acoustics::Incident> incidents) {
    for (const acoustics::Incident& incident : incidents) {
        for (const acoustics::PointSource& source : incident.point_sources) {
            const Side side = locate(source.position).side;
            refuse_if(side != Side::outside,
                      fmt::format("the point source at ({}) m is {}",
                                  fmt::join(source.position, ", "),
                                  side == Side::inside
                                      ? "inside the body; check it, and the scale of the mesh"
                                      : "on the surface; move it off, or prescribe a velocity"));
        }
    }
}

Probe::Probe(LazyLocator& locate, std::vector<Point> points) : points_(std::move(points)) {
    for (const Point& point : points_) {
        if (locations_.emplace_back(locate(point)).side == Side::outside) {
            in_fluid_.push_back(point);
        }
    }
}

Probe::Flagged Probe::flagged(std::span<const acoustics::Incident> incidents) const {
    Flagged flagged;
    for (std::size_t receiver = 0; receiver < points_.size(); ++receiver) {
        const auto hit = [&](const auto& incident) {
            return at_source(incident, points_[receiver]);
        };
        if (const Side side = locations_[receiver].side; side != Side::outside) {
            (side == Side::inside ? flagged.inside : flagged.on_surface).push_back(receiver);
        } else if (std::ranges::any_of(incidents, hit)) {
            flagged.at_source.push_back(receiver);
        }
    }
    return flagged;
}

std::vector<std::string> Probe::Flagged::warnings(const std::vector<Point>& points,
                                                  const char* missing) const {
    std::vector<std::string> lines;
    const auto add = [&](const std::vector<std::size_t>& some, const char* where,
                         const char* value) {
        if (!some.empty()) {
            lines.push_back(fmt::format("{} {}, the first at ({:g}) m: the pressure there is {}",
                                        counted(some.size(), "receiver"), where,
                                        fmt::join(points[some.front()], ", "), value));
        }
    };
    add(inside, "inside the body", missing);
    add(at_source, "at a source", missing);
    add(on_surface, "on the surface", "that of the nearest triangle");
    return lines;
}

acoustics::Forecast Probe::forecast(const acoustics::Surface& surface, double frequency,
                                    const acoustics::Fluid& fluid, std::size_t configurations,
                                    const acoustics::FieldOptions& options) const {
    return acoustics::forecast(surface, frequency, fluid, configurations, in_fluid_, options);
}

Readings Probe::read(Runtime& runtime, const acoustics::Surface& surface,
                     const acoustics::Solution& solution,
                     const acoustics::FieldOptions& options) const {
    const acoustics::FieldResult field =
        in_fluid_.empty() ? acoustics::FieldResult{}
                          : acoustics::field(runtime, surface, solution, in_fluid_, options);
    const double wavenumber = solution.fluid.wavenumber(solution.frequency);
    Readings readings{{}, {}, {}, field.error, field.choices};
    for (std::size_t which = 0; which < solution.incidents.size(); ++which) {
        const acoustics::Incident& incident = solution.incidents[which];
        auto& total = readings.total.emplace_back(points_.size(), no_value);
        auto& scattered = readings.scattered.emplace_back(points_.size(), no_value);
        auto& gradient = readings.gradient.emplace_back(options.gradient ? points_.size() : 0,
                                                        std::array{no_value, no_value, no_value});
        for (std::size_t receiver = 0, next = 0; receiver < points_.size(); ++receiver) {
            const Point& at = points_[receiver];
            const auto [side, triangle] = locations_[receiver];
            if (side == Side::surface) {
                total[receiver] = solution.pressure[which][triangle];
                scattered[receiver] = total[receiver] - incident.pressure(wavenumber, at);
            }
            if (side != Side::outside) {
                continue;
            }
            const std::size_t in_fluid = next++;
            scattered[receiver] = field.scattered[which][in_fluid];
            if (at_source(incident, at)) {
                continue;
            }
            total[receiver] = scattered[receiver] + incident.pressure(wavenumber, at);
            if (options.gradient) {
                std::ranges::transform(field.gradient[which][in_fluid],
                                       incident.gradient(wavenumber, at),
                                       gradient[receiver].begin(), std::plus{});
            }
        }
    }
    return readings;
}

} // namespace telar::app
