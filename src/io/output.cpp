#include <telar/io/output.hpp>
#include <telar/io/text.hpp>
#include <telar/runtime/error.hpp>

#include <ext/stdio_filebuf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <ostream>
#include <random>
#include <vector>

namespace telar::io {
namespace {

namespace fs = std::filesystem;

/// Where a path leads once its links are followed. The file need not exist.
struct Target {
    fs::path path;
    fs::file_status status;
    int descriptor = -1; ///< Set for /dev/stdout and its like, which may lead to a regular file.

    bool direct() const {
        return descriptor >= 0 || (fs::exists(status) && !fs::is_regular_file(status));
    }
};

Target resolve(const fs::path& name) {
    constexpr int link_limit = 40;
    fs::path path = fs::absolute(name);
    for (int link = 0; link < link_limit; ++link) {
        path = fs::weakly_canonical(path.parent_path()) / path.filename();
        if (!fs::is_symlink(path)) {
            break;
        }
        if (path.parent_path() == fs::weakly_canonical("/proc/self/fd")) {
            return {path, fs::status(path), std::stoi(path.filename())};
        }
        path = path.parent_path() / fs::read_symlink(path);
    }
    return {path, fs::status(path)};
}

int checked(int result) {
    if (result < 0) {
        throw std::system_error(errno, std::generic_category());
    }
    return result;
}

[[noreturn]] void cannot_write(const fs::path& path, std::string_view cause) {
    throw Error(fmt::format("{}: cannot write: {}", path.string(), cause));
}

/// Closes the descriptor.
void write_to(int descriptor, bool synchronise, const std::function<void(std::ostream&)>& write) {
    __gnu_cxx::stdio_filebuf<char> buffer(descriptor, std::ios::out | std::ios::binary);
    checked(buffer.is_open() ? 0 : -1);
    std::ostream stream(&buffer);
    // Stopping at the first failure keeps its errno.
    stream.exceptions(std::ios::badbit | std::ios::failbit);
    try {
        write(stream);
        stream.flush();
    } catch (const std::ios::failure&) {
        throw std::system_error(errno != 0 ? errno : EIO, std::generic_category());
    }
    if (synchronise) {
        // Network file systems report a full disk only here.
        checked(fsync(descriptor));
    }
}

void replace(const Target& target, bool durable,
             const std::function<void(std::ostream&, const fs::path&)>& write) {
    const fs::path temporary =
        target.path.parent_path() / fmt::format(".telar-{}-{:x}", getpid(), std::random_device{}());
    const mode_t mode =
        fs::exists(target.status) ? static_cast<mode_t>(target.status.permissions()) : 0666;
    const int descriptor =
        checked(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    try {
        write_to(descriptor, durable, [&](std::ostream& stream) { write(stream, temporary); });
        if (fs::exists(target.status)) {
            // Undoes the umask. Some file systems have no permissions, so a failure is no matter.
            chmod(temporary.c_str(), mode);
        }
        fs::rename(temporary, target.path);
    } catch (...) {
        unlink(temporary.c_str());
        throw;
    }
}

void check_output(const fs::path& output, const Target& target, std::span<const fs::path> inputs) {
    const fs::path folder = target.path.parent_path();
    if (fs::is_directory(target.status)) {
        fail_at(output, 0, "this is a folder; name a file");
    }
    if (!fs::is_directory(folder)) {
        fail_at(output, 0, fmt::format("the folder {} does not exist", folder.string()));
    }
    if (!target.direct() && access(folder.c_str(), W_OK | X_OK) != 0) {
        fail_at(output, 0,
                fmt::format("cannot write in {}: {}", folder.string(), std::strerror(errno)));
    }
    if (target.descriptor < 0 && fs::exists(target.status)) {
        checked(access(target.path.c_str(), W_OK));
    }
    for (const fs::path& input : inputs) {
        std::error_code absent;
        if (fs::is_regular_file(target.status) && fs::equivalent(input, target.path, absent)) {
            fail_at(output, 0, "this output is also an input, and would overwrite it");
        }
    }
}

} // namespace

void write_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
    try {
        const Target target = resolve(path);
        if (target.descriptor >= 0) {
            // A copy shares the file position, so that the shell's > and >> keep their meaning.
            write_to(checked(dup(target.descriptor)), false, write);
        } else if (target.direct()) {
            write_to(checked(open(target.path.c_str(), O_WRONLY | O_CLOEXEC)), false, write);
        } else {
            replace(target, true, [&](std::ostream& stream, const fs::path&) { write(stream); });
        }
    } catch (const std::system_error& error) {
        cannot_write(path, error.code().message());
    }
}

void write_file_by_name(const fs::path& path, const std::function<void(const fs::path&)>& write,
                        bool durable) {
    try {
        const Target target = resolve(path);
        if (target.direct()) {
            cannot_write(path, "this format needs a regular file");
        }
        replace(target, durable,
                [&](std::ostream&, const fs::path& temporary) { write(temporary); });
    } catch (const std::system_error& error) {
        cannot_write(path, error.code().message());
    }
}

void check_outputs(std::span<const fs::path> outputs, std::span<const fs::path> inputs) {
    std::vector<fs::path> seen;
    for (const fs::path& output : outputs) {
        if (output.empty()) {
            continue;
        }
        try {
            const Target target = resolve(output);
            check_output(output, target, inputs);
            if (std::ranges::count(seen, target.path) != 0 && target.path != "/dev/null") {
                fail_at(output, 0, "this file is named for two outputs");
            }
            seen.push_back(target.path);
        } catch (const std::system_error& error) {
            fail_at(output, 0, fmt::format("cannot write: {}", error.code().message()));
        }
    }
}

} // namespace telar::io
