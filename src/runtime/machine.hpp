#pragma once

#include <telar/tuning/rates.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace telar {

struct Card {
    int index = 0; ///< CUDA's number for it.
    std::string name;
    std::string pci_address;
    std::size_t memory_bytes = 0;
    int multiprocessors = 0;
    double peak_flops = 0; ///< In double precision, by its clock and its units.
    tuning::Rates rates;
};

/// The hardware that this rank may use.
struct Machine {
    std::string host;
    std::string cpu;
    std::string instruction_set; ///< The one that this build uses.
    int cores = 1;               ///< After affinity, CPU quota and sharing with other ranks.
    std::size_t memory_bytes = 0;
    std::vector<Card> cards; ///< Those in use.
};

/// The limits of the control groups that hold this process: a container's, or a batch job's.
struct Quota {
    std::optional<double> cores;
    std::optional<double> memory_bytes;
};

Quota read_quota(const std::filesystem::path& root = "/sys/fs/cgroup",
                 const std::filesystem::path& membership = "/proc/self/cgroup");

/// The most memory that this process has held at once, on the host.
std::size_t peak_memory_bytes();

/// The versions of Telar and StarPU, and whether CUDA was built in.
struct Build {
    std::string version;
    std::string starpu;
    bool cuda = false;
};

Build build();

} // namespace telar
