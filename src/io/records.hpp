#pragma once

#include <telar/io/descriptor.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace telar::io {

struct RecordFormat {
    std::array<char, 8> magic;
    std::uint64_t version; ///< The one that is written, and the newest that is read.
    const char* name;      ///< "solution file", for messages.
};

/// A binary file that grows by checksummed records. A crash loses at most the append under way.
/// docs/solution-file.md has the layout.
class RecordFile {
public:
    enum class Access { read, append };

    /// Replaces whatever is at `path`.
    static void create(const std::filesystem::path& path, const RecordFormat& format,
                       std::span<const std::string> records);

    /// Throws InputError if the file is of another kind or a newer version, is cut short or
    /// damaged, or is to be appended to while another process does so.
    RecordFile(const std::filesystem::path& path, const RecordFormat& format, Access access);

    std::size_t size() const { return places_.size(); }
    const std::filesystem::path& path() const { return file_.name(); }

    /// Throws InputError if the record is damaged.
    std::string read(std::size_t record) const;

    /// Adds all of the records or none, and returns once they are on the disk.
    void append(std::span<const std::string> records);

private:
    struct Place {
        std::uint64_t offset, size, checksum;
    };

    std::string bytes_at(std::size_t offset, std::size_t size) const;
    void read_header();
    [[noreturn]] void damaged(std::size_t offset) const;

    RecordFormat format_;
    Descriptor file_;
    std::uint64_t end_ = 0;
    std::vector<Place> places_;
};

} // namespace telar::io
