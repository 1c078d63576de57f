#pragma once

#include <telar/runtime/crew.hpp>
#include <telar/runtime/task.hpp>

#include <starpu.h>

#include <optional>
#include <vector>

namespace telar::detail {

/// A tile as the core sees it. Every rank has one for every tile; few have memory behind it.
struct Storage : std::enable_shared_from_this<Storage> {
    Storage(Engine& engine, std::size_t bytes, int owner)
        : engine(engine), bytes(bytes), owner(owner) {}
    ~Storage();
    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;

    /// Registers the tile with StarPU at its first use on this rank.
    starpu_data_handle_t handle();
    /// Returns this rank's memory once the tasks submitted so far are done with it.
    void drop();

    Engine& engine;
    std::shared_ptr<Engine> keep_alive;
    const std::size_t bytes;
    const int owner;
    const void* borrowed = nullptr; ///< The caller's memory, where the tile has none of its own.
    bool written = false;
    bool travelled = false; ///< This rank has sent or received its present memory.
    int host_readers = 0;
    bool host_writer = false;
    std::vector<int> copies; ///< Ranks that hold the current value, as far as this rank took part.

    // The nodes of the recorded graph that touched it last.
    struct History {
        std::vector<std::size_t> before;
        std::vector<std::size_t> latest; ///< They may run in any order among themselves.
        Mode mode = Mode::write;
    } history;

private:
    starpu_data_handle_t handle_ = nullptr;
};

} // namespace telar::detail
