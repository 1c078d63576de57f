#pragma once

#include "../common/command.hpp"

#include <telar/tasks/antenna/surface.hpp>

namespace telar::app {

/// X0,X1,Y0,Y1,Z0,Z1.
Box parse_box(std::string_view option, const std::string& text);

/// The options that name the surface.
struct ShapeOptions {
    /// All of them, or --box and --cell alone.
    std::vector<Option> options(bool any_shape, const char* default_cell);
    /// Before any file is read.
    void check() const;
    /// `notes` gets what was done to a mesh.
    antenna::Surface surface(double default_cell, std::vector<std::string>& notes) const;

    std::string box, plane, cylinder, sphere;
    Path mesh;
    std::optional<double> mesh_scale, cell;
};

} // namespace telar::app
