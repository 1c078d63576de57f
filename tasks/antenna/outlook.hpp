#pragma once

#include <telar/geometry/box_tree.hpp>
#include <telar/tasks/antenna/scan.hpp>

namespace telar::antenna {

/// What a scan sees of a surface, whatever its shape. A ray meets the scan if samples surround it
/// that are close to it: within 0.9 wavelengths, or within 1.25 of the surface's beam widths.
/// Samples of no weight do not count.
class Outlook {
public:
    Outlook(const Surface& surface, const Scan& scan, const Crew& crew = {});

    /// Whether it sees every direction.
    bool complete() const { return complete_; }
    /// Whether the rays in this direction from all corners of the surface's bounds meet the scan.
    bool sees(const Vector3& direction) const;
    /// The same for their rays through a point.
    bool sees_point(const Vector3& at) const;

private:
    /// The samples as they appear from one place.
    class Sky {
    public:
        Sky(const Crew& crew, const Scan& scan, const Vector3& from, const Vector3& lobes);
        bool surrounds(const Vector3& direction) const;

        Vector3 from;

    private:
        struct Star {
            Vector3 direction;
            double reach; ///< The angle that 0.9 wavelengths take up there.
        };
        std::vector<Star> stars_of(const Crew& crew, const Scan& scan) const;
        Vector3 in_lobes(const Vector3& direction) const {
            return {lobes_.x * direction.x, lobes_.y * direction.y, lobes_.z * direction.z};
        }

        Vector3 lobes_; ///< The beam widths in a unit of each direction cosine.
        std::vector<Star> stars_;
        BoxTree tree_;
    };

    bool complete_ = false;
    std::vector<Sky> corners_;
};

} // namespace telar::antenna
