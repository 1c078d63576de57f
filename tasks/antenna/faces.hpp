#pragma once

#include <telar/codelets/antenna/faces.hpp>
#include <telar/tasks/antenna/link.hpp>

namespace telar::antenna {

/// The points on each side of a direction cosine that its interpolation takes.
int reach_for(double accuracy);

/// Those of a link whose facets are a box's or a plane's; and else none.
std::vector<FacePair> face_pairs(const Link& link, int reach);

} // namespace telar::antenna
