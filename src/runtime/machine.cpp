#include <telar/runtime/machine.hpp>

#include <fmt/core.h>
#include <starpu.h>

#include <fstream>

namespace telar {
namespace {

namespace fs = std::filesystem;

/// Nothing where the file is absent or says "max" or −1, which all mean no limit.
std::optional<double> read_number(const fs::path& file, int position = 0) {
    std::ifstream stream(file);
    double value = 0;
    for (int read = 0; read <= position; ++read) {
        stream >> value;
    }
    return stream && value > 0 ? std::optional(value) : std::nullopt;
}

void lower(std::optional<double>& limit, std::optional<double> amount,
           std::optional<double> per = 1) {
    if (amount && per) {
        limit = std::min(*amount / *per, limit.value_or(*amount / *per));
    }
}

} // namespace

Quota read_quota(const fs::path& root, const fs::path& membership) {
    Quota quota;
    const auto visit = [&](const fs::path& group) {
        lower(quota.cores, read_number(group / "cpu.max"), read_number(group / "cpu.max", 1));
        lower(quota.cores, read_number(group / "cpu.cfs_quota_us"),
              read_number(group / "cpu.cfs_period_us"));
        lower(quota.memory_bytes, read_number(group / "memory.max"));
        lower(quota.memory_bytes, read_number(group / "memory.limit_in_bytes"));
    };
    // Lines read "number:controllers:path"; version 2 leaves the controllers empty.
    std::ifstream lines(membership);
    std::string number;
    std::string controllers;
    std::string path;
    while (std::getline(lines, number, ':') && std::getline(lines, controllers, ':') &&
           std::getline(lines, path)) {
        fs::path group = root / controllers;
        visit(group);
        for (const fs::path& step : fs::path(path).relative_path()) {
            visit(group /= step);
        }
    }
    return quota;
}

std::size_t peak_memory_bytes() {
    // Not getrusage, whose figure is inherited from the parent process.
    std::ifstream status("/proc/self/status");
    std::size_t kibibytes = 0;
    for (std::string word; status >> word && word != "VmHWM:";) {
    }
    status >> kibibytes;
    return kibibytes * 1024;
}

Build build() {
    int major = 0;
    int minor = 0;
    int release = 0;
    starpu_get_version(&major, &minor, &release);
    return {TELAR_VERSION, fmt::format("{}.{}.{}", major, minor, release), TELAR_CUDA == 1};
}

} // namespace telar
