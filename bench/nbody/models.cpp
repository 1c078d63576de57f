#include "models.hpp"

#include <cmath>
#include <cstdlib>

namespace telar::bench {
namespace {

/// What multiplies m in the potential, and m d in the acceleration.
std::array<long double, 2> factors(long double squared, const nbody::Gravity& gravity) {
    const long double h = 2.8L * gravity.softening;
    const long double r =
        std::sqrt(squared + (gravity.spline ? 0 : 1.0L * gravity.softening * gravity.softening));
    if (!gravity.spline || r >= h) {
        return {1 / r, 1 / (r * r * r)};
    }
    const auto q = [&](int power) { return std::pow(r / h, power); };
    if (2 * r < h) {
        return {(14 / 5.0L - 16 * q(2) / 3 + 48 * q(4) / 5 - 32 * q(5) / 5) / h,
                (32 / 3.0L - 192 * q(2) / 5 + 32 * q(3)) / (h * h * h)};
    }
    return {(16 / 5.0L - q(-1) / 15 - 32 * q(2) / 3 + 16 * q(3) - 48 * q(4) / 5 + 32 * q(5) / 15) /
                h,
            (64 / 3.0L - 48 * q(1) + 192 * q(2) / 5 - 32 * q(3) / 3 - q(-3) / 15) / (h * h * h)};
}

} // namespace

Bodies thesis_bodies(std::size_t count) {
    std::array<char, 128> state{};
    random_data generator{};
    initstate_r(1, state.data(), state.size(), &generator);
    Bodies bodies;
    for (std::size_t index = 0; index < count; ++index) {
        std::array<double, 7> drawn{}; // two forces, which the thesis should not have used, first
        for (double& value : drawn) {
            std::int32_t number = 0;
            random_r(&generator, &number);
            value = static_cast<float>(count + number % (99 * count + 1));
        }
        bodies.positions.push_back({drawn[2], drawn[3], 0});
        bodies.velocities.push_back({drawn[4], drawn[5], 0});
        bodies.masses.push_back(drawn[6]);
    }
    return bodies;
}

std::array<double, 4> reference_pull(const Bodies& bodies, const Point& at, std::size_t self,
                                     const nbody::Gravity& gravity) {
    std::array<long double, 4> sums{};
    for (std::size_t other = 0; other < bodies.size(); ++other) {
        if (other == self || bodies.masses[other] == 0) {
            continue;
        }
        const auto along = [&](int axis) {
            return 1.0L * bodies.positions[other][axis] - at[axis];
        };
        const auto [first, third] =
            factors(along(0) * along(0) + along(1) * along(1) + along(2) * along(2), gravity);
        for (int axis = 0; axis < 3; ++axis) {
            sums[axis] += bodies.masses[other] * third * along(axis);
        }
        sums[3] -= bodies.masses[other] * first;
    }
    const auto part = [&](int index) {
        return static_cast<double>(gravity.constant * sums[index]);
    };
    return {part(0), part(1), part(2), part(3)};
}

} // namespace telar::bench
