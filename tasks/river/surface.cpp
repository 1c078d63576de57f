#include <telar/codelets/river/flats.hpp>
#include <telar/tasks/river/surface.hpp>

#include <fmt/core.h>

namespace telar::river {
namespace {

/// PCRaster's code for each direction.
constexpr std::array<int, 8> keypad{6, 3, 2, 1, 4, 7, 8, 9};
constexpr int keypad_pit = 5;

template <class T>
Plane<T> load_heights(const Mosaic& grid, const GridSource& source) {
    const auto convert = [&](const T* from, int count, Cell first, T* to) {
        int beyond = 0;
        for (int at = 0; at < count; ++at) {
            const T size = std::abs(from[at]);
            beyond |= static_cast<int>(size > static_cast<T>(largest_height));
            // Then no drop is so small that its slope is zero.
            const T height = size < static_cast<T>(1 / largest_height) ? 0 : from[at];
            to[at] = std::isnan(size) ? no_height<T> : height;
        }
        for (int at = 0; at < count && beyond != 0; ++at) {
            if (std::abs(from[at]) > static_cast<T>(largest_height)) {
                throw InputError(fmt::format("{}: {} is no height; if it marks a gap, declare it",
                                             grid.name(first + at), from[at]));
            }
        }
    };
    return grid.load<T, T>(source, no_height<T>, convert);
}

template <class T>
FillSummary fill(const Mosaic& grid, Plane<T>& heights, const Stops& sinks) {
    std::vector<std::optional<Tile<T>>> raw(heights.begin(), heights.end());
    std::vector<std::optional<Tile<std::uint16_t>>> ends;
    heights = grid.plane<T>();
    const Tile<double> levels(grid.runtime, grid.tiling.nodes());
    grid.submit<FillSeam>(
        grid.from_each<Pass>(passes_told(grid.tiling),
                             [&](const Patch& patch, const Tile<Pass>& told) {
                                 ends.emplace_back(grid.tile<std::uint16_t>(patch, patch.room()));
                                 grid.submit<FillPatch<T>>(
                                     patch, *raw[patch.index], sinks.all.beside(told),
                                     sinks.ranges[patch.index], heights[patch.index], *ends.back(),
                                     told);
                             }),
        levels);
    return grid.sum_of_each<FillSummary>([&](const Patch& patch, const Tile<FillSummary>& summary) {
        grid.submit<RaisePatch<T>>(patch, *std::exchange(raw[patch.index], {}),
                                   *std::exchange(ends[patch.index], {}), levels,
                                   grid.metrics_of(patch), heights[patch.index], summary);
    });
}

/// The patches beside one whose rim has changed since the last call.
std::vector<Patch> stirred(const Mosaic& grid, const Tile<Distances>& seam,
                           const std::vector<Patch>& last) {
    const Tiling& tiling = grid.tiling;
    std::vector<bool> wanted(grid.patches.size());
    const auto told = seam.read();
    for (const Patch& patch : last) {
        if (told[(patch.index + 1) * flats_told(tiling) - 1][0] == 0) {
            continue;
        }
        for (int direction = 0; direction < 8; ++direction) {
            const Place other{patch.top + row_step(direction) * tiling.side,
                              patch.left + column_step(direction) * tiling.side};
            if (std::min(other.row, other.column) >= 0 && other.row < tiling.rows &&
                other.column < tiling.columns) {
                wanted[tiling.patch_of(other)] = true;
            }
        }
    }
    std::vector<Patch> patches;
    std::ranges::copy_if(grid.patches, std::back_inserter(patches),
                         [&](const Patch& patch) { return wanted[patch.index]; });
    return patches;
}

std::uint8_t code_of(double value, Coding coding) {
    if (std::isnan(value) || value == no_direction) {
        return no_direction;
    }
    if (value == (coding == Coding::esri ? outlet : keypad_pit)) {
        return outlet;
    }
    for (int direction = 0; direction < 8; ++direction) {
        if (value == (coding == Coding::esri ? 1 << direction : keypad[direction])) {
            return 1 << direction;
        }
    }
    return flat;
}

} // namespace

Heights read_heights(const Mosaic& grid, const GridSource& source) {
    return source.whole.wide ? Heights(load_heights<double>(grid, source))
                             : Heights(load_heights<float>(grid, source));
}

void write_heights(const Mosaic& grid, const Heights& heights, const GridSink& sink) {
    std::visit(
        [&]<class T>(const Plane<T>& plane) {
            grid.emit(
                sink, [](Cell, T height) -> T { return height == no_height<T> ? NAN : height; },
                plane);
        },
        heights);
}

SlopeSummary slope(const Mosaic& grid, const Heights& heights, const GridSink& sink, bool rises) {
    const Plane<double> angles = grid.plane<double>();
    const auto summary =
        grid.sum_of_each<SlopeSummary>([&](const Patch& patch, const Tile<SlopeSummary>& part) {
            std::visit(
                [&]<class T>(const Plane<T>& plane) {
                    grid.submit<Angles<T>>(patch, plane[patch.index], grid.metrics_of(patch), rises,
                                           angles[patch.index], part);
                },
                heights);
        });
    if (sink) {
        grid.emit(sink, [](Cell, double angle) { return angle; }, angles);
    }
    return summary;
}

FillSummary fill(const Mosaic& grid, Heights& heights, std::span<const Cell> sinks) {
    return std::visit([&](auto& plane) { return fill(grid, plane, grid.stops(sinks)); }, heights);
}

Directions directions(const Mosaic& grid, const Heights& filled, std::span<const Cell> sinks) {
    grid.tidy();
    const Stops stops = grid.stops(sinks);
    Plane<std::uint16_t> marks = grid.plane<std::uint16_t>();
    Plane<std::uint32_t> distances = grid.plane<std::uint32_t>(2);
    const Tile<Distances> seam = grid.from_each<Distances>(
        flats_told(grid.tiling), [&](const Patch& patch, const Tile<Distances>& rim) {
            std::visit(
                [&]<class T>(const Plane<T>& plane) {
                    grid.submit<MarkPatch<T>>(patch, plane[patch.index], grid.metrics_of(patch),
                                              stops.all.beside(rim), stops.ranges[patch.index],
                                              marks[patch.index], distances[patch.index], rim);
                },
                filled);
        });
    for (std::vector<Patch> round = stirred(grid, seam, grid.patches); !round.empty();
         round = stirred(grid, seam, round)) {
        Plane<Distances> rims;
        for (const Patch& patch : round) {
            rims.push_back(grid.tile<Distances>(patch, flats_told(grid.tiling)));
            grid.submit<CrossSeam>(patch, marks[patch.index], seam, distances[patch.index],
                                   rims.back());
        }
        for (std::size_t index = 0; index < round.size(); ++index) {
            grid.stitch(seam, round[index], rims[index]);
        }
    }
    Directions codes = grid.plane<std::uint8_t>();
    for (; !marks.empty(); marks.pop_back(), distances.pop_back()) {
        const std::size_t last = marks.size() - 1;
        grid.submit<DirectPatch>(grid.patches[last], marks[last], distances[last], codes[last]);
    }
    grid.tidy();
    return codes;
}

Directions read_directions(const Mosaic& grid, const GridSource& source, Coding coding) {
    const Directions given = grid.load<std::uint8_t, float>(
        source, no_direction, [&](const float* from, int count, Cell first, std::uint8_t* to) {
            for (int at = 0; at < count; ++at) {
                if (to[at] = code_of(from[at], coding); to[at] == flat) {
                    throw InputError(fmt::format("{}: {} is no direction in {} codes",
                                                 grid.name(first + at), from[at],
                                                 coding == Coding::esri ? "ESRI's" : "PCRaster's"));
                }
            }
        });
    Directions codes = grid.plane<std::uint8_t>();
    for (const Patch& patch : grid.patches) {
        grid.submit<EndAtGaps>(patch, given[patch.index], codes[patch.index]);
    }
    return codes;
}

void write_directions(const Mosaic& grid, const Directions& codes, Coding coding,
                      const GridSink& sink) {
    std::array<float, 256> values{};
    values.fill(NAN);
    values[outlet] = static_cast<float>(coding == Coding::esri ? outlet : keypad_pit);
    for (int direction = 0; direction < 8; ++direction) {
        values[1 << direction] =
            static_cast<float>(coding == Coding::esri ? 1 << direction : keypad[direction]);
    }
    grid.emit(sink, [&](Cell, std::uint8_t code) { return values[code]; }, codes);
}

} // namespace telar::river
