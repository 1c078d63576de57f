#include <telar/tasks/terrain/strips.hpp>

namespace telar::terrain {

// The copy to a card takes longer than the cores need for a pass.
Strips::Strips(Runtime& runtime, const Frame& frame, const GridSource* values,
               const GridSource* weights, std::size_t memory)
    : grain(Grain(runtime).on_cores()), runtime_(runtime), frame_(frame), values_(values),
      weights_(weights) {
    const std::size_t workers = std::max(grain.cpus, grain.gpus);
    const std::size_t row_bytes = frame.x.cells * ((values ? values->whole.cell_bytes() : 0) +
                                                   (weights ? sizeof(double) : 0));
    memory = memory > 0 ? memory : grain.host_bytes / 2;
    streams = row_bytes * frame.y.cells > memory * grain.ranks;
    // A wave of strips and what it writes must fit.
    const std::size_t most = std::min<std::size_t>(64 << 20, memory / (4 * workers)) /
                             (row_bytes + frame.x.cells * sizeof(double));
    const std::size_t rounds = divide_up(frame.y.cells, 256 * workers * grain.ranks);
    height = std::clamp<std::size_t>(divide_up(frame.y.cells, rounds * workers * grain.ranks),
                                     std::min<std::size_t>(24, std::max<std::size_t>(most, 1)),
                                     std::max<std::size_t>(most, 1));
    kept_.resize(divide_up(frame.y.cells, height));
}

std::vector<Strip> Strips::load(Range indices) {
    struct Reading {
        const GridSource* source;
        Range rows;
        void* cells;
        bool wide;
    };
    std::vector<Reading> readings;
    std::vector<std::shared_ptr<void>> scopes;
    const auto make = [&]<class T>(const GridSource* source, Range rows, int owner, T) {
        const bool wide = sizeof(T) > 1 || (source && source->whole.wide);
        const std::size_t bytes =
            rows.size() * frame_.x.cells * (wide ? sizeof(double) : sizeof(float));
        Tile<T> tile(runtime_, source ? bytes / sizeof(T) : 1, 1, owner);
        if (source && source->whole.data && source->whole.wide == wide && grain.ranks == 1) {
            detail::lend(tile.storage(), source->whole.from(rows.begin * frame_.x.cells).data);
            return tile;
        }
        const std::shared_ptr<Host<T, Mode::write>> host(new auto(tile.write()));
        scopes.push_back(host);
        if (source && host->data) {
            readings.push_back({source, rows, host->data, wide});
        }
        return tile;
    };
    std::vector<Strip> strips;
    for (std::size_t index = indices.begin; index < indices.end; ++index) {
        const Range rows{index * height, std::min(frame_.y.cells, (index + 1) * height)};
        const auto owner = static_cast<int>(index % grain.ranks);
        std::optional<Strip>& kept = kept_[index];
        strips.push_back(kept ? *kept
                              : Strip{rows, make(values_, rows, owner, std::byte{}),
                                      make(weights_, rows, owner, 0.0)});
        if (!streams) {
            kept = strips.back();
        }
    }
    Crew(runtime_).share(readings.size(), 1, [&](Range range) {
        const auto& [source, rows, cells, wide] = readings[range.begin];
        source->read(rows, cells, wide);
    });
    return strips;
}

void Strips::each(Range rows, const std::function<Later(const Strip&)>& submit) {
    const std::size_t wave = std::max(grain.cpus, grain.gpus) * grain.ranks;
    const std::size_t end = divide_up(rows.end, height);
    std::vector<Later> earlier;
    for (std::size_t first = rows.begin / height; first < end || !earlier.empty(); first += wave) {
        std::vector<Later> later;
        const std::vector<Strip> strips = load({std::min(first, end), std::min(first + wave, end)});
        std::ranges::transform(strips, std::back_inserter(later), submit);
        for (const Later& work : std::exchange(earlier, std::move(later))) {
            if (work) {
                work();
            }
        }
        if (streams) {
            runtime_.wait();
        }
    }
}

} // namespace telar::terrain
