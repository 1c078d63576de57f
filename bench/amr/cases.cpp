#include "../case.hpp"
#include "models.hpp"

#include <fmt/format.h>

#include <chrono>
#include <numeric>

namespace telar::bench {
namespace {

using namespace amr;

/// The multiple of `unit` that makes a grid of so many dimensions `size` times as large.
int scaled(int cells, int dimensions, const Settings& settings, int unit = 16) {
    return unit * std::max(1, static_cast<int>(std::lround(
                                  cells * std::pow(settings.size, 1.0 / dimensions) / unit)));
}

struct Trial {
    Problem problem;
    Options options;
    double until;
    /// Without it, the error is the drift of the totals.
    std::function<double(const Hierarchy&)> error{};
    std::uint64_t steps = -1;
    bool with_start = true; ///< Whether the initial data are timed too.
};

/// Of the workers of the leading kind, if the timeline is kept.
std::string task_shares(const Runtime& runtime, double since, double seconds) {
    const double unit = 100 / seconds / (runtime.gpus() > 0 ? runtime.gpus() : runtime.cpus());
    double regridding = 0;
    double busy = 0;
    for (const Event& event : runtime.timeline()) {
        const std::string_view name = event.name;
        const double share = event.start >= since ? unit * (event.end - event.start) : 0;
        busy += share;
        regridding += name == "amr_tag" || name == "amr_remap" ? share : 0;
    }
    return busy > 0 ? fmt::format(" and {:.1f} % in tasks; {:.1f} % idle", regridding, 100 - busy)
                    : "";
}

Record evolve(Runtime& runtime, const Settings& settings, Trial trial) {
    trial.options.threshold =
        trial.options.levels > 0 ? settings.tolerance.value_or(trial.options.threshold) : 0;
    std::optional<Simulation> run;
    std::vector<double> stepping;
    double since = 0;
    double most_cells = 0;
    Timing timing = measure(runtime, settings, [&] {
        Simulation& own = run.emplace(runtime, trial.problem, trial.options);
        std::ranges::for_each(runtime.timeline(),
                              [&](const Event& event) { since = std::max(since, event.end); });
        const auto start = std::chrono::steady_clock::now();
        while (own.progress().time < trial.until && own.progress().steps < trial.steps) {
            own.step(trial.until);
            const auto blocks = own.blocks();
            most_cells = std::max(most_cells, std::reduce(blocks.begin(), blocks.end(), 0.0) *
                                                  own.domain().block_cells());
        }
        stepping.push_back(
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    });
    if (!trial.with_start) {
        timing = {median({stepping.begin() + (stepping.size() > 1 ? 1 : 0), stepping.end()}),
                  stepping[0]};
    }
    const Simulation& last = run.value(); // NOLINT(bugprone-unchecked-optional-access)
    std::string remark = fmt::format(
        "{} steps, {} taken back; blocks of {}: {}; {:.0f} bytes a cell", last.progress().steps,
        last.progress().retries, last.domain().block, fmt::join(last.blocks(), " + "),
        static_cast<double>(last.bytes()) / most_cells);
    if (trial.options.levels > 0) {
        remark += fmt::format("; regridding {:.1f} % on the host",
                              100 * last.regrid_seconds() / stepping.back());
        remark += task_shares(runtime, since, stepping.back());
    }
    const Hierarchy solution = last.snapshot();
    const auto drift = [&] {
        return std::abs(
            solution.totals().back() /
                Simulation(runtime, trial.problem, trial.options).snapshot().totals().back() -
            1);
    };
    return {timing,    static_cast<double>(last.progress().updates),
            "updates", trial.error ? trial.error(solution) : drift(),
            {},        remark};
}

auto l1_from(Exact exact, int samples) {
    return [exact = std::move(exact), samples](const Hierarchy& found) {
        return errors_of(found, exact, samples).mean;
    };
}

/// A few steps of a ball of dense gas that bursts, to give a rate.
auto burst(int cells, int card_cells, const Options& options) {
    return [=](Runtime& runtime, const Settings& settings) {
        const Problem problem{
            euler(3),
            unit_box(scaled(runtime.gpus() > 0 ? card_cells : cells, 3, settings, 32),
                     Boundary::periodic),
            [](const Point& x, std::span<double> w) {
                const bool inside = std::hypot(x[0] - 0.5, x[1] - 0.5, x[2] - 0.5) < 0.2;
                w[0] = inside ? 1 : 0.125;
                w[4] = inside ? 1 : 0.1;
            },
            {1, 1, 1}};
        return evolve(runtime, settings,
                      {problem, options, 100, {}, runtime.gpus() > 0 ? 32U : 16U, false});
    };
}

auto sedov(int dimensions, int cells, const Options& options) {
    return [=](Runtime& runtime, const Settings& settings) {
        return evolve(runtime, settings,
                      {blast(dimensions, scaled(cells, dimensions, settings)), options, 0.05,
                       l1_from(sedov_density(dimensions, 0.05), 4)});
    };
}

auto vortex(int cells, const Options& options) {
    return [=](Runtime& runtime, const Settings& settings) {
        const bool points = options.scheme == Scheme::centred;
        return evolve(runtime, settings,
                      {swirl(scaled(cells, 2, settings), points), options, 2,
                       l1_from(swirled(2), points ? 1 : 3)});
    };
}

auto drifting(int cells, const Options& options) {
    return [=](Runtime& runtime, const Settings& settings) {
        const Problem problem =
            pulse(2, scaled(cells, 2, settings), {1, 0.5, 0}, {{0.25, 0.3, 0}, 0.02});
        return evolve(runtime, settings,
                      {problem, options, 0.5,
                       l1_from(
                           [initial = problem.initial](const Point& x) {
                               double q = 0;
                               initial({x[0] - 0.5, x[1] - 0.25, 0}, {&q, 1});
                               return q;
                           },
                           2)});
    };
}

/// The error is the greatest of any cell.
auto globe(int cells, const Options& options) {
    return [=](Runtime& runtime, const Settings& settings) {
        const Bump bump{{1, 0, 0}, 0.1};
        return evolve(runtime, settings,
                      {sphere_ripple(scaled(cells, 2, settings), 1, bump), options, 0.5,
                       [&](const Hierarchy& found) {
                           return errors_of(found, sphere_wave_height(bump, 0.5)).most;
                       }});
    };
}

Record parthenon(Runtime& runtime, const Settings& settings) {
    const bool whole = runtime.gpus() > 0;
    return evolve(runtime, settings,
                  {vibe(scaled(whole ? 128 : 32, 3, settings)),
                   vibe_options(),
                   100,
                   {},
                   whole ? 250U : 10U,
                   false});
}

} // namespace

std::vector<Case> amr_cases() {
    std::vector<Case> cases{
        {"amr/euler", "3-D Euler, uniform", burst(128, 256, {})},
        {"amr/euler-16", "The same in blocks of 16³", burst(128, 256, {.block = 16})},
        {"amr/euler-levels", "The same on three levels of 16³", burst(64, 128, {.levels = 2})},
        {"amr/blast-32", "Sedov's blast on 32³ cells", sedov(3, 32, {})},
        {"amr/blast-64", "The same on 64³", sedov(3, 64, {})},
        {"amr/blast-levels", "The same on 32³ with one level", sedov(3, 32, {.levels = 1})},
        {"amr/swirl", "The swirl, at order 6", vortex(96, {.scheme = Scheme::centred, .order = 6})},
        {"amr/swirl-levels", "The swirl, conservative, on three levels", vortex(64, {.levels = 2})},
        {"amr/pulse", "A narrow pulse on 1024² cells", drifting(1024, {})},
        {"amr/pulse-levels", "The same on 64² with four levels", drifting(64, {.levels = 4})},
        {"amr/vibe", "Parthenon-VIBE: Burgers with eight scalars", parthenon},
        {"thesis/amr-512", "A pulse on the sphere, uniform", globe(512, {})}};
    for (int levels = 1; levels <= 4; ++levels) {
        for (const double efficiency : {0.1, 0.7, 0.95, 1.0}) {
            const Clustering clustering = efficiency < 1 ? Clustering::global : Clustering::tiles;
            cases.push_back({fmt::format("thesis/amr-{}+{}-{}", 512 >> levels, levels,
                                         efficiency < 1 ? fmt::format("{}", efficiency) : "tiles"),
                             "The same with levels",
                             globe(512 >> levels, {.levels = levels,
                                                   .block = 16,
                                                   .clustering = clustering,
                                                   .efficiency = efficiency})});
        }
    }
    return cases;
}

} // namespace telar::bench
