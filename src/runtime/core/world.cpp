#include "world.hpp"

#include <telar/runtime/error.hpp>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <numeric>
#include <thread>

namespace telar::detail {
namespace {

bool under_launcher() {
    return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_SIZE"},
                               [](const char* name) { return std::getenv(name) != nullptr; });
}

/// MPI's own wait spins, which would take a core from the workers.
void sleep_until_done(MPI_Request& request) {
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
        const auto waited = std::chrono::steady_clock::now() - start;
        if (waited > 50us) {
            std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 16, 2ms));
        }
    }
}

void leave(int status, void* started_mpi) {
    int finalized = 0;
    MPI_Finalized(&finalized);
    const World& world = World::instance();
    if (finalized == 0 && world.distributed() && (status != 0 || world.broken)) {
        MPI_Abort(MPI_COMM_WORLD, std::max(status, 1));
    } else if (finalized == 0 && started_mpi) {
        MPI_Finalize();
    }
}

} // namespace

World& World::instance() {
    static World world;
    return world;
}

World::World() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    host = name.data();

    int started_before = 0;
    MPI_Initialized(&started_before);
    int threads = 0;
    if (started_before != 0) {
        MPI_Query_thread(&threads);
    } else if (under_launcher()) {
        // StarPU's progress thread polls without pause, and often shares a core with a worker.
        setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0);
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &threads);
    } else {
        return;
    }
    if (threads < MPI_THREAD_MULTIPLE) {
        throw Error("MPI must be started with MPI_THREAD_MULTIPLE");
    }
    MPI_Comm_dup(MPI_COMM_WORLD, &tiles);
    MPI_Comm_dup(MPI_COMM_WORLD, &control_);
    MPI_Comm_rank(control_, &rank);
    MPI_Comm_size(control_, &ranks);
    on_exit(leave, started_before != 0 ? nullptr : this);
}

int World::largest(int value) const {
    if (distributed()) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, control_, &request);
        sleep_until_done(request);
    }
    return value;
}

std::vector<std::string> World::gather(const std::string& text) const {
    if (!distributed()) {
        return {text};
    }
    const int size = static_cast<int>(text.size());
    std::vector<int> sizes(ranks);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, control_, &request);
    sleep_until_done(request);

    std::vector<int> starts(ranks);
    std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
    std::string all(starts.back() + sizes.back(), '\0');
    MPI_Allgatherv(text.data(), size, MPI_CHAR, all.data(), sizes.data(), starts.data(), MPI_CHAR,
                   control_);
    std::vector<std::string> texts(ranks);
    for (int other = 0; other < ranks; ++other) {
        texts[other] = all.substr(starts[other], sizes[other]);
    }
    return texts;
}

World::Share World::share(const std::string& key) const {
    const std::vector<std::string> keys = gather(host + '\n' + key);
    return {static_cast<int>(std::count(keys.begin(), keys.begin() + rank, keys[rank])),
            static_cast<int>(std::ranges::count(keys, keys[rank]))};
}

} // namespace telar::detail
