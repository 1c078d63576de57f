#include <telar/codelets/gravity/octants.hpp>
#include <telar/geometry/morton.hpp>
#include <telar/tasks/gravity/forward.hpp>
#include <telar/tasks/gravity/sample.hpp>

#include <fmt/ranges.h>

#include <cmath>

namespace telar::gravity {
namespace {

constexpr double tightest_tolerance = 1e-12;
constexpr double tightest_mixed_tolerance = 1e-6;
/// The forms give no more than this. It is the check's reference, and its last resort.
constexpr double rounding_tolerance = 1e-13;

/// Large enough to fill a GPU, and small enough to stream between ranks.
constexpr std::size_t most_tile_stations = 1 << 18;
constexpr std::size_t most_tile_prisms = 1 << 18;

using Indices = std::vector<std::size_t>;

bool within(const Point& point, double limit) {
    return std::abs(point[0]) <= limit && std::abs(point[1]) <= limit &&
           std::abs(point[2]) <= limit;
}

template <class T>
std::size_t fingerprint(std::span<const T> array) {
    return std::hash<std::string_view>{}(
        {reinterpret_cast<const char*>(array.data()), array.size_bytes()});
}

void check_options(const ForwardOptions& options) {
    if (options.fields.empty()) {
        throw InputError("no field was asked for");
    }
    if (std::isnan(options.tolerance) || options.tolerance < tightest_tolerance ||
        options.tolerance > 0.1) {
        throw InputError(fmt::format("the tolerance must lie between {} and 0.1, not {}",
                                     tightest_tolerance, options.tolerance));
    }
    const double newton = options.gravitational_constant;
    if (std::isnan(newton) || newton < 1e-100 || newton > 1e100) {
        throw InputError(fmt::format("G must lie between 1e-100 and 1e100, not {}", newton));
    }
    const auto precision = options.knobs.find("precision");
    if (precision != options.knobs.end() && precision->second == "single") {
        throw InputError("single precision loses the near field of a prism; use mixed or double");
    }
    if (precision != options.knobs.end() && precision->second == "mixed" &&
        options.tolerance < tightest_mixed_tolerance) {
        throw InputError(fmt::format(
            "mixed precision cannot meet a tolerance of {}: ask for {} or more, or use double",
            options.tolerance, tightest_mixed_tolerance));
    }
}

Tiled<Point> tile_stations(Runtime& runtime, std::span<const Point> stations,
                           const Indices& chosen) {
    Tiled<Point> tiles(runtime, chosen.size(),
                       even_tile_rows(runtime, chosen.size(), most_tile_stations));
    tiles.generate([&](std::size_t row) { return stations[chosen[row]]; });
    return tiles;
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
void settle_boundaries(const std::vector<double>& octants, const Indices& stations,
                       const ForwardOptions& options, ForwardResult& result) {
    const std::size_t width = options.fields.size();
    for (std::size_t row = 0; row < stations.size(); ++row) {
        const Octants around(&octants[row * 8], 8);
        const std::span values(&result.values[stations[row] * width], width);
        for (std::size_t column = 0; column < width; ++column) {
            const Field field = options.fields[column];
            if (info(field).order == 2) {
                values[column] += boundary_term(around, field) * info(field).scale *
                                  options.gravitational_constant;
            }
        }
        result.buried_stations += is_buried(around) ? 1 : 0;
        result.singular_stations +=
            std::ranges::any_of(values, [](double value) { return std::isnan(value); }) ? 1 : 0;
    }
}

} // namespace

ForwardPlan::ForwardPlan(std::span<const Prism> prisms, std::span<const Point> stations,
                         ForwardOptions options)
    : prisms_(prisms), stations_(stations), options_(std::move(options)) {
    check_options(options_);
    tuning::candidates(knobs(), options_.knobs);
    Box extent;
    for (const Prism& prism : prisms) {
        const Box& box = prism.box;
        if (!within(box.low, coordinate_limit) || !within(box.high, coordinate_limit) ||
            !within({prism.density, 0, 0}, density_limit) || box.side(0) < 0 || box.side(1) < 0 ||
            box.side(2) < 0) {
            throw InputError(fmt::format(
                "prism {} runs from ({}) to ({}) with density {}: its bounds must be in "
                "order and within ±{} m, and its density within ±{} kg/m³",
                &prism - prisms.data(), fmt::join(box.low, ", "), fmt::join(box.high, ", "),
                prism.density, coordinate_limit, density_limit));
        }
        extent.include(box.low);
        extent.include(box.high);
    }
    extent_ = extent;
    for (const Point& station : stations) {
        if (!within(station, coordinate_limit)) {
            throw InputError(fmt::format("station {} is at ({}): it must be within ±{} m",
                                         &station - stations.data(), fmt::join(station, ", "),
                                         coordinate_limit));
        }
    }
}

std::vector<tuning::Knob> ForwardPlan::knobs() const {
    tuning::Knob precision{"precision", {"double"}};
    if (options_.tolerance >= tightest_mixed_tolerance) {
        precision.values.emplace_back("mixed");
    }
    return {precision,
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

tuning::Settings ForwardPlan::choose(int ranks) const {
    const auto prisms = static_cast<double>(prisms_.size());
    const auto stations = static_cast<double>(stations_.size());
    std::map<std::string, double> pair_flops;
    const auto seconds = [&](const tuning::Settings& choices) {
        double& flops = pair_flops[choices.at("precision")];
        flops = flops > 0 ? flops : direct(choices, options_.tolerance).flops;
        // Each rank that meets a prism expands it, which costs as much as some 100 pairs.
        const bool by_stations = choices.at("split") == "stations";
        const double work = flops * prisms * (stations + (by_stations ? ranks : 1) * 100) / ranks;
        const double bytes = by_stations
                                 ? prisms * sizeof(Prism)
                                 : stations * (sizeof(Point) + 2 * sizeof(double) * field_count);
        return tuning::core_rates().seconds(work) + (ranks > 1 ? bytes / tuning::network_bytes : 0);
    };
    return tuning::choose({knobs(), seconds}, options_.knobs);
}

double ForwardPlan::flops() const {
    return pairs() * direct(choose(1), options_.tolerance).flops;
}

std::size_t ForwardPlan::memory_bytes() const {
    const std::size_t numbers =
        2 * static_cast<std::size_t>(kernel_fields(options_.fields).width()) +
        options_.fields.size() + 1;
    return stations_.size() * (sizeof(Point) + numbers * sizeof(double));
}

ForwardResult ForwardPlan::run(Runtime& runtime) const {
    if (runtime.ranks() > 1) {
        const std::vector<std::string> jobs = runtime.gather(
            fmt::format("{} {} {} {} {} {}", fingerprint(prisms_), fingerprint(stations_),
                        fingerprint(std::span(options_.fields)), options_.tolerance,
                        options_.gravitational_constant, choose(runtime.ranks())));
        if (std::ranges::count(jobs, jobs[0]) != runtime.ranks()) {
            throw InputError("the ranks were given different prisms, stations or options");
        }
    }
    ForwardResult result = compute(runtime);
    runtime.wait(); // lets the workers sleep
    if (result.error_estimate > options_.tolerance) {
        const std::string message = fmt::format(
            "the prisms' fields cancel so far that rounding leaves an error of about {:.0e}, "
            "and the tolerance is {}",
            result.error_estimate, options_.tolerance);
        throw ToleranceMissed(message, std::move(result));
    }
    return result;
}

ForwardResult ForwardPlan::compute(Runtime& runtime) const {
    ForwardResult result;
    result.choices = choose(runtime.ranks());
    DirectSum sum = direct(result.choices, options_.tolerance);

    const Indices order = morton_order(stations_);
    const Tiled<Point> stations = tile_stations(runtime, stations_, order);
    const auto prisms = Tiled<Prism>::borrow(
        runtime, prisms_, even_tile_rows(runtime, prisms_.size(), most_tile_prisms));
    const Tiled<double> sums = direct_sum(runtime, stations, prisms, sum);

    Indices amid;
    std::ranges::copy_if(order, std::back_inserter(amid),
                         [&](std::size_t station) { return extent_.contains(stations_[station]); });
    const Tiled<double> octants = all_pairs_sum(runtime, tile_stations(runtime, stations_, amid),
                                                prisms, OctantPair{}, sum.split);

    // Each pair is within the tolerance. Where the prisms' fields cancel, their sum may not be.
    DirectSum finest = direct(result.choices, rounding_tolerance);
    finest.mixed = false;
    finest.split = Split::sources;
    const auto sampled_error = [&](const std::vector<double>& raw) {
        const Sample sample(raw, sum.fields);
        Indices sampled;
        std::ranges::transform(sample.rows(), std::back_inserter(sampled),
                               [&](std::size_t row) { return order[row]; });
        return sample.error(
            direct_sum(runtime, tile_stations(runtime, stations_, sampled), prisms, finest)
                .gather(),
            options_.fields);
    };
    std::vector<double> raw = sums.gather();
    double error = sampled_error(raw);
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
        raw = direct_sum(runtime, stations, prisms, sum).gather();
        // The last resort has nothing finer to be held against, so the last error is scaled down.
        error = last_resort ? error * gain : sampled_error(raw);
    }
    result.error_estimate = error;
    result.values = present(raw, order, sum.fields, options_);
    settle_boundaries(octants.gather(), amid, options_, result);
    return result;
}

} // namespace telar::gravity
