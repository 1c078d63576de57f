#define DOCTEST_CONFIG_IMPLEMENT
#include "support.hpp"

#include <telar/runtime/runtime.hpp>

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>

namespace telar::test {
namespace {

namespace fs = std::filesystem;

std::string skip_reason;

/// Adds the skips, and the closing count, to doctest's own output.
struct Tally : doctest::ConsoleReporter {
    using ConsoleReporter::ConsoleReporter;
    unsigned skipped = 0;

    void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
        ConsoleReporter::test_case_end(stats);
        if (!skip_reason.empty() && stats.testCaseSuccess) {
            s << "skipped: " << tc->m_name << " (" << skip_reason << ")\n";
            ++skipped;
        }
        skip_reason.clear();
        s.flush();
    }

    void test_run_end(const doctest::TestRunStats& run) override {
        s << run.numTestCasesPassingFilters - run.numTestCasesFailed - skipped << " passed, "
          << run.numTestCasesFailed << " failed, " << skipped << " skipped\n";
    }
};

DOCTEST_REGISTER_REPORTER("tally", 1, Tally);

} // namespace

void skip(std::string_view reason) {
    skip_reason = reason;
}

std::optional<fs::path> reference_data(std::string_view folder) {
    const char* root = std::getenv("TELAR_DATA");
    fs::path path = fs::absolute(root ? root : "../shared/data") / folder;
    if (fs::is_directory(path)) {
        return path;
    }
    skip("no reference data");
    return std::nullopt;
}

fs::path built(std::string_view relative) {
    return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / relative;
}

Folder::Folder() {
    std::string name = fs::temp_directory_path() / "telar-test-XXXXXX";
    REQUIRE(mkdtemp(name.data()) != nullptr);
    path_ = name;
}

Folder::~Folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

fs::path Folder::write(std::string_view name, std::string_view content) const {
    fs::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << content;
    return path_ / name;
}

std::string Folder::read(std::string_view name) const {
    std::ostringstream text;
    text << std::ifstream(path_ / name, std::ios::binary).rdbuf();
    return text.str();
}

Outcome shell(const std::string& command) {
    const Folder folder;
    const std::string line = "timeout -k 5 120 bash " + folder.write("script", command).string() +
                             " </dev/null >" + (folder / "output").string() + " 2>&1";
    const int status = std::system(line.c_str());
    return {WEXITSTATUS(status), folder.read("output")};
}

bool has_module(const std::string& name) {
    const bool found = fs::exists(built("libtelar-" + name + ".so"));
    if (!found) {
        skip("no " + name + " module");
    }
    return found;
}

bool has_gpu() {
    static const bool found = Runtime().gpus() > 0;
    if (!found) {
        skip("no GPU");
    }
    return found;
}

std::string mpirun(int ranks) {
    return "mpirun --allow-run-as-root --oversubscribe -np " + std::to_string(ranks) + " ";
}

std::string inner(const std::string& name) {
    return built("tests/telar-tests").string() + " --no-skip '--test-case=" + name + "' ";
}

} // namespace telar::test

int main(int count, char** arguments) {
    doctest::Context context;
    context.setOption("reporters", "tally");
    context.setOption("no-intro", true);
    context.applyCommandLine(count, arguments);
    return context.run();
}
