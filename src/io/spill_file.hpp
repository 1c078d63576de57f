#pragma once

#include <telar/io/descriptor.hpp>
#include <telar/runtime/spill.hpp>

namespace telar::io {

/// A file without a name, so that nothing stays behind however the process ends.
/// Threads may use separate ranges of it at once.
class SpillFile final : public Spill {
public:
    /// Throws InputError if no file can be made in the folder.
    explicit SpillFile(const std::filesystem::path& folder);

    void write(std::size_t offset, std::span<const std::byte> bytes) override;
    void read(std::size_t offset, std::span<std::byte> bytes) override;

private:
    Descriptor file_;
};

} // namespace telar::io
