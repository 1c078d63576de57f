#include "../support/support.hpp"

#include <telar/io/output.hpp>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <ostream>
#include <vector>

namespace telar::test {
namespace {

namespace fs = std::filesystem;

void write_new(const fs::path& path) {
    io::write_file(path, [](std::ostream& stream) { stream << "new"; });
}

auto entries(const Folder& folder) {
    return std::distance(fs::directory_iterator(folder.path()), {});
}

std::string objection(const std::vector<fs::path>& outputs, const std::vector<fs::path>& inputs) {
    return message_of([&] { io::check_outputs(outputs, inputs); });
}

TEST_CASE("an output replaces the earlier file and keeps its permissions") {
    const Folder folder;
    const fs::perms shared = fs::perms::owner_all | fs::perms::group_all;
    fs::permissions(folder.write("out", "earlier"), shared);
    write_new(folder / "out");
    CHECK(folder.read("out") == "new");
    CHECK(fs::status(folder / "out").permissions() == shared);
    CHECK(entries(folder) == 1);
}

TEST_CASE("a failed output leaves the earlier file and no temporary") {
    const Folder folder;
    const fs::path path = folder.write("out", "earlier");
    SUBCASE("the writer throws") {
        const auto give_up = [](std::ostream& stream) {
            stream << "half" << std::flush;
            throw NumericalError("no result");
        };
        CHECK_THROWS_AS(io::write_file(path, give_up), NumericalError);
    }
    SUBCASE("there is no room") {
        rlimit before{};
        getrlimit(RLIMIT_FSIZE, &before);
        const rlimit small{2, before.rlim_max};
        const auto handler = std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &small);
        const std::string message = message_of<Error>([&] { write_new(path); });
        setrlimit(RLIMIT_FSIZE, &before);
        std::signal(SIGXFSZ, handler);
        CHECK_HAS(message, "out: cannot write: File too large");
    }
    CHECK(folder.read("out") == "earlier");
    CHECK(entries(folder) == 1);
}

TEST_CASE("an output follows links, even to a file that does not exist yet") {
    const Folder folder;
    fs::create_symlink("target", folder / "link");
    write_new(folder / "link");
    CHECK(fs::is_symlink(folder / "link"));
    CHECK(folder.read("target") == "new");
    fs::create_symlink("loop", folder / "loop");
    CHECK_THROWS_AS(write_new(folder / "loop"), Error);
}

TEST_CASE("a FIFO is written, not replaced") {
    const Folder folder;
    const fs::path path = folder / "fifo";
    REQUIRE(mkfifo(path.c_str(), 0600) == 0);
    const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
    write_new(path);
    std::string text(3, ' ');
    CHECK(read(reader, text.data(), text.size()) == 3);
    close(reader);
    CHECK(text == "new");
    CHECK(fs::is_fifo(path));
}

TEST_CASE("an open descriptor is written at its position") {
    const Folder folder;
    const int descriptor = open(folder.write("log", "earlier ").c_str(), O_WRONLY | O_APPEND);
    write_new("/dev/fd/" + std::to_string(descriptor));
    close(descriptor);
    CHECK(folder.read("log") == "earlier new");
}

TEST_CASE("outputs are checked before any work") {
    const Folder folder;
    const fs::path input = folder.write("in", "data");
    fs::create_symlink(input, folder / "link");
    CHECK_HAS(objection({"", folder / "out", "", "/dev/stdout"}, {input, ""}), "nothing");
    CHECK_HAS(objection({folder / "none/out"}, {}), "none does not exist");
    CHECK_HAS(objection({folder.path()}, {}), "is a folder");
    CHECK_HAS(objection({folder / "link"}, {input}), "is also an input");
    CHECK_HAS(objection({folder / "out", folder / "./out"}, {}), "two outputs");
    CHECK(entries(folder) == 2);
    if (geteuid() != 0) {
        fs::create_directory(folder / "locked");
        fs::permissions(folder / "locked", fs::perms::owner_exec);
        CHECK_HAS(objection({folder / "locked/out"}, {}), "Permission denied");
    }
}

} // namespace
} // namespace telar::test
