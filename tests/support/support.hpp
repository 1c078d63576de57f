#pragma once

#include <telar/runtime/error.hpp>

#include <doctest/doctest.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace telar::test {

/// Counts the running test as skipped. The caller returns next.
void skip(std::string_view reason);

/// A folder of the reference data (TELAR_DATA, or ../shared/data); a skip where it is absent.
std::optional<std::filesystem::path> reference_data(std::string_view folder);

/// A file of the build tree that holds this program.
std::filesystem::path built(std::string_view relative);

/// A temporary folder, removed with the object.
class Folder {
public:
    Folder();
    ~Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(std::string_view name) const { return path_ / name; }
    std::filesystem::path write(std::string_view name, std::string_view content) const;
    std::string read(std::string_view name) const;

private:
    std::filesystem::path path_;
};

struct Outcome {
    int status = 0;
    std::string output; ///< Standard output and standard error.
};

/// Runs a shell command, and ends it after two minutes.
Outcome shell(const std::string& command);

/// Whether an optional module was built, and whether there is a GPU. If not, a skip.
bool has_module(const std::string& name);
bool has_gpu();

/// The start of a command that runs on so many ranks.
std::string mpirun(int ranks);

/// The command that runs one test case in a process of its own. Such a case is marked
/// `doctest::skip()`, which keeps it out of the main run.
std::string inner(const std::string& name);

/// The message of the exception that `action` throws.
template <class Exception = InputError>
std::string message_of(const auto& action) {
    try {
        action();
    } catch (const Exception& error) {
        return error.what();
    }
    return "nothing was thrown";
}

} // namespace telar::test

#define CHECK_HAS(text, part) CHECK(doctest::String((text).c_str()) == doctest::Contains(part))
