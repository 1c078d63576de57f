#include <telar/tasks/blocks/agreement.hpp>
#include <telar/tasks/blocks/grain.hpp>
#include <telar/tasks/river/mosaic.hpp>

#include <fmt/core.h>
#include <malloc.h>

#include <map>
#include <mutex>

namespace telar::river {
namespace {

constexpr double earth_radius = 6371008.8;

double radians(double degrees) {
    return degrees * std::numbers::pi / 180;
}

Metric metric_of(double across, double down, double area) {
    return {across, down, std::hypot(across, down), area};
}

Tiling tiling_of(const Frame& frame, const tuning::Settings& settings) {
    return {static_cast<int>(frame.y.cells), static_cast<int>(frame.x.cells),
            std::stoi(settings.at("tile"))};
}

/// Of a whole drainage. The rates are those of an H100 with the copies of its maps, and of a Zen 2
/// core, which many others slow.
double seconds(const Grain& grain, const Tiling& tiling, bool on_gpu) {
    const double cells = 1.0 * (tiling.width() + 2) * (tiling.height() + 2);
    const std::size_t workers = grain.ranks * (on_gpu ? grain.gpus : grain.cpus);
    // A patch takes 100 bytes a cell while it is filled.
    if (workers == 0 || tiling.nodes() >> 30 != 0 ||
        (on_gpu && 300 * cells > static_cast<double>(grain.card_bytes))) {
        return std::numeric_limits<double>::infinity();
    }
    const double each =
        on_gpu ? 3e-3 + 2.5e-9 * cells + 1e-5 * tiling.width()
               : 1e-4 + (cells < 3e5 ? 30e-9 : 34e-9) * cells *
                            (1 + cells / 2e7 + static_cast<double>(grain.cpus - 1) / 10);
    return static_cast<double>(divide_up(tiling.patches(), workers)) * each +
           static_cast<double>(tiling.nodes()) * (on_gpu ? 5e-9 : 300e-9);
}

tuning::Settings choose(Runtime& runtime, const Frame& frame, const tuning::Settings& knobs) {
    const Grain grain(runtime);
    tuning::Space space{
        {{"device", {"cpu", "gpu"}}, {"tile", {}}}, [&](const tuning::Settings& settings) {
            return seconds(grain, tiling_of(frame, settings), settings.at("device") == "gpu");
        }};
    for (int side = 2; side <= 8192; side *= 2) {
        space.knobs[1].values.push_back(std::to_string(side));
    }
    tuning::Settings settings = tuning::choose(space, knobs);
    if (std::isinf(space.seconds(settings))) {
        throw InputError("there is no such device here, or that tile does not suit it or the grid");
    }
    return settings;
}

} // namespace

std::vector<Metric> rectangles(std::size_t rows, double across, double down) {
    return {rows, metric_of(across, down, across * down)};
}

std::vector<Metric> planar(const Frame& frame, double metres_per_unit) {
    return rectangles(frame.y.cells, std::abs(frame.x.step) * metres_per_unit,
                      std::abs(frame.y.step) * metres_per_unit);
}

std::vector<Metric> geographic(const Frame& frame) {
    const double across = earth_radius * radians(std::abs(frame.x.step));
    const double height = radians(std::abs(frame.y.step));
    std::vector<Metric> metrics;
    for (std::size_t row = 0; row < frame.y.cells; ++row) {
        if (std::abs(frame.y[row]) > 90 + 1e-6) {
            throw InputError(fmt::format("{} is no latitude", frame.y[row]));
        }
        // A row that is centred on a pole ends there.
        const double limit = std::numbers::pi / 2;
        const double north = std::min(radians(frame.y[row]) + height / 2, limit);
        const double south = std::max(radians(frame.y[row]) - height / 2, -limit);
        const double width = across * std::cos((north + south) / 2);
        metrics.push_back(metric_of(width, earth_radius * height,
                                    2 * earth_radius * width * std::sin((north - south) / 2)));
    }
    return metrics;
}

double drainage_flops(std::size_t cells) {
    return 600 * static_cast<double>(cells);
}

std::size_t drainage_bytes(std::size_t cells, bool wide) {
    return cells * (wide ? 20 : 16);
}

Mosaic::Mosaic(Runtime& runtime, const Frame& frame, std::vector<Metric> own_metrics,
               const tuning::Settings& knobs)
    : runtime(runtime), frame(frame), metrics(std::move(own_metrics)) {
    require_agreement(runtime, fmt::format("{} {}", frame.x.cells, fingerprint<Metric>(metrics)),
                      "grids");
    if (frame.cells() == 0 || std::max(frame.x.cells, frame.y.cells) >> 30 != 0 ||
        metrics.size() != frame.y.cells) {
        throw InputError("a grid needs from 1 to 2^30 rows and columns, and a metric for each row");
    }
    for (const Metric& metric : metrics) {
        for (const double side : {metric.across, metric.down}) {
            if (std::clamp(side, 1e-6, 2e6) != side) {
                throw InputError(
                    fmt::format("a cell's side is {} m; it must be from 1e-6 to 2e6", side));
            }
        }
    }
    settings = choose(runtime, frame, knobs);
    tiling = tiling_of(frame, settings);
    for (std::size_t index = 0; index < tiling.patches(); ++index) {
        patches.emplace_back(tiling, static_cast<int>(index));
    }
    hints_.where = settings["device"] == "gpu" ? Where::gpu : Where::cpu;
    metric_tiles_ = {runtime, metrics};
}

void Mosaic::tidy() const {
    runtime.wait();
    // Each thread allocates from its own heap, and so cannot reuse what another has freed.
    if (frame.cells() > 50'000'000) {
        malloc_trim(0);
    }
}

std::string Mosaic::name(Cell cell) const {
    return fmt::format("row {}, column {}", place(cell).row, place(cell).column);
}

std::pair<int, int> Mosaic::locate(Cell cell) const {
    if (cell >= frame.cells()) {
        throw InputError(fmt::format("a grid of {} cells has no cell {}", frame.cells(), cell));
    }
    const Place whole = place(cell);
    const Patch& patch = patches[tiling.patch_of(whole)];
    return {patch.index, patch.at(whole.row - patch.top, whole.column - patch.left)};
}

Stops Mosaic::stops(std::span<const Cell> cells) const {
    std::vector<std::vector<Stop>> lists(patches.size());
    for (std::uint32_t number = 0; const Cell cell : cells) {
        const auto [patch, at] = locate(cell);
        lists[patch].push_back({static_cast<std::uint32_t>(at), ++number});
    }
    std::vector<Stop> all(1);
    std::vector<Range> ranges;
    for (const std::vector<Stop>& list : lists) {
        ranges.push_back({all.size(), all.size() + list.size()});
        all.insert(all.end(), list.begin(), list.end());
    }
    return {{runtime, all}, ranges};
}

void Mosaic::read_rows(const GridSource& source, bool wide,
                       const std::function<void(Range, const void*)>& take) const {
    if (source.frame.x.cells != frame.x.cells || source.frame.y.cells != frame.y.cells) {
        throw InputError("a grid has other rows or columns than its mosaic");
    }
    Range needed{frame.y.cells, 0};
    for (const Patch& patch : patches) {
        if (owner(patch) == runtime.rank()) {
            needed = {std::min<std::size_t>(needed.begin, std::max(patch.top - 1, 0)),
                      std::min<std::size_t>(patch.top + patch.rows + 1, frame.y.cells)};
        }
    }
    const bool in_place = source.whole.data != nullptr && source.whole.wide == wide;
    // Files are compressed in blocks, mostly of up to 256 rows.
    const std::size_t height =
        std::bit_ceil(in_place ? divide_up(1 << 17, frame.x.cells)
                               : std::clamp<std::size_t>(256, divide_up(1 << 17, frame.x.cells),
                                                         divide_up(1 << 22, frame.x.cells)));
    std::mutex mutex;
    std::map<std::size_t, std::string> complaints;
    Crew(runtime).share(needed.end, height, [&](Range rows) {
        rows.begin = std::max(rows.begin, needed.begin);
        if (rows.begin >= rows.end) {
            return;
        }
        try {
            Buffer<double> room(in_place ? 0
                                         : divide_up(rows.size() * frame.x.cells, wide ? 1 : 2));
            if (!in_place) {
                source.read(rows, room.data(), wide);
            }
            take(rows, in_place ? source.whole.from(rows.begin * frame.x.cells).data : room.data());
        } catch (const InputError& error) {
            const std::scoped_lock lock(mutex);
            complaints[rows.begin] = error.what();
        }
    });
    for (const std::string& complaint :
         runtime.gather(complaints.empty() ? "" : complaints.begin()->second)) {
        if (!complaint.empty()) {
            throw InputError(complaint);
        }
    }
}

} // namespace telar::river
