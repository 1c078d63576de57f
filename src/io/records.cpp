#include <telar/io/bytes.hpp>
#include <telar/io/output.hpp>
#include <telar/io/records.hpp>
#include <telar/io/text.hpp>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <ostream>

namespace telar::io {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t header_size = 32;
constexpr std::size_t prefix_size = 16;

/// The header states where the records end. So a file that was cut short is told from one whose
/// last append was interrupted, even if the cut falls between two records.
std::string header(const RecordFormat& format, std::uint64_t end) {
    Packer pack;
    pack(format.magic, format.version, end);
    pack(checksum(pack.bytes));
    return pack.bytes;
}

std::string prefix(std::uint64_t size, std::uint64_t sum) {
    Packer pack;
    pack(size, sum);
    return pack.bytes;
}

/// Makes a new name last. Some file systems cannot, so a failure is no matter.
void synchronise_folder_of(const fs::path& path) {
    const int folder = open(fs::canonical(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

int open_regular(const fs::path& path, RecordFile::Access access) {
    if (fs::exists(path) && !fs::is_regular_file(path)) {
        fail_at(path, 0, "this is not a regular file");
    }
    return open(path.c_str(), (access == RecordFile::Access::read ? O_RDONLY : O_RDWR) | O_CLOEXEC);
}

} // namespace

void RecordFile::create(const fs::path& path, const RecordFormat& format,
                        std::span<const std::string> records) {
    std::uint64_t end = header_size;
    for (const std::string& record : records) {
        end += prefix_size + record.size();
    }
    write_file(path, [&](std::ostream& stream) {
        stream << header(format, end);
        for (const std::string& record : records) {
            stream << prefix(record.size(), checksum(record)) << record;
        }
    });
    synchronise_folder_of(path);
}

RecordFile::RecordFile(const fs::path& path, const RecordFormat& format, Access access)
    : format_(format), file_(open_regular(path, access), path) {
    // A file system without locks gives another error, and goes unguarded.
    if (access == Access::append && flock(file_.number(), LOCK_EX | LOCK_NB) != 0 &&
        errno == EWOULDBLOCK) {
        fail_at(path, 0, "another process is writing this file");
    }
    read_header();
    for (std::uint64_t offset = header_size; offset < end_;) {
        if (end_ - offset < prefix_size) {
            damaged(offset);
        }
        Place place{offset + prefix_size, 0, 0};
        Unpacker(bytes_at(offset, prefix_size), {})(place.size, place.checksum);
        if (place.size > end_ - place.offset) {
            damaged(offset);
        }
        places_.push_back(place);
        offset = place.offset + place.size;
    }
}

void RecordFile::read_header() {
    const std::string found = bytes_at(0, std::min(fs::file_size(path()), header_size));
    if (!found.starts_with(std::string_view(format_.magic.data(), format_.magic.size()))) {
        fail_at(path(), 0, fmt::format("this is not a {}", format_.name));
    }
    std::uint64_t version = 0;
    Unpacker(found, path().string() + ": the file is cut short")(format_.magic, version, end_);
    if (version > format_.version) {
        fail_at(path(), 0,
                fmt::format("this {} has format version {}, and this Telar reads up to {}; use a "
                            "newer Telar",
                            format_.name, version, format_.version));
    }
    format_.version = version;
    if (const std::size_t size = fs::file_size(path()); size < end_) {
        fail_at(path(), 0, fmt::format("the file is cut short: it has {} of {} bytes", size, end_));
    }
    if (found != header(format_, end_)) {
        damaged(0);
    }
}

void RecordFile::damaged(std::size_t offset) const {
    fail_at(path(), 0, fmt::format("the file is damaged, in the part from byte {}", offset));
}

std::string RecordFile::bytes_at(std::size_t offset, std::size_t size) const {
    std::string bytes(size, '\0');
    file_.read(offset, std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

std::string RecordFile::read(std::size_t record) const {
    if (record >= places_.size()) {
        damaged(end_);
    }
    const Place& place = places_[record];
    std::string bytes = bytes_at(place.offset, place.size);
    if (checksum(bytes) != place.checksum) {
        damaged(place.offset - prefix_size);
    }
    return bytes;
}

void RecordFile::append(std::span<const std::string> records) {
    const auto write = [&](std::size_t offset, const std::string& bytes) {
        file_.write(offset, std::as_bytes(std::span(bytes)));
    };
    std::vector<Place> added;
    std::uint64_t end = end_;
    for (const std::string& record : records) {
        added.push_back({end + prefix_size, record.size(), checksum(record)});
        write(end, prefix(record.size(), added.back().checksum));
        write(end + prefix_size, record);
        end += prefix_size + record.size();
    }
    // The records reach the disk before the header that counts them.
    file_.synchronise();
    write(0, header(format_, end));
    file_.synchronise();
    end_ = end;
    places_.insert(places_.end(), added.begin(), added.end());
}

} // namespace telar::io
