#include <telar/tasks/nbody/attraction.hpp>

#include <fmt/core.h>

namespace telar::nbody {
namespace {

std::size_t direct_tile_rows(const Grain& grain, std::size_t rows, double flops) {
    // With n tiles a round has n tasks, and there are n/2 rounds.
    const double shortest = grain.gpus > 0 ? 2e10 : 4e6;
    const std::size_t workers = grain.ranks * (grain.gpus > 0 ? grain.gpus : grain.cpus);
    const std::size_t wanted = grain.gpus > 0 || workers == 1 ? workers : 4 * workers;
    const auto worthwhile = static_cast<std::size_t>(std::sqrt(2 * flops / shortest));
    // No task takes more than a second or so.
    const auto fewest = static_cast<std::size_t>(std::sqrt(flops / shortest / 1000)) + 1;
    std::size_t tiles = std::max(std::min(wanted, worthwhile), fewest);
    tiles = std::min(divide_up(tiles, grain.ranks) * grain.ranks, most_tiles_across);
    // MPI sends under 2 GiB at once.
    return std::min(16 * divide_up(rows, 16 * tiles), std::size_t{1} << 25);
}

/// The largest prime that leaves so many, so that no pattern in the bodies' order repeats in it.
std::size_t stride_for(std::size_t rows, std::size_t least) {
    for (std::size_t stride = rows / least; stride > 2; --stride) {
        std::size_t factor = 2;
        while (factor * factor <= stride && stride % factor != 0) {
            ++factor;
        }
        if (factor * factor > stride && stride != 5) {
            return stride;
        }
    }
    return 1;
}

TileSet tiles_before(std::size_t end, std::size_t tile_rows) {
    return TileSet().set() >> (most_tiles_across - divide_up(end, tile_rows));
}

} // namespace

Attraction::Attraction(Runtime& runtime, const Census& census, const Choice& choice)
    : runtime_(runtime), grain_(runtime), choice_(choice), sources_(census.sources),
      wanted_(census.wanted), mass_(census.mass),
      small_(choice.order == 0 && flops() < 3e6 && wanted_.end < 20'000 && grain_.cpus > 0) {
    const auto rows = static_cast<double>(wanted_.end);
    tile_rows_ = choice.order > 0 ? grain_.tile_rows(wanted_.end, 200 * rows, 32 * rows)
                                  : direct_tile_rows(grain_, wanted_.end, flops());
    tile_rows_ = small_ ? wanted_.end : tile_rows_;
}

Pairing Attraction::pairing(bool depth) const {
    Pairing pairing = choice_.pairing();

    pairing.depth = depth;
    pairing.ordered = runtime_.reproducible();
    return pairing;
}

void Attraction::apply(const Tiled<Mass>& bodies, const Tiled<Pull>& pulls, bool depth) {
    if (choice_.order > 0) {
        if (!multipole_) {
            multipole_ = laplace::Multipole::make(runtime_, grain_, wanted_.end,
                                                  choice_.precision != Precision::full, flops());
        }
        multipole_->apply(bodies, pulls, choice_.scheme());
        return;
    }
    // The third law ties a body's sum to the tiles, and so to the number of workers.
    const bool mutual = wanted_.begin == 0 && (small_ || !runtime_.reproducible());
    if (mutual) {
        sum_pairs(bodies, pulls, pairing(depth));
    }
    for (std::size_t index = 0; index < pulls.tiles(); ++index) {
        const auto [begin, end] = pulls.range(index);
        const std::size_t first = std::max(begin, mutual ? sources_ : wanted_.begin);
        if (!mutual) {
            runtime_.submit<ClearPulls>(hints(), pulls[index]);
        }
        if (first < end) {
            runtime_.submit<OneWay>(
                hints(), pulls[index], bodies.only(tiles_before(sources_, tile_rows_).set(index)),
                Targets{begin, 1, {first - begin, end - begin}}, sources_, pairing(depth));
        }
    }
}

void Attraction::sum_pairs(const Tiled<Mass>& bodies, const Tiled<Pull>& pulls,
                           const Pairing& pairing) {
    const auto masses = [&](std::size_t index) {
        const auto [begin, end] = bodies.range(index);
        return std::clamp(sources_, begin, end) - begin;
    };
    for (std::size_t index = 0; index < bodies.tiles(); ++index) {
        runtime_.submit<Within>(hints(), pulls[index], bodies[index], masses(index), pairing);
    }
    for (const auto& [key, tile] : reactions_) {
        runtime_.submit<ClearPulls>(hints(), tile);
    }
    // In round k tile i meets tile i + k, and no two tasks write the same tile.
    const std::size_t count = divide_up(sources_, tile_rows_);
    for (std::size_t round = 1; 2 * round <= count; ++round) {
        for (std::size_t a = 0; a < count; ++a) {
            const std::size_t b = (a + round) % count;
            Range rows{0, masses(a)};
            Range columns{0, masses(b)};
            if (2 * round == count) { // b meets a too: each takes a half of the earlier tile
                (a < b ? rows.end : columns.begin) = masses(std::min(a, b)) / 2;
            }
            const int rank = pulls[a].owner();
            const auto [reaction, fresh] =
                reactions_.try_emplace({rank, b}, runtime_, pulls[b].rows(), 1, rank);
            if (fresh) {
                runtime_.submit<ClearPulls>(hints(), reaction->second);
            }
            runtime_.submit<Between>(hints(), pulls[a], reaction->second, bodies[a], bodies[b],
                                     rows, columns, pairing);
        }
    }
    for (const auto& [key, tile] : reactions_) {
        runtime_.submit<AddPulls>(hints(), pulls[key.second], tile);
    }
}

ForceError Attraction::measure(const Tiled<Mass>& bodies, const Tiled<Pull>& pulls) const {
    const std::size_t stride = stride_for(wanted_.size(), 1000);
    const std::size_t count = divide_up(wanted_.size(), stride);
    // The reference is a hundred times better than the tolerance.
    Choice reference = choice_;
    const bool narrow = choice_.precision != Precision::full && choice_.tolerance >= 1e-4;
    reference.precision = narrow && choice_.order > 0 ? Precision::mixed : Precision::full;
    const double flops = reference.pairing().flops() * static_cast<double>(count * sources_);
    const std::size_t rows =
        grain_.gpus > 0 ? count : 64 * divide_up(grain_.tile_rows(count, flops, 0), 64);
    const Tiled<Pull> exact(runtime_, count, rows);
    for (std::size_t index = 0; const auto& tile : exact) {
        const Targets targets{
            wanted_.begin + exact.range(index++).begin * stride, stride, {0, tile.rows()}};
        runtime_.submit<ClearPulls>(hints(), tile);
        runtime_.submit<OneWay>(hints(), tile, bodies, targets, sources_, reference.pairing());
    }
    const Tile<Pull> sample(runtime_, count);
    runtime_.submit<Sample>(hints(), sample, pulls, Targets{wanted_.begin, stride, {}});
    const std::vector<Pull> references = exact.gather();
    std::vector<double> errors;
    errors.reserve(count);
    std::array<double, 2> squares{};
    for (const Pull& pull : sample.read()) {
        const auto& [a, depth] = references[errors.size()];
        const double gap = length(pull.pull - a);
        // Where the pulls cancel, the error is judged by a small part of what they would sum to.
        const double floor = 1e-3 * depth / (choice_.law.constant * mass_) * depth;
        errors.push_back(gap == 0 ? 0 : gap / std::max(length(a), floor));
        squares = {squares[0] + gap * gap, squares[1] + dot(a, a)};
    }
    if (!std::isfinite(squares[0])) {
        const double nan = std::numeric_limits<double>::quiet_NaN();
        return {nan, nan, nan};
    }
    std::ranges::sort(errors);
    return {errors[count / 2], errors[count * 99 / 100],
            squares[1] == 0 ? errors.back() : std::sqrt(squares[0] / squares[1])};
}

bool Attraction::tighten(double measured) {
    const Choice before = choice_;
    const bool tightened = choice_.tighten(measured);
    if (choice_.precision != before.precision || choice_.order == 0) {
        multipole_.reset();
    }
    return tightened;
}

ForceError Attraction::settle(const Tiled<Mass>& bodies, const Tiled<Pull>& pulls, bool depth,
                              const std::function<void()>& on_nan) {
    // The sample's percentile may be under that of all bodies by so much.
    constexpr double margin = 1.3;
    for (;;) {
        apply(bodies, pulls, depth);
        const ForceError error = measure(bodies, pulls);
        if (std::isnan(error.p99) && on_nan) {
            on_nan();
        }
        if (margin * error.p99 <= choice_.tolerance || !tighten(margin * error.p99)) {
            return error;
        }
    }
}

void require_met(const ForceError& error, const Choice& choice) {
    if (std::isnan(error.p99)) {
        throw NumericalError(
            fmt::format("the forces overflow in {} precision", choice.settings().at("precision")));
    }
    if (error.p99 > choice.tolerance && !choice.exact()) {
        const tuning::Settings settings = choice.settings();
        throw NumericalError(fmt::format("the forces err by {:.1e}, over the tolerance of {:g}, "
                                         "with the method {} in {} precision",
                                         error.p99, choice.tolerance, settings.at("method"),
                                         settings.at("precision")));
    }
}

} // namespace telar::nbody
