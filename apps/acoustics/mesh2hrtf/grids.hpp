#pragma once

#include "input.hpp"

namespace telar::app::mesh2hrtf {

/// The nodes and elements of a project: its body, and its evaluation grids.
struct Grids {
    /// Quadrilaterals are cut in two, and `faces` holds the element numbers.
    Mesh mesh;

    struct Group {
        std::int32_t number = 0;
        std::vector<std::uint32_t> elements;
    };
    std::vector<Group> groups; ///< Of the body. Both levels are in the order of the files.

    std::int32_t evaluation_group = 0;
    std::vector<std::uint32_t> evaluation_nodes; ///< Their numbers, in the order of the files.
    std::vector<Point> evaluation_points;
};

/// Throws InputError.
Grids read_grids(const Input& input);

} // namespace telar::app::mesh2hrtf
