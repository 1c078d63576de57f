#pragma once

#include <telar/runtime/arguments.hpp>
#include <telar/runtime/error.hpp>
#include <telar/runtime/machine.hpp>
#include <telar/runtime/statistics.hpp>

#include <functional>
#include <limits>
#include <optional>

namespace telar {

/// What is left unset is read from TELAR_CPUS, TELAR_GPUS and TELAR_SCHEDULER, or chosen for speed.
struct RuntimeOptions {
    std::optional<int> cpus{}; ///< CPU workers of this rank.
    std::optional<int> gpus{}; ///< GPUs of this rank.
    std::string scheduler{};   ///< One of `schedulers()`.
    /// Fixes the order of sums, the placement and the sizes of tasks: equal bits on equal workers.
    bool reproducible = false;
    /// The whole job's cost, if known. A job too small to repay their start leaves the GPUs asleep.
    double expected_flops = std::numeric_limits<double>::infinity();
    /// `submit` waits while this many tasks are unfinished.
    int most_pending_tasks = 20'000;
    bool record_timeline = false;
    bool record_graph = false;
    bool verbose = false; ///< Lets StarPU print its messages.
    /// Called by a worker, at most ten times a second, with the flops that this rank has finished.
    std::function<void(double)> on_progress{};
};

const std::vector<std::string>& schedulers();

/// The workers, and the graph that they run. A process has one at a time, and uses it and its tiles
/// from one thread. Under MPI every rank makes the same calls in the same order.
class Runtime {
public:
    explicit Runtime(const RuntimeOptions& options = {});

    /// Adds a task to the graph. It takes a tile for each view in the body, a count for each
    /// Scratch, and a value for the rest. It runs on the rank that owns the tiles it writes.
    template <class Codelet, class... Given>
    void submit(Hints hints, const Given&... given) {
        detail::Arguments<Codelet> arguments(*engine_, given...);
        detail::submit(*engine_, std::make_unique<detail::Call<Codelet>>(arguments.values),
                       arguments.accesses(), hints);
    }

    template <class Codelet, class... Given>
    void submit(const Given&... given) {
        submit<Codelet>(Hints{}, given...);
    }

    /// Calls `submits`. Of the tasks that it hints to a GPU, small ones in a row become one task,
    /// as each costs more than its kernels take. They then run in order, on one GPU.
    void chain(const std::function<void()>& submits);

    /// Waits for all tasks of all ranks; the workers then sleep until the next task. If a body
    /// threw, this throws on every rank, and every tile that a task unfinished by then writes is
    /// undefined. The runtime stays usable. A runtime that ends without a wait drops its pending
    /// tasks.
    void wait();

    int rank() const;
    int ranks() const;
    /// Every rank's text, on every rank.
    std::vector<std::string> gather(const std::string& text);

    int cpus() const;
    int gpus() const;
    const std::string& scheduler() const;
    bool reproducible() const;
    const Machine& machine() const;
    /// The time that the built-in rates give for so much work, if all ranks are like this one.
    double forecast_seconds(double flops) const;

    // These describe finished work: call them after `wait`.
    Statistics statistics() const;
    std::vector<Event> timeline() const;
    const Graph& graph() const;

    const std::shared_ptr<detail::Engine>& engine() const { return engine_; }

private:
    std::shared_ptr<detail::Engine> engine_;
};

} // namespace telar
