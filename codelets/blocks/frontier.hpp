#pragma once

// More loops for the kernels of loops.hpp, for work on graphs. Each stays on one core, where it
// needs neither atomics nor branches. On a GPU it waits for the stream.
//
//   cells(loops, rows, columns, step)      step(row, column), for every pair
//   total<R>(loops, count, term)           the sum of term(index)
//   sift(loops, count, list, step)         step(index, put), where put(wanted, item) adds to the
//                                          list; returns its length
//   flood(loops, frontier, count, step)    step(item, put) for the frontier's first items, then for
//                                          those that they put, and so on
//   fetch_all(loops, array, count)         a copy on the host
//
// A list needs room for one item more than it gets.

#include <telar/codelets/blocks/steering.hpp>

namespace telar {

template <class T>
class Put {
public:
    TELAR_PORTABLE explicit Put(T* list, std::uint32_t* counter = nullptr)
        : list_(list), counter_(counter) {}

    TELAR_PORTABLE void operator()(bool wanted, const T& item) {
#ifdef __CUDA_ARCH__
        if (wanted) {
            list_[atomicAdd(counter_, 1)] = item;
        }
#else
        list_[size_] = item;
        size_ += static_cast<std::size_t>(wanted);
#endif
    }
    std::size_t size() const { return size_; }

private:
    T* list_;
    [[maybe_unused]] std::uint32_t* counter_;
    std::size_t size_ = 0;
};

/// Two lists that take turns.
struct Frontier {
    std::uint32_t *items, *spare;
};

// These change a word that the steps of a loop share, and return what it was.

template <class T>
TELAR_PORTABLE T add_to(T& word, std::type_identity_t<T> amount) {
#ifdef __CUDA_ARCH__
    using Word = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
    return static_cast<T>(atomicAdd(reinterpret_cast<Word*>(&word), static_cast<Word>(amount)));
#else
    return std::exchange(word, word + amount);
#endif
}

template <class T>
TELAR_PORTABLE T lower_to(T& word, std::type_identity_t<T> bound) {
#ifdef __CUDA_ARCH__
    using Word = std::conditional_t<sizeof(T) == 4, T, long long>;
    const T seen = word;
    return seen <= bound ? seen : atomicMin(reinterpret_cast<Word*>(&word), bound);
#else
    return std::exchange(word, std::min(word, bound));
#endif
}

TELAR_PORTABLE inline std::uint32_t set_if_zero(std::uint32_t& word, std::uint32_t value) {
#ifdef __CUDA_ARCH__
    return atomicCAS(&word, 0, value);
#else
    return std::exchange(word, word == 0 ? value : word);
#endif
}

/// For `carve`, where tasks are many and alike: the memory is the worker's workspace.
template <class Loops>
struct Workspace {
    Loops& loops;

    friend std::byte* take_room(Workspace& own, std::size_t bytes) {
        return own.loops.template workspace<std::byte>(bytes);
    }
};

template <class Step>
[[gnu::flatten, gnu::noinline]] void cells(CoreLoops&, int rows, int columns, Step step) {
    for (int row = 0; row < rows; ++row) {
#ifndef __clang__
#pragma GCC ivdep
#endif
        for (int column = 0; column < columns; ++column) {
            step(row, column);
        }
    }
}

template <class R, class Term>
[[gnu::flatten, gnu::noinline]] R total(CoreLoops&, std::size_t count, Term term) {
    R sum{};
    for (std::size_t index = 0; index < count; ++index) {
        sum = sum + term(index);
    }
    return sum;
}

/// The sum of term(row, column).
template <class R, class Term>
[[gnu::flatten, gnu::noinline]] R total(CoreLoops&, int rows, int columns, Term term) {
    R sum{};
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
            sum = sum + term(row, column);
        }
    }
    return sum;
}

template <class T, class Step>
[[gnu::flatten, gnu::noinline]] std::size_t sift(CoreLoops&, std::size_t count, T* list,
                                                 Step step) {
    Put<T> put(list);
    for (std::size_t index = 0; index < count; ++index) {
        step(index, put);
    }
    return put.size();
}

