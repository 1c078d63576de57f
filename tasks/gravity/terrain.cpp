#include <telar/tasks/blocks/agreement.hpp>
#include <telar/tasks/gravity/pyramid.hpp>
#include <telar/tasks/gravity/sample.hpp>

#include <fmt/ranges.h>

namespace telar::gravity {
namespace {

constexpr double milligal = 1e5;
constexpr std::size_t width = vertical_gravity.width();

/// The DEMs of one run.
struct Land {
    Runtime& runtime;
    const Grain& grain;
    std::vector<terrain::Surface> surfaces{};

    /// Rows of `Sums`, by `submit(surface, sums, stations)`.
    template <class Submit>
    std::vector<double> sum(std::span<const Point> stations, double flops, Submit submit) const {
        const std::size_t rows =
            grain.tile_rows(stations.size(), flops, 40.0 * static_cast<double>(stations.size()));
        const auto points = Tiled<Point>::borrow(runtime, stations, rows);
        std::vector<double> all(stations.size() * width);
        for (const terrain::Surface& surface : surfaces) {
            const Tiled<double> sums(runtime, stations.size(), rows, width);
            submit(surface, sums, points);
            std::ranges::transform(all, sums.gather(), all.begin(), std::plus{});
        }
        return all;
    }

    std::vector<double> directly(std::span<const Point> stations, double flops,
                                 double tolerance) const {
        return sum(stations, flops, [&](const auto& surface, const auto&... tiles) {
            surface.sum_directly(tiles..., tolerance);
        });
    }
};

} // namespace

TerrainPlan::TerrainPlan(std::span<const Dem> dems, std::span<const Point> stations,
                         TerrainOptions options)
    : dems_(dems), stations_(stations), options_(std::move(options)) {
    check_accuracy(options_.tolerance, options_.gravitational_constant, options_.knobs);
    tuning::candidates(knobs(), options_.knobs);
    const Box level{{0, 0, options_.reference}, {0, 0, options_.reference}};
    if (!is_legal({level, options_.density}) || !is_legal({level, options_.water_density})) {
        throw InputError(
            fmt::format("the reference level must be within ±{} m, and densities within ±{} kg/m³",
                        coordinate_limit, density_limit));
    }
    if (std::isnan(options_.radius) || options_.radius <= 0) {
        throw InputError(fmt::format("the radius must be positive, not {}", options_.radius));
    }
    std::ranges::for_each(dems, check);
    check_stations(stations);
}

std::vector<tuning::Knob> TerrainPlan::knobs() const {
    tuning::Knob precision{"precision", {"double"}};
    if (options_.tolerance >= tightest_mixed_tolerance) {
        precision.values.insert(precision.values.begin(), "mixed");
    }
    return {{"method", {"terrain", "direct"}}, precision};
}

double TerrainPlan::flops(bool direct) const {
    const auto stations = static_cast<double>(stations_.size());
    double sum = 0;
    for (const Dem& dem : dems_) {
        // The quadtree and the sample cost as much as some ten stations.
        sum += terrain::SumColumns::flops * static_cast<double>(dem.heights.size()) *
                   (direct ? stations : 10) +
               (direct ? 0 : stations * terrain::station_flops(dem, options_, options_.tolerance));
    }
    return sum;
}

tuning::Settings TerrainPlan::choose() const {
    const auto cost = [&](const tuning::Settings& choices) {
        return flops(choices.at("method") == "direct");
    };
    tuning::Settings choices = tuning::choose({knobs(), cost}, options_.knobs);
    if (choices.at("method") == "direct") {
        choices["precision"] = "double";
    }
    return choices;
}

double TerrainPlan::flops() const {
    return flops(choose().at("method") == "direct");
}

std::size_t TerrainPlan::memory_bytes() const {
    double bytes = 100 * static_cast<double>(stations_.size());
    for (const Dem& dem : dems_) {
        bytes += terrain::pyramid_bytes(dem, options_.tolerance,
                                        choose().at("precision") == "mixed" ? 4 : 8);
    }
    return static_cast<std::size_t>(bytes);
}

ForwardResult TerrainPlan::run(Runtime& runtime) const {
    if (runtime.ranks() > 1) {
        std::string summary =
            fmt::format("{} {} {}", fingerprint(stations_), options_.knobs,
                        std::tuple(options_.density, options_.water_density, options_.reference,
                                   options_.radius, options_.curvature, options_.tolerance,
                                   options_.gravitational_constant));
        for (const Dem& dem : dems_) {
            for (const auto* array : {&dem.x_edges, &dem.y_edges, &dem.heights, &dem.densities}) {
                summary += fmt::format(" {}", fingerprint(std::span(*array)));
            }
        }
        require_agreement(runtime, summary, "DEMs, stations or options");
    }
    const Grain grain(runtime);
    const Stations stations(Crew(runtime), stations_);
    Land land{runtime, grain};
    land.surfaces.reserve(dems_.size());
    for (const Dem& dem : dems_) {
        land.surfaces.emplace_back(runtime, grain, dem, options_);
    }
    ForwardResult result;
    result.choices = choose();
    const double cost = flops();
    const double each = flops(true) / static_cast<double>(stations_.size() + 1);
    std::vector<double> sums;
    for (double tolerance = options_.tolerance;;) {
        if (result.choices.at("method") == "direct") {
            sums = land.directly(stations.points, cost, tolerance);
        } else {
            sums = land.sum(stations.points, cost,
                            [&](const terrain::Surface& surface, const auto&... tiles) {
                                result.choices.at("precision") == "mixed"
                                    ? surface.sum_by_pyramid<float>(tiles..., tolerance)
                                    : surface.sum_by_pyramid<double>(tiles..., tolerance);
                            });
        }
        const Sample sample(sums, vertical_gravity, cost / 8 / (each + 1));
        // One tile to a rank, whose cores share it.
        result.error_estimate = sample.error(
            land.directly(sample.of(stations.points), 0, tolerance / 1000), {Field::g_z});
        const bool finest = tolerance <= rounding_tolerance;
        const bool may_switch =
            result.choices.at("method") != "direct" && !options_.knobs.contains("method");
        if (result.error_estimate <= options_.tolerance / 4 || (finest && !may_switch)) {
            break;
        }
        tolerance = std::max(tolerance * options_.tolerance / result.error_estimate / 20,
                             rounding_tolerance);
        result.choices["method"] = finest ? "direct" : result.choices.at("method");
        result.choices["precision"] = "double";
    }
    result.values.resize(stations_.size());
    for (std::size_t row = 0; row < stations_.size(); ++row) {
        result.values[stations.order[row]] =
            sums[row * width] * milligal * options_.gravitational_constant + 0.0;
        const auto [x, y, z] = stations.points[row];
        result.buried_stations +=
            (height_at(dems_, x, y) - z) * (z - options_.reference) > 0 ? 1 : 0;
    }
    runtime.wait(); // lets the workers sleep
    return within_tolerance(std::move(result), options_.tolerance);
}

double slab_effect(double height, const TerrainOptions& options) {
    const double density =
        options.density - (height < options.reference ? options.water_density : 0);
    return 2 * std::numbers::pi * options.gravitational_constant * milligal * density *
           std::abs(height - options.reference);
}

double simple_bouguer(double free_air, double height, const TerrainOptions& options) {
    const double depth = std::max(0.0, options.reference - height);
    return free_air - slab_effect(height, options) +
           2 * slab_effect(options.reference + depth, options);
}

double normal_gravity(double latitude, double height) {
    // Somigliana's formula, continued upwards to second order.
    constexpr double equator = 978032.53359;
    constexpr double k = 1.931852652458e-3;
    constexpr double semiaxis = 6378137;
    constexpr double flattening = 1 / 298.257223563;
    constexpr double spin = 3.44978650684e-3;
    const double sine2 = std::pow(std::sin(latitude * std::numbers::pi / 180), 2);
    const double surface =
        equator * (1 + k * sine2) / std::sqrt(1 - flattening * (2 - flattening) * sine2);
    const double up = height / semiaxis;
    return surface * (1 - 2 * (1 + flattening + spin - 2 * flattening * sine2) * up + 3 * up * up);
}

} // namespace telar::gravity
