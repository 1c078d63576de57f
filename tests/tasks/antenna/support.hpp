#pragma once

#include "../../../bench/antenna/models.hpp"
#include "../../support/support.hpp"

#include <telar/tasks/antenna/figures.hpp>

#include <random>

namespace telar::test {

/// The frequency at which a wavelength is a metre.
inline constexpr double metre_wave = antenna::speed_of_light;

inline Box cube(double side, const Vector3& centre = {}) {
    const Vector3 half{side / 2, side / 2, side / 2};
    return {point(centre - half), point(centre + half)};
}

inline std::vector<antenna::Phasor> random_phasors(std::size_t count, unsigned seed) {
    std::mt19937 random(seed);
    std::normal_distribution<double> normal;
    std::vector<antenna::Phasor> values(count);
    std::ranges::generate(values, [&] { return antenna::Phasor{normal(random), normal(random)}; });
    return values;
}

/// ‖a − b‖/‖b‖.
inline double distance(const std::vector<antenna::Phasor>& a,
                       const std::vector<antenna::Phasor>& b) {
    REQUIRE(a.size() == b.size());
    double gap = 0;
    double size = 0;
    for (std::size_t index = 0; index < a.size(); ++index) {
        gap += std::norm(a[index] - b[index]);
        size += std::norm(b[index]);
    }
    return std::sqrt(gap / size);
}

inline double distance(const antenna::FieldVector& a, const antenna::FieldVector& b) {
    return distance(std::vector(a.begin(), a.end()), std::vector(b.begin(), b.end()));
}

inline std::vector<antenna::Phasor> flattened(const auto& arrays) {
    std::vector<antenna::Phasor> values;
    for (const auto& parts : arrays) {
        values.insert(values.end(), parts.begin(), parts.end());
    }
    return values;
}

/// Equal areas on a sphere, on no rings.
inline std::vector<antenna::Pose> spiral(double radius, int count) {
    std::vector<antenna::Pose> samples(count);
    for (int index = 0; index < count; ++index) {
        samples[index] = antenna::spherical_pose(180 / std::numbers::pi *
                                                     std::acos(1 - (2.0 * index + 1) / count),
                                                 137.50776 * index, radius);
    }
    return samples;
}

} // namespace telar::test
