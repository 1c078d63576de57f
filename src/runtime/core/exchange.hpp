#pragma once

#include "storage.hpp"
#include "world.hpp"

#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace telar::detail {

/// Throws if the tile is too large for a message.
void check_sendable(const Storage& storage);

/// Moves tiles between ranks through StarPU-MPI. Both ends of a message reach it at the same point
/// of the program, so its tag is just its number among the messages between those two.
class Exchange {
public:
    explicit Exchange(const World& world)
        : world_(world), sent_(world.ranks), received_(world.ranks) {}

    /// Makes sure that `rank` gets the tile's current value.
    void bring(Storage& storage, int rank, int priority);
    void flush(Storage& storage);
    /// Drops this rank's memory of a tile. If it has travelled, it counts against the room for
    /// further messages until its last task or send has ended.
    void let_go(Storage& storage);

    std::uint64_t bytes_sent = 0;

private:
    void wait_for_room();

    const World& world_;
    std::vector<std::int64_t> sent_;
    std::vector<std::int64_t> received_;

    std::mutex mutex_;
    std::condition_variable freed_;
    std::size_t lingering_bytes_ = 0; ///< Let go, but still in use.
};

} // namespace telar::detail
