#pragma once

#include <filesystem>
#include <span>

namespace telar::io {

/// An open file that is read and written by offset. Failures throw Error, naming the file.
class Descriptor {
public:
    /// Takes over what `open` returned; throws InputError with errno's cause if that was −1.
    Descriptor(int number, const std::filesystem::path& name);
    ~Descriptor();
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;

    void read(std::size_t offset, std::span<std::byte> bytes) const;
    void write(std::size_t offset, std::span<const std::byte> bytes) const;
    /// Returns once what was written is on the disk.
    void synchronise() const;

    int number() const { return number_; }
    const std::filesystem::path& name() const { return name_; }

private:
    [[noreturn]] void fail(const char* action, const char* cause) const;

    int number_;
    std::filesystem::path name_;
};

} // namespace telar::io
