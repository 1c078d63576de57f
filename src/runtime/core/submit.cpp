// The part of the engine that turns a call into messages and a StarPU task.

#include "engine.hpp"

#include <fmt/core.h>

#include <cmath>

namespace telar::detail {
namespace {

bool reads(Mode mode) {
    return mode == Mode::read || mode == Mode::update || mode == Mode::sum;
}

bool writes(Mode mode) {
    return mode == Mode::write || mode == Mode::update || mode == Mode::sum;
}

starpu_data_access_mode starpu_mode(Mode mode, bool reproducible) {
    switch (mode) {
    case Mode::read:
        return STARPU_R;
    case Mode::write:
        return STARPU_W;
    case Mode::scratch:
        return STARPU_SCRATCH;
    case Mode::sum:
        if (!reproducible) {
            return static_cast<starpu_data_access_mode>(STARPU_RW | STARPU_COMMUTE);
        }
        [[fallthrough]];
    default:
        return STARPU_RW;
    }
}

std::size_t footprint(Accesses accesses) {
    std::size_t bytes = 0;
    for (const Access& access : accesses) {
        bytes += access.storage->bytes;
    }
    return bytes;
}

/// The owner of what the task writes; failing that, of what it reads first.
int executor(const char* name, Accesses accesses) {
    const Storage* output = nullptr;
    const Storage* input = nullptr;
    for (const Access& access : accesses) {
        if (writes(access.mode)) {
            if (output && output->owner != access.storage->owner) {
                throw InputError(
                    fmt::format("{} writes tiles of ranks {} and {}; a task runs on one", name,
                                output->owner, access.storage->owner));
            }
            if (std::ranges::count(accesses, access.storage, &Access::storage) > 1) {
                throw InputError(fmt::format(
                    "{} is given a tile that it writes twice; pass it once, as InOut", name));
            }
            output = access.storage;
        } else if (access.mode == Mode::read && !input) {
            input = access.storage;
        }
    }
    const Storage* anchor = output ? output : input;
    return anchor ? anchor->owner : 0;
}

/// A Task lies behind its starpu_task in one block, which StarPU frees. Allocations that one thread
/// makes and another frees contend for a lock, so each one shows in the cost of a task.
constexpr std::size_t header_bytes =
    divide_up(sizeof(starpu_task), alignof(std::max_align_t)) * alignof(std::max_align_t);

starpu_task* header_of(void* task) {
    return reinterpret_cast<starpu_task*>(static_cast<std::byte*>(task) - header_bytes);
}

} // namespace

void* Task::operator new(std::size_t bytes) {
    void* block = std::malloc(header_bytes + bytes);
    if (!block) {
        throw std::bad_alloc();
    }
    return static_cast<std::byte*>(block) + header_bytes;
}

void Task::operator delete(void* task) {
    std::free(header_of(task));
}

void check_access(const char* who, Access access) {
    const Storage& storage = *access.storage;
    if (reads(access.mode) && !storage.written) {
        throw InputError(fmt::format("{} reads a tile that nothing has written", who));
    }
    if (writes(access.mode) && storage.borrowed) {
        throw InputError(fmt::format("{} writes a tile that is borrowed for reading", who));
    }
    // The task would wait for the host, and the host may come to wait for the task.
    if (storage.host_writer || (storage.host_readers > 0 && writes(access.mode))) {
        throw InputError(fmt::format("{} needs a tile that the host still holds", who));
    }
}

void submit(Engine& engine, std::unique_ptr<Task> task, Accesses accesses, Hints hints) {
    engine.submit(std::move(task), accesses, hints);
}

bool Engine::can_chain(const Task& task, Accesses accesses, Hints hints) const {
    const auto plain = [&](const Access& access) {
        return access.mode != Mode::scratch && access.storage->owner == world.rank &&
               !access.storage->borrowed;
    };
    return chaining && hints.where == Where::gpu && std::ranges::all_of(accesses, plain) &&
           can_run(world.rank, Device::gpu, task.profile, accesses) &&
           rates(Device::gpu).seconds(task.flops, static_cast<double>(footprint(accesses))) <
               tuning::shortest_piece_seconds;
}

void Engine::submit(std::unique_ptr<Task> task, Accesses accesses, Hints hints) {
    const bool chained = can_chain(*task, accesses, hints);
    if (!chained || (chain_ && !chain_->has_room(accesses, capacity(world.rank, Device::gpu)))) {
        close_chain();
    }
    if (!route(task->profile, task->flops, accesses, hints.priority)) {
        return;
    }
    if (!chained) {
        launch(std::move(task), accesses, hints);
        return;
    }
    record(task->profile.name, world.rank, accesses);
    chain_ = chain_ ? std::move(chain_) : std::make_unique<Chain>();
    chain_->append(std::move(task), accesses);
}

void Engine::close_chain() {
    if (chain_) {
        const auto kept = std::move(chain_->tiles_kept);
        const std::vector<Access> accesses = std::move(chain_->accesses);
        enqueue(std::move(chain_), accesses, {0, Where::gpu});
        throttle();
    }
}

bool Engine::route(const Profile& profile, double flops, Accesses accesses, int priority) {
    const int rank = executor(profile.name, accesses);
    for (const Access& access : accesses) {
        check_access(profile.name, access);
        if (access.mode == Mode::read && access.storage->owner != rank) {
            check_sendable(*access.storage);
        }
    }
    if (!std::isfinite(flops) || flops < 0) {
        throw InputError(fmt::format("the cost of {} is {}", profile.name, flops));
    }
    if (!can_run(rank, Device::cpu, profile, accesses) &&
        !can_run(rank, Device::gpu, profile, accesses)) {
        const std::size_t most = std::max(capacity(rank, Device::cpu),
                                          profile.has_gpu_body ? capacity(rank, Device::gpu) : 0);
        throw Error(
            most == 0
                ? fmt::format("{} has no GPU body, and there is no CPU worker", profile.name)
                : fmt::format("{} needs {} bytes at once, and a worker holds {}: use smaller tiles",
                              profile.name, footprint(accesses), most));
    }
    wake();
    for (const auto& [storage, mode] : accesses) {
        if (writes(mode)) {
            storage->written = true;
            storage->copies.clear();
        } else if (mode == Mode::read) {
            exchange.bring(*storage, rank, priority);
        }
    }
    if (rank != world.rank) {
        record(profile.name, rank, accesses);
    }
    return rank == world.rank;
}

bool Engine::can_run(int rank, Device kind, const Profile& profile, Accesses accesses) const {
    return (kind == Device::cpu || profile.has_gpu_body) &&
           footprint(accesses) < capacity(rank, kind);
}

/// A wish yields where the workers that it names cannot run the task.
Where Engine::place(const Task& task, Accesses accesses, Where wish) const {
    if (!can_run(world.rank, Device::gpu, task.profile, accesses)) {
        return Where::cpu;
    }
    if (!can_run(world.rank, Device::cpu, task.profile, accesses)) {
        return Where::gpu;
    }
    if (wish != Where::anywhere) {
        return wish;
    }
    // The two round differently, so a reproducible run leaves no choice to the scheduler.
    if (options.reproducible) {
        return Where::gpu;
    }
    // The scheduler looks one task ahead, and so cannot see that a tile which leaves the card must
    // come back. Cores get a task only if they matter beside the GPUs, and its moves do not.
    const double on_core = seconds(Device::cpu, task.profile, task.flops, task.bytes);
    const double on_gpu = seconds(Device::gpu, task.profile, task.flops, task.bytes);
    const bool cores_matter = cpus / on_core > 0.25 * gpus / on_gpu;
    const bool moves_matter = 10 * tuning::round_trip_seconds(task.bytes) > on_gpu;
    return cores_matter && !moves_matter ? Where::anywhere : Where::gpu;
}

void Engine::launch(std::unique_ptr<Task> task, Accesses accesses, Hints hints,
                    std::optional<int> gpu) {
    record(task->profile.name, world.rank, accesses);
    enqueue(std::move(task), accesses, hints, gpu);
    throttle();
}

void Engine::throttle() {
    // Looking now and then keeps the bound and spares a lock for each task.
    if (--until_throttle_ <= 0) {
        until_throttle_ = std::max(1, options.most_pending_tasks / 8);
        const int room = std::max(0, options.most_pending_tasks - until_throttle_);
        if (starpu_task_nsubmitted() > room) {
            starpu_task_wait_for_n_submitted(room);
        }
    }
}

void Engine::enqueue(std::unique_ptr<Task> task, Accesses accesses, Hints hints,
                     std::optional<int> gpu) {
    task->engine = this;
    task->tiles = static_cast<int>(accesses.size());
    if (task->bytes == 0) {
        task->bytes = static_cast<double>(footprint(accesses));
    }

    const Where where = place(*task, accesses, hints.where);

    starpu_task* job = header_of(task.get());
    starpu_task_init(job);
    job->destroy = 1;
    job->cl = &codelet_;
    job->name = task->profile.name;
    job->nbuffers = task->tiles;
    starpu_data_handle_t* handles = job->handles;
    starpu_data_access_mode* modes = job->modes;
    if (accesses.size() > STARPU_NMAXBUFS) { // StarPU frees these with the task
        handles = job->dyn_handles = static_cast<starpu_data_handle_t*>(
            std::calloc(accesses.size(), sizeof(starpu_data_handle_t)));
        modes = job->dyn_modes = static_cast<starpu_data_access_mode*>(
            std::calloc(accesses.size(), sizeof(starpu_data_access_mode)));
    }
    for (const auto& [storage, mode] : accesses) {
        *handles++ = storage->handle();
        *modes++ = starpu_mode(mode, options.reproducible);
    }
    job->where = static_cast<int>((where == Where::gpu ? 0 : STARPU_CPU) |
                                  (where == Where::cpu ? 0 : STARPU_CUDA));
    if (hints.priority != 0) {
        job->priority = std::clamp(hints.priority, starpu_sched_get_min_priority(),
                                   starpu_sched_get_max_priority());
    }
    if (gpu) {
        job->execute_on_a_specific_worker = 1;
        job->workerid = gpu_workers_[*gpu];
    }
    job->cl_arg = task.release();
    if (starpu_task_submit(job) != 0) {
        throw Error(fmt::format("StarPU refused {}", job->name));
    }
}

void Engine::record(const char* name, int rank, Accesses accesses) {
    if (!options.record_graph) {
        return;
    }
    const std::size_t node = graph.nodes.size();
    graph.nodes.push_back({name, rank});
    std::vector<std::size_t> parents;
    for (const auto& [storage, mode] : accesses) {
        if (mode == Mode::scratch) {
            continue;
        }
        Storage::History& history = storage->history;
        const bool commutes = mode == Mode::read || (mode == Mode::sum && !options.reproducible);
        if (!commutes || mode != history.mode) {
            history = {std::move(history.latest), {}, mode};
        }
        history.latest.push_back(node);
        parents.insert(parents.end(), history.before.begin(), history.before.end());
    }
    std::ranges::sort(parents);
    parents.erase(std::ranges::unique(parents).begin(), parents.end());
    for (const std::size_t parent : parents) {
        graph.edges.emplace_back(parent, node);
    }
}

} // namespace telar::detail
