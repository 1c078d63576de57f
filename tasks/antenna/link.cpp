#include <telar/runtime/error.hpp>
#include <telar/tasks/antenna/link.hpp>

#include <numeric>

namespace telar::antenna {
namespace {

/// A far scan is a near one at this many wavelengths. Rounding moves its phase by 1e-7, and the
/// wave's curvature by 3e-8 times the square of the surface's radius in wavelengths.
constexpr double far_away = 1e8;

Vector3 centre_of(const Box& box) {
    return {box.centre(0), box.centre(1), box.centre(2)};
}

void place(const Crew& crew, Ports& ports, const Vector3& centre, double wavelength) {
    const std::size_t count = ports.offsets.size();
    ports.sites.resize(ports.poses.size() * count);
    crew.each(ports.poses.size(), [&](std::size_t port) {
        const Pose& pose = ports.poses[port];
        const Vector3 at = 1 / wavelength * (ports.stretch * pose.position - centre);
        for (std::size_t site = 0; const auto& [u, v, w] : ports.offsets) {
            ports.sites[port * count + site++] =
                point(at + u * pose.u + v * pose.v + w * pose.axis(2));
        }
    });
}

/// The axis of the samples' poses that is not read and points at the surface, with its sign.
Vector3 boresight(const Surface& surface, const Scan& scan) {
    const auto ahead = [&](const Pose& pose, int axis) {
        return dot(pose.axis(axis), (scan.far ? 0 : 1) * centre_of(surface.bounds) - pose.position);
    };
    Point facing{};
    for (const Pose& pose : scan.samples) {
        for (int axis = 0; axis < 3; ++axis) {
            facing[axis] += ahead(pose, axis);
        }
    }
    std::ranges::for_each(scan.axes, [&](int axis) { facing[axis] = 0; });
    const auto axis =
        std::ranges::max_element(facing, {}, [](double sum) { return std::abs(sum); }) -
        facing.begin();
    if (std::ranges::any_of(scan.samples, [&](const Pose& pose) {
            return facing[axis] * ahead(pose, static_cast<int>(axis)) <= 0;
        })) {
        throw InputError("the probe cannot face the surface along one axis at all samples; give "
                         "each its own axes u and v, with u × v pointing away from the surface");
    }
    Point look{};
    look[axis] = std::copysign(1, facing[axis]);
    return vector(look);
}

/// Each channel has the probe turned by a right angle, so its sites may serve both.
void mount(Ports& ports, const Scan& scan, const Vector3& look) {
    std::map<Point, std::vector<Feed<double>>> sites;
    const auto channels = static_cast<std::uint16_t>(ports.channels);
    for (std::uint16_t channel = 0; channel < channels; ++channel) {
        Point read{};
        read[scan.axes[channel]] = 1;
        const std::array axes{vector(read), cross(look, vector(read)), look};
        for (const auto& [offset, electric, magnetic] : scan.probe.dipoles) {
            auto& feeds =
                sites[point(offset.x * axes[0] + offset.y * axes[1] + offset.z * axes[2])];
            for (std::uint16_t index = 0; index < 18; ++index) {
                const std::uint16_t kind = index / 9;
                const std::uint16_t axis = index % 3;
                const Phasor strength = (kind == 0 ? electric : magnetic)[index / 3 % 3] *
                                        point(axes[index / 3 % 3])[axis];
                if (strength != 0.0) {
                    feeds.push_back({{strength.real(), strength.imag()}, channel, kind, axis});
                }
            }
        }
    }
    std::size_t most = 1;
    std::ranges::for_each(sites,
                          [&](const auto& site) { most = std::max(most, site.second.size()); });
    ports.feeds.clear();
    ports.offsets.clear();
    for (const auto& [offset, feeds] : sites) {
        ports.offsets.push_back(vector(offset));
        ports.feeds.insert(ports.feeds.end(), feeds.begin(), feeds.end());
        ports.feeds.resize(most * ports.offsets.size());
    }
}

} // namespace

Ports Ports::ideal(std::span<const Pose> poses, std::span<const int> kinds,
                   std::span<const int> axes) {
    Ports ports{poses};
    for (const int kind : kinds) {
        for (const int axis : axes) {
            ports.feeds.push_back({{1, 0},
                                   static_cast<std::uint16_t>(ports.channels++),
                                   static_cast<std::uint16_t>(kind),
                                   static_cast<std::uint16_t>(axis)});
        }
    }
    return ports;
}

int Ports::kinds() const {
    return 1 + std::ranges::max(feeds, {}, &Feed<double>::kind).kind;
}

Frame<double> Ports::frame(std::size_t port) const {
    const double weight = weights.empty() ? 1 : weights[port];
    return {weight * poses[port].u, weight * poses[port].v, weight * poses[port].axis(2)};
}

Link::Link(const Crew& crew, const Surface& surface, double frequency, std::span<const int> kinds,
           Ports receivers, std::size_t sides)
    : facets(Ports::ideal(surface.facets, kinds, std::span(all_axes).first(2))),
      receivers(std::move(receivers)), sides(sides), wavelength(speed_of_light / frequency),
      centre(centre_of(surface.bounds)),
      size(point(1 / wavelength * (vector(surface.bounds.high) - vector(surface.bounds.low)))),
      cells(surface.cells),
      area(std::reduce(surface.areas.begin(), surface.areas.end()) / (wavelength * wavelength)) {
    place(crew, facets, centre, wavelength);
    std::ranges::for_each(facets.sites, [&](const Point& at) { bounds.include(at); });
    place(crew, this->receivers, centre, wavelength);
    const std::vector<Point>& sites = this->receivers.sites;
    const double range = 1 + (sites.empty() ? 0 : length(vector(sites[sites.size() / 2])));
    const double scale = range / (wavelength * std::sqrt(area));
    facets.weights.resize(surface.areas.size());
    std::ranges::transform(surface.areas, facets.weights.begin(),
                           [&](double own) { return scale * std::sqrt(own); });
    gain = Phasor(0, -std::numbers::pi / (wavelength * wavelength)) / scale;
    // F = r e^{jkr} E, where r is a whole number of wavelengths.
    gain *= this->receivers.stretch;
}

Link::Link(const Link& whole, std::span<const std::uint32_t> receivers, std::vector<Pose>& poses)
    : facets(whole.facets), sides(whole.sides), wavelength(whole.wavelength), centre(whole.centre),
      bounds(whole.bounds), size(whole.size), cells(whole.cells), area(whole.area),
      gain(whole.gain) {
    const Ports& all = whole.receivers;
    std::vector<double> weights;
    for (const std::uint32_t index : receivers) {
        poses.push_back(all.poses[index]);
        weights.push_back(all.weights.empty() ? 1 : all.weights[index]);
    }
    this->receivers = {poses, weights, all.feeds, all.offsets, all.channels, all.stretch};
    place({}, this->receivers, centre, wavelength);
}

Ports ports_of(const Surface& surface, const Scan& scan) {
    Ports ports = Ports::ideal(scan.samples, std::span(both_kinds).first(1), scan.axes);
    ports.stretch = scan.far ? far_away * scan.wavelength() : 1;
    if (!scan.probe.dipoles.empty()) {
        mount(ports, scan, boresight(surface, scan));
    }
    return ports;
}

std::vector<Phasor> unknowns_of(const Surface& surface, std::span<const Currents> sides) {
    std::vector<Phasor> x(4 * surface.facets.size() * sides.size());
    for (std::size_t facet = 0, at = 0; facet < surface.facets.size(); ++facet) {
        const double root = std::sqrt(surface.areas[facet]);
        for (int channel = 0; channel < 4; ++channel) {
            for (const Currents& side : sides) {
                x[at++] = (channel < 2 ? impedance * root : root) * side.densities[facet][channel];
            }
        }
    }
    return x;
}

void check_currents(const Surface& surface, const Currents& currents) {
    const auto finite = [](const std::array<Phasor, 4>& parts) {
        return std::ranges::all_of(parts,
                                   [](Phasor part) { return std::isfinite(std::norm(part)); });
    };
    if (!(currents.frequency > 0) || !std::isfinite(currents.frequency) ||
        currents.densities.size() != surface.facets.size() ||
        !std::ranges::all_of(currents.densities, finite)) {
        throw InputError("currents need a frequency, and finite densities for each facet");
    }
}

} // namespace telar::antenna