template <class Step>
[[gnu::flatten, gnu::noinline]] void flood(CoreLoops&, Frontier frontier, std::size_t count,
                                           Step step) {
    for (; count > 0; std::swap(frontier.items, frontier.spare)) {
        Put put(frontier.spare);
        for (std::size_t index = 0; index < count; ++index) {
            step(frontier.items[index], put);
        }
        count = put.size();
    }
}

template <class T>
std::vector<T> fetch_all(CoreLoops&, const T* array, std::size_t count) {
    return {array, array + count};
}

#ifdef __CUDACC__

namespace frontier {

inline constexpr unsigned block_size = 1024;
/// One block takes a frontier up to this long faster than a launch and a wait.
inline constexpr unsigned narrow = 8 * block_size;

/// Goes on until the frontier is empty or wide, which it then leaves in its first list.
template <class Step>
__global__ void __launch_bounds__(block_size)
    run_narrow(Frontier lists, unsigned count, const __grid_constant__ Step step, unsigned* left) {
    __shared__ unsigned counter;
    for (bool odd = false; count > 0 && (odd || count <= narrow); odd = !odd) {
        if (threadIdx.x == 0) {
            counter = 0;
        }
        __syncthreads();
        Put put(odd ? lists.items : lists.spare, &counter);
        for (unsigned index = threadIdx.x; index < count; index += block_size) {
            step((odd ? lists.spare : lists.items)[index], put);
        }
        __syncthreads();
        count = counter;
        __syncthreads();
    }
    *left = count;
}

inline std::size_t take_count(CardLoops& loops) {
    const unsigned count = fetch(loops, loops.gpu.counters());
    cudaMemsetAsync(loops.gpu.counters(), 0, sizeof count, loops.gpu.stream);
    return count;
}

} // namespace frontier

template <class Step>
void cells(CardLoops& loops, int rows, int columns, const Step& step) {
    loops.lanes<int>(rows, columns, step);
}

template <class R, class Term>
R total(CardLoops& loops, std::size_t count, const Term& term) {
    return combine<R>(loops, count, term);
}

template <class Term>
struct ByIndex {
    Term term;
    unsigned columns;

    __device__ auto operator()(unsigned index) const {
        return term(index / columns, index % columns);
    }
};

template <class R, class Term>
R total(CardLoops& loops, int rows, int columns, const Term& term) {
    return combine<R>(loops, std::size_t{1} * rows * columns,
                      ByIndex<Term>{term, static_cast<unsigned>(columns)});
}

/// Calls a step with its index, or with that item of a list if there is one.
template <class T, class Step>
struct Putting {
    Step step;
    Put<T> put;
    const std::uint32_t* items = nullptr;

    __device__ void operator()(std::size_t index) const {
        Put<T> own = put;
        step(items != nullptr ? items[index] : index, own);
    }
};

template <class T, class Step>
std::size_t sift(CardLoops& loops, std::size_t count, T* list, const Step& step,
                 const std::uint32_t* items = nullptr) {
    loops.each(count, Putting<T, Step>{step, Put(list, loops.gpu.counters()), items});
    return frontier::take_count(loops);
}

template <class Step>
void flood(CardLoops& loops, Frontier lists, std::size_t count, const Step& step) {
    while (count > 0) {
        if (count > frontier::narrow) {
            count = sift(loops, count, lists.spare, step, lists.items);
            std::swap(lists.items, lists.spare);
        } else {
            frontier::run_narrow<<<1, frontier::block_size, 0, loops.gpu.stream>>>(
                lists, count, step, loops.gpu.counters());
            count = frontier::take_count(loops);
        }
    }
}

template <class T>
std::vector<T> fetch_all(CardLoops& loops, const T* array, std::size_t count) {
    std::vector<T> copy(count);
    cudaMemcpyAsync(copy.data(), array, count * sizeof(T), cudaMemcpyDeviceToHost,
                    loops.gpu.stream);
    steering::wait(loops.gpu);
    return copy;
}

#endif

} // namespace telar
