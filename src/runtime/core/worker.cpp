// The part of the engine that runs on StarPU's workers.

#include "cards.hpp"
#include "engine.hpp"

#include <bit>

namespace telar::detail {
namespace {

/// A shorter task says more about the clock and the launch than about its codelet.
constexpr double shortest_sample_seconds = 50e-6;

/// One sample moves the estimate only so far: the first launch of a kernel also loads it. A small
/// task counts for little, because it cannot fill a card.
void learn(std::atomic<double>& slowdown, double seconds, double modelled) {
    const double known = slowdown.load(std::memory_order_relaxed);
    const double weight = 0.5 * modelled / (modelled + 2e-3);
    slowdown.store(known + weight * (std::min(seconds / modelled, 2 * known) - known),
                   std::memory_order_relaxed);
}

} // namespace

void Engine::describe_codelet() {
    // A cost function, unlike a history model, needs no calibration runs.
    model_.type = STARPU_PER_ARCH;
    model_.arch_cost_function = expected_microseconds;
    starpu_codelet_init(&codelet_);
    codelet_.name = "telar";
    codelet_.nbuffers = STARPU_VARIABLE_NBUFFERS;
    codelet_.model = &model_;
    codelet_.cpu_funcs[0] = run_task;
    codelet_.cuda_funcs[0] = run_task;
    codelet_.cuda_flags[0] = STARPU_CUDA_ASYNC;
}

double Engine::now() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

double Engine::seconds(Device kind, const Profile& profile, double flops, double bytes) const {
    const double slowdown =
        profile.slowdown[static_cast<int>(kind)].load(std::memory_order_relaxed);
    return rates(kind).seconds(flops * slowdown, bytes * slowdown);
}

double Engine::expected_microseconds(starpu_task* task, starpu_perfmodel_arch* arch, unsigned) {
    const Task& call = *static_cast<Task*>(task->cl_arg);
    const Device kind = arch->devices[0].type == STARPU_CUDA_WORKER ? Device::gpu : Device::cpu;
    return 1e6 * call.engine->seconds(kind, call.profile, call.flops, call.bytes);
}

void Engine::run_task(void** interfaces, void* task) noexcept {
    Task& call = *static_cast<Task*>(task);
    Engine& engine = *call.engine;
    const int id = starpu_worker_get_id();
    Worker& worker = engine.workers_[id];
    call.start = engine.now();
    std::array<void*, most_buffers> buffers; // NOLINT(*-member-init)
    for (int index = 0; index < call.tiles; ++index) {
        buffers[index] = std::bit_cast<void*>(STARPU_VARIABLE_GET_PTR(interfaces[index]));
    }
    try {
        if (worker.load.kind == Device::gpu && !worker.gpu) {
            const auto& cards = engine.session.machine().cards;
            worker.gpu.emplace(starpu_worker_get_memory_node(id), worker_stream(),
                               std::ranges::find(cards, starpu_worker_get_devid(id), &Card::index)
                                   ->multiprocessors);
        }
        if (!engine.failing()) {
            call.run(worker.gpu ? &*worker.gpu : nullptr, buffers.data());
        }
        if (worker.gpu) {
            check_launch(call.profile.name);
        }
    } catch (...) {
        engine.fail(std::current_exception());
    }
    if (worker.load.kind == Device::cpu) {
        engine.finish(&call);
        return;
    }
    // On a GPU the task ends with its kernels, not with its body.
    starpu_task* job = starpu_task_get_current();
    job->callback_func = [](void* done) {
        static_cast<Task*>(done)->engine->finish(static_cast<Task*>(done));
    };
    job->callback_arg = task;
}

void Engine::finish(Task* task) noexcept {
    // StarPU frees the memory.
    const std::unique_ptr<Task, decltype(&std::destroy_at<Task>)> call(task, std::destroy_at<Task>);
    const auto id = static_cast<std::size_t>(starpu_worker_get_id());
    Worker& worker = workers_[id];
    // A GPU queues the next task while the last one still runs.
    const double start = std::max(call->start, worker.last_end);
    const double end = worker.last_end = now();
    ++worker.load.tasks;
    worker.load.busy_seconds += end - start;
    worker.load.flops += call->flops;
    if (options.record_timeline) {
        worker.events.push_back({call->profile.name, id, start, end});
    }
    if (end - start > shortest_sample_seconds && !failing()) {
        learn(call->profile.slowdown[static_cast<int>(worker.load.kind)], end - start,
              rates(worker.load.kind).seconds(call->flops, call->bytes));
    }
    advance(worker, call->flops - call->flops_announced, end);
}

void Engine::advance(double flops) {
    advance(workers_[starpu_worker_get_id()], flops, now());
}

void Engine::advance(Worker& worker, double flops, double time) {
    worker.unreported_flops += flops;
    if (time < worker.next_report || worker.unreported_flops == 0 || !options.on_progress) {
        return;
    }
    worker.next_report = time + 0.02;
    const std::scoped_lock lock(progress_mutex_);
    finished_flops_ += std::exchange(worker.unreported_flops, 0);
    if (time >= next_progress_) {
        next_progress_ = time + 0.1;
        try {
            options.on_progress(finished_flops_);
        } catch (...) {
            fail(std::current_exception());
        }
    }
}

} // namespace telar::detail
