#pragma once

#include <telar/tasks/antenna/rings.hpp>
#include <telar/tasks/antenna/scan.hpp>

namespace telar::antenna {

/// How densely a scan's samples lie round a surface.
class Coverage {
public:
    /// The sphere is about the origin, the cylinder about the z axis, and the plane across an axis.
    enum class Shape { sphere, cylinder, plane, irregular };

    /// A step between samples that is too long for a source of the surface's size.
    struct Coarse {
        std::string along;   ///< "θ", "φ", "z" or "the plane".
        double step, needed; ///< In degrees for an angle, and else in metres.
    };

    Coverage(const Surface& surface, const Scan& scan, const Crew& crew = {});

    /// The roots of the areas.
    std::vector<double> weights() const;

    Shape shape = Shape::irregular;
    /// What each sample owns, in any unit. Samples at one place share it.
    std::vector<double> areas;
    Rings rings; ///< About the origin, for a sphere or a cylinder.
    std::vector<Coarse> coarse;
    /// For a plane: the half-angle, in degrees, of the narrower side of the sector that it sees.
    std::optional<double> sector;

private:
    struct Steps {
        double across = 0, around = 0;
    };

    Steps survey_rings(const Crew& crew, std::span<const Point> points);
    void survey_plane(std::span<const Point> points, const Box& box, const Box& source, int normal,
                      double wavelength);

    double radius_ = 0; ///< Of the sphere or the cylinder.
};

} // namespace telar::antenna
