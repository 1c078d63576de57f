#pragma once

#include "../common/places.hpp"
#include "model_file.hpp"

namespace telar::app {

/// The data of a fit: a raster, or a table of points.
class SurfaceInput {
public:
    std::vector<Option> options();
    std::vector<Path> files() const;
    bool is_table() const;
    /// A raster is only opened.
    void read();

    std::size_t count() const { return grid ? grid->frame.cells() : z_.size(); }
    terrain::Points points() const { return {x_, places.y, z_, weights_}; }
    /// Of what has been read so far. It may be empty.
    std::string warning() const { return grid ? grid->gaps.warning("--no-data") : warning_; }
    const Path& path() const { return path_; }

    Provenance provenance;
    std::unique_ptr<io::RasterFile> grid, grid_weights;
    Places places; ///< As the file has them.

private:
    void read_table();

    Path path_;
    std::string value_, weight_, warning_;
    std::vector<std::string> coordinates_, marks_;
    std::optional<int> band_;
    std::vector<double> x_, z_, weights_;
};

} // namespace telar::app
