#include "../case.hpp"
#include "../noise.hpp"
#include "all_records.hpp"
#include "models.hpp"

#include <telar/runtime/reduce.hpp>
#include <telar/runtime/split.hpp>
#include <telar/tasks/blocks/replicated.hpp>
#include <telar/tasks/climate/map.hpp>
#include <telar/tasks/climate/search.hpp>

#include <fmt/core.h>

#include <numeric>

namespace telar::bench {
namespace {

using namespace climate;

/// About that of a step's values.
constexpr double range = 28;

struct Maps {
    std::size_t stations, steps;
    double side; ///< In cells.
    double exponent = 2;
    MapOptions options{};
    double gaps = 0;
    bool geographic = false;
};

/// The maps reach the host's memory, and are not kept.
auto maps(const Maps& job) {
    return [=](Runtime& runtime, const Settings& settings) -> Record {
        Network network = random_network(job.stations, job.steps, job.gaps, 8);
        network.geographic = job.geographic;
        const double side = std::ceil(job.side * std::sqrt(settings.size));
        const Frame frame{{static_cast<std::size_t>(side), 0, 8 / side},
                          {static_cast<std::size_t>(side), 8, -8 / side}};
        std::vector<Period> periods;
        while (periods.size() < job.steps) {
            periods.push_back({{periods.size()}, job.exponent});
        }
        std::map<std::array<std::size_t, 2>, double> sample;
        const auto sink = [&](std::size_t layer, Range rows, Cells cells) {
            for (std::size_t row = rows.begin; row < rows.end && layer % 73 == 0; row += 16) {
                const std::size_t cell =
                    row * frame.x.cells + static_cast<std::size_t>(uniform(row) * side);
                sample[{layer, cell}] = cells[cell - rows.begin * frame.x.cells];
            }
        };
        MapSummary summary;
        const Timing timing = measure(runtime, settings, [&] {
            summary = map(runtime, network, periods, frame, nullptr, job.options, sink, 0);
        });
        double error = 0;
        for (const auto& [place, value] : sample) {
            const double exact = plain_estimate(network, job.options.weighting, place[0],
                                                job.exponent, frame.x[place[1] % frame.x.cells],
                                                frame.y[place[1] / frame.x.cells]);
            error = std::max(std::abs(value - exact) / range, error);
        }
        return {timing,  static_cast<double>(frame.cells() * job.stations * job.steps),
                "pairs", error,
                {},      summary.choices["method"] + ", " + summary.choices["precision"]};
    };
}

/// Of one exponent's mean absolute error.
double search_error(const Network& network, double exponent, double found) {
    double sum = 0;
    double count = 0;
    for (std::size_t at = 0; at < network.values.size(); ++at) {
        const std::size_t station = at % network.stations();
        if (!std::isnan(network.values[at])) {
            sum += std::abs(plain_estimate(network, {}, at / network.stations(), exponent,
                                           network.x[station], network.y[station], 0, true) -
                            network.values[at]);
            ++count;
        }
    }
    return std::abs(found - sum / count) / range;
}

double terms_of(const Network& network) {
    return static_cast<double>(Scan().count * network.stations() * network.values.size());
}

auto exponents(std::size_t stations, std::size_t steps, double gaps) {
    return [=](Runtime& runtime, const Settings& settings) -> Record {
        const Network network =
            random_network(3 + static_cast<std::size_t>(static_cast<double>(stations - 3) *
                                                        std::sqrt(settings.size)),
                           steps, gaps);
        Steps all(steps);
        std::iota(all.begin(), all.end(), 0);
        Curve curve;
        const Timing timing =
            measure(runtime, settings, [&] { curve = search(runtime, network, {&all, 1})[0]; });
        return {timing,  terms_of(network),
                "terms", search_error(network, 25, curve.errors.back().mae()),
                {},      fmt::format("best exponent {}", Scan()[curve.best])};
    };
}

Record all_records(Runtime& runtime, const Settings& settings) {
    const Network network =
        random_network(18, static_cast<std::size_t>(std::ceil(365 * settings.size)), 0.0);
    std::vector<Observation> records;
    records.reserve(network.values.size());
    for (const double value : network.values) {
        records.push_back({network.x[records.size() % 18], network.y[records.size() % 18], value,
                           records.size() / 18});
    }
    double last = 0;
    const Timing timing = measure(runtime, settings, [&] {
        const Tile<double> errors(runtime, records.size(), Scan().count);
        runtime.submit<Zero>(errors);
        submit_split<AllRecords>(runtime, {.rows = records.size(), .band = 16}, errors,
                                 Replicated<Observation>(runtime, records).beside(errors),
                                 Scan().step);
        const auto host = errors.read();
        last = 0;
        for (std::size_t row = 0; row < host.rows; ++row) {
            last += host(row, host.columns - 1) / static_cast<double>(host.rows);
        }
    });
    return {timing, terms_of(network), "terms", search_error(network, 25, last)};
}

} // namespace

std::vector<Case> climate_cases() {
    const MapOptions single{.tolerance = 1e-5};
    const MapOptions direct{.tolerance = 1e-5, .knobs = {{"method", "direct"}}};
    return {
        {"climate/map-2", "467 stations on 2000² cells, at exponent 2", maps({467, 1, 2000})},
        {"climate/map-2-single", "the same in single precision", maps({467, 1, 2000, 2, single})},
        {"climate/map-3.3", "at exponent 3.3", maps({467, 1, 2000, 3.3})},
        {"climate/map-sphere", "the same along great circles",
         maps({467, 1, 2000, 3.3, {}, 0, true})},
        {"climate/direct-2-single", "every station at every cell", maps({467, 1, 2000, 2, direct})},
        {"climate/direct-3.3", "the same at exponent 3.3, on 1000² cells",
         maps({467, 1, 1000, 3.3, {.knobs = direct.knobs}})},
        {"climate/closest-12", "the 12 nearest, on 1000² cells",
         maps({467, 1, 1000, 2, {{.nearest = 12}}})},
        {"climate/days-2-single", "365 days on 1000² cells", maps({467, 365, 1000, 2, single})},
        {"climate/days-3.3-gaps",
         "the same at exponent 3.3, in double precision, with a tenth missing",
         maps({467, 365, 1000, 3.3, {}, 0.1})},
        {"climate/search-467", "251 exponents for 467 stations", exponents(467, 1, 0)},
        {"climate/search-gaps", "for 299 stations and 120 steps, with gaps",
         exponents(299, 120, 0.15)},
        {"thesis/climate-pairs", "16,384 stations at each of 4096² cells, in single precision",
         maps({16'384, 1, 4096, 2, direct})},
        {"thesis/climate-search-4000", "251 exponents for 4000 stations and 8 steps",
         exponents(4000, 8, 0.15)},
        {"thesis/climate-search-18", "251 exponents for 18 stations and 365 days",
         exponents(18, 365, 0)},
        {"thesis/climate-records", "the same by scanning all records for each", all_records}};
}

} // namespace telar::bench
