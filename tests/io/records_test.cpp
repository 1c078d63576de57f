#include "../support/support.hpp"

#include <telar/io/bytes.hpp>
#include <telar/io/records.hpp>
#include <telar/io/spill_file.hpp>

namespace telar::test {
namespace {

using Access = io::RecordFile::Access;
using Records = std::vector<std::string>;

constexpr io::RecordFormat format{{'T', 'E', 'S', 'T', 'F', 'I', 'L', 'E'}, 1, "test file"};

Records read_all(const std::filesystem::path& path) {
    const io::RecordFile file(path, format, Access::read);
    Records records(file.size());
    for (std::size_t index = 0; index < records.size(); ++index) {
        records[index] = file.read(index);
    }
    return records;
}

struct Sample : Folder {
    Sample() {
        io::RecordFile::create(*this / "file", format, Records{"first", ""});
        before = read("file");
        io::RecordFile(*this / "file", format, Access::append).append(Records{"third", "fourth"});
        after = read("file");
    }
    std::string before, after;
};

TEST_CASE("the checksum has the published check value of CRC-64/XZ") {
    CHECK(io::checksum("123456789") == 0x995DC9BBDF1939FA);
    CHECK(io::checksum("") == 0);
}

TEST_CASE("a record file that is cut anywhere, or has any byte changed, is refused") {
    const Sample sample;
    CHECK(read_all(sample / "file") == Records{"first", "", "third", "fourth"});
    for (std::size_t at = 0; at < sample.after.size(); ++at) {
        CHECK_HAS(message_of([&] { read_all(sample.write("cut", sample.after.substr(0, at))); }),
                  at < 8 ? "not a test file" : "cut short");
        std::string changed = sample.after;
        changed[at] ^= 0x10;
        CHECK_THROWS_AS(read_all(sample.write("changed", changed)), InputError);
    }
}

TEST_CASE("an interrupted append loses only itself, and the next one takes its place") {
    const Sample sample;
    const auto path =
        sample.write("torn", sample.before + sample.after.substr(sample.before.size(), 30));
    CHECK(read_all(path) == Records{"first", ""});
    io::RecordFile(path, format, Access::append).append(Records{"x"});
    CHECK(read_all(path) == Records{"first", "", "x"});
}

TEST_CASE("a record file of a newer version, or with another writer, is refused by name") {
    const Sample sample;
    io::RecordFile::create(sample / "newer", {format.magic, 2, format.name}, {});
    CHECK_HAS(message_of([&] { read_all(sample / "newer"); }), "has format version 2");
    const io::RecordFile writer(sample / "file", format, Access::append);
    CHECK_HAS(message_of([&] { return io::RecordFile(sample / "file", format, Access::append); }),
              "another process");
    CHECK(read_all(sample / "file").size() == 4);
}

TEST_CASE("a spill file gives back what it took, beyond 4 GiB too, and has no name") {
    const Folder folder;
    io::SpillFile spill(folder.path());
    CHECK(std::filesystem::is_empty(folder.path()));
    const std::array written{1.5, -2.0, 3.25};
    const std::size_t far = std::size_t{5} << 30;
    spill.write(far, std::as_bytes(std::span(written)));
    std::array<double, 2> read{};
    spill.read(far + sizeof(double), std::as_writable_bytes(std::span(read)));
    CHECK(read == std::array{-2.0, 3.25});
    CHECK_THROWS_AS(spill.read(far + 16, std::as_writable_bytes(std::span(read))), Error);
    CHECK_HAS(message_of([&] { return io::SpillFile(folder / "absent"); }), "cannot spill");
}

} // namespace
} // namespace telar::test
