#pragma once

#include "chain.hpp"
#include "exchange.hpp"
#include "session.hpp"

#include <chrono>
#include <deque>
#include <exception>
#include <map>

namespace telar::detail {

/// Throws unless this access is legal now. `who` is for the message.
void check_access(const char* who, Access access);

/// The state behind a Runtime.
class Engine {
public:
    explicit Engine(const RuntimeOptions& options);
    ~Engine();
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;

    // Submitting, in submit.cpp.

    /// Routes a task, and launches it or adds it to the chain.
    void submit(std::unique_ptr<Task> task, Accesses accesses, Hints hints);
    /// Launches the chain, if there is one. Whatever else touches a tile calls this first.
    void close_chain();
    /// Checks a task and brings its inputs to the rank that runs it. True on that rank.
    /// A refusal is the same on every rank, and changes nothing.
    bool route(const Profile& profile, double flops, Accesses accesses, int priority);
    /// Hands a routed task to StarPU; if `gpu` is given, to that one of this rank's.
    void launch(std::unique_ptr<Task> task, Accesses accesses, Hints hints,
                std::optional<int> gpu = {});
    /// The part of `launch` that a worker may call: it neither records the task nor waits for room.
    void enqueue(std::unique_ptr<Task> task, Accesses accesses, Hints hints,
                 std::optional<int> gpu = {});
    /// Whether a rank has workers of that kind that can run the codelet on these tiles.
    bool can_run(int rank, Device kind, const Profile& profile, Accesses accesses) const;
    /// The bytes that one of a rank's workers of that kind can hold; 0 where it has none.
    std::size_t capacity(int rank, Device kind) const {
        return capacities_[rank].worker[static_cast<int>(kind)];
    }
    std::size_t host_capacity(int rank) const { return capacities_[rank].host; }

    /// Falls with each call. It keeps pieces in their order, large ones first, even when stolen.
    int next_piece_priority() { return -static_cast<int>(pieces_++ % (1U << 30)); }

    // Running, in worker.cpp.

    /// The expected time of a task on one worker.
    double seconds(Device kind, const Profile& profile, double flops, double bytes = 0) const;
    /// On a worker: counts work as finished, for `on_progress`.
    void advance(double flops);
    bool failing() const { return failing_.load(std::memory_order_relaxed); }

    // Waiting, in engine.cpp.

    void wake();
    void wait();
    /// Whether any body has thrown, on any rank, before every rank reached this call.
    bool failed_anywhere() const;
    Statistics statistics() const;
    std::vector<Event> timeline() const;

    const RuntimeOptions options;
    World& world = World::instance();
    Session session;
    Exchange exchange{world};
    std::map<std::pair<std::size_t, std::size_t>, Storage> scratch;
    std::map<std::size_t, std::deque<starpu_data_handle_t>> spare_handles; ///< By size.
    Graph graph;
    bool failed_together = false; ///< Every rank has just thrown, so they are still in step.
    bool chaining = false;
    int cpus = 0;
    int gpus = 0;

private:
    /// Only its own thread writes it. The alignment keeps workers off each other's cache lines.
    struct alignas(128) Worker {
        WorkerLoad load;
        double last_end = 0;
        double unreported_flops = 0;
        double next_report = 0;
        std::vector<Event> events;
        std::optional<Gpu> gpu;
    };

    static void run_task(void** interfaces, void* task) noexcept;
    static double expected_microseconds(starpu_task* task, starpu_perfmodel_arch* arch, unsigned);
    void finish(Task* task) noexcept;
    void advance(Worker& worker, double flops, double time);
    void describe_codelet();
    Where place(const Task& task, Accesses accesses, Where wish) const;
    bool can_chain(const Task& task, Accesses accesses, Hints hints) const;
    void throttle();
    void record(const char* name, int rank, Accesses accesses);
    void fail(std::exception_ptr error);
    void drain();
    double now() const;
    const tuning::Rates& rates(Device kind) const { return rates_[static_cast<int>(kind)]; }

    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::deque<Worker> workers_;
    std::vector<int> gpu_workers_;
    std::array<tuning::Rates, 2> rates_{};
    struct Capacity {
        std::size_t host = 0;
        std::array<std::size_t, 2> worker{};
    };
    std::vector<Capacity> capacities_; ///< Of every rank.
    starpu_perfmodel model_{};
    starpu_codelet codelet_{};

    std::atomic<bool> failing_ = false;
    std::mutex failure_mutex_;
    std::exception_ptr failure_;

    // The submitting thread writes these, so they keep away from what the workers read.
    alignas(128) int until_throttle_ = 0;
    std::unique_ptr<Chain> chain_;
    unsigned pieces_ = 0;
    bool asleep_ = false;
    mutable std::uint64_t bytes_copied_ = 0;

    std::mutex progress_mutex_;
    double finished_flops_ = 0;
    double next_progress_ = 0;
};

} // namespace telar::detail
