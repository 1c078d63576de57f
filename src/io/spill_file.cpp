#include <telar/io/spill_file.hpp>
#include <telar/io/text.hpp>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace telar::io {
namespace {

/// Not O_TMPFILE, which network file systems lack.
int open_unlinked(const std::filesystem::path& folder) {
    std::string name = folder / ".telar-spill-XXXXXX";
    const int number = mkostemp(name.data(), O_CLOEXEC);
    if (number < 0) {
        fail_at(folder, 0, fmt::format("cannot spill to this folder: {}", std::strerror(errno)));
    }
    unlink(name.c_str());
    return number;
}

} // namespace

SpillFile::SpillFile(const std::filesystem::path& folder)
    : file_(open_unlinked(folder), "the spill file in " + folder.string()) {}

void SpillFile::write(std::size_t offset, std::span<const std::byte> bytes) {
    file_.write(offset, bytes);
}

void SpillFile::read(std::size_t offset, std::span<std::byte> bytes) {
    file_.read(offset, bytes);
}

} // namespace telar::io
