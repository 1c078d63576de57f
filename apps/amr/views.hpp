#pragma once

// A solution as the primitives on a line, on a uniform grid and in a picture.

#include "../common/job.hpp"

#include <telar/geometry/hierarchy.hpp>
#include <telar/runtime/crew.hpp>

namespace telar::app {

struct Viewpoint {
    std::vector<std::string> names; ///< Of the quantities that are shown.
    int level = 0;                  ///< Whose spacing a line or a grid has.
    Point through{};
    int axis = 0;        ///< Of a line.
    int normal = 2;      ///< Of a picture's plane.
    std::string field{}; ///< Of a picture.
};

/// Where each of the names is among all quantities.
std::vector<std::size_t> places_of(const amr::Hierarchy& solution,
                                   const std::vector<std::string>& names);

void write_line_cut(const Path& path, const amr::Hierarchy& solution, const Viewpoint& view);
void write_resampled(const Path& path, const amr::Hierarchy& solution, const Viewpoint& view,
                     const Crew& crew);
void draw_blocks(const Path& path, const amr::Hierarchy& solution, const Viewpoint& view);

} // namespace telar::app
