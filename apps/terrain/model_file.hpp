#pragma once

// A fitted surface as JSON. docs/trend-model.md has the layout.

#include "../common/job.hpp"

#include <telar/io/raster.hpp>
#include <telar/tasks/terrain/fit.hpp>

namespace telar::app {

/// What is known of the data beside their numbers.
struct Provenance : io::Georeference {
    std::string name = "z";
    std::optional<Frame> frame{}; ///< If they are a grid.
};

struct SavedModel {
    terrain::Model model;
    Provenance data;
};

/// The figures that the report and the model file share.
Json describe(const terrain::Fit& fit);

void write_model(const Path& path, const terrain::Fit& fit, const Provenance& data);
SavedModel read_model(const Path& path);

} // namespace telar::app
