#include "exchange.hpp"

#include <telar/runtime/error.hpp>

#include <fmt/core.h>
#include <starpu_mpi.h>

#include <algorithm>
#include <climits>

namespace telar::detail {
namespace {

/// How far a rank may send or receive ahead of the tasks.
constexpr std::size_t most_lingering_bytes = 32 << 20;

/// A larger tile waits for its receiver; a smaller one goes at once, and is buffered there.
constexpr std::size_t largest_eager_bytes = 4 << 10;

/// StarPU-MPI keeps waiting sends and early arrivals in one table, so the directions must differ.
std::int64_t next_tag(std::int64_t& count, int from, int to) {
    return 2 * count++ + (from < to ? 1 : 0);
}

} // namespace

void check_sendable(const Storage& storage) {
    if (storage.bytes > INT_MAX) {
        throw Error(fmt::format("a tile of {} bytes must go to another rank, and MPI's limit is "
                                "2 GiB: use smaller tiles",
                                storage.bytes));
    }
}

void Exchange::bring(Storage& storage, int rank, int priority) {
    const bool sends = storage.owner == world_.rank;
    const bool receives = rank == world_.rank;
    if (sends == receives || std::ranges::count(storage.copies, rank) != 0) {
        return;
    }
    wait_for_room();
    storage.travelled = true;
    storage.copies.push_back(rank);
    int status = 0;
    if (sends) {
        const auto send = storage.bytes > largest_eager_bytes ? starpu_mpi_issend_detached_prio
                                                              : starpu_mpi_isend_detached_prio;
        status = send(storage.handle(), rank, next_tag(sent_[rank], world_.rank, rank), priority,
                      world_.tiles, nullptr, nullptr);
        bytes_sent += storage.bytes;
    } else {
        status =
            starpu_mpi_irecv_detached_prio(storage.handle(), storage.owner,
                                           next_tag(received_[storage.owner], storage.owner, rank),
                                           priority, world_.tiles, nullptr, nullptr);
    }
    if (status != 0) {
        throw Error("StarPU-MPI refused a message");
    }
}

// This cannot deadlock: it waits only for tasks earlier in the program, whose messages every rank
// posts before it waits for anything later.
void Exchange::wait_for_room() {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return lingering_bytes_ <= most_lingering_bytes; });
}

void Exchange::flush(Storage& storage) {
    if (storage.owner != world_.rank) {
        let_go(storage);
    }
    storage.copies.clear();
}

void Exchange::let_go(Storage& storage) {
    struct Lingering {
        Exchange& exchange;
        starpu_data_handle_t handle;
        std::size_t bytes;
    };
    const auto on_last_read = [](void* pointer) {
        const std::unique_ptr<Lingering> copy(static_cast<Lingering*>(pointer));
        {
            const std::scoped_lock lock(copy->exchange.mutex_);
            copy->exchange.lingering_bytes_ -= copy->bytes;
            copy->exchange.freed_.notify_one();
        }
        starpu_data_release_on_node(copy->handle, STARPU_ACQUIRE_NO_NODE);
    };
    if (std::exchange(storage.travelled, false) && storage.bytes > largest_eager_bytes) {
        {
            const std::scoped_lock lock(mutex_);
            lingering_bytes_ += storage.bytes;
        }
        starpu_data_acquire_on_node_cb(storage.handle(), STARPU_ACQUIRE_NO_NODE, STARPU_RW,
                                       on_last_read,
                                       new Lingering{*this, storage.handle(), storage.bytes});
    }
    storage.drop();
}

} // namespace telar::detail
