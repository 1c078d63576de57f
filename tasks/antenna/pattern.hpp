#pragma once

#include <telar/runtime/tile.hpp>
#include <telar/tasks/antenna/scan.hpp>

namespace telar::antenna {

/// The far field F = r e^{jkr} E of some currents, in volts and with its phase at the origin. It is
/// zero behind an aperture. All calls are collective, and the runtime must outlive it.
class Pattern {
public:
    /// Finds the spherical modes, to about 1e-7. Throws InputError for bad input.
    Pattern(Runtime& runtime, const Surface& surface, const Currents& currents);

    /// F's Cartesian parts towards each of these unit vectors.
    std::vector<FieldVector> operator()(std::span<const Point> directions) const;

    /// The same at even steps round a great circle, from `start` towards `tangent`: at 1,440 or
    /// more, and 32 to the finest lobe. Returns the directions too.
    std::pair<std::vector<Point>, std::vector<FieldVector>> circle(const Vector3& start,
                                                                   const Vector3& tangent) const;

    double radiated_power() const { return power_; } ///< In watts.
    /// The directivity of F, or of a part of it, whose squared size is this.
    double directivity(double square) const;
    /// F has no finer detail than a harmonic of this degree.
    int degree() const { return static_cast<int>(degree_); }

private:
    /// The modes' sum, and from that F.
    std::vector<FieldVector> evaluate(std::span<const Point> directions) const;
    std::vector<FieldVector> finish(std::span<const Point> directions,
                                    std::vector<FieldVector> fields) const;

    Runtime& runtime_;
    std::optional<Vector3> front_;
    Vector3 centre_{}; ///< Of the modes, in wavelengths.
    Phasor gain_;
    std::uint32_t degree_ = 0;
    Tile<double> modes_;
    double power_ = 0;
};

inline Phasor component(const FieldVector& field, const Vector3& axis) {
    return field[0] * axis.x + field[1] * axis.y + field[2] * axis.z;
}
inline double squared(const FieldVector& field) {
    return std::norm(field[0]) + std::norm(field[1]) + std::norm(field[2]);
}

} // namespace telar::antenna
