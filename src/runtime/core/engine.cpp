#include "engine.hpp"

#include <fmt/core.h>
#include <starpu_mpi.h>

#include <sstream>

namespace telar::detail {
namespace {

/// The kind of an error in its first letter, then its message.
std::string encode(const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const InputError& input) {
        return std::string("I") + input.what();
    } catch (const NumericalError& numerical) {
        return std::string("N") + numerical.what();
    } catch (const std::exception& other) {
        return std::string("E") + other.what();
    } catch (...) {
        return "Ea codelet threw an exception";
    }
}

void throw_encoded(const std::string& error, std::size_t rank) {
    const std::string message = fmt::format("rank {}: {}", rank, error.substr(1));
    switch (error[0]) {
    case 'I':
        throw InputError(message);
    case 'N':
        throw NumericalError(message);
    default:
        throw Error(message);
    }
}

} // namespace

Engine::Engine(const RuntimeOptions& options) : options(options), session(options) {
    const Machine& machine = session.machine();
    rates_ = {tuning::core_rates(),
              machine.cards.empty() ? tuning::Rates{} : machine.cards[0].rates};
    std::size_t host_bytes = machine.memory_bytes;
    std::size_t card_bytes = SIZE_MAX;
    if (const starpu_ssize_t limit = starpu_memory_get_total(STARPU_MAIN_RAM);
        limit > 0 && std::getenv("STARPU_LIMIT_CPU_MEM")) {
        host_bytes = std::min<std::size_t>(host_bytes, limit);
    }
    for (int id = 0; id < static_cast<int>(starpu_worker_get_count()); ++id) {
        WorkerLoad& load = workers_.emplace_back().load;
        if (starpu_worker_get_type(id) == STARPU_CUDA_WORKER) {
            load.kind = Device::gpu;
            load.name =
                std::ranges::find(machine.cards, starpu_worker_get_devid(id), &Card::index)->name;
            gpu_workers_.push_back(id);
            // The rest is for the task in the pipeline behind it, and for workspaces.
            card_bytes = std::min<std::size_t>(
                card_bytes, starpu_memory_get_total(starpu_worker_get_memory_node(id)) / 3);
            ++gpus;
        } else {
            load.name = machine.cpu;
            ++cpus;
        }
    }
    for (const std::string& text : world.gather(fmt::format(
             "{} {} {}", host_bytes, cpus > 0 ? host_bytes : 0, gpus > 0 ? card_bytes : 0))) {
        Capacity& capacity = capacities_.emplace_back();
        std::istringstream(text) >> capacity.host >> capacity.worker[0] >> capacity.worker[1];
    }
    describe_codelet();
    statistics();
    bytes_copied_ = 0;
    starpu_pause();
    asleep_ = true;
}

Engine::~Engine() {
    // Nobody can read a result any more.
    failing_ = true;
    scratch.clear();
    drain();
    for (const auto& [bytes, handles] : spare_handles) {
        std::ranges::for_each(handles, starpu_data_unregister_no_coherency);
    }
    if (gpus > 0) {
        starpu_execute_on_each_worker(
            [](void* self) {
                static_cast<Engine*>(self)->workers_[starpu_worker_get_id()].gpu.reset();
            },
            this, STARPU_CUDA);
    }
}

void Engine::wake() {
    failed_together = false;
    if (std::exchange(asleep_, false)) {
        starpu_resume();
    }
}

void Engine::drain() {
    wake();
    if (world.distributed()) {
        starpu_mpi_wait_for_all(world.tiles);
    }
    starpu_task_wait_for_all();
}

void Engine::fail(std::exception_ptr error) {
    const std::scoped_lock lock(failure_mutex_);
    if (!failure_) {
        failure_ = std::move(error);
    }
    failing_ = true;
}

bool Engine::failed_anywhere() const {
    // A rank may arrive before its own task fails. It has failed by the time the reader arrives.
    world.largest(0);
    return world.largest(failing_ ? 1 : 0) != 0;
}

void Engine::wait() {
    close_chain();
    drain();
    starpu_pause();
    asleep_ = true;
    const std::exception_ptr own = std::exchange(failure_, nullptr);
    failing_ = false;
    if (world.largest(own ? 1 : 0) == 0) {
        return;
    }
    failed_together = true;
    const std::vector<std::string> errors = world.gather(own ? encode(own) : "");
    if (own) {
        std::rethrow_exception(own);
    }
    for (std::size_t rank = 0; rank < errors.size(); ++rank) {
        if (!errors[rank].empty()) {
            throw_encoded(errors[rank], rank);
        }
    }
}

Statistics Engine::statistics() const {
    // Reading a bus resets it.
    for (int bus = 0; bus < starpu_bus_get_count(); ++bus) {
        starpu_profiling_bus_info info{};
        starpu_bus_get_profiling_info(bus, &info);
        bytes_copied_ += info.transferred_bytes;
    }
    Statistics result{{}, bytes_copied_, exchange.bytes_sent};
    for (const Worker& worker : workers_) {
        result.workers.push_back(worker.load);
    }
    return result;
}

std::vector<Event> Engine::timeline() const {
    std::vector<Event> events;
    for (const Worker& worker : workers_) {
        events.insert(events.end(), worker.events.begin(), worker.events.end());
    }
    std::ranges::sort(events, {}, &Event::start);
    return events;
}

} // namespace telar::detail
