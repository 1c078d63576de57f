#pragma once

// The files of `telar antenna reconstruct`. Phasors go out in the scan's time convention, but for
// those of a .cut file.

#include "fitting.hpp"

#include <telar/tasks/antenna/fields.hpp>
#include <telar/tasks/antenna/figures.hpp>

namespace telar::app {

/// What was computed from one solve.
struct Radiated {
    const Solved& solved;
    antenna::Currents currents; ///< Those to show: the fitted ones, or Love's.
    antenna::Figures figures{};
    double power = 0;
    double per_square = 0; ///< The directivity of a far field of 1 V.
    std::vector<antenna::FieldVector> far{};
    std::vector<char> far_valid{}; ///< For a table.
    antenna::Fields near{};

    /// Whether the scan and the currents give the far field in this direction.
    bool valid(const Vector3& direction) const;
};

/// In degrees, and as poses on the unit sphere.
struct Directions {
    explicit Directions(std::vector<std::array<double, 2>> all);

    std::vector<std::array<double, 2>> angles;
    std::vector<antenna::Pose> poses;
};

/// A table, to standard output if the path is empty; or GRASP's cuts.
void write_far_field(const Path& path, const Directions& directions,
                     std::span<const Radiated> results, TimeSign sign);
void write_near_field(const Path& path, std::span<const Point> points,
                      std::span<const Radiated> results, TimeSign sign);
/// A table or a VTK file.
void write_currents(const Path& path, const antenna::Surface& surface,
                    std::span<const Radiated> results, TimeSign sign);

void draw_cuts(const Path& png, const Radiated& result);
void draw_currents(const Path& png, const antenna::Surface& surface, const Radiated& result);

/// The figures, for the report and for the user.
Json describe(const Radiated& result);
/// If `lit`, it names the illumination.
std::string summary_of(const Radiated& result, bool lit);

} // namespace telar::app
