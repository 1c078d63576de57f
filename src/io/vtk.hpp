#pragma once

#include <telar/geometry/box.hpp>
#include <telar/geometry/mesh.hpp>

#include <filesystem>
#include <functional>
#include <span>

namespace telar::io {

/// A value for each cell, asked for by its index.
struct CellArray {
    std::string name;
    std::function<double(std::size_t)> value;
};

/// A binary VTK unstructured grid. Besides `arrays` it has `face`, and `tag` if the mesh has tags.
void write_vtu(const std::filesystem::path& path, const Mesh& mesh,
               std::span<const CellArray> arrays = {});

/// The same for boxes, each with corners of its own.
void write_vtu(const std::filesystem::path& path, std::span<const Box> boxes,
               std::span<const CellArray> arrays);

/// A VTK volume with a value at each point of a grid, along whose x the index runs fastest.
void write_vti(const std::filesystem::path& path, const Point& first, double step,
               const std::array<std::size_t, 3>& shape, std::span<const CellArray> arrays);

struct SeriesEntry {
    double value = 0; ///< What ParaView shows as the time: a frequency, say.
    std::filesystem::path file;
};

/// A ParaView collection. Give each file as it was given to `write_vtu`: it is stored relative to
/// the collection's folder.
void write_pvd(const std::filesystem::path& path, std::span<const SeriesEntry> entries);

} // namespace telar::io
