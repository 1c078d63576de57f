#pragma once

#include "storage.hpp"

namespace telar::detail {

/// Small tasks for a GPU that follow one another, and run as one.
class Chain final : public Task {
public:
    Chain();

    /// Whether one task may have these tiles too, on a worker that holds so many bytes.
    bool has_room(Accesses more, std::size_t capacity) const;
    void append(std::unique_ptr<Task> task, Accesses more);
    void run(Gpu* gpu, void* const* buffers) override;

    /// Each tile once, with all that the links do to it.
    std::vector<Access> accesses;
    /// Those tiles, which must last until StarPU has the chain.
    std::vector<std::shared_ptr<Storage>> tiles_kept;

private:
    struct Link {
        std::unique_ptr<Task> task;
        std::size_t first; ///< Of its entries in `places_`.
    };

    std::vector<Link> links_;
    std::vector<std::size_t> places_; ///< In `accesses`, of the tiles of each link in turn.
};

} // namespace telar::detail
