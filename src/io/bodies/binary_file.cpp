#include <telar/io/bodies/binary_file.hpp>
#include <telar/io/text.hpp>

#include <fcntl.h>

namespace telar::io {

BinaryFile::BinaryFile(const std::filesystem::path& path)
    : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC), path),
      size_(std::filesystem::file_size(path)) {}

void BinaryFile::fail(std::string_view cause) const {
    fail_at(file_.name(), 0, cause);
}

std::string BinaryFile::bytes(std::size_t offset, std::size_t count) const {
    std::string result(offset < size_ ? std::min(count, size_ - offset) : 0, '\0');
    file_.read(offset, std::as_writable_bytes(std::span(result)));
    return result;
}

bool BinaryFile::holds(std::size_t offset, std::uint32_t number, std::endian order) const {
    auto wanted = std::bit_cast<std::array<char, 4>>(number);
    if (order != std::endian::native) {
        std::ranges::reverse(wanted);
    }
    return std::ranges::equal(bytes(offset, wanted.size()), wanted);
}

} // namespace telar::io
