#include <telar/tasks/blocks/agreement.hpp>
#include <telar/tasks/gravity/cooling.hpp>
#include <telar/tasks/gravity/forward.hpp>
#include <telar/tasks/gravity/invert.hpp>

#include <fmt/ranges.h>

#include <cmath>
#include <numbers>
#include <numeric>

namespace telar::gravity {
namespace {

void require(bool condition, const std::string& message) {
    if (!condition) {
        throw InputError(message);
    }
}

void check(const InverseProblem& problem) {
    require(!problem.cells.empty(), "no cell is active");
    require(problem.cells.size() <= inverted_cell_limit,
            fmt::format("more than the limit of {} cells", inverted_cell_limit));
    require(std::ranges::all_of(
                problem.cells,
                [](const Box& cell) { return is_legal({cell, 0}) && cell.volume() > 0; }),
            fmt::format("every cell must have a volume, and lie within ±{} m", coordinate_limit));
    check_stations(problem.stations);
    const std::size_t count = problem.stations.size() * problem.components.size();
    require(problem.data.size() == count && problem.errors.size() == count,
            fmt::format("{} stations of {} components have {} data and {} errors",
                        problem.stations.size(), problem.components.size(), problem.data.size(),
                        problem.errors.size()));
    require(!std::ranges::all_of(problem.data, [](double datum) { return std::isnan(datum); }),
            "there are no data");
    for (std::size_t index = 0; index < count; ++index) {
        const double error = problem.errors[index];
        if (!std::isnan(problem.data[index]) &&
            (!std::isnormal(error) || error < 0 || std::abs(problem.data[index]) > 1e15 * error)) {
            throw InputError(fmt::format("station {} has the datum {} with the error {}: an error "
                                         "must be positive, and above the datum's rounding",
                                         index / problem.components.size(), problem.data[index],
                                         error));
        }
    }
    require(
        problem.reference.empty() ||
            (problem.reference.size() == problem.cells.size() &&
             std::ranges::all_of(problem.reference,
                                 [](double value) { return std::abs(value) <= density_limit; })),
        "the reference model needs a finite value for each active cell");
}

/// On a cell's top the tensor is that of the air, so a station there is raised by a hair. On an
/// edge it has no value.
std::vector<Point> off_the_faces(const Crew& crew, const InverseProblem& problem) {
    std::vector<Point> raised = problem.stations;
    const Stations stations(crew, problem.stations);
    for (const Box& cell : problem.cells) {
        stations.tree.search(cell, 0, [&](Range run, double) {
            for (std::size_t row = run.begin; row < run.end; ++row) {
                const Point& at = stations.points[row];
                const auto on_bound = [&](int axis) {
                    return at[axis] == cell.low[axis] || at[axis] == cell.high[axis];
                };
                const auto bounds =
                    cell.contains(at) ? std::ranges::count_if(std::array{0, 1, 2}, on_bound) : 0;
                if (bounds > 1) {
                    throw InputError(
                        fmt::format("the station at ({}) is on an edge of an active cell, where "
                                    "gradients and magnetic fields have no value; give the height "
                                    "of the sensor, or move the mesh",
                                    fmt::join(at, ", ")));
                }
                if (bounds == 1 && at[2] == cell.high[2]) {
                    raised[stations.order[row]][2] =
                        std::nextafter(at[2] + 1e-9 * cell.side(2), Box::far);
                }
            }
            return 0.0;
        });
    }
    return raised;
}

/// Minimum support, by weights that let cells that stand out grow. The scale at which a cell stands
/// out falls from the smooth model's peak to a sixth of it.
void make_compact(Descent& descent, Roughness& roughness, Cooling& cooling, double beta,
                  std::span<const double> depth, std::span<const double> reference,
                  std::string& failure) {
    std::vector<double> weights(depth.size());
    std::ranges::transform(descent.model(), reference, weights.begin(),
                           [](double a, double b) { return std::abs(a - b); });
    const double peak = std::ranges::max(weights);
    for (const double share : {1.0, 2.0, 3.0, 4.0, 6.0, 6.0, 6.0, 6.0}) {
        for (std::size_t cell = 0; cell < weights.size(); ++cell) {
            weights[cell] = depth[cell] /
                            std::hypot(1, (descent.model()[cell] - reference[cell]) * share / peak);
        }
        const double before = descent.model_norm();
        roughness.weigh(weights);
        descent.refresh();
        beta = cooling.run(beta * before / descent.model_norm());
        if (!failure.empty()) {
            failure += " while the model was made compact";
            return;
        }
    }
}

/// The data of a model, by the forward methods and their check.
std::vector<double> predict(Runtime& runtime, const InverseProblem& problem,
                            std::span<const Point> stations, std::span<const double> model,
                            bool gradients, double tolerance) {
    std::vector<Prism> prisms(model.size());
    std::ranges::transform(problem.cells, model, prisms.begin(),
                           [](const Box& cell, double value) { return Prism{cell, value}; });
    const std::vector<Field> fields = parse_fields({gradients ? "tensor" : "g_z"});
    const std::vector<double> values =
        ForwardPlan(prisms, stations, {fields, tolerance, 1}).attempt(runtime).values;
    std::vector<double> data;
    for (std::size_t row = 0; row < stations.size(); ++row) {
        for (const Component& component : problem.components) {
            data.push_back(measure(component, fields, &values[row * fields.size()]));
        }
    }
    return data;
}

} // namespace

InversionPlan::InversionPlan(const InverseProblem& problem, InversionOptions options)
    : problem_(problem), options_(std::move(options)) {
    check(problem);
    std::vector<double> widths(problem.cells.size());
    std::ranges::transform(problem.cells, widths.begin(),
                           [](const Box& cell) { return std::min(cell.side(0), cell.side(1)); });
    std::ranges::nth_element(widths, widths.begin() + std::ssize(widths) / 2);
    const double width = widths[widths.size() / 2];
    double peak = std::numeric_limits<double>::min();
    double least = Box::far;
    for (std::size_t index = 0; index < problem.data.size(); ++index) {
        peak = std::fmax(peak, std::abs(problem.data[index]));
        least = std::isnan(problem.data[index]) ? least : std::min(least, problem.errors[index]);
    }
    const double length = options_.length.emplace(options_.length.value_or(2 * width));
    const double exponent =
        options_.depth_exponent.emplace(options_.depth_exponent.value_or(of_gradients() ? 1.5 : 1));
    const double tolerance = options_.tolerance.emplace(
        options_.tolerance.value_or(std::clamp(0.1 * least / peak, 1e-6, 1e-3)));
    require(options_.lower < options_.upper && options_.lower <= density_limit &&
                options_.upper >= -density_limit,
            "the lower bound must be below the upper one, and leave a finite model");
    require(options_.misfit >= 1e-6 && options_.misfit <= 1e6,
            "the misfit to reach must lie between 1e-6 and 1e6");
    require(length >= 0 && length <= 1000 * width,
            "the smoothing length must lie between 0 and 1000 cells");
    require(exponent >= 0 && exponent <= 3, "the depth exponent must lie between 0 and 3");
    require(tolerance >= 1e-6 && tolerance <= 0.01, "the tolerance must lie between 1e-6 and 0.01");
    require(options_.most_iterations > 0, "the limit of iterations must be positive");
}

bool InversionPlan::of_gradients() const {
    return problem_.components[0][static_cast<int>(Field::g_z)] == 0;
}

double InversionPlan::flops() const {
    const double products = options_.compact ? 1500 : 300;
    return products *
           (600 * static_cast<double>(problem_.cells.size()) +
            (of_gradients() ? 1.5e5 : 4e4) * static_cast<double>(problem_.stations.size()));
}

std::size_t InversionPlan::memory_bytes() const {
    return 300 * problem_.cells.size() + 6000 * problem_.data.size();
}

InversionResult InversionPlan::run(Runtime& runtime) const {
    const InverseProblem& problem = problem_;
    InversionResult result;
    result.options = options_;
    const double tolerance = options_.tolerance.value_or(0);
    if (runtime.ranks() > 1) {
        const auto all = [](const auto&... arrays) {
            return std::array{fingerprint(std::span(arrays))...};
        };
        require_agreement(
            runtime,
            fmt::format("{} {}",
                        all(problem.cells, problem.stations, problem.components, problem.data,
                            problem.errors, problem.reference),
                        std::tuple(options_.lower, options_.upper, options_.misfit,
                                   options_.length.value_or(0), options_.depth_exponent.value_or(0),
                                   options_.compact, tolerance, options_.most_iterations)),
            "cells, data or options");
    }
    const Crew crew(runtime);
    const std::vector<Point> stations =
        of_gradients() ? off_the_faces(crew, problem) : problem.stations;
    std::vector<double> weights(problem.data.size());
    std::ranges::transform(
        problem.data, problem.errors, weights.begin(),
        [](double datum, double error) { return std::isnan(datum) ? 0 : 1 / error; });
    const auto count = static_cast<double>(
        std::ranges::count_if(weights, [](double weight) { return weight > 0; }));
    std::vector<double> product(problem.data.size());
    {
        const Sensitivity sensitivity(runtime, problem.cells, stations, problem.components,
                                      tolerance);
        Roughness roughness(crew, problem.cells, options_.length.value_or(0));
        const std::vector<double> depth =
            depth_weights(crew, problem.cells, stations, options_.depth_exponent.value_or(0));
        roughness.weigh(depth);
        std::vector<double> reference = problem.reference;
        reference.resize(problem.cells.size());
        Descent descent(crew, {sensitivity, roughness, problem.data, weights, reference,
                               options_.lower, options_.upper});
        if (descent.misfit() > options_.misfit * count) {
            Cooling cooling(descent, count, result);
            const double beta = cooling.run(descent.natural_beta() / 10);
            if (options_.compact && result.failure.empty()) {
                make_compact(descent, roughness, cooling, beta, depth, reference, result.failure);
            }
        }
        result.model = descent.model();
        sensitivity.multiply(result.model, product);
    }
    result.predicted = predict(runtime, problem, stations, result.model, of_gradients(),
                               std::min(1e-6, tolerance / 100));
    double peak = std::numeric_limits<double>::min();
    for (std::size_t index = 0; index < product.size(); ++index) {
        peak = std::max(peak, std::abs(result.predicted[index]));
        result.error_estimate =
            std::max(result.error_estimate, std::abs(result.predicted[index] - product[index]));
        result.misfit +=
            weights[index] > 0
                ? std::pow(weights[index] * (result.predicted[index] - problem.data[index]), 2) /
                      count
                : 0;
    }
    result.error_estimate /= peak;
    if (result.failure.empty() && result.misfit > 1.05 * options_.misfit) {
        result.failure = "the sensitivities are too coarse for errors so small";
    }
    return result;
}

} // namespace telar::gravity
