#include <telar/tasks/acoustics/checks.hpp>
#include <telar/tasks/acoustics/solve.hpp>
#include <telar/tasks/acoustics/system.hpp>

#include <fmt/core.h>

#include <chrono>

namespace telar::acoustics {
namespace {

using Clock = std::chrono::steady_clock;

/// The Krylov vectors that a plan leaves room for, and the other vectors of the solver.
constexpr int least_basis = 12;
constexpr int other_vectors = 5;

double since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

void check_problem(const Layout& layout, const Problem& problem) {
    const auto parts = [](Phasor value) { return std::array{value.real(), value.imag()}; };
    if (problem.incidents.empty()) {
        throw InputError("a problem needs a configuration, even one with no sources");
    }
    for (const Incident& incident : problem.incidents) {
        for (const auto& [direction, amplitude] : incident.plane_waves) {
            const double norm = length(vector(direction));
            require(std::abs(norm - 1) < 1e-9, "the length of a plane wave's direction", norm, "1");
            require_finite("an amplitude", parts(amplitude));
        }
        for (const auto& [position, amplitude] : incident.point_sources) {
            require_finite("a source's coordinate", position);
            require_finite("an amplitude", parts(amplitude));
        }
    }
    if (!problem.conditions.empty() && problem.conditions.size() != layout.size()) {
        throw InputError(fmt::format("there are {} conditions for {} triangles",
                                     problem.conditions.size(), layout.size()));
    }
    for (const Condition& condition : problem.conditions) {
        require_finite("an admittance", parts(condition.admittance));
        require_finite("a velocity", parts(condition.velocity));
        require_finite("a pressure", parts(condition.pressure.value_or(0)));
    }
}

bool moderate_problem(const Problem& problem) {
    const auto sources = [](const auto& each) {
        return std::ranges::all_of(each,
                                   [](const auto& source) { return moderate(source.amplitude); });
    };
    return std::ranges::all_of(problem.incidents,
                               [&](const Incident& incident) {
                                   return sources(incident.plane_waves) &&
                                          sources(incident.point_sources);
                               }) &&
           std::ranges::all_of(problem.conditions, [](const Condition& condition) {
               return moderate(condition.pressure.value_or(condition.velocity));
           });
}

/// The options, checked, and with the choices that do not depend on the plan.
struct Request {
    Demand demand;
    tuning::Settings settings;
    double tolerance; ///< Of the product. It and the residual are tighter where the problem
                      ///< magnifies errors.
    double residual;

