#include <telar/tasks/antenna/polarisation.hpp>

#include <numbers>

namespace telar::antenna {
namespace {

using Sense = Polarisation::Sense;

/// Without a preference, the axes that point towards the peak, the nearest first.
std::vector<Vector3> boresights(const Preference& preference, const Vector3& peak) {
    if (preference.boresight) {
        return {*preference.boresight};
    }
    std::vector<Vector3> axes{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}};
    std::ranges::transform(axes, axes.begin(), [&](const Vector3& axis) {
        return dot(axis, peak) < -1e-6 ? -1 * axis : axis;
    });
    std::ranges::stable_sort(axes, std::greater(),
                             [&](const Vector3& axis) { return dot(axis, peak); });
    return axes;
}

/// The plainest first.
std::vector<Polarisation> definitions(const Preference& preference, const Vector3& peak) {
    std::vector<Polarisation> all;
    const auto add = [&](const Vector3& boresight, const Vector3& axis, Sense sense) {
        const Vector3 reference = across(preference.reference.value_or(axis), boresight);
        if (length(reference) > 0 && preference.sense.value_or(sense) == sense) {
            all.push_back({boresight, reference, sense});
        }
    };
    const std::vector<Vector3> axes{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (const Sense sense : {Sense::linear, Sense::right, Sense::left}) {
        for (const Vector3& boresight : boresights(preference, peak)) {
            std::ranges::for_each(axes, [&](const Vector3& axis) { add(boresight, axis, sense); });
        }
    }
    for (const Vector3& boresight : boresights(preference, peak)) {
        const Vector3 first = across(std::abs(boresight.x) < 0.9 ? axes[0] : axes[1], boresight);
        add(boresight, first + cross(boresight, first), Sense::linear);
        add(boresight, first - cross(boresight, first), Sense::linear);
    }
    for (int index = 0; index < (preference.boresight || preference.sense ? 1 : 3); ++index) {
        const Vector3 pole = preference.boresight.value_or(axes[(index + 2) % 3]);
        add(pole, std::abs(pole.x) < 0.9 ? axes[0] : axes[1], Sense::theta);
        add(pole, std::abs(pole.x) < 0.9 ? axes[0] : axes[1], Sense::phi);
    }
    return all;
}

} // namespace

Vector3 across(const Vector3& vector, const Vector3& axis) {
    const Vector3 rest = vector - dot(vector, axis) * axis;
    return length(rest) > 1e-6 ? 1 / length(rest) * rest : Vector3{};
}

Vector3 Polarisation::axis(const Vector3& direction) const {
    if (sense == Sense::theta || sense == Sense::phi) {
        const Vector3 down = across(-1 * boresight, direction);
        const Vector3 theta = length(down) > 0 ? down : across(reference, direction);
        return sense == Sense::theta ? theta : cross(direction, theta);
    }
    // The reference is carried from the boresight along their great circle.
    const double closeness = 1 + dot(direction, boresight);
    return closeness < 1e-12
               ? -1 * reference
               : reference - dot(direction, reference) / closeness * (direction + boresight);
}

std::array<Phasor, 2> Polarisation::parts(const Vector3& direction,
                                          const FieldVector& field) const {
    const Vector3 first = axis(direction);
    const Phasor co = component(field, first);
    const Phasor other = component(field, cross(direction, first));
    if (sense != Sense::right && sense != Sense::left) {
        return {co, other};
    }
    const Phasor turned = Phasor(0, sense == Sense::right ? 1 : -1) * other;
    return {(co + turned) / std::numbers::sqrt2, (co - turned) / std::numbers::sqrt2};
}

Polarisation choose_polarisation(const Preference& preference, std::span<const Ray> beam) {
    const std::vector<Polarisation> all = definitions(preference, beam[0].direction);
    if (all.empty()) {
        throw InputError("the co-polar axis must not lie along the boresight");
    }
    std::vector<double> crossed(all.size());
    double total = 0;
    for (std::size_t index = 0; index < beam.size(); index += 1 + beam.size() / 1000) {
        const Ray& ray = beam[index];
        total += squared(ray.field);
        std::ranges::transform(all, crossed, crossed.begin(),
                               [&](const Polarisation& one, double sum) {
                                   return sum + std::norm(one.parts(ray.direction, ray.field)[1]);
                               });
    }
    // θ̂ or φ̂ would hide a beam's cross-polar lobes, so they serve only where nothing else does.
    const auto plain = std::ranges::count_if(
        all, [](const Polarisation& one) { return one.sense < Sense::theta; });
    if (plain > 0 && *std::min_element(crossed.begin(), crossed.begin() + plain) < 0.02 * total) {
        crossed.resize(plain);
    }
    const double enough = std::max(2 * std::ranges::min(crossed), 1e-5 * total);
    return all[std::ranges::find_if(crossed, [&](double sum) { return sum <= enough; }) -
               crossed.begin()];
}

} // namespace telar::antenna
