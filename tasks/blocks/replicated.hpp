#pragma once

#include <telar/runtime/crew.hpp>
#include <telar/runtime/tile.hpp>

#include <vector>

namespace telar {

/// A table of which every rank makes its own copy, so that it never travels.
template <class T>
class Replicated {
public:
    Replicated() = default;

    /// Left for tasks to write.
    Replicated(Runtime& runtime, std::size_t rows, std::size_t columns) : crew_(runtime) {
        for (int rank = 0; rank < runtime.ranks(); ++rank) {
            tiles_.emplace_back(runtime, rows, columns, rank);
        }
    }

    template <std::ranges::random_access_range Values>
    Replicated(Runtime& runtime, const Values& values, std::size_t columns = 1)
        : Replicated(runtime, values.size() / columns, columns) {
        generate([&](std::size_t index) { return static_cast<T>(values[index]); });
    }

    /// The caller's table, as by `Tiled::borrow`.
    static Replicated borrow(Runtime& runtime, std::span<const T> table, std::size_t columns) {
        if (runtime.ranks() > 1) {
            return {runtime, table, columns};
        }
        Replicated lent(runtime, table.size() / columns, columns);
        detail::lend(lent.tiles_[0].storage(), table.data());
        return lent;
    }

    /// Sets element i to `value(i)`, which several threads may call at once.
    template <class Value>
    void generate(Value value) const {
        for (const Tile<T>& tile : tiles_) {
            const auto host = tile.write();
            crew_.each(host.size(), [&](std::size_t index) { host[index] = value(index); });
        }
    }

    /// The copy on the rank that owns a tile.
    template <class U>
    const Tile<T>& beside(const Tile<U>& tile) const {
        return tiles_[tile.owner()];
    }
    std::size_t rows() const { return tiles_[0].rows(); }
    auto begin() const { return tiles_.begin(); }
    auto end() const { return tiles_.end(); }

private:
    Crew crew_;
    std::vector<Tile<T>> tiles_;
};

} // namespace telar
