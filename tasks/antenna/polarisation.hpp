#pragma once

#include <telar/tasks/antenna/pattern.hpp>

namespace telar::antenna {

/// What counts as co-polar: Ludwig's third definition about any boresight, a circular sense, or θ̂
/// or φ̂ with the boresight as their polar axis.
struct Polarisation {
    enum class Sense { linear, right, left, theta, phi };

    Vector3 boresight{0, 0, 1};
    Vector3 reference{1, 0, 0}; ///< A unit vector across the boresight.
    Sense sense = Sense::linear;

    /// The unit vector of a linear co-polar part in a direction; for a circular one, where its
    /// phase is zero.
    Vector3 axis(const Vector3& direction) const;
    /// The co-polar and the cross-polar part of F in a direction.
    std::array<Phasor, 2> parts(const Vector3& direction, const FieldVector& field) const;
};

/// What of a polarisation the user has fixed. The rest follows the pattern: of the definitions
/// about the coordinate axes, the plainest whose cross-polar power in the half-power beam is within
/// 3 dB of the least, or under −50 dB.
struct Preference {
    std::optional<Vector3> boresight{}, reference{};
    std::optional<Polarisation::Sense> sense{};
};

struct Ray {
    Vector3 direction;
    FieldVector field;
};

/// `beam` has the peak, and then other directions of the half-power beam. Throws InputError if the
/// reference lies along the boresight.
Polarisation choose_polarisation(const Preference& preference, std::span<const Ray> beam);

/// The unit vector of what a vector has across an axis; or zero.
Vector3 across(const Vector3& vector, const Vector3& axis);

} // namespace telar::antenna
