#pragma once

#include <telar/codelets/antenna/ports.hpp>
#include <telar/tasks/antenna/rings.hpp>
#include <telar/tasks/antenna/scan.hpp>

#include <span>

namespace telar::antenna {

/// One end of a product: facets, samples or field points. The poses must outlive it.
struct Ports {
    std::span<const Pose> poses;
    std::vector<double> weights{};     ///< Of each port's channels; none means 1.
    std::vector<Feed<double>> feeds{}; ///< Equally many for each of a port's sites.
    std::vector<Vector3> offsets{{}}; ///< Of those sites, along the port's axes and in wavelengths.
    std::uint32_t channels = 0;
    double stretch = 1;         ///< The positions are so many times as far from the origin.
    std::vector<Point> sites{}; ///< In wavelengths from the link's centre.
    Rings rings{}; ///< Of the poses about the origin, if those are known and there is no probe.

    /// A dipole of each of these kinds along each of these axes, as channels in that order.
    static Ports ideal(std::span<const Pose> poses, std::span<const int> kinds,
                       std::span<const int> axes);

    std::size_t rows() const { return poses.size() * channels; }
    /// 2 if any dipole is magnetic, and else 1.
    int kinds() const;
    Frame<double> frame(std::size_t port) const;
};

/// What an operator joins. Its unknowns are x = √area·(ηJ, M), which do not depend on the mesh's
/// density. The product is scaled to be near 1; `gain` times it is in volts a metre.
struct Link {
    /// `kinds` has 0 for electric currents and 1 for magnetic ones.
    Link(const Crew& crew, const Surface& surface, double frequency, std::span<const int> kinds,
         Ports receivers, std::size_t sides);

    /// The same facets, with only some of the receivers.
    Link(const Link& whole, std::span<const std::uint32_t> receivers, std::vector<Pose>& poses);

    Ports facets, receivers;
    std::size_t sides;
    double wavelength;
    Vector3 centre;                     ///< Of the surface's bounds, in metres.
    Box bounds;                         ///< Of the facets' sites.
    Point size;                         ///< Of the surface, in wavelengths.
    std::array<std::uint32_t, 3> cells; ///< As in the surface.
    double area;                        ///< In square wavelengths.
    Phasor gain;
};

/// Both kinds of current.
inline constexpr std::array<int, 2> both_kinds{0, 1};
inline constexpr std::array<int, 3> all_axes{0, 1, 2};

/// The samples of a scan, with its probe and no weights.
Ports ports_of(const Surface& surface, const Scan& scan);

/// x for currents of both kinds: a row for each facet and channel, and a column for each side.
std::vector<Phasor> unknowns_of(const Surface& surface, std::span<const Currents> sides);

/// Throws InputError unless there is a finite density for each facet, and a frequency.
void check_currents(const Surface& surface, const Currents& currents);

} // namespace telar::antenna
