#include "core/engine.hpp"

#include <telar/runtime/crew.hpp>

#include <condition_variable>

namespace telar {
namespace {

/// A task may start long after the loop has ended. It then finds no run left, and calls nothing.
struct Loop {
    const std::function<void(Range)>& step;
    std::size_t count;
    std::size_t grain;
    std::atomic<std::size_t> next = 0;
    std::mutex mutex{};
    std::condition_variable ended{};
    std::size_t done = 0;
    std::exception_ptr error{};

    void help() {
        for (std::size_t begin = 0; (begin = next.fetch_add(grain)) < count;) {
            const Range range{begin, std::min(count, begin + grain)};
            std::exception_ptr thrown;
            try {
                step(range);
            } catch (...) {
                thrown = std::current_exception();
            }
            const std::scoped_lock lock(mutex);
            error = error ? error : thrown;
            done += range.size();
            if (done == count) {
                ended.notify_one();
            }
        }
    }
};

detail::Profile profile{"host_loop", false};

struct Help final : detail::Task {
    explicit Help(std::shared_ptr<Loop> loop) : Task(telar::profile, 0), loop(std::move(loop)) {}
    void run(Gpu*, void* const*) override { loop->help(); }

    std::shared_ptr<Loop> loop;
};

} // namespace

Crew::Crew(const Runtime& runtime) : engine_(runtime.engine().get()) {}

Crew Crew::of_this_task() {
    Crew crew;
    crew.engine_ = static_cast<detail::Task*>(starpu_task_get_current()->cl_arg)->engine;
    crew.in_task_ = true;
    return crew;
}

void Crew::share(std::size_t count, std::size_t grain,
                 const std::function<void(Range)>& step) const {
    if (count <= grain) {
        count == 0 ? void() : step({0, count});
        return;
    }
    const std::shared_ptr<Loop> loop(new Loop{step, count, grain});
    // The calling thread stands for one worker.
    const std::size_t hands =
        engine_ ? std::min<std::size_t>(engine_->cpus, divide_up(count, grain)) : 0;
    for (std::size_t hand = 1; hand < hands; ++hand) {
        if (in_task_) {
            engine_->enqueue(std::make_unique<Help>(loop), {}, {2, Where::cpu});
        } else {
            engine_->wake();
            engine_->launch(std::make_unique<Help>(loop), {}, {2, Where::cpu});
        }
    }
    loop->help();
    std::unique_lock lock(loop->mutex);
    loop->ended.wait(lock, [&] { return loop->done == count; });
    if (loop->error) {
        std::rethrow_exception(loop->error);
    }
}

} // namespace telar