    Request(const Layout& layout, const Problem& problem, const SolveOptions& options)
        : tolerance(options.tolerance), residual(options.residual.value_or(tolerance)) {
        check_tolerances(tolerance, residual);
        demand.wavenumber = checked_wavenumber(layout, problem.frequency, problem.fluid);
        check_problem(layout, problem);
        require(options.coupling >= 0 && options.coupling <= 10, "the coupling", options.coupling,
                "from 0 to 10");
        require(options.most_iterations > 0, "the limit of iterations", options.most_iterations,
                "positive");
        require(options.restart >= 0, "the restart", options.restart, "0 or more");
        if (options.group_size) {
            const double size = *options.group_size;
            require(size <= 50 && size * 2 * pi / demand.wavenumber >= layout.mean_radius,
                    "the group size", size,
                    "at least a triangle's radius, and at most 50 wavelengths");
        }
        // A cavity's own field hardly shows in the residual: only as much as escapes of it.
        const double shut = layout.openness < 0.05 ? std::max(0.005, 4 * layout.openness) : 1;
        const double factor = std::min(shut, smallness(demand.wavenumber));
        tolerance = std::max(least_tolerance, factor * tolerance);
        residual = options.residual.value_or(std::max(least_residual, factor * residual));
        demand.single =
            choose_single(options.knobs, tolerance, residual) && moderate_problem(problem);
        for (const auto& knob : options.knobs) {
            const bool plans = knob.first == "method" || knob.first == "near";
            (plans ? demand.knobs : settings).insert(knob);
        }
        settings.erase("precision");
        settings = tuning::candidates(
            {{"placement", {"free", "thesis"}}, {"preconditioner", {"inverse", "none"}}},
            settings)[0];
        demand.accuracy = tolerance;
        demand.sides = problem.incidents.size();
        demand.inverse = settings["preconditioner"] == "inverse";
        demand.products = -std::log10(residual) * (demand.inverse ? 6 : 12);
        demand.vectors = least_basis + other_vectors;
        demand.group_size = options.group_size;
        demand.most_bytes = options.memory_bytes > 0 ? static_cast<double>(options.memory_bytes)
                                                     : demand.most_bytes;
    }
};

/// Appends the surface values of each column of the unknowns.
template <class T>
void unpack(const Crew& crew, const Vectors<T>& unknowns, const Layout& layout, const Plan& plan,
            const Problem& problem, Solution& solution) {
    const std::vector<Complex<T>> values = unknowns.gather();
    const bool rigid = std::ranges::all_of(problem.conditions, [](const Condition& condition) {
        return condition.admittance == 0.0 && condition.velocity == 0.0 && !condition.pressure;
    });
    for (std::size_t side = 0; side < unknowns.columns(); ++side) {
        auto& pressure = solution.pressure.emplace_back(layout.size());
        if (!rigid) {
            solution.gradient.emplace_back(layout.size());
        }
        crew.each(layout.size(), [&](std::size_t row) {
            const std::uint32_t triangle = plan.tree.target_order[row];
            Complex<double> p = values[row * unknowns.columns() + side].template as<double>();
            if (!rigid) {
                const auto [free, given] =
                    boundary_of(problem.conditions[triangle], problem, layout);
                const Complex<double> q = p * free.gradient + given.gradient;
                solution.gradient.back()[triangle] = Phasor(q.re, q.im) / layout.unit;
                p = p * free.pressure + given.pressure;
            }
            pressure[triangle] = {p.re, p.im};
        });
    }
}

/// Gives up at once if the product misses the tolerance and `last_try` is not set.
template <class T>
SolveResult solve_with(Runtime& runtime, const Grain& grain, const Layout& layout, const Plan& plan,
                       const Problem& problem, const SolveOptions& options, const Request& request,
                       Clock::time_point start, bool last_try) {
    SolveResult result{{problem.frequency, problem.fluid, problem.incidents}};
    System<T> system(runtime, grain, layout, plan, problem, options.coupling,
                     request.settings.at("placement") == "thesis");
    const double vector_bytes = 2.0 * sizeof(T) * static_cast<double>(layout.size()) *
                                static_cast<double>(plan.scheme.sides);
    const double room = std::max(0.0, request.demand.most_bytes - plan.cost.bytes) / vector_bytes;
    const krylov::GmresOptions limits{
        request.residual,    options.most_iterations,
        options.restart,     least_basis + static_cast<int>(std::min(room, 1e6)),
        options.spill,       grain.hints(),
        options.on_iteration};
    double products = 0;
    const krylov::Operator<T> matrix = [&](const auto& x, const auto& y) {
        system.multiply(x, y);
        ++products;
    };
    krylov::Operator<T> preconditioner;
    if (request.demand.inverse) {
        preconditioner = [&](const auto& x, const auto& y) { system.precondition(x, y); };
    }
    runtime.wait();
    result.setup_seconds = since(start);
    for (std::span rest(problem.incidents); !rest.empty();) {
        const std::size_t sides = std::min(rest.size(), plan.scheme.sides);
        const Clock::time_point begin = Clock::now();
        const auto solved =
            gmres(runtime, matrix, preconditioner, system.right_sides(rest.first(sides)), limits);
        result.product_seconds += since(begin);
        const std::vector<double> errors = system.sampled_error(solved.solution, solved.product);
        for (std::size_t side = 0; side < sides; ++side) {
            const double typical =
                solved.norms[side] / std::sqrt(static_cast<double>(layout.size()));
            result.product_error =
                worse(result.product_error, typical == 0 ? 0 : errors[side] / typical);
            result.residuals.push_back(solved.residuals[side]);
        }
        if (result.product_error > request.tolerance && !last_try) {
            break;
        }
        unpack(Crew(runtime), solved.solution, layout, plan, problem, result.solution);
        rest = rest.subspan(sides);
    }
    result.product_seconds /= std::max(products, 1.0);
    result.choices = plan.choices;
    result.choices.insert(request.settings.begin(), request.settings.end());
    return result;
}

} // namespace

int SolveResult::iterations() const {
    std::size_t most = 1;
    for (const std::vector<double>& history : residuals) {
        most = std::max(most, history.size());
    }
    return static_cast<int>(most) - 1;
}

double SolveResult::residual() const {
    double largest = 0;
    for (const std::vector<double>& history : residuals) {
        largest = worse(largest, history.back());
    }
    return largest;
}

Forecast forecast(const Surface& surface, const Problem& problem, const SolveOptions& options) {
    const Layout& layout = surface.layout();
    const Cost cost =
        make_plan(layout, layout.centroids, Request(layout, problem, options).demand).cost;
    const double results = 2.0 * sizeof(Phasor) * static_cast<double>(layout.size()) *
                           static_cast<double>(problem.incidents.size());
    return {cost.flops, static_cast<std::size_t>(std::min(cost.bytes + results, 1e18))};
}

SolveResult solve(Runtime& runtime, const Surface& surface, const Problem& problem,
                  const SolveOptions& options) {
    const Clock::time_point start = Clock::now();
    const Layout& layout = surface.layout();
    Request request(layout, problem, options);
    const Grain grain(runtime);
    request.demand.most_bytes = memory_allowed(grain, options.memory_bytes);
    for (int attempt = 1, tries_left = 2;; ++attempt, --tries_left) {
        const Plan plan = make_plan(layout, layout.centroids, request.demand, Crew(runtime));
        check_memory(plan, grain, options.memory_bytes);
        SolveResult result =
            (request.demand.single ? solve_with<float>
                                   : solve_with<double>)(runtime, grain, layout, plan, problem,
                                                         options, request, start, tries_left == 0);
        result.choices["attempts"] = std::to_string(attempt);
        if (result.product_error > request.tolerance && tries_left > 0) {
            tighten(request.demand, request.tolerance / result.product_error, options.knobs);
            continue;
        }
        const bool stalled = !(result.residual() <= request.residual) &&
                             result.iterations() < options.most_iterations;
        if (stalled && request.demand.single && !options.knobs.contains("precision")) {
            request.demand.single = false; // rounding may be what stopped it
            ++tries_left;
            continue;
        }
        if (!(result.residual() <= request.residual)) {
            const std::string message = fmt::format(
                "no convergence: the residual is {:.2e} after {} iterations, not {:.2g}{}",
                result.residual(), result.iterations(), request.residual,
                stalled ? ", and a whole cycle gains nothing" : "");
            throw NotConverged(message, std::move(result));
        }
        if (!(result.product_error <= request.tolerance)) {
            const std::string message =
                fmt::format("the fast product errs by {:.2e}, over the tolerance of {:.2g}",
                            result.product_error, request.tolerance);
            throw NotConverged(message, std::move(result));
        }
        return result;
    }
}

} // namespace telar::acoustics
