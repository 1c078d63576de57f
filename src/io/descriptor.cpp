#include <telar/io/descriptor.hpp>
#include <telar/io/text.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace telar::io {

Descriptor::Descriptor(int number, const std::filesystem::path& name) : number_(number) {
    if (number < 0) {
        fail_at(name, 0, fmt::format("cannot open: {}", std::strerror(errno)));
    }
    name_ = name;
}

Descriptor::~Descriptor() {
    close(number_);
}

void Descriptor::fail(const char* action, const char* cause) const {
    throw Error(fmt::format("{}: cannot {}: {}", name_.string(), action, cause));
}

void Descriptor::read(std::size_t offset, std::span<std::byte> bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t count =
            pread(number_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
        if (count == 0 || (count < 0 && errno != EINTR)) {
            fail("read", count == 0 ? "the file ends too soon" : std::strerror(errno));
        }
        done += std::max<ssize_t>(count, 0);
    }
}

void Descriptor::write(std::size_t offset, std::span<const std::byte> bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t count =
            pwrite(number_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
        if (count < 0 && errno != EINTR) {
            fail("write", std::strerror(errno));
        }
        done += std::max<ssize_t>(count, 0);
    }
}

void Descriptor::synchronise() const {
    if (fdatasync(number_) != 0) {
        fail("write", std::strerror(errno));
    }
}

} // namespace telar::io
