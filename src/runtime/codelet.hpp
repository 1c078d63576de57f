#pragma once

// A codelet is a struct with a `name`, a `cost` in floating-point operations, and its bodies:
//   TELAR_PORTABLE static void run(Team, P...)    one body for cores and GPUs, or
//   static void cpu(P...)                         with, if it has one,
//   static void cuda(Gpu&, P...)
// Each P is a view (In, Out, InOut, Sum, Scratch, Across) or a plain value.

#include <telar/runtime/task.hpp>
#include <telar/runtime/team.hpp>

#include <algorithm>
#include <tuple>

namespace telar::detail {

template <class P>
inline constexpr bool is_view = false;
template <class T, Mode Access>
inline constexpr bool is_view<View<T, Access>> = true;

template <class P>
inline constexpr bool is_across = false;
template <class T>
inline constexpr bool is_across<Across<T>> = true;

template <class C>
concept HasPortableBody = requires { &C::run; };

template <class... P>
std::tuple<P...> parameters_of(void (*)(P...));
template <class... P>
std::tuple<P...> parameters_of(void (*)(Team, P...));

template <class C>
auto parameters() {
    if constexpr (HasPortableBody<C>) {
        return decltype(parameters_of(&C::run)){};
    } else {
        return decltype(parameters_of(&C::cpu)){};
    }
}

template <class C>
using Parameters = decltype(parameters<C>());

template <class C>
using GpuBody = void (*)(Gpu&, const Parameters<C>&);

/// Null until code that nvcc compiled has set it.
template <class C>
inline GpuBody<C> gpu_body = nullptr;

template <class P>
std::size_t elements(const P& parameter) {
    if constexpr (is_view<P> || is_across<P>) {
        return parameter.size();
    } else {
        return 0;
    }
}

#ifdef __CUDACC__
template <class C, class... P>
__global__ void __launch_bounds__(Team::block_size) run_portable(Team team, P... arguments) {
    C::run(team, arguments...);
}

template <class C, class... P>
void run_on_gpu(Gpu& gpu, const P&... arguments) {
    if constexpr (HasPortableBody<C>) {
        const std::size_t largest = std::max({std::size_t{1}, elements(arguments)...});
        const std::size_t blocks =
            std::min<std::size_t>(divide_up(largest, Team::block_size), Team::most_blocks);
        run_portable<C><<<blocks, Team::block_size, 0, gpu.stream>>>(Team(gpu), arguments...);
    } else {
        static_assert(std::is_same_v<decltype(&C::cuda), void (*)(Gpu&, P...)>,
                      "the cuda body takes a Gpu& and then the parameters of the cpu body");
        C::cuda(gpu, arguments...);
    }
}

template <class C>
void add_gpu_body() {
    if constexpr (HasPortableBody<C> || requires { &C::cuda; }) {
        gpu_body<C> = [](Gpu& gpu, const Parameters<C>& arguments) {
            std::apply([&](const auto&... each) { run_on_gpu<C>(gpu, each...); }, arguments);
        };
    }
}
#endif

template <class C>
Profile& profile() {
    static Profile profile = [] {
#ifdef __CUDACC__
        add_gpu_body<C>();
#endif
        return Profile{C::name, gpu_body<C> != nullptr};
    }();
    return profile;
}

template <class C>
double cost(const Parameters<C>& arguments) {
    return std::apply([](const auto&... each) -> double { return C::cost(each...); }, arguments);
}

/// Points the views among the arguments at their buffers.
template <class... P>
void attach(std::tuple<P...>& arguments, void* const* buffers) {
    const auto attach_one = [&]<class Parameter>(Parameter& parameter) {
        if constexpr (is_view<Parameter>) {
            parameter.data = static_cast<decltype(parameter.data)>(*buffers++);
        } else if constexpr (is_across<Parameter>) {
            for (std::size_t tile = 0; tile * parameter.tile_rows < parameter.rows; ++tile) {
                if (parameter.present[tile]) {
                    parameter.tiles[tile] = static_cast<decltype(parameter.row(0))>(*buffers++);
                }
            }
        }
    };
    std::apply([&](P&... each) { (attach_one(each), ...); }, arguments);
}

template <class C>
void run_body(Gpu* gpu, const Parameters<C>& arguments) {
    if (gpu) {
        gpu_body<C>(*gpu, arguments);
    } else if constexpr (HasPortableBody<C>) {
        std::apply([](const auto&... each) { C::run(Team{}, each...); }, arguments);
    } else {
        std::apply(C::cpu, arguments);
    }
}

template <class C>
struct Call final : Task {
    static_assert(alignof(Parameters<C>) <= alignof(std::max_align_t), "a value is over-aligned");

    explicit Call(const Parameters<C>& arguments)
        : Task(detail::profile<C>(), cost<C>(arguments)), arguments(arguments) {}

    void run(Gpu* gpu, void* const* buffers) override {
        attach(arguments, buffers);
        run_body<C>(gpu, arguments);
    }

    Parameters<C> arguments;
};

} // namespace telar::detail

#ifdef __CUDACC__
namespace telar {

/// One such object in a .cu file gives these codelets their GPU bodies, wherever they are
/// submitted. A codelet submitted from a file that nvcc compiles needs none.
template <class... Codelets>
struct GpuBodies {
    GpuBodies() { (detail::add_gpu_body<Codelets>(), ...); }
};

} // namespace telar
#endif
