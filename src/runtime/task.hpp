#pragma once

// What the typed layer hands to the core, which knows StarPU but no types.

#include <telar/runtime/gpu.hpp>
#include <telar/runtime/view.hpp>

#include <array>
#include <atomic>
#include <memory>
#include <span>

namespace telar {

enum class Device { cpu, gpu };

/// Which workers may run a task.
enum class Where { anywhere, cpu, gpu };

/// Advice that may come before a task's arguments.
struct Hints {
    int priority = 0; ///< Higher runs first.
    Where where = Where::anywhere;
};

namespace detail {

class Engine;
struct Storage;

inline constexpr std::size_t most_tiles = 16;
/// With the one `Across` that a body may have.
inline constexpr std::size_t most_buffers = most_tiles + most_tiles_across;

struct Access {
    Storage* storage = nullptr;
    Mode mode = Mode::read;
};

using Accesses = std::span<const Access>;

/// What all tasks of one codelet share.
struct Profile {
    const char* name;
    bool has_gpu_body;
    /// Measured over modelled time, for each kind of device.
    std::array<std::atomic<double>, 2> slowdown{1.0, 1.0};
};

/// One call of a codelet.
struct Task {
    Task(Profile& profile, double flops) : profile(profile), flops(flops) {}
    virtual ~Task() = default;
    static void* operator new(std::size_t bytes);
    static void operator delete(void* task);

    /// `gpu` is null on a core. `buffers` are the addresses of the tiles, in order.
    virtual void run(Gpu* gpu, void* const* buffers) = 0;

    Profile& profile;
    double flops;               ///< A task that finds more or less to do corrects this as it runs.
    double flops_announced = 0; ///< The part that it has reported as progress while running.
    double bytes = 0;           ///< Its memory traffic; by default, the size of its tiles.

    // Filled in by the core.
    Engine* engine = nullptr;
    int tiles = 0;
    double start = 0;
};

std::shared_ptr<Storage> make_storage(const std::shared_ptr<Engine>& engine, std::size_t rows,
                                      std::size_t columns, std::size_t element_bytes, int owner);
/// Has the tile read the caller's memory in place.
void lend(Storage& storage, const void* data);
Storage* scratch_storage(Engine& engine, std::size_t bytes, std::size_t position);
void submit(Engine& engine, std::unique_ptr<Task> task, Accesses accesses, Hints hints);

inline constexpr int every_rank = -1;

/// Null on a rank that gets no access.
void* acquire_to_read(Storage& storage, int reader);
void* acquire_to_write(Storage& storage);
void release(Storage& storage, Mode mode, bool had_data);
void flush(Storage& storage);

} // namespace detail
} // namespace telar
