#include <telar/geometry/angles.hpp>
#include <telar/geometry/locate.hpp>
#include <telar/runtime/error.hpp>
#include <telar/tasks/antenna/scan.hpp>

#include <set>

namespace telar::antenna {
namespace {

void require(bool condition, const char* message) {
    if (!condition) {
        throw InputError(message);
    }
}

bool is_sound(const Pose& pose, bool far) {
    const double square = dot(pose.position, pose.position);
    return (far ? std::abs(square - 1) < 1e-9 : square < 1e30) &&
           std::abs(dot(pose.u, pose.u) - 1) + std::abs(dot(pose.v, pose.v) - 1) +
                   std::abs(dot(pose.u, pose.v)) <
               1e-6;
}

} // namespace

Pose spherical_pose(double theta, double phi, double radius) {
    return {radius * vector(direction(theta, phi)), vector(direction(theta + 90, phi)),
            vector(direction(90, phi + 90))};
}

void check_scan(const Scan& scan) {
    require(scan.frequency > 0 && scan.frequency < 1e18,
            "the frequency must be above 0 Hz and finite");
    require(!scan.samples.empty() && !scan.readings.empty(),
            "a scan needs samples, and readings of them");
    require(std::ranges::all_of(scan.samples,
                                [&](const Pose& pose) { return is_sound(pose, scan.far); }),
            "a sample needs a finite position, of length 1 in a far scan, and two unit vectors at "
            "a right angle");
    const std::set<int> axes(scan.axes.begin(), scan.axes.end());
    require(!axes.empty() && axes.size() == scan.axes.size() && *axes.begin() >= 0 &&
                *axes.rbegin() < 3,
            "a scan's axes are some of 0, 1 and 2");
    require(scan.probe.dipoles.empty() || axes.size() < 3,
            "a probe reads one or two components, not three");
    for (const std::vector<Phasor>& readings : scan.readings) {
        require(readings.size() == scan.samples.size() * axes.size(),
                "a scan needs a reading for each sample and axis");
        require(
            std::ranges::all_of(readings, [](Phasor value) { return std::norm(value) < 1e200; }),
            "a reading is not finite, or is beyond 1e100");
    }
    require(scan.weights.empty() ||
                (scan.weights.size() == scan.samples.size() && std::ranges::max(scan.weights) > 0 &&
                 std::ranges::all_of(scan.weights,
                                     [](double weight) { return weight >= 0 && weight < 1e100; })),
            "a scan needs no weights, or for each sample one that is finite and not negative, and "
            "not all zero");
}

std::optional<std::size_t> sample_inside(const Surface& surface, const Scan& scan) {
    const Vector3 margin = 1e-6 * surface.side * Vector3{1, 1, 1};
    const Box around{point(vector(surface.bounds.low) - margin),
                     point(vector(surface.bounds.high) + margin)};
    std::optional<Locator> locate;
    for (std::size_t index = 0; index < scan.samples.size() && !scan.far; ++index) {
        if (const Point at = point(scan.samples[index].position); around.contains(at)) {
            const Side side = (locate ? *locate : locate.emplace(surface.mesh))(at).side;
            if (side == Side::surface || (side == Side::inside && surface.closed)) {
                return index;
            }
        }
    }
    return std::nullopt;
}

} // namespace telar::antenna
