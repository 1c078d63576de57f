#include <telar/tasks/terrain/solvers.hpp>

#include <fmt/core.h>

namespace telar::terrain {
namespace {

/// For the methods that factor a matrix of this size.
constexpr std::size_t factored_terms_limit = 20'000;
/// Above this, on a grid, conjugate gradients come first.
constexpr std::size_t few_terms = 2000;

[[noreturn]] void refuse(const Terms& terms, const std::string& cause,
                         std::optional<std::size_t> possible) {
    throw InputError(fmt::format("the data do not determine a fit of {}: {}. {}", terms.describe(),
                                 cause,
                                 possible ? fmt::format("They allow {}; a higher one takes a ridge",
                                                        terms.up_to(*possible).describe())
                                          : "Lower the degree, or add a ridge"));
}

void check(const FitOptions& options) {
    if (options.terms.degree() > degree_limit) {
        throw InputError(fmt::format("the degree is above the limit of {}", degree_limit));
    }
    if (!std::isfinite(options.ridge) || options.ridge < 0) {
        throw InputError("the ridge must be 0 or more");
    }
    tuning::candidates({{"method", {"separable", "moments", "qr", "iterative"}}}, options.knobs);
}

void check_extent(const Extent& extent, const FitOptions& options) {
    const Terms& terms = options.terms;
    if (extent.count == 0) {
        throw InputError("there is no value to fit: all are missing, or have no weight");
    }
    const auto check_axis = [&](const Basis& basis, std::size_t degree, char name) {
        const std::size_t distinct = basis.first == basis.last ? 1 : basis.nodes;
        if (distinct > 0 && degree >= distinct) {
            throw InputError(fmt::format(
                "the data have {} distinct {}, so the degree in {} can be {} at most, not {}",
                distinct, name, name, distinct - 1, degree));
        }
    };
    check_axis(extent.x, terms.x_degree, 'x');
    check_axis(extent.y, terms.y_degree, 'y');
    if (terms.count() > extent.count && options.ridge == 0) {
        const auto [k, l] = terms.list()[extent.count];
        throw InputError(
            fmt::format("{} has {} terms, and there are only {} values; they allow {} at most",
                        terms.describe(), terms.count(), extent.count,
                        terms.up_to(terms.degree_of(k, l) - 1).describe()));
    }
}

/// The methods to try, in turn.
std::vector<std::string> methods_for(const Problem& problem, const FitOptions& options) {
    const std::size_t nodes = problem.extent.x.nodes * problem.extent.y.nodes;
    const bool complete = nodes == problem.extent.count && !problem.pass.weighted &&
                          options.ridge == 0 && options.loss == Loss::squares;
    const std::size_t terms = problem.terms.count();
    std::vector<std::string> methods;
    if (complete) {
        methods.emplace_back("separable");
    }
    if (nodes > 0 && !options.levels && (terms > few_terms || options.knobs.contains("method"))) {
        methods.emplace_back("iterative");
    }
    if (terms <= factored_terms_limit) {
        methods.insert(methods.end(), {"moments", "qr"});
    }
    if (methods.empty()) {
        throw InputError(fmt::format("{} has {} terms; the limit for scattered points, and for the "
                                     "errors by degree on a grid with gaps or weights, is {}",
                                     problem.terms.describe(), terms, factored_terms_limit));
    }
    if (options.knobs.contains("method")) {
        return {tuning::candidates({{"method", methods}}, options.knobs)[0].at("method")};
    }
    return methods;
}

Solution solve(const Problem& problem, const std::string& method) {
    if (method == "separable" || method == "iterative") {
        return method == "separable" ? solve_separable(problem) : solve_iteratively(problem);
    }
    return method == "moments" ? solve_by_moments(problem) : solve_by_qr(problem);
}

/// Drops the methods that fail. An anchor is in one method's basis, and serves only that.
Fit solve(const Problem& problem, std::vector<std::string>& methods) {
    for (;; methods.erase(methods.begin())) {
        Solution solution = solve(problem, methods[0]);
        if (Fit* fit = std::get_if<Fit>(&solution)) {
            return std::move(*fit);
        }
        const auto [condition, possible] = std::get<Failure>(solution);
        if (methods.size() > 1 && (problem.anchor.empty() || methods[0] != "iterative")) {
            continue;
        }
        if (methods[0] == "iterative") {
            refuse(problem.terms,
                   "conjugate gradients converge too slowly, as they do when gaps are wider than "
                   "the terms' waves",
                   possible);
        }
        if (methods[0] == "moments") {
            throw NumericalError(fmt::format(
                "the condition is {:.0e}, and the moments need one below 1e11; use the method qr",
                condition));
        }
        refuse(problem.terms,
               fmt::format("the condition is {:.0e}, as when they lie on a few lines or leave much "
                           "of their box empty",
                           condition),
               possible);
    }
}

/// Tukey's loss has several minima, so it starts from near Huber's.
Fit reweight(Problem& problem, std::vector<std::string>& methods, Fit fit, Loss loss) {
    constexpr int most = 1000;
    constexpr std::size_t sample = 1 << 20;
    std::vector<double> before;
    double noise = 0;
    problem.pass.loss = Loss::huber;
    for (int round = 0;; ++round) {
        const std::vector<double> errors = problem.samples.some_errors(
            pass_of(fit, problem.pass.weighted), {fit.model.coefficients}, sample);
        std::vector<double> sizes(errors.size());
        std::ranges::transform(errors, sizes.begin(), [](double error) { return std::abs(error); });
        noise = std::max({noise, 100 * fit.rounding, 1e-300});
        problem.pass.scale = std::max(1.4826 * median(std::move(sizes)), noise);
        double change = before.empty() ? INFINITY : 0;
        for (std::size_t at = 0; at < before.size(); ++at) {
            change = std::max(change, std::abs(errors[at] - before[at]));
        }
        const bool settled =
            problem.pass.loss == loss && change <= std::max(1e-7 * problem.pass.scale, noise);
        if (change <= std::max(0.05 * problem.pass.scale, noise) || round >= most / 10) {
            problem.pass.loss = loss;
        }
        before = errors;
        problem.anchor = std::move(fit.model.coefficients);
        problem.rough = !settled && round < most;
        fit = solve(problem, methods);
        if (!problem.rough) {
            fit.loss = loss;
            fit.scale = problem.pass.scale;
            fit.reweightings = round + 1;
            fit.converged = settled;
            return fit;
        }
    }
}

} // namespace

Pass pass_of(const Fit& fit, bool weighted) {
    const Model& model = fit.model;
    return {model.terms.x_degree + 1,
            model.terms.y_degree + 1,
            model.level,
            weighted,
            fit.loss,
            fit.scale,
            true};
}

Fit fit(Samples& samples, const FitOptions& options) {
    check(options);
    const Terms& terms = options.terms;
    Problem problem{samples,
                    {},
                    terms,
                    {terms.x_degree + 1, terms.y_degree + 1, samples.level(), samples.weighted}};
    problem.ridge = options.ridge;
    // Most grids are complete, and then one pass does all.
    if (const std::optional<Extent> presumed = samples.presumed_extent()) {
        problem.extent = *presumed;
        check_extent(problem.extent, options);
        if (methods_for(problem, options)[0] == "separable") {
            if (Solution solution = solve_separable(problem);
                std::holds_alternative<Fit>(solution)) {
                return std::get<Fit>(std::move(solution));
            }
        }
    }
    problem.extent = samples.extent();
    check_extent(problem.extent, options);
    std::vector<std::string> methods = methods_for(problem, options);
    Fit first = solve(problem, methods);
    return options.loss == Loss::squares
               ? first
               : reweight(problem, methods, std::move(first), options.loss);
}

double forecast_flops(std::size_t count, bool grid, const FitOptions& options) {
    check(options);
    const auto terms = static_cast<double>(options.terms.count());
    const auto degree = static_cast<double>(options.terms.degree());
    const double each = grid ? 30 + degree / 4 : 100 + 10 * std::pow(degree + 1, 2);
    return (static_cast<double>(count) * each + (grid ? 0 : std::pow(terms, 3) / 3)) *
           (options.loss == Loss::squares ? 1 : 40);
}

} // namespace telar::terrain
