#include "../case.hpp"
#include "models.hpp"

#include <telar/tasks/river/channel.hpp>
#include <telar/tasks/river/flow.hpp>

#include <fmt/core.h>
#include <sys/resource.h>

namespace telar::bench {
namespace {

using namespace river;

struct Country {
    Country(Runtime& runtime, const Settings& settings, double side, double quantum)
        : frame(river_frame(static_cast<std::size_t>(3 + (side - 3) * std::sqrt(settings.size)),
                            static_cast<std::size_t>(3 + (side - 3) * std::sqrt(settings.size)))),
          raw(hills(Crew(runtime), frame, quantum)), source(frame, {raw.data(), false}),
          grid(runtime, frame, planar(frame)) {}

    void condition() {
        heights = read_heights(grid, source);
        summary = fill(grid, heights);
        codes = directions(grid, heights);
    }
    double cells() const { return static_cast<double>(frame.cells()); }

    Frame frame;
    Buffer<float> raw;
    GridInMemory source;
    Mosaic grid;
    Heights heights;
    Directions codes;
    FillSummary summary;
};

std::string placement(const tuning::Settings& settings) {
    std::string text;
    for (const auto& [knob, value] : settings) {
        text += fmt::format("{}{} {}", text.empty() ? "" : ", ", knob, value);
    }
    return text;
}

enum class Part { directions, accumulation, both };

/// The error is the share of the cells that are filled wrongly, or reach no outlet.
auto drain(double side, double quantum, Part part) {
    return [=](Runtime& runtime, const Settings& settings) -> Record {
        Country land(runtime, settings, side, quantum);
        double drained = 0;
        const auto gather = [&] { drained = accumulate(land.grid, land.codes).at_outlets; };
        if (part == Part::accumulation) {
            land.condition();
        }
        const Timing timing = measure(runtime, settings, [&] {
            if (part != Part::accumulation) {
                land.codes.clear();
                land.heights = {};
                land.condition();
            }
            if (part != Part::directions) {
                gather();
            }
        });
        rusage usage{};
        getrusage(RUSAGE_SELF, &usage);
        const double bytes =
            1024 * static_cast<double>(usage.ru_maxrss) / land.cells() - sizeof(float);
        gather();
        const Buffer<float> filled = land.grid.gather(std::get<Plane<float>>(land.heights));
        return {timing,
                land.cells(),
                "cells",
                fill_error(Crew(runtime), land.frame, land.raw.data(), filled.data()) +
                    std::abs(drained / land.cells() - 1),
                {},
                fmt::format(
                    "{}; {:.0f} % raised{}", placement(land.grid.settings),
                    100 * static_cast<double>(land.summary.raised) / land.cells(),
                    part == Part::both
                        ? fmt::format("; {:.1f} bytes a cell at the peak, beside the DEM", bytes)
                        : "")};
    };
}

/// The angles reach the host's memory, and are not kept.
Record slopes(Runtime& runtime, const Settings& settings) {
    const Country land(runtime, settings, 8000, 0);
    const std::size_t columns = land.frame.x.cells;
    std::vector<double> second_row(columns);
    const Timing timing = measure(runtime, settings, [&] {
        slope(land.grid, read_heights(land.grid, land.source),
              [&](std::size_t, Range rows, Cells cells) {
                  for (std::size_t at = 0; at < columns && rows.begin <= 1 && rows.end > 1; ++at) {
                      second_row[at] = cells[(1 - rows.begin) * columns + at];
                  }
              });
    });
    double error = 0;
    for (std::size_t at = 1; at + 1 < columns && runtime.rank() == 0; ++at) {
        double steepest = 0;
        for (int direction = 0; direction < 8; ++direction) {
            const double drop = double{land.raw[columns + at]} -
                                land.raw[land.grid.below(columns + at, 1 << direction)];
            steepest =
                std::max(steepest, std::atan(drop / (direction % 2 == 0 ? 10 : std::sqrt(200))));
        }
        error = std::max(error, std::abs(second_row[at] / 90 - steepest * 2 / std::numbers::pi));
    }
    return {timing, land.cells(), "cells", error, {}, placement(land.grid.settings)};
}

constexpr double time_step = 30;
constexpr double rain_in_a_step = 20e-3 / 3600 * time_step;

/// Of the outflow of the first steps, against its greatest.
double routing_error(const Country& land, const Land& soil, const Hydrographs& found,
                     std::size_t steps) {
    PlainRouting plain(land.grid, land.codes, land.heights, soil, time_step);
    const double retention = 25.4 / soil.curve_number.constant - 0.254;
    const auto run_off = [&](std::size_t step) {
        const double excess = rain_in_a_step * static_cast<double>(step) - 0.2 * retention;
        return excess > 0 ? excess * excess / (excess + retention) : 0;
    };
    double error = 0;
    double peak = 0;
    for (std::size_t step = 0; step < steps; ++step) {
        const double depth = run_off(step + 1) - run_off(step);
        const double outflow = plain.advance([&](Cell) { return depth; });
        error = std::max(error, std::abs(outflow - found.discharges[step]));
        peak = std::max(peak, outflow);
    }
    return error / peak;
}

/// It rains for the first third. The set-up is timed too.
auto route(double side, std::size_t steps, bool gridded) {
    return [=](Runtime& runtime, const Settings& settings) -> Record {
        Country land(runtime, settings, side, 0);
        land.condition();
        const std::size_t wet = steps / 3;
        Rain rain{{time_step * static_cast<double>(wet)},
                  {rain_in_a_step * static_cast<double>(wet)}};
        Land soil;
        if (gridded) {
            soil.curve_number = {99};
            rain = {{}, {}, [](std::size_t, std::span<double> cells) {
                        std::ranges::fill(cells, 20 * rain_in_a_step);
                    }};
            for (std::size_t end = 20; end <= wet; end += 20) {
                rain.ends.push_back(time_step * static_cast<double>(end));
            }
        }
        Hydrographs found;
        Balance balance;
        std::string remark;
        const Timing timing = measure(runtime, settings, [&] {
            Routing routing(land.grid, land.codes, land.heights, soil, rain, {.step = time_step});
            routing.advance(steps);
            found = routing.hydrographs();
            balance = routing.balance();
            remark = placement(routing.summary().settings);
        });
        const auto checked = static_cast<std::size_t>(std::clamp(2e7 / land.cells(), 2.0, 100.0));
        return {timing,
                land.cells() * static_cast<double>(steps),
                "cell-steps",
                std::max(routing_error(land, soil, found, checked), std::abs(balance.relative())),
                {},
                remark};
    };
}

Record route_plainly(Runtime& runtime, const Settings& settings) {
    constexpr std::size_t steps = 60;
    Country land(runtime, settings, 400, 0);
    land.condition();
    double outflow = 0;
    const Timing timing = measure(runtime, settings, [&] {
        PlainRouting plain(land.grid, land.codes, land.heights, {}, time_step);
        for (std::size_t step = 0; step < steps; ++step) {
            outflow = plain.advance([](Cell) { return rain_in_a_step; });
        }
    });
    Routing routing(land.grid, land.codes, land.heights, {},
                    {{steps * time_step}, {steps * rain_in_a_step}}, {.step = time_step});
    routing.advance(steps);
    return {timing, land.cells() * steps, "cell-steps",
            std::abs(outflow / routing.hydrographs().discharges.back() - 1)};
}

/// The error is that of the balance.
Record flood_wave(Runtime& runtime, const Settings& settings) {
    const auto count = static_cast<std::size_t>(2 + 999 * settings.size);
    std::vector<Section> sections;
    sections.reserve(count);
    for (std::size_t at = 0; at < count; ++at) {
        sections.push_back({std::to_string(at),
                            trapezoid(-0.02 * static_cast<double>(at), 100, 2, 0.03),
                            at + 1 < count ? std::optional(at + 1) : std::nullopt, 100});
    }
    sections[0].inflow = {{0, 2e4, 6e4}, {100, 1000, 100}};
    ChannelRun run;
    const Timing timing = measure(runtime, settings, [&] {
        run = flow_down(runtime, sections, {}, {.steps = 1440, .spacing = 100});
    });
    return {timing, static_cast<double>(run.readings.size()), "section-steps",
            run.failure.empty() ? std::abs(run.balance.relative()) : 1};
}

} // namespace

std::vector<Case> river_cases() {
    return {
        {"river/condition", "fill and directions of 4000² cells", drain(4000, 0, Part::directions)},
        {"river/condition-flats", "the same in whole metres", drain(4000, 1, Part::directions)},
        {"river/accumulate", "their accumulation", drain(4000, 0, Part::accumulation)},
        {"river/route", "1000² cells through 600 steps", route(1000, 600, false)},
        {"river/route-grids", "the same with rain on grids, and curve numbers",
         route(1000, 600, true)},
        {"river/route-plain", "Newton's loop with powers, on one core", route_plainly},
        {"river/channel", "a day's flood through 1001 sections", flood_wave},
        {"thesis/river-slope", "the steepest angle of 8000² cells", slopes},
        {"thesis/river-drain", "fill, directions and accumulation of 20,000² cells",
         drain(20'000, 0, Part::both)},
        {"thesis/river-route", "3000² cells through 3000 steps", route(3000, 3000, false)}};
}

} // namespace telar::bench
