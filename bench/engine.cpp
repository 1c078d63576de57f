#include "case.hpp"
#include "peak.hpp"

#include <telar/codelets/blocks/all_pairs_cpu.hpp>
#include <telar/runtime/baseline.hpp>
#include <telar/tasks/blocks/all_pairs.hpp>

#include <fmt/core.h>

namespace telar::bench {
namespace {

struct Count {
    static constexpr auto name = "count";
    static double cost(InOut<double>, In<double>, In<double>) { return 2; }
    static void cpu(InOut<double> total, In<double> a, In<double> b) { total[0] += a[0] + b[0]; }
};

/// Runs alternate with those of StarPU alone, so that both meet the same machine.
Record overhead(Runtime& runtime, const Settings& settings, int chains) {
    if (runtime.cpus() == 0 || runtime.ranks() > 1) {
        return {{}, 0, "tasks", {}, {}, "needs one rank with CPU workers"};
    }
    const int rounds = 12'800 / chains;
    const Tiled<double> tiles(runtime, 3 * static_cast<std::size_t>(chains), 1);
    tiles.generate([](std::size_t index) { return index % 3 == 0 ? 0 : 0.5; });
    std::vector<double> own;
    std::vector<double> raw;
    for (int run = 0; run < 5 * std::max(1, settings.repeats); ++run) {
        own.push_back(measure(runtime, {.repeats = 1}, [&] {
                          for (int round = 0; round < rounds; ++round) {
                              for (std::size_t first = 0; first < tiles.tiles(); first += 3) {
                                  runtime.submit<Count>(tiles[first], tiles[first + 1],
                                                        tiles[first + 2]);
                              }
                          }
                      }).median);
        raw_starpu_seconds(runtime, rounds * chains, chains);
        raw.push_back(raw_starpu_seconds(runtime, rounds * chains, chains));
    }
    const double tasks = rounds * chains;
    const double expected = 2.0 * rounds * static_cast<double>(own.size());
    return {{median(own), own[0]},
            tasks,
            "tasks",
            std::abs(tiles[0].read()[0] / expected - 1),
            {},
            fmt::format("{:.2f} µs a task, {:+.2f} µs against StarPU alone",
                        1e6 * median(own) / tasks, 1e6 * (median(own) - median(raw)) / tasks)};
}

} // namespace

double measure_peak_flops(Runtime& runtime) {
    const std::size_t rows = std::size_t{runtime.gpus() > 0 ? 1U << 16 : 256U} * runtime.ranks();
    const std::size_t columns = runtime.gpus() > 0 ? 1 << 15 : 10'000 * runtime.cpus();
    const Tiled<PeakPair::Target> targets(runtime, rows, rows / runtime.ranks());
    const Tiled<double> sources(runtime, columns, columns);
    targets.generate(
        [](std::size_t row) { return PeakPair::Target{1 / (1 + static_cast<double>(row))}; });
    sources.generate([](std::size_t row) { return 1 / (2 + static_cast<double>(row)); });
    const Timing timing = measure(runtime, {.repeats = 3},
                                  [&] { all_pairs_sum(runtime, targets, sources, PeakPair{}); });
    return PeakPair::flops * static_cast<double>(rows * columns) / timing.median;
}

std::vector<Case> engine_cases() {
    const auto chained = [](int chains) {
        return [=](Runtime& runtime, const Settings& settings) {
            return overhead(runtime, settings, chains);
        };
    };
    return {{"engine/1-chain", "Tiny tasks of three tiles, each after the last", chained(1)},
            {"engine/64-chains", "The same in 64 independent chains", chained(64)}};
}

} // namespace telar::bench
