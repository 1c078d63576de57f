#pragma once

// One more loop for the kernels of loops.hpp, whose steps have stages and memory of their own:
//
//   squads(loops, count, grain, bytes, step)   step(squad, index), for every index
//
// A squad is one core, which takes `grain` steps at a time, or the 32 threads of a warp. They all
// run the step, so the operations of across.hpp work in it.

#include <telar/codelets/blocks/steering.hpp>
#include <telar/simd/across.hpp>

namespace telar {

class Squad {
public:
    /// The most memory that a squad can have on a GPU.
    static constexpr std::size_t most_bytes = 48 << 10;

    TELAR_PORTABLE explicit Squad(std::byte* room) : room_(room) {}

    /// The squad's memory, undefined when a step begins.
    template <class T>
    TELAR_PORTABLE T* room() const {
        return reinterpret_cast<T*>(room_);
    }

    /// This thread's place in the squad.
    TELAR_PORTABLE static int member() {
#ifdef __CUDA_ARCH__
        return static_cast<int>(threadIdx.x);
#else
        return 0;
#endif
    }

    // Each of these loops sees what the squad wrote before it, and ends before the next begins.

    /// Calls `step(first)` for the lanes below `count`; V holds those from `first` on.
    template <class V, class Step>
    TELAR_PORTABLE static void lanes(int count, Step step) {
        meet();
        for (int first = member(); first < count; first += simd::breadth<V>) {
            step(first);
        }
        meet();
    }

    template <class Step>
    TELAR_PORTABLE static void each(int count, Step step) {
        meet();
        for (int index = member(); index < count; index += members) {
            step(index);
        }
        meet();
    }

    /// Calls `step(a, b)` for 0 ≤ b ≤ a ≤ top.
    template <class Step>
    TELAR_PORTABLE static void triangle(int top, Step step) {
        meet();
        for (int a = 0, b = member(); a <= top; b -= ++a) {
            for (; b <= a; b += members) {
                step(a, b);
            }
        }
        meet();
    }

    /// Adds the lanes of the whole squad to a sum in its memory, whose own lanes are still to be
    /// added up by `simd::lane_total`.
    template <class V>
    TELAR_PORTABLE static void deposit(V& sum, V value) {
        if constexpr (members > 1) {
            value = simd::total(value);
        }
        if (member() == 0) {
            sum += value;
        }
    }

private:
#ifdef __CUDA_ARCH__
    static constexpr int members = simd::warp_size;
    __device__ static void meet() { __syncwarp(); }
#else
    static constexpr int members = 1;
    static void meet() {}
#endif

    std::byte* room_;
};

template <class Step>
void squads(CoreLoops&, std::size_t count, std::size_t grain, std::size_t bytes, Step step) {
    Crew::of_this_task().share(count, grain, [&](Range range) __attribute__((flatten)) {
        const Squad squad(CoreLoops::workspace<std::byte>(bytes));
        for (std::size_t index = range.begin; index < range.end; ++index) {
            step(squad, index);
        }
    });
}

#ifdef __CUDACC__

template <class Step>
__global__ void __launch_bounds__(simd::warp_size) run_squads(const __grid_constant__ Step step) {
    extern __shared__ double2 squad_room[];
    step(Squad(reinterpret_cast<std::byte*>(squad_room)), blockIdx.x);
}

template <class Step>
void squads(CardLoops& loops, std::size_t count, std::size_t, std::size_t bytes, const Step& step) {
    if (count > 0) {
        run_squads<<<count, simd::warp_size, bytes, loops.gpu.stream>>>(step);
    }
}

#endif

} // namespace telar
