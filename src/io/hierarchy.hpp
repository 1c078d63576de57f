#pragma once

// The files of a solution on an adaptive mesh. docs/amr-files.md describes them.

#include <telar/geometry/hierarchy.hpp>

#include <filesystem>

namespace telar::io {

/// An AMReX plotfile, which is a folder. Not for the sphere.
void write_plotfile(const std::filesystem::path& folder, const amr::Hierarchy& hierarchy);
/// Throws InputError if the path holds something other than a plotfile.
void check_plotfile(const std::filesystem::path& folder);

/// VTK's overlapping levels, with their pieces in a folder of the file's name and `.pieces`. For a
/// box in 2 or 3 dimensions.
void write_vthb(const std::filesystem::path& path, const amr::Hierarchy& hierarchy);
/// The leaf cells as an unstructured grid, for any domain.
void write_vtu(const std::filesystem::path& path, const amr::Hierarchy& hierarchy);

struct SavedRun {
    amr::Hierarchy hierarchy;
    std::vector<std::string> notes{}; ///< The caller's own.
};

void write_checkpoint(const std::filesystem::path& path, const SavedRun& run);
/// Throws InputError if it is damaged. The hierarchy has no derived quantities.
SavedRun read_checkpoint(const std::filesystem::path& path);

} // namespace telar::io
