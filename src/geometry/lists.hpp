#pragma once

#include <telar/runtime/crew.hpp>
#include <telar/runtime/error.hpp>

#include <span>
#include <utility>

namespace telar {

/// A list for each of many indices.
template <class T>
struct Lists {
    Buffer<std::uint32_t> starts{0};
    Buffer<T> items{};

    std::span<const T> operator[](std::size_t index) const {
        return {items.data() + starts[index], items.data() + starts[index + 1]};
    }

    /// `fill(index, items)` appends an index's list. Throws InputError past 2³² items in all.
    template <class Fill>
    static Lists make(const Crew& crew, std::size_t count, Fill fill) {
        constexpr std::size_t grain = 1024;
        Lists lists{Buffer<std::uint32_t>(count + 1)};
        std::vector<std::vector<T>> parts(divide_up(count, grain));
        crew.share(count, grain, [&](Range range) {
            std::vector<T> part;
            for (std::size_t index = range.begin; index < range.end; ++index) {
                lists.starts[index] = part.size();
                fill(index, part);
            }
            parts[range.begin / grain] = std::move(part);
        });
        std::vector<std::size_t> firsts{0};
        for (const std::vector<T>& part : parts) {
            firsts.push_back(firsts.back() + part.size());
        }
        if (firsts.back() >> 32 != 0) {
            throw InputError("a level of the tree has over 2^32 interactions");
        }
        lists.starts[count] = firsts.back();
        lists.items.resize(firsts.back());
        crew.share(count, grain, [&](Range range) {
            const std::size_t first = firsts[range.begin / grain];
            std::ranges::copy(std::exchange(parts[range.begin / grain], {}),
                              lists.items.data() + first);
            for (std::size_t index = range.begin; index < range.end; ++index) {
                lists.starts[index] += first;
            }
        });
        return lists;
    }
};

} // namespace telar
