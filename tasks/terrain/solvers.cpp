#include <telar/tasks/terrain/solvers.hpp>

namespace telar::terrain {
namespace {

using Vector = std::vector<double>;

double dot(const Vector& a, const Vector& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void add(Vector& sum, double factor, const Vector& other) {
    std::ranges::transform(sum, other, sum.begin(),
                           [&](double a, double b) { return a + factor * b; });
}

/// The steps that the methods share. Their vectors have the terms in the order of `Terms::list`.
class Solver {
public:
    Solver(const Problem& problem, const char* method, bool on_nodes, bool moments = false)
        : list(problem.terms.list()), problem_(problem) {
        fit.method = method;
        fit.model = {problem.terms, problem.extent.x, problem.extent.y, problem.pass.level};
        if (!on_nodes) {
            fit.model.x.nodes = fit.model.y.nodes = 0;
        }
        problem.samples.prepare(fit.model, moments);
    }

    Vector gathered(const Vector& matrix) const {
        Vector listed(list.size());
        std::ranges::transform(list, listed.begin(),
                               [&](Term term) { return matrix[place(term)]; });
        return listed;
    }

    Vector spread(const Vector& listed) const {
        Vector matrix(problem_.pass.terms());
        for (std::size_t at = 0; at < list.size(); ++at) {
            matrix[place(list[at])] = listed[at];
        }
        return matrix;
    }

    /// For the errors from a trend, which may be empty. Its projection is listed.
    Sums sum(const Vector& trend, bool project, bool moments = false, bool data = true) const {
        Pass pass = problem_.pass;
        pass.trend = !trend.empty();
        pass.data = data;
        pass.project = project;
        pass.moments = moments;
        pass.presumed = fit.method == "separable" && !pass.trend;
        const Vector matrix = pass.trend ? spread(trend) : Vector();
        Sums sums = problem_.samples.sum(pass, {matrix, problem_.anchor});
        if (project) {
            sums.projection = gathered(sums.projection);
        }
        return sums;
    }

    /// Takes the ridge's pull off a projection.
    static void damp(Vector& sums, double ridge, const Vector& trend) {
        const double constant = sums[0];
        add(sums, -ridge, trend);
        sums[0] = constant;
    }

    /// `plain` are the sums without a trend, and `left` is Σw·e² with it. `parts` are the data's
    /// components along the terms, each made orthonormal to those before it, or empty.
    Fit finish(const Vector& coefficients, const Sums& plain, double left, const Vector& parts) {
        const double whole = plain.squares - plain.errors * (plain.errors / plain.weight);
        const auto level = [&](std::size_t degree, std::size_t terms, double squares) -> Level {
            return {degree, terms, std::sqrt(std::max(0.0, squares) / plain.weight),
                    whole > 1e-14 * plain.squares ? std::clamp(1 - squares / whole, 0.0, 1.0)
                                                  : NAN};
        };
        fit.model.coefficients = spread(coefficients);
        fit.count = static_cast<std::size_t>(plain.count);
        const Level own = level(0, 0, left);
        fit.rmse = own.rmse;
        fit.r2 = own.r2;
        const auto nodes =
            static_cast<double>(std::max<std::size_t>(1, fit.model.x.nodes * fit.model.y.nodes));
        const double size =
            std::accumulate(coefficients.begin(), coefficients.end(), 0.0,
                            [](double sum, double each) { return sum + std::abs(each); });
        fit.rounding = 0x1p-51 * (size / std::sqrt(nodes) + std::abs(fit.model.level));
        for (std::size_t at = problem_.ridge > 0 ? 0 : parts.size(); at-- > 0;) {
            const std::size_t degree = problem_.terms.degree_of(list[at][0], list[at][1]);
            if (fit.levels.empty() || fit.levels.back().degree != degree) {
                fit.levels.push_back(level(degree, at + 1, left));
            }
            left += parts[at] * parts[at];
        }
        std::ranges::reverse(fit.levels);
        return std::move(fit);
    }

    /// The highest degree whose part of the triangle is within a limit.
    Failure failure(const dense::Triangle& triangle, double limit) const {
        Range degrees{0, problem_.terms.degree()};
        while (degrees.size() > 1) {
            const std::size_t middle = (degrees.begin + degrees.end) / 2;
            (triangle.condition(problem_.terms.up_to(middle).count()) <= limit ? degrees.begin
                                                                               : degrees.end) =
                middle;
        }
        return {fit.condition, degrees.begin};
    }

    const std::vector<Term> list;
    Fit fit;

private:
    std::size_t place(Term term) const { return term[1] * problem_.pass.x_terms + term[0]; }

    const Problem& problem_;
};

/// Small factorisations end before a card has loaded its library.
Grain grain_for(Runtime& runtime, double flops) {
    const Grain grain(runtime);
    return flops < 1e10 * static_cast<double>(grain.cpus) ? grain.on_cores() : grain;
}

dense::Triangle factor_gram(Runtime& runtime, const std::vector<Term>& list, const Vector& moments,
                            std::size_t stride, double ridge) {
    const std::size_t size = list.size();
    const dense::Matrix<double> gram(
        runtime, dense::layout_to_factor(grain_for(runtime, std::pow(size, 3) / 3), size));
    const Replicated<double> table(runtime, moments, stride);
    const Replicated<Term> terms(runtime, list);
    gram.layout().each([&](std::size_t i, std::size_t j) {
        const Tile<double>& tile = gram.tile(i, j);
        runtime.submit<AssembleGram>(gram.hints(), tile, gram.place(i, j), table.beside(tile),
                                     terms.beside(tile), ridge);
    });
    dense::cholesky(runtime, gram);
    return {runtime, gram};
}

} // namespace

Solution solve_separable(const Problem& problem) {
    Solver solver(problem, "separable", true);
    const Sums plain = solver.sum({}, true);
    if (std::isnan(plain.squares) || plain.squares > std::pow(largest_value, 2) * plain.count) {
        return Failure{};
    }
    const Vector& coefficients = plain.projection;
    const double left = plain.squares - dot(coefficients, coefficients);
    // A small difference has lost its digits.
    return solver.finish(
        coefficients, plain,
        left < 1e-4 * plain.squares ? solver.sum(coefficients, false).squares : left, coefficients);
}

Solution solve_by_moments(const Problem& problem) {
    constexpr double limit = 1e11;
    Solver solver(problem, "moments", false, true);
    const Sums plain = solver.sum({}, true, true);
    const double ridge = problem.ridge * plain.weight;
    const dense::Triangle triangle = factor_gram(problem.samples.runtime, solver.list,
                                                 plain.moments, problem.pass.x_moments(), ridge);
    solver.fit.condition = triangle.condition(triangle.size());
    if (solver.fit.condition > limit) {
        return Failure{solver.fit.condition};
    }
    Vector coefficients(triangle.size());
    Vector parts(triangle.size());
    Sums sums = plain;
    // Each correction comes from the true errors, and gains at least four digits.
    for (int round = 0;; ++round) {
        Vector step = std::move(sums.projection);
        Solver::damp(step, ridge, coefficients);
        triangle.solve(step);
        add(parts, 1, step);
        const double gain = dot(step, step);
        triangle.solve_transposed(step);
        add(coefficients, 1, step);
        const double remaining = gain * std::pow(1e-15 * solver.fit.condition, 2);
        if ((problem.rough && solver.fit.condition < 1e6) ||
            (round > 0 && remaining <= 1e-28 * plain.squares && gain <= 1e-3 * sums.squares) ||
            round == 4) {
            return solver.finish(coefficients, plain, sums.squares - (ridge > 0 ? 0 : gain), parts);
        }
        sums = solver.sum(coefficients, true);
    }
}

Solution solve_by_qr(const Problem& problem) {
    constexpr double limit = 1e24;
    Runtime& runtime = problem.samples.runtime;
    Solver solver(problem, "qr", false);
    const Sums plain = solver.sum({}, false);
    const std::size_t size = solver.list.size();
    const std::size_t rows = problem.extent.y.nodes > 0
                                 ? problem.extent.y.nodes * problem.pass.x_terms
                                 : problem.extent.count;
    const Grain grain = grain_for(runtime, 2.0 * static_cast<double>(rows * size * size));
    dense::TallQr qr(runtime, grain, size + 1);
    problem.samples.add_rows(qr, problem.pass, {{}, problem.anchor},
                             Replicated<Term>(runtime, solver.list), grain.hints());
    if (problem.ridge > 0) {
        qr.add(size, 0, [&](const Tile<double>& block) {
            const auto host = block.write();
            std::ranges::fill(host, 0);
            for (std::size_t at = 1; at < std::min(size, host.rows); ++at) {
                host(at, at) = std::sqrt(problem.ridge * plain.weight);
            }
        });
    }
    const dense::Triangle triangle = qr.finish();
    solver.fit.condition = triangle.condition(size);
    if (solver.fit.condition > limit) {
        return solver.failure(triangle, limit);
    }
    Vector parts(size);
    std::ranges::generate(parts,
                          [&, at = std::size_t{0}]() mutable { return triangle(size, at++); });
    Vector coefficients = parts;
    triangle.solve_transposed(coefficients);
    return solver.finish(coefficients, plain,
                         problem.ridge > 0 ? solver.sum(coefficients, false).squares
                                           : std::pow(triangle(size, size), 2),
                         parts);
}

Solution solve_iteratively(const Problem& problem) {
    constexpr double tolerance = 1e-12;
    constexpr int most = 600;
    Solver solver(problem, "iterative", true);
    const Sums plain = solver.sum({}, true);
    // The polynomials have a mean square of 1/nodes.
    const double ridge = problem.ridge * plain.weight /
                         static_cast<double>(problem.extent.x.nodes * problem.extent.y.nodes);
    Vector coefficients =
        problem.anchor.empty() ? Vector(solver.list.size()) : solver.gathered(problem.anchor);
    Vector residual =
        problem.anchor.empty() ? plain.projection : solver.sum(coefficients, true).projection;
    Solver::damp(residual, ridge, coefficients);
    const double start = dot(residual, residual);
    const double goal = std::max(tolerance * tolerance * dot(plain.projection, plain.projection),
                                 problem.rough ? 1e-4 * start : 0);
    Vector direction = residual;
    int& count = solver.fit.iterations;
    for (double square = start; square > goal; ++count) {
        // It stops once it is behind the pace that would reach the goal.
        if (count == most ||
            (count >= 60 && square > start * std::pow(goal / start, 0.9 * count / most))) {
            return Failure{};
        }
        Vector change = solver.sum(direction, true, false, false).projection;
        Solver::damp(change, ridge, direction);
        const double length = -square / dot(direction, change);
        add(coefficients, length, direction);
        add(residual, length, change);
        const double before = std::exchange(square, dot(residual, residual));
        std::ranges::transform(residual, direction, direction.begin(),
                               [&](double r, double d) { return r + square / before * d; });
    }
    // Conjugate gradients gain a factor of e in about √condition/2 steps.
    solver.fit.condition =
        count == 0 ? 1 : std::max(1.0, std::pow(4 * count / std::log(4 * start / goal), 2));
    return solver.finish(coefficients, plain,
                         problem.rough ? 0 : solver.sum(coefficients, false).squares, {});
}

} // namespace telar::terrain
