#pragma once

#include "observations.hpp"

namespace telar::app {

/// A finished inversion, and the ways to present it.
struct Recovery {
    const Observations& observed;
    const std::vector<bool>& active; ///< For each cell of the mesh.
    gravity::InversionResult result;

    /// The name and the unit of a model in its files, and what that unit is in the problem's.
    static Quantity quantity(bool magnetic);
    static double scale(bool magnetic);

    void write_model(const Path& path) const;
    void write_cells(const Path& vtu) const;
    void write_predicted(const Path& csv) const;
    /// The first component's fit, and three cuts through the model's strongest cell.
    void draw(const Path& png) const;
    void describe(Json& report) const;
};

} // namespace telar::app
