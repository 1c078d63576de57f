#pragma once

#include <telar/runtime/task.hpp>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace telar {

/// What one worker has done.
struct WorkerLoad {
    Device kind = Device::cpu;
    std::string name;
    std::uint64_t tasks = 0;
    double busy_seconds = 0;
    double flops = 0; ///< By the codelets' own costs.
};

/// What this rank has done since the runtime started.
struct Statistics {
    std::vector<WorkerLoad> workers;
    std::uint64_t bytes_copied = 0; ///< Between this rank's memories.
    std::uint64_t bytes_sent = 0;   ///< To other ranks.
};

/// One task's run, in seconds since the runtime started.
struct Event {
    const char* name;
    std::size_t worker; ///< An index into Statistics::workers.
    double start;
    double end;
};

/// The tasks in program order, and the dependencies that follow from their access modes.
struct Graph {
    struct Node {
        const char* name;
        int rank;
    };
    std::vector<Node> nodes;
    std::vector<std::pair<std::size_t, std::size_t>> edges;
};

} // namespace telar
