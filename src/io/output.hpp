#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <span>

namespace telar::io {

/// Writes under a temporary name, then renames, so that a failure leaves an earlier file whole.
/// Symbolic links are followed; devices, pipes and open descriptors are written directly.
/// Throws Error, or whatever `write` throws.
void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

/// As write_file, for a library that opens files itself: `write` gets the temporary name, and must
/// overwrite that file in place. The target cannot be a device or a pipe. Unless it is to be
/// `durable`, this does not wait for the disk.
void write_file_by_name(const std::filesystem::path& path,
                        const std::function<void(const std::filesystem::path&)>& write,
                        bool durable = true);

/// Throws InputError if an output cannot be written, is also an input, or is named twice.
/// Empty paths are ignored.
void check_outputs(std::span<const std::filesystem::path> outputs,
                   std::span<const std::filesystem::path> inputs);

} // namespace telar::io
