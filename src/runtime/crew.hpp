#pragma once

#include <telar/runtime/view.hpp>

#include <functional>
#include <memory>
#include <vector>

namespace telar {

class Runtime;

namespace detail {
class Engine;
/// Spares a large array most of its page faults.
void prefer_huge_pages(void* data, std::size_t bytes);
} // namespace detail

/// Shares a loop over the host's own memory, such as a step in building a tree, between the calling
/// thread and this rank's idle cores. It touches no tile, and other ranks know nothing of it.
class Crew {
public:
    Crew() = default; ///< The calling thread alone.
    explicit Crew(const Runtime& runtime);
    /// For a CPU body, whose loops may then touch that task's tiles.
    static Crew of_this_task();

    /// Calls `step(range)` for each run of `grain` indices below `count`, in any order, and returns
    /// when all are done. If steps throw, it throws one of their exceptions.
    void share(std::size_t count, std::size_t grain, const std::function<void(Range)>& step) const;

    /// The same for each index, where a step is a few instructions.
    template <class Step>
    void each(std::size_t count, Step step) const {
        share(count, 1 << 15, [&](Range range) {
            for (std::size_t index = range.begin; index < range.end; ++index) {
                step(index);
            }
        });
    }

private:
    detail::Engine* engine_ = nullptr;
    bool in_task_ = false;
};

/// Leaves a vector's new elements unwritten, so that those who fill them share the page faults.
template <class T>
struct Unwritten : std::allocator<T> {
    T* allocate(std::size_t count) {
        T* memory = std::allocator<T>::allocate(count);
        detail::prefer_huge_pages(memory, count * sizeof(T));
        return memory;
    }
    template <class U>
    void construct(U*) {
        static_assert(std::is_trivially_copyable_v<U>);
    }
};

template <class T>
using Buffer = std::vector<T, Unwritten<T>>;

} // namespace telar
