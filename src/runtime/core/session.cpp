#include "session.hpp"

#include "cards.hpp"
#include "world.hpp"

#include <telar/runtime/crew.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <starpu.h>
#include <starpu_mpi.h>
#include <sys/file.h>
#include <unistd.h>

#include <bit>
#include <cstdlib>
#include <cstring>

namespace telar::detail {
namespace {

namespace fs = std::filesystem;

/// So that no vector straddles two cache lines. Unlike posix_memalign, this reuses the block that
/// a tile of the same size has freed.
int allocate_aligned(unsigned, void** memory, std::size_t bytes, int) {
    constexpr std::size_t line = 64;
    auto* block = static_cast<unsigned char*>(std::malloc(bytes + line));
    if (!block) {
        return -ENOMEM;
    }
    const std::size_t skipped = line - std::bit_cast<std::uintptr_t>(block) % line;
    block[skipped - 1] = skipped;
    *memory = block + skipped;
    prefer_huge_pages(*memory, bytes);
    return 0;
}

int free_aligned(unsigned, void* memory, std::size_t, int) {
    if (auto* first = static_cast<unsigned char*>(memory)) {
        std::free(first - first[-1]);
    }
    return 0;
}

/// StarPU aborts on a calibration file that another process is still writing.
class FolderLock {
public:
    explicit FolderLock(const fs::path& folder)
        : descriptor_(open((folder / "lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666)) {
        flock(descriptor_, LOCK_EX);
    }
    ~FolderLock() { close(descriptor_); }
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;

private:
    int descriptor_;
};

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

void check(const RuntimeOptions& options) {
    if (World::instance().broken) {
        throw Error("an exception took this rank away from the others");
    }
    if (starpu_is_initialized() != 0) {
        throw Error(
            "a process has one runtime at a time, and it lasts as long as any of its tiles");
    }
    if (options.cpus < 0 && options.cpus) {
        throw InputError("the number of CPU workers cannot be negative");
    }
    if (options.cpus > STARPU_MAXCPUS) {
        throw InputError(fmt::format("this StarPU allows {} CPU workers", STARPU_MAXCPUS));
    }
    if (options.gpus < 0 && options.gpus) {
        throw InputError("the number of GPUs cannot be negative");
    }
    if (!options.scheduler.empty() && std::ranges::count(schedulers(), options.scheduler) == 0) {
        throw InputError(fmt::format("there is no scheduler '{}'; choose from {}",
                                     options.scheduler, fmt::join(schedulers(), ", ")));
    }
}

/// Threads that spin beside the CPU workers, and so want cores of their own.
int service_threads(const Machine& machine) {
    // Beside a GPU the submitting thread sets the pace. MPI's thread shares on a small rank.
    return static_cast<int>(machine.cards.size()) + (machine.cards.empty() ? 0 : 1) +
           (World::instance().distributed() && machine.cores >= 8 ? 1 : 0);
}

} // namespace

Session::Environment::~Environment() {
    std::ranges::for_each(names_, unsetenv);
}

void Session::Environment::set(const char* name, const std::string& value) {
    if (!std::getenv(name)) {
        setenv(name, value.c_str(), 0);
        names_.push_back(name);
    }
}

void Session::choose_cards(const RuntimeOptions& options) {
    const World& world = World::instance();
    const World::Share share = world.share(variable("CUDA_VISIBLE_DEVICES"));
    const int cores = std::min(options.cpus.value_or(machine().cores), machine().cores);
    const bool repays = options.expected_flops / world.ranks >
                        tuning::gpu_start_seconds * tuning::core_rates().flops * cores;
    if (options.gpus == 0 || (!options.gpus && cores > 0 && !repays)) {
        return;
    }
    const std::vector<Card> all = find_cards();
    const int count = static_cast<int>(all.size());
    std::vector<Card>& cards = cores_.machine.cards;
    for (int index = share.index % std::max(count, 1); index < count; index += share.count) {
        cards.push_back(all[index]);
    }
    if (options.gpus > static_cast<int>(cards.size())) {
        throw InputError(fmt::format("{} GPUs were asked for, but {}", options.gpus.value_or(0),
                                     build().cuda ? fmt::format("this rank has {}", cards.size())
                                                  : "this build has no CUDA"));
    }
    cards.resize(options.gpus.value_or(cards.size()));
    // Tiles are sized for what StarPU may use.
    if (const std::size_t mebibytes =
            std::strtoull(variable("STARPU_LIMIT_CUDA_MEM").c_str(), nullptr, 10);
        mebibytes > 0) {
        for (Card& card : cards) {
            card.memory_bytes =
                std::min(card.memory_bytes, (mebibytes << 20) * divide_up(share.count, count));
        }
    }
    if (count > 0 && share.count > count) {
        const std::size_t sharers = divide_up(share.count, count);
        const std::size_t mebibytes = (cards[0].memory_bytes >> 20) * 8 / 10 / sharers;
        environment_.set("STARPU_LIMIT_CUDA_MEM", std::to_string(mebibytes));
    }
}

/// Where StarPU keeps its measurements of the bus. It aborts if it cannot write there.
fs::path Session::sampling_folder() {
    fs::path folder = variable("STARPU_PERF_MODEL_DIR");
    if (folder.empty() && !variable("XDG_CACHE_HOME").empty()) {
        folder = fs::path(variable("XDG_CACHE_HOME")) / "telar/sampling";
    } else if (folder.empty() && !variable("HOME").empty()) {
        folder = fs::path(variable("HOME")) / ".cache/telar/sampling";
    }
    std::error_code failed;
    fs::create_directories(folder, failed);
    if (failed || access(folder.c_str(), W_OK) != 0) {
        std::string name = fs::temp_directory_path() / "telar-XXXXXX";
        if (!mkdtemp(name.data())) {
            throw Error(
                fmt::format("cannot make a folder like {}: {}", name, std::strerror(errno)));
        }
        folder = temporary_folder_ = name;
    }
    return folder;
}

Session::Session(const RuntimeOptions& options) {
    check(options);
    choose_cards(options);
    const int gpus = static_cast<int>(machine().cards.size());
    const int cpus = options.cpus.value_or(
        std::clamp(machine().cores - service_threads(machine()), 1, STARPU_MAXCPUS));
    if (cpus + gpus == 0) {
        throw InputError("there is no worker: no CPU was asked for, and no GPU is in use");
    }
    // Work stealing is the cheapest, but knows neither a GPU's speed nor where data lies.
    const char* fastest = gpus > 0 ? "dmdas" : "lws";
    scheduler_ = options.scheduler.empty() ? fastest : options.scheduler;

    starpu_conf conf{};
    starpu_conf_init(&conf);
    starpu_conf_noworker(&conf);
    conf.precedence_over_environment_variables = 1;
    conf.catch_signals = 0;
    conf.sched_policy_name = scheduler_.c_str();
    conf.ncpus = cpus;
    conf.ncuda = gpus;
    conf.will_use_mpi = World::instance().distributed() ? 1 : 0;
    conf.use_explicit_workers_bindid = 1;
    for (std::size_t worker = 0; worker < STARPU_NMAXWORKERS; ++worker) {
        conf.workers_bindid[worker] = cores_.slots[worker % cores_.slots.size()];
    }
    conf.use_explicit_workers_cuda_gpuid = 1;
    std::string signature = cores_.signature;
    for (int gpu = 0; gpu < STARPU_NMAXWORKERS && gpus > 0; ++gpu) {
        conf.workers_cuda_gpuid[gpu] = machine().cards[gpu % gpus].index;
    }
    if (gpus > 0) {
        for (const Card& card : find_cards()) {
            signature += card.name;
        }
    }

    // Pinned workers would collide with those of other jobs, unless the cores are all ours.
    if (!cores_.exclusive || cpus + gpus > machine().cores ||
        cpus + service_threads(machine()) < machine().cores) {
        environment_.set("STARPU_WORKERS_NOBIND", "1");
    }
    // OpenBLAS loads on first use. It would start threads, and on a CPU newer than itself take
    // kernels that are several times slower.
    environment_.set("OPENBLAS_NUM_THREADS", "1");
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw")) {
        environment_.set("OPENBLAS_CORETYPE", "SkylakeX");
    } else if (__builtin_cpu_supports("avx2")) {
        environment_.set("OPENBLAS_CORETYPE", __builtin_cpu_is("amd") ? "Zen" : "Haswell");
    }
#endif
    environment_.set("STARPU_WORKERS_GETBIND", "0");
    environment_.set("STARPU_MPI_NOBIND", "1");
    environment_.set("STARPU_SILENT", options.verbose ? "0" : "1");
    environment_.set("STARPU_HOSTNAME", fmt::format("{:x}", std::hash<std::string>{}(signature)));
    const fs::path folder = sampling_folder();
    environment_.set("STARPU_PERF_MODEL_DIR", folder);
    starpu_malloc_set_hooks(allocate_aligned, free_aligned);
    {
        const FolderLock lock(folder);
        if (const int status = starpu_init(&conf); status != 0) {
            throw Error(fmt::format("StarPU did not start: {}", std::strerror(-status)));
        }
    }
    // Pinning host memory costs more than several pageable copies of it.
    starpu_malloc_on_node_set_default_flags(STARPU_MAIN_RAM, STARPU_MALLOC_COUNT);
    if (World::instance().distributed()) {
        starpu_mpi_init_comm(nullptr, nullptr, 0, World::instance().tiles);
    }
}

Session::~Session() {
    if (World::instance().distributed()) {
        starpu_mpi_shutdown_comm(World::instance().tiles);
    }
    starpu_shutdown();
    std::error_code ignored;
    fs::remove_all(temporary_folder_, ignored);
}

} // namespace telar::detail
