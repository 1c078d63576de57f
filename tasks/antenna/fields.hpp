#pragma once

#include <telar/runtime/runtime.hpp>
#include <telar/tasks/antenna/scan.hpp>

namespace telar::antenna {

struct Fields {
    std::vector<FieldVector> electric; ///< V/m.
    std::vector<FieldVector> magnetic; ///< A/m.
    /// False within two facets' sides of a centroid. Within one side, inside a closed surface and
    /// behind an aperture the currents say nothing of the true field, and the values are zero too.
    std::vector<bool> valid;
};

/// The fields of the currents at any points, within the tolerance of their root mean square.
/// Throws InputError for bad input. Collective.
Fields near_field(Runtime& runtime, const Surface& surface, const Currents& currents,
                  std::span<const Point> points, double tolerance = 1e-4);

/// Love's currents, J = n × H and M = −n × E, on `outer`, which is `surface.grown()` or any surface
/// round that. They are the physical ones there, and leave no field inside. Collective.
Currents love_currents(Runtime& runtime, const Surface& surface, const Currents& currents,
                       const Surface& outer);

/// What a scan's probe would read of the currents, for each sample and axis. The scan's own
/// readings are not used. Collective.
std::vector<Phasor> predict(Runtime& runtime, const Surface& surface, const Currents& currents,
                            const Scan& scan, double tolerance = 1e-4);

} // namespace telar::antenna
