#pragma once

#include <telar/tasks/nbody/run.hpp>
#include <telar/tasks/nbody/summary.hpp>

#include <filesystem>

namespace telar::app {

/// What a checkpoint file holds. docs/nbody-checkpoint.md has the layout.
struct SavedRun {
    std::uint64_t fingerprint = 0; ///< Of the bodies and the options that began the run.
    std::vector<nbody::Summary> log;
    nbody::RunState state;
};

std::uint64_t fingerprint(const Bodies& bodies, const nbody::RunOptions& options);

/// Whether this is a regular file that begins as a checkpoint does.
bool is_checkpoint(const std::filesystem::path& path);

/// Throws InputError if the file is damaged, or of another kind or a newer version.
SavedRun read_checkpoint(const std::filesystem::path& path);

/// A failure leaves the earlier file whole.
void write_checkpoint(const std::filesystem::path& path, const SavedRun& run);

} // namespace telar::app
