#include "chain.hpp"

#include <algorithm>

namespace telar::detail {
namespace {

Profile profile{"chain", true};

} // namespace

Chain::Chain() : Task(detail::profile, 0) {}

bool Chain::has_room(Accesses more, std::size_t capacity) const {
    auto all = static_cast<std::size_t>(bytes);
    std::ranges::for_each(more, [&](const Access& access) { all += access.storage->bytes; });
    return accesses.size() + more.size() <= most_buffers && all < capacity / 4;
}

void Chain::append(std::unique_ptr<Task> task, Accesses more) {
    flops += task->flops;
    task->tiles = static_cast<int>(more.size());
    links_.push_back({std::move(task), places_.size()});
    for (const auto& [storage, mode] : more) {
        const auto known = std::ranges::find(accesses, storage, &Access::storage);
        places_.push_back(known - accesses.begin());
        if (known == accesses.end()) {
            accesses.push_back({storage, mode == Mode::sum ? Mode::update : mode});
            tiles_kept.push_back(storage->shared_from_this());
            bytes += static_cast<double>(storage->bytes);
        } else if (known->mode == Mode::read && mode != Mode::read) {
            known->mode = Mode::update;
        }
    }
}

void Chain::run(Gpu* gpu, void* const* buffers) {
    std::array<void*, most_buffers> own{};
    for (const auto& [task, first] : links_) {
        std::ranges::transform(std::span(places_).subspan(first, task->tiles), own.begin(),
                               [&](std::size_t place) { return buffers[place]; });
        task->run(gpu, own.data());
    }
}

} // namespace telar::detail
