#include "storage.hpp"

#include "engine.hpp"

#include <fmt/core.h>
#include <starpu_mpi.h>
#include <sys/mman.h>

#include <bit>

namespace telar::detail {
namespace {

/// Iterative methods make scalar tiles by the thousand, and a handle costs as much as several
/// tasks. A recycled one waits its turn behind many others, by when its last tasks have usually
/// run.
constexpr std::size_t spare_handles = 1024;

constexpr std::size_t least_huge_bytes = 4 << 20;

bool is_recycled(const Storage& storage) {
    return storage.bytes <= 128 && storage.borrowed == nullptr;
}

void* acquire(Storage& storage, starpu_data_access_mode mode) {
    if (starpu_data_acquire(storage.handle(), mode) != 0) {
        throw Error("StarPU could not give the host a tile");
    }
    return starpu_data_handle_to_pointer(storage.handle(), STARPU_MAIN_RAM);
}

} // namespace

void prefer_huge_pages(void* data, std::size_t bytes) {
    if (bytes >= least_huge_bytes && std::align(least_huge_bytes / 2, 0, data, bytes)) {
        madvise(data, bytes - bytes % (least_huge_bytes / 2), MADV_HUGEPAGE);
    }
}

Storage::~Storage() {
    engine.exchange.let_go(*this);
}

starpu_data_handle_t Storage::handle() {
    if (!handle_ && is_recycled(*this) && engine.spare_handles[bytes].size() >= spare_handles / 2) {
        handle_ = engine.spare_handles[bytes].front();
        engine.spare_handles[bytes].pop_front();
    }
    if (!handle_) {
        starpu_variable_data_register(&handle_, borrowed ? STARPU_MAIN_RAM : -1,
                                      std::bit_cast<std::uintptr_t>(borrowed),
                                      std::max<std::size_t>(bytes, 1));
        if (engine.world.distributed()) {
            // Tags belong to messages and owners to Storage: see Exchange.
            starpu_mpi_data_register_comm(handle_, -1, engine.world.rank, engine.world.tiles);
        }
    }
    return handle_;
}

void Storage::drop() {
    if (handle_ && borrowed) {
        // The caller may free its memory next, so this waits for the tasks that read it.
        engine.wake();
        starpu_data_unregister_no_coherency(std::exchange(handle_, nullptr));
    } else if (handle_ && is_recycled(*this) &&
               engine.spare_handles[bytes].size() < spare_handles) {
        engine.spare_handles[bytes].push_back(std::exchange(handle_, nullptr));
    } else if (handle_) {
        starpu_data_unregister_submit(std::exchange(handle_, nullptr));
    }
}

std::shared_ptr<Storage> make_storage(const std::shared_ptr<Engine>& engine, std::size_t rows,
                                      std::size_t columns, std::size_t element_bytes, int owner) {
    if (owner < 0 || owner >= engine->world.ranks) {
        throw InputError(
            fmt::format("a tile's owner is rank {}, of {} ranks", owner, engine->world.ranks));
    }
    std::size_t bytes = 0;
    if (__builtin_mul_overflow(rows, columns, &bytes) ||
        __builtin_mul_overflow(bytes, element_bytes, &bytes) || bytes >> 56 != 0) {
        throw InputError(fmt::format("no memory holds a tile of {} × {} elements", rows, columns));
    }
    auto storage = std::make_shared<Storage>(*engine, bytes, owner);
    storage->keep_alive = engine;
    return storage;
}

void lend(Storage& storage, const void* data) {
    storage.borrowed = data;
    storage.written = true;
}

Storage* scratch_storage(Engine& engine, std::size_t bytes, std::size_t position) {
    if (bytes >> 56 != 0) {
        throw InputError("no memory holds a scratch of that size");
    }
    // A few sizes serve all tasks. One task's scratches differ in position, so they never alias.
    bytes = std::bit_ceil(bytes);
    return &engine.scratch.try_emplace({bytes, position}, engine, bytes, engine.world.rank)
                .first->second;
}

void* acquire_to_read(Storage& storage, int reader) {
    Engine& engine = storage.engine;
    const World& world = engine.world;
    engine.close_chain();
    if (reader < every_rank || reader >= world.ranks) {
        throw InputError(
            fmt::format("a tile is read by rank {}, of {} ranks", reader, world.ranks));
    }
    check_access("the host", {&storage, Mode::read});
    if (world.distributed() && reader != storage.owner) {
        check_sendable(storage);
    }
    engine.wake();
    for (int rank = 0; rank < world.ranks; ++rank) {
        if (reader == every_rank || reader == rank) {
            engine.exchange.bring(storage, rank, 0);
        }
    }
    const bool reads = reader == every_rank || reader == world.rank;
    void* data = reads ? acquire(storage, STARPU_R) : nullptr;
    if (engine.failed_anywhere()) {
        if (reads) {
            starpu_data_release(storage.handle());
        }
        engine.wait();
    }
    ++storage.host_readers;
    return data;
}

void* acquire_to_write(Storage& storage) {
    Engine& engine = storage.engine;
    engine.close_chain();
    check_access("the host", {&storage, Mode::write});
    const bool owns = storage.owner == engine.world.rank;
    if (storage.bytes > engine.host_capacity(storage.owner)) {
        throw Error(fmt::format("a tile of {} bytes does not fit in the host's {} bytes",
                                storage.bytes, engine.host_capacity(storage.owner)));
    }
    storage.written = true;
    storage.copies.clear();
    storage.history = {};
    storage.host_writer = true;
    return owns ? acquire(storage, STARPU_W) : nullptr;
}

void release(Storage& storage, Mode mode, bool had_data) {
    storage.host_readers -= mode == Mode::read ? 1 : 0;
    storage.host_writer = false;
    if (had_data) {
        starpu_data_release(storage.handle());
    }
}

void flush(Storage& storage) {
    if (storage.host_readers > 0) {
        throw InputError("a tile cannot be flushed while the host reads it");
    }
    storage.engine.close_chain();
    storage.engine.exchange.flush(storage);
}

} // namespace telar::detail
