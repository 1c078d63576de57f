#include "core/engine.hpp"

#include <telar/runtime/reduce.hpp>
#include <telar/runtime/split.hpp>

#include <fmt/core.h>

#include <cmath>

namespace telar::detail {
namespace {

/// The cores aim to end this early, so that their merge is over when the GPU ends.
constexpr double cores_margin = 0.9;

/// What it costs a GPU to fetch and add one core's accumulator.
constexpr double merge_seconds = 40e-6;

/// The cores' pieces. Workers claim their columns from the left, a slice at a time.
struct Claims {
    explicit Claims(std::vector<Piece> cut) : pieces(std::move(cut)), taken(pieces.size()) {}

    Piece claim(std::size_t index, std::size_t columns) {
        Piece slice = pieces[index];
        slice.columns.begin =
            std::min(slice.columns.end, slice.columns.begin + taken[index].fetch_add(columns));
        slice.columns.end = std::min(slice.columns.end, slice.columns.begin + columns);
        return slice;
    }

    std::vector<Piece> claim_rest() {
        std::vector<Piece> rest;
        for (std::size_t index = 0; index < pieces.size(); ++index) {
            const Piece slice = claim(index, pieces[index].columns.size());
            if (!rest.empty() && rest.back().rows == slice.rows &&
                rest.back().columns.end == slice.columns.begin) {
                rest.back().columns.end = slice.columns.end;
            } else if (slice.area() > 0) {
                rest.push_back(slice);
            }
        }
        return rest;
    }

    const std::vector<Piece> pieces;
    std::vector<std::atomic<std::size_t>> taken;
};

/// A task whose work is known only as it runs. Its first tile is an accumulator.
struct PieceTask : Task {
    PieceTask(Profile& profile, std::shared_ptr<const PieceCall> call, double flops,
              std::size_t width)
        : Task(profile, flops), call(std::move(call)), width(width) {
        bytes = 1; // it touches a part of its tiles, so its cost is the better guide
    }

    /// `first_row` is the grid's row at which the accumulator starts.
    void add(Gpu* gpu, Piece piece, void* const* buffers, std::size_t first_row) {
        std::array<void*, most_tiles> shifted{};
        std::copy_n(buffers, tiles, shifted.begin());
        shifted[0] = static_cast<double*>(buffers[0]) + (piece.rows.begin - first_row) * width;
        call->run(gpu, piece, shifted.data());
    }

    std::shared_ptr<const PieceCall> call;
    std::size_t width;
};

/// One of the cores' pieces, into an accumulator of its own rows.
struct CoreTask final : PieceTask {
    using PieceTask::PieceTask;

    void run(Gpu*, void* const* buffers) override {
        const Range rows = claims->pieces[index].rows;
        std::fill_n(static_cast<double*>(buffers[0]), rows.size() * width, 0.0);
        flops = 0;
        for (Piece slice; !engine->failing() && (slice = claims->claim(index, step)).area() > 0;) {
            add(nullptr, slice, buffers, rows.begin);
            const double cost = call->cost(slice);
            flops_announced = flops += cost;
            engine->advance(cost);
        }
    }

    std::shared_ptr<Claims> claims;
    std::size_t index = 0;
    std::size_t step = 1;
};

/// A GPU's own piece, or else the rest of the cores' pieces, into an accumulator of all rows.
struct GpuTask final : PieceTask {
    using PieceTask::PieceTask;

    void run(Gpu* gpu, void* const* buffers) override {
        flops = 0;
        for (const Piece& piece : claims ? claims->claim_rest() : std::vector{own}) {
            add(gpu, piece, buffers, 0);
            flops += call->cost(piece);
        }
    }

    Piece own;
    std::shared_ptr<Claims> claims;
};

class Splitter {
public:
    Splitter(Runtime& runtime, const Grid& grid, Profile& profile,
             const std::shared_ptr<const PieceCall>& call, const Tile<double>& result,
             Accesses accesses)
        : runtime_(runtime), engine_(*runtime.engine()), grid_(grid), profile_(profile),
          call_(call), result_(result), accesses_(accesses.begin(), accesses.end()) {}

    void submit() {
        const Piece whole{{0, grid_.rows}, {0, grid_.columns}};
        const double flops = call_->cost(whole);
        const bool on_cores = engine_.can_run(runtime_.rank(), Device::cpu, profile_, accesses_);
        if (!engine_.can_run(runtime_.rank(), Device::gpu, profile_, accesses_)) {
            // The built-in rate, not the learnt one: the cuts, and so the bits, must not vary.
            const double area_rate = whole.area() / tuning::core_rates().seconds(flops);
            const auto claims =
                std::make_shared<Claims>(taper(grid_, whole, std::max(1, engine_.cpus),
                                               area_rate * tuning::shortest_piece_seconds));
            to_cores(claims, area_rate * tuning::longest_slice_seconds, Where::cpu);
            return;
        }
        const double gpu_seconds =
            (runtime_.reproducible() ? runtime_.machine().cards[0].rates.seconds(flops)
                                     : engine_.seconds(Device::gpu, profile_, flops)) /
            engine_.gpus;
        const double core_seconds = engine_.seconds(Device::cpu, profile_, flops);
        const double share = cores_margin / (1 + core_seconds / engine_.cpus / gpu_seconds);
        const auto [for_gpus, for_cores] = divide(grid_, whole, on_cores ? share : 0);
        if (!on_cores || runtime_.reproducible() || for_cores.area() == 0 ||
            share * gpu_seconds < tuning::shortest_piece_seconds + engine_.cpus * merge_seconds) {
            to_gpus(whole, gpu_seconds, nullptr);
            return;
        }
        const auto claims = std::make_shared<Claims>(deal(grid_, for_cores, engine_.cpus));
        to_gpus(for_gpus, gpu_seconds, claims);
        // The GPU may have to wait for one slice, so a slice is a small part of the whole run.
        const double slice_seconds = std::min(gpu_seconds / 200, tuning::longest_slice_seconds);
        // On a core, a merge could wait behind a long piece of the next split, and the GPU with it.
        to_cores(claims, whole.area() / core_seconds * slice_seconds, Where::gpu);
    }

private:
    Tile<double> accumulator(std::size_t rows) {
        return {runtime_, rows, result_.columns(), runtime_.rank()};
    }

