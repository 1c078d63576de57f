#include "../case.hpp"
#include "models.hpp"
#include "textbook.hpp"

#include <telar/codelets/blocks/all_pairs_cpu.hpp>

#include <fmt/core.h>

#include <map>

namespace telar::bench {
namespace {

using gravity::Field;
using Maker = Model (*)(double size);

Model make_random(double size) {
    return random_prisms(static_cast<std::size_t>(50'000 * size), 10'000);
}

Model make_crowded(double size) {
    return crowded_prisms(static_cast<std::size_t>(10'000 * size), 10'000);
}

Model make_spheres(double) {
    return seven_spheres();
}

/// The worst error, over each field's peak, at as many stations as half a million pairs allow.
double error(const Model& model, const std::vector<Field>& fields,
             const std::vector<double>& values) {
    // The cases of one model follow each other, and its reference is slow.
    static std::map<std::pair<double, std::size_t>, std::array<double, gravity::field_count>> known;
    std::vector<double> peak(fields.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
        peak[index % fields.size()] =
            std::max(peak[index % fields.size()], std::abs(values[index]));
    }
    const std::size_t samples = std::clamp<std::size_t>(500'000 / model.prisms.size(), 3, 64);
    double worst = 0;
    for (std::size_t sample = 0; sample < samples; ++sample) {
        const std::size_t row =
            ((2 * sample + 1) * model.stations.size() / (2 * samples) + 31) % model.stations.size();
        const auto [entry, is_new] = known.try_emplace({model.prisms.back().box.low[0], row});
        if (is_new) {
            entry->second = reference_fields(model.prisms, model.stations[row]);
        }
        for (std::size_t column = 0; column < fields.size(); ++column) {
            const double difference = values[row * fields.size() + column] -
                                      entry->second.at(static_cast<std::size_t>(fields[column]));
            worst = std::isnan(difference) ? INFINITY
                                           : std::max(worst, std::abs(difference) / peak[column]);
        }
    }
    return worst;
}

auto forward(Maker make, gravity::ForwardOptions options) {
    options.knobs["method"] = "direct";
    return [=](Runtime& runtime, const Settings& settings) -> Record {
        const Model model = make(settings.size);
        gravity::ForwardResult result;
        const Timing timing = measure(runtime, settings, [&] {
            result = gravity::ForwardPlan(model.prisms, model.stations, options).run(runtime);
        });
        const double flops = gravity::ForwardPlan(model.prisms, model.stations, options).flops();
        return {timing,
                model.pairs(),
                "pairs",
                error(model, options.fields, result.values),
                flops / timing.median / settings.peak_flops,
                result.choices.at("precision")};
    };
}

Record textbook(Runtime& runtime, const Settings& settings) {
    const Model model = make_crowded(settings.size);
    const std::vector<Field> fields = gravity::parse_fields({"vector", "tensor"});
    std::vector<double> values;
    const Timing timing = measure(runtime, settings, [&] {
        const Tiled<Point> stations(runtime, model.stations.size(),
                                    divide_up(model.stations.size(), runtime.ranks()));
        const Tiled<gravity::Prism> prisms(runtime, model.prisms.size(), model.prisms.size());
        stations.generate([&](std::size_t row) { return model.stations[row]; });
        prisms.generate([&](std::size_t row) { return model.prisms[row]; });
        values = all_pairs_sum(runtime, stations, prisms, TextbookPair{}).gather();
    });
    for (std::size_t index = 0; index < values.size(); ++index) {
        values[index] *=
            gravity::newton_constant * gravity::info(fields[index % fields.size()]).scale;
    }
    return {timing, model.pairs(), "pairs", error(model, fields, values)};
}

} // namespace

std::vector<Case> gravity_cases() {
    const std::vector<Field> nine = gravity::parse_fields({"vector", "tensor"});
    std::vector<Case> cases{
        {"gravity/random-g_z", "50,000 random prisms at 10,000 stations, to 1e-9",
         forward(make_random, {})},
        {"gravity/random-nine", "The same, vector and tensor", forward(make_random, {nine})},
        {"gravity/random-mixed", "The same to 1e-6, in mixed precision",
         forward(make_random, {nine, 1e-6})},
        {"gravity/near-nine", "10,000 × 10,000 pairs, all within ten side lengths",
         forward(make_crowded, {nine})},
        {"gravity/near-textbook", "The same by the eight-corner formula", textbook},
        {"gravity/spheres-nine", "The seven spheres: 251,946 × 15,000, to 1e-9",
         forward(make_spheres, {nine})},
        {"gravity/spheres-mixed", "The same to 1e-6, in mixed precision",
         forward(make_spheres, {nine, 1e-6})}};

    gravity::ForwardOptions options{nine, 1e-6};
    for (const tuning::Settings& knobs : tuning::candidates(
             gravity::ForwardPlan({}, {}, options).knobs(), {{"method", "direct"}})) {
        options.knobs = knobs;
        cases.push_back({fmt::format("sweep/{}/{}/{}x{}", knobs.at("precision"), knobs.at("split"),
                                     knobs.at("blocks") == "0" ? "auto" : knobs.at("blocks"),
                                     knobs.at("threads")),
                         "The seven spheres to 1e-6: precision, split, CUDA blocks × threads",
                         forward(make_spheres, options)});
    }
    return cases;
}

} // namespace telar::bench
