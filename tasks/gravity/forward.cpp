#include <telar/tasks/blocks/agreement.hpp>
#include <telar/tasks/gravity/forward.hpp>
#include <telar/tasks/gravity/octants.hpp>
#include <telar/tasks/gravity/sample.hpp>
#include <telar/tuning/rates.hpp>

#include <fmt/ranges.h>

#include <cmath>

namespace telar::gravity {
namespace {

/// Large enough to fill a GPU, and small enough to stream between ranks.
constexpr std::size_t most_tile_stations = 1 << 18;
constexpr std::size_t most_tile_prisms = 1 << 18;

using Indices = std::vector<std::size_t>;

Tiled<Point> tile_stations(Runtime& runtime, std::span<const Point> stations) {
    return Tiled<Point>::borrow(runtime, stations,
                                even_tile_rows(runtime, stations.size(), most_tile_stations));
}

/// From the kernel's sums, which are in the stations' `order`, to the caller's table.
std::vector<double> present(const std::vector<double>& sums, const Indices& order, FieldSet set,
                            const ForwardOptions& options) {
    const std::size_t width = options.fields.size();
    std::vector<double> values(order.size() * width);
    std::vector<std::pair<int, double>> columns;
    columns.reserve(width);
    for (const Field field : options.fields) {
        columns.emplace_back(set.slot(field), info(field).scale * options.gravitational_constant);
    }
    for (std::size_t row = 0; row < order.size(); ++row) {
        double* target = &values[order[row] * width];
        for (const auto& [slot, scale] : columns) {
            *target++ = sums[row * set.width() + slot] * scale + 0.0; // the sum turns −0 into 0
        }
    }
    return values;
}

/// Counts the buried and the singular among `stations`, and corrects T for those on a surface.
void settle_boundaries(const std::vector<Surrounded>& stations, const ForwardOptions& options,
                       ForwardResult& result) {
    const std::size_t width = options.fields.size();
    for (const auto& [station, around] : stations) {
        const std::span values(&result.values[station * width], width);
        for (std::size_t column = 0; column < width; ++column) {
            const Field field = options.fields[column];
            if (info(field).order == 2) {
                values[column] += boundary_term(around, field, around) * info(field).scale *
                                  options.gravitational_constant;
            }
        }
        result.buried_stations += is_buried(around) ? 1 : 0;
        result.singular_stations +=
            std::ranges::any_of(values, [](double value) { return std::isnan(value); }) ? 1 : 0;
    }
}

} // namespace

ForwardResult within_tolerance(ForwardResult result, double tolerance) {
    if (result.error_estimate > tolerance) {
        const std::string message = fmt::format(
            "the prisms' fields cancel so far that rounding leaves an error of about {:.0e}, "
            "and the tolerance is {}",
            result.error_estimate, tolerance);
        throw ToleranceMissed(message, std::move(result));
    }
    return result;
}

struct ForwardPlan::Work {
    Runtime& runtime;
    Grain grain;
    Stations stations;
    Tiled<Prism> prisms;
    ForwardResult result{};
};

ForwardPlan::ForwardPlan(std::span<const Prism> prisms, std::span<const Point> stations,
                         ForwardOptions options)
    : prisms_(prisms), stations_(stations), options_(std::move(options)) {
    if (options_.fields.empty()) {
        throw InputError("no field was asked for");
    }
    check_accuracy(options_.tolerance, options_.gravitational_constant, options_.knobs);
    tuning::candidates(knobs(), options_.knobs);
    for (const auto& [knob, value] : tuning::Settings(options_.knobs)) {
        if (knob != "method" &&
            options_.knobs.try_emplace("method", "direct").first->second != "direct") {
            throw InputError(knob + " applies to the direct method alone");
        }
    }
    if (prisms.size() > prism_limit) {
        throw InputError(fmt::format("more than the limit of {} prisms", prism_limit));
    }
    Box extent;
    for (const Prism& prism : prisms) {
        const Box& box = prism.box;
        if (!is_legal(prism)) {
            throw InputError(fmt::format(
                "prism {} runs from ({}) to ({}) with density {}: its bounds must be in "
                "order and within ±{} m, and its density within ±{} kg/m³",
                &prism - prisms.data(), fmt::join(box.low, ", "), fmt::join(box.high, ", "),
                prism.density, coordinate_limit, density_limit));
        }
        unroll<3>([&](auto axis) {
            extent.low[axis] = std::min(extent.low[axis], box.low[axis]);
            extent.high[axis] = std::max(extent.high[axis], box.high[axis]);
        });
    }
    extent_ = extent;
    check_stations(stations);
    if (pairs() > 0) {
        prepare_methods();
    }
}

void ForwardPlan::prepare_methods() {
    const Request request{prisms_, stations_, kernel_fields(options_.fields), options_.tolerance,
                          extent_};
    const std::string fixed = options_.knobs.contains("method") ? options_.knobs.at("method") : "";
    if (fixed.empty() || fixed == "tree") {
        methods_["tree"] = tree_method(request);
    }
    if (fixed.empty() || fixed == "fft") {
        methods_["fft"] = fft_method(request);
        if (!fixed.empty() && !methods_["fft"]) {
            throw InputError(
                "the fft method needs prisms that are cells of one even lattice east and north, "
                "and "
                "stations on up to 64 level grids of its spacing, both as exactly as the tolerance "
                "asks; for the tensor, away from the sides of cells");
        }
    }
    const auto unfit = [](const auto& entry) { return !entry.second; };
    std::erase_if(methods_, unfit);
    const bool promising = fixed.empty() && 2 * vertex_forecast(request) < flops();
    if ((promising || fixed == "vertices") && prisms_.size() < prism_limit / 8) {
        methods_["vertices"] = vertex_method(request, !fixed.empty());
    }
    std::erase_if(methods_, unfit);
}

std::vector<tuning::Knob> ForwardPlan::knobs() const {
    tuning::Knob precision{"precision", {"double"}};
    if (options_.tolerance >= tightest_mixed_tolerance) {
        precision.values.emplace_back("mixed");
    }
    return {{"method", {"direct", "tree", "fft", "vertices"}},
            precision,
            {"split", {"stations", "prisms"}},
            {"threads", {"128", "32", "64", "256"}},
            {"blocks", {"0", "14", "224", "3584"}}};
}

double ForwardPlan::pairs() const {
    return static_cast<double>(prisms_.size()) * static_cast<double>(stations_.size());
}

DirectSum ForwardPlan::direct(const tuning::Settings& choices, double tolerance) const {
    DirectSum sum{kernel_fields(options_.fields),
                  tolerance,
                  choices.at("precision") == "mixed",
                  choices.at("split") == "stations" ? Split::targets : Split::sources,
                  {std::stoi(choices.at("threads")), std::stoi(choices.at("blocks"))},
                  0};
    // The mean over a lattice of pairs; 89 of 233 is a golden step.
    constexpr std::size_t samples = 233;
    const Forms forms(tolerance);
    for (std::size_t index = 0; index < samples && pairs() > 0; ++index) {
        const Forms::Cost cost =
            forms.cost(sum.fields, prisms_[index * prisms_.size() / samples],
                       stations_[index * 89 % samples * stations_.size() / samples]);
        sum.flops += cost.flops * (cost.far && sum.mixed ? 0.6 : 1) / samples;
    }
    return sum;
}

tuning::Settings ForwardPlan::choose(const Grain& grain) const {
    const auto prisms = static_cast<double>(prisms_.size());
    const auto stations = static_cast<double>(stations_.size());
    const auto ranks = static_cast<double>(grain.ranks);
    std::map<std::string, double> pair_flops;
    const auto seconds = [&](const tuning::Settings& choices) {
        if (const auto fast = methods_.find(choices.at("method")); fast != methods_.end()) {
            return grain.seconds(fast->second->flops, fast->second->host_flops);
        }
        if (choices.at("method") != "direct") {
            return Box::far;
        }
        double& flops = pair_flops[choices.at("precision")];
        flops = flops > 0 ? flops : direct(choices, options_.tolerance).flops;
        // Each rank that meets a prism expands it, which costs as much as some 100 pairs.
        const bool by_stations = choices.at("split") == "stations";
        const double work = flops * prisms * (stations + (by_stations ? ranks : 1) * 100);
        const double bytes = by_stations
                                 ? prisms * sizeof(Prism)
                                 : stations * (sizeof(Point) + 2 * sizeof(double) * field_count);
        return grain.seconds(work) + (ranks > 1 ? bytes / tuning::network_bytes : 0);
    };
    return tuning::choose({knobs(), seconds}, options_.knobs);
}

double ForwardPlan::flops() const {
    const tuning::Settings choices = choose({});
    const auto fast = methods_.find(choices.at("method"));
    return fast != methods_.end() ? fast->second->flops
                                  : pairs() * direct(choices, options_.tolerance).flops;
}

std::size_t ForwardPlan::memory_bytes() const {
    const std::size_t numbers =
        2 * static_cast<std::size_t>(kernel_fields(options_.fields).width()) +
        options_.fields.size() + 4;
    const auto fast = methods_.find(choose({}).at("method"));
    return stations_.size() * (sizeof(Point) + numbers * sizeof(double)) +
           static_cast<std::size_t>(fast != methods_.end() ? fast->second->bytes : 0);
}

ForwardResult ForwardPlan::run(Runtime& runtime) const {
    return within_tolerance(attempt(runtime), options_.tolerance);
}

ForwardResult ForwardPlan::attempt(Runtime& runtime) const {
    if (runtime.ranks() > 1) {
        require_agreement(runtime,
                          fmt::format("{} {} {} {} {} {}", fingerprint(prisms_),
                                      fingerprint(stations_),
                                      fingerprint(std::span(options_.fields)), options_.tolerance,
                                      options_.gravitational_constant, options_.knobs),
                          "prisms, stations or options");
    }
    const Crew crew(runtime);
    Work work{runtime, Grain(runtime), Stations(crew, stations_),
              Tiled<Prism>::borrow(runtime, prisms_,
                                   even_tile_rows(runtime, prisms_.size(), most_tile_prisms))};
    ForwardResult& result = work.result;
    result.choices = choose(work.grain);
    std::vector<double> sums;
    if (const auto fast = methods_.find(result.choices.at("method")); fast != methods_.end()) {
        sums = sum_fast(work, *fast->second);
        if (result.error_estimate > options_.tolerance / 4 && !options_.knobs.contains("method")) {
            result.choices["method"] = "direct";
            sums = sum_directly(work);
        } else {
            result.choices = {{"method", fast->first}, {"precision", "double"}};
        }
    } else {
        sums = sum_directly(work);
    }
    result.values = present(sums, work.stations.order, kernel_fields(options_.fields), options_);
    settle_boundaries(surroundings(crew, work.grain.cpus, prisms_, extent_, work.stations),
                      options_, result);
    runtime.wait(); // lets the workers sleep
    return std::move(result);
}

double ForwardPlan::sampled_error(const Work& work, const std::vector<double>& sums,
                                  double tolerance, double flops) const {
    DirectSum reference = direct(work.result.choices, std::max(tolerance, rounding_tolerance));
    reference.mixed = false;
    reference.split = Split::sources;
    const Sample sample(sums, reference.fields,
                        flops / (reference.flops * static_cast<double>(prisms_.size() + 1)));
    const std::vector<Point> points = sample.of(work.stations.points);
    return sample.error(
        direct_sum(work.runtime, tile_stations(work.runtime, points), work.prisms, reference)
            .gather(),
        options_.fields);
}

std::vector<double> ForwardPlan::sum_fast(Work& work, const Method& method) const {
    double& error = work.result.error_estimate;
    for (double tolerance = options_.tolerance;;) {
        std::vector<double> sums = method.sum(work.runtime, work.grain, work.stations, tolerance);
        error = sampled_error(work, sums, tolerance / 100, (method.flops + method.host_flops) / 24);
        if (error <= options_.tolerance / 4 || method.exact || tolerance <= rounding_tolerance) {
            return sums;
        }
        tolerance = std::max(tolerance * options_.tolerance / error / 20, rounding_tolerance);
    }
}

std::vector<double> ForwardPlan::sum_directly(Work& work) const {
    ForwardResult& result = work.result;
    const Tiled<Point> stations = tile_stations(work.runtime, work.stations.points);
    DirectSum sum = direct(result.choices, options_.tolerance);
    std::vector<double> sums = direct_sum(work.runtime, stations, work.prisms, sum).gather();
    // Each pair is within the tolerance. Where the prisms' fields cancel, their sum may not be.
    double error = sampled_error(work, sums, rounding_tolerance, Box::far);
    while (error > options_.tolerance / 2 && sum.tolerance > rounding_tolerance) {
        if (std::isinf(error) && !sum.mixed) {
            throw NumericalError("the fields overflow: a prism is too small for double precision");
        }
        const double gain = std::isinf(error) ? 1
                                              : std::max(options_.tolerance / error / 20,
                                                         rounding_tolerance / sum.tolerance);
        const bool last_resort = gain == rounding_tolerance / sum.tolerance;
        result.choices["precision"] = "double";
        sum = direct(result.choices, last_resort ? rounding_tolerance : sum.tolerance * gain);
        sums = direct_sum(work.runtime, stations, work.prisms, sum).gather();
        // The last resort has nothing finer to be held against, so the last error is scaled down.
        error =
            last_resort ? error * gain : sampled_error(work, sums, rounding_tolerance, Box::far);
    }
    result.error_estimate = error;
    return sums;
}

} // namespace telar::gravity
