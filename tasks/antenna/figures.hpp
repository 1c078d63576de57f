#pragma once

#include <telar/tasks/antenna/polarisation.hpp>

namespace telar::antenna {

/// A great circle through the peak.
struct Cut {
    std::vector<double> angles; ///< From the peak, in degrees from −180 to 180.
    std::vector<Point> directions;
    std::vector<double> co, cross; ///< The directivities of the two parts.
    /// Between the points of half the peak's power, in degrees; none if it never falls so far.
    std::optional<double> beam_width{};
    /// The highest lobe beyond the first minima, in dB from the peak. The back lobe counts, unless
    /// the beam is a ring.
    std::optional<double> sidelobe_db{};
};

/// The lowest level in dB that is reported, so that a null is a number.
inline constexpr double floor_db = -200;

double decibels(double power_ratio);

struct Figures {
    double directivity = 0; ///< At the peak.
    Vector3 peak{0, 0, 1};
    Polarisation polarisation{};
    /// Along the polarisation's axis, which is the E-plane of a linear antenna, and across it.
    std::array<Cut, 2> cuts{};
    /// The highest cross-polar level wherever the power is half the peak's or more, from that peak.
    double cross_polar_db = floor_db;
    double axial_ratio_db = 0; ///< At the peak; −`floor_db` for a linear polarisation.
};

/// Throws InputError if the reference lies along the boresight. Collective.
Figures figures_of(const Pattern& pattern, const Preference& preference = {});

} // namespace telar::antenna
