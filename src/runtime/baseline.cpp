#include "core/engine.hpp"

#include <telar/runtime/baseline.hpp>

namespace telar {

double raw_starpu_seconds(Runtime& runtime, int tasks, int chains) {
    if (runtime.cpus() == 0) {
        throw InputError("the engine's overhead is measured on CPU workers, and there is none");
    }
    static starpu_perfmodel model{}; // StarPU keeps its address until it stops
    model.type = STARPU_PER_ARCH;
    model.arch_cost_function = [](starpu_task*, starpu_perfmodel_arch*, unsigned) { return 3.0; };
    starpu_codelet codelet{};
    codelet.cpu_funcs[0] = [](void** tiles, void*) {
        const auto value = [&](int index) {
            return std::bit_cast<double*>(STARPU_VARIABLE_GET_PTR(tiles[index]));
        };
        *value(0) += *value(1) + *value(2);
    };
    codelet.model = &model;
    codelet.nbuffers = 3;
    codelet.modes[0] = STARPU_RW;
    codelet.modes[1] = codelet.modes[2] = STARPU_R;

    // A cache line each, as tiles have.
    std::vector<std::array<double, 8>> values(3 * static_cast<std::size_t>(chains));
    std::vector<starpu_data_handle_t> handles(values.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
        starpu_variable_data_register(&handles[index], STARPU_MAIN_RAM,
                                      reinterpret_cast<std::uintptr_t>(&values[index]),
                                      sizeof(double));
    }
    const auto start = std::chrono::steady_clock::now();
    runtime.engine()->wake();
    for (int index = 0; index < tasks; ++index) {
        starpu_task* task = starpu_task_create();
        task->cl = &codelet;
        std::copy_n(&handles[3 * static_cast<std::size_t>(index % chains)], 3, task->handles);
        if (starpu_task_submit(task) != 0) {
            throw Error("StarPU refused an empty task");
        }
    }
    starpu_task_wait_for_all();
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    std::ranges::for_each(handles, starpu_data_unregister);
    runtime.wait();
    return seconds.count();
}

} // namespace telar
