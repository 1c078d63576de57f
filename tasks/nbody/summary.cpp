#include <telar/geometry/vector.hpp>
#include <telar/runtime/error.hpp>
#include <telar/tasks/nbody/summary.hpp>

#include <numeric>

namespace telar::nbody {
namespace {

using Wide = Vector<long double>;

Wide wide(const Point& point) {
    return vector(point).as<long double>();
}

struct Shell {
    double squared, mass;
};

/// The least squared radius that holds so much mass, in linear time.
double enclosing(std::span<Shell> shells, double mass) {
    while (shells.size() > 1) {
        const std::size_t half = shells.size() / 2;
        std::ranges::nth_element(shells, shells.begin() + static_cast<std::ptrdiff_t>(half), {},
                                 &Shell::squared);
        double inner = 0;
        for (const Shell& shell : shells.first(half)) {
            inner += shell.mass;
        }
        shells = inner >= mass ? shells.first(half) : shells.subspan(half);
        mass -= inner >= mass ? 0 : inner;
    }
    return shells.empty() ? 0 : shells[0].squared;
}

} // namespace

double Summary::energy_error(const Summary& start) const {
    const double parts = start.kinetic - start.potential;
    const double scale = std::abs(start.energy()) > 1e-6 * parts ? std::abs(start.energy()) : parts;
    return (energy() - start.energy()) / (scale > 0 ? scale : 1);
}

Summary summarise(const Bodies& bodies, std::span<const double> potentials) {
    if (potentials.size() != bodies.size() || bodies.velocities.size() != bodies.size() ||
        bodies.positions.size() != bodies.size()) {
        throw InputError("a summary needs a position, a velocity and a potential for each body");
    }
    long double mass = 0;
    long double kinetic = 0;
    long double potential = 0;
    Wide moment{};
    Wide momentum{};
    Wide angular{};
    for (std::size_t index = 0; index < bodies.size(); ++index) {
        const long double own = bodies.masses[index];
        const Wide at = wide(bodies.positions[index]);
        const Wide velocity = wide(bodies.velocities[index]);
        mass += own;
        kinetic += own * dot(velocity, velocity) / 2;
        potential += own * potentials[index] / 2;
        moment = moment + own * at;
        momentum = momentum + own * velocity;
        angular = angular + own * cross(at, velocity);
    }
    Summary summary{bodies.time, static_cast<double>(kinetic), static_cast<double>(potential),
                    point(momentum.as<double>()), point(angular.as<double>())};
    std::vector<Shell> shells;
    shells.reserve(bodies.size());
    const Vector3 centre = mass > 0 ? (1 / mass * moment).as<double>() : Vector3{};
    for (std::size_t index = 0; index < bodies.size(); ++index) {
        if (const Vector3 d = vector(bodies.positions[index]) - centre; bodies.masses[index] > 0) {
            shells.push_back({dot(d, d), bodies.masses[index]});
        }
    }
    std::ranges::transform(Summary::shares, summary.radii.begin(), [&](double share) {
        return std::sqrt(enclosing(shells, share * static_cast<double>(mass)));
    });
    return summary;
}

} // namespace telar::nbody