    template <class Kind>
    std::unique_ptr<Kind> make_task(double flops) {
        return std::make_unique<Kind>(profile_, call_, flops, result_.columns());
    }

    void to_cores(const std::shared_ptr<Claims>& claims, double slice_area, Where merges) {
        const Hints merge{1, merges};    // merges free the accumulators, so they go first
        std::vector<Tile<double>> parts; // of the same rows
        for (std::size_t index = 0; const Piece& piece : claims->pieces) {
            auto task = make_task<CoreTask>(call_->cost(piece));
            task->claims = claims;
            task->index = index++;
            const double columns =
                std::min(slice_area, piece.area()) / static_cast<double>(piece.rows.size());
            task->step = grid_.column_grain *
                         divide_up(1 + static_cast<std::size_t>(columns), grid_.column_grain);
            parts.push_back(accumulator(piece.rows.size()));
            accesses_[0] = {&parts.back().storage(), Mode::write};
            detail::submit(engine_, std::move(task), accesses_,
                           {engine_.next_piece_priority(), Where::cpu});
            // In a tree, a late piece holds up only a few of the merges.
            if (index == claims->pieces.size() || claims->pieces[index].rows != piece.rows) {
                runtime_.submit<AddRows>(merge, result_, reduce(runtime_, parts, merge),
                                         piece.rows.begin);
                parts.clear();
            }
        }
    }

    /// The first GPU adds to the result itself, and takes over the rest of `claims`.
    void to_gpus(Piece work, double seconds, const std::shared_ptr<Claims>& claims) {
        std::vector<Tile<double>> sums{result_};
        const auto launch = [&](std::unique_ptr<GpuTask> task, int gpu) {
            accesses_[0] = {&sums[gpu].storage(), Mode::update};
            engine_.launch(std::move(task), accesses_, {.where = Where::gpu}, gpu);
        };
        // Several GPUs take turns along the axis, which evens out a cost that varies along it.
        const int gpus = seconds < tuning::shortest_piece_seconds ? 1 : engine_.gpus;
        const int turns =
            std::max(gpus > 1 && seconds > tuning::longest_slice_seconds ? 4 : 1,
                     static_cast<int>(std::ceil(seconds / tuning::longest_kernel_seconds)));
        for (int gpu = 1; gpu < gpus; ++gpu) {
            sums.push_back(accumulator(grid_.rows));
            const Access zeroed{&sums.back().storage(), Mode::write};
            engine_.route(profile<Zero>(), 0, {&zeroed, 1}, 0);
            engine_.launch(
                std::make_unique<Call<Zero>>(Out<double>{nullptr, grid_.rows, result_.columns()}),
                {&zeroed, 1}, {.where = Where::gpu}, gpu);
        }
        for (int left = gpus * turns; left > 0 && work.area() > 0; --left) {
            auto task = make_task<GpuTask>(0);
            std::tie(task->own, work) = divide(grid_, work, 1 - 1.0 / left);
            task->flops = call_->cost(task->own);
            if (task->own.area() > 0) {
                launch(std::move(task), (gpus * turns - left) % gpus);
            }
        }
        if (claims) {
            auto task = make_task<GpuTask>(0);
            task->claims = claims;
            launch(std::move(task), 0);
        }
        reduce(runtime_, sums, {.where = Where::gpu});
    }

    Runtime& runtime_;
    Engine& engine_;
    const Grid& grid_;
    Profile& profile_;
    const std::shared_ptr<const PieceCall>& call_;
    const Tile<double>& result_;
    std::vector<Access> accesses_;
};

} // namespace

void submit_split(Runtime& runtime, const Grid& grid, Profile& profile,
                  const std::shared_ptr<const PieceCall>& call, const Tile<double>& result,
                  Accesses accesses) {
    if (result.rows() != grid.rows) {
        throw InputError(fmt::format("{} has a grid of {} rows and a result of {}", profile.name,
                                     grid.rows, result.rows()));
    }
    if (grid.row_grain == 0 || grid.column_grain == 0 || grid.band == 0) {
        throw InputError(fmt::format("{} has a grain or a band of 0", profile.name));
    }
    for (const Access& access : accesses.subspan(1)) {
        if (access.mode != Mode::read && access.mode != Mode::scratch) {
            throw InputError(
                fmt::format("{} is split, so it may write only its result", profile.name));
        }
    }
    runtime.engine()->close_chain();
    if (grid.rows > 0 && grid.columns > 0 &&
        runtime.engine()->route(profile, call->cost({{0, grid.rows}, {0, grid.columns}}), accesses,
                                0)) {
        Splitter(runtime, grid, profile, call, result, accesses).submit();
    }
}

} // namespace telar::detail
