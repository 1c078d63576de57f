#include <telar/codelets/blocks/dense/product.hpp>
#include <telar/tasks/terrain/model.hpp>

#include <fmt/core.h>

namespace telar::terrain {

std::size_t Terms::count() const {
    std::size_t sum = 0;
    for (std::size_t l = 0; l <= y_degree; ++l) {
        sum += 1 + (total ? std::min(x_degree, degree() - l) : x_degree);
    }
    return sum;
}

std::vector<std::array<int, 2>> Terms::list() const {
    std::vector<std::array<int, 2>> all;
    all.reserve(count());
    for (std::size_t own = 0; own <= degree(); ++own) {
        for (std::size_t l = 0; l <= std::min(own, y_degree); ++l) {
            const std::size_t last = total ? own - l : own;
            for (std::size_t k = !total && l == own ? 0 : last; k <= std::min(last, x_degree);
                 ++k) {
                all.push_back({static_cast<int>(k), static_cast<int>(l)});
            }
        }
    }
    return all;
}

std::string Terms::describe() const {
    return fmt::format("{} degree {}{}", total ? "total" : "tensor", x_degree,
                       x_degree == y_degree ? "" : fmt::format(" × {}", y_degree));
}

void check(const Model& model) {
    const auto suits = [](const Basis& basis, std::size_t degree) {
        return degree <= degree_limit && std::isfinite(basis.first - basis.last) &&
               (basis.nodes == 0 || degree < basis.nodes) &&
               (degree == 0 || basis.first != basis.last);
    };
    if (!suits(model.x, model.terms.x_degree) || !suits(model.y, model.terms.y_degree) ||
        model.coefficients.size() != (model.terms.x_degree + 1) * (model.terms.y_degree + 1) ||
        !std::isfinite(model.level) ||
        !std::ranges::all_of(model.coefficients, [](double each) { return std::isfinite(each); })) {
        throw InputError("the model's degrees, axes and coefficients do not fit together");
    }
}

Doubts evaluate(const Crew& crew, const Model& model, std::span<const double> x,
                std::span<const double> y, std::span<double> values, Derivative derivative) {
    check(model);
    if (x.size() != values.size() || y.size() != values.size()) {
        throw InputError("there must be an x and a y for each value");
    }
    const std::size_t columns = model.terms.x_degree + 1;
    const std::size_t rows = model.terms.y_degree + 1;
    const Polynomials across(model.x, columns);
    const Polynomials up(model.y, rows);
    std::atomic<std::size_t> outside = 0;
    std::atomic<std::size_t> oscillating = 0;
    crew.share(values.size(), 480, [&](Range range) {
        std::vector<double> y_table(range.size() * rows);
        std::vector<double> inner(range.size() * columns);
        std::vector<double> x_row(columns);
        std::vector<char> wild(range.size());
        for (std::size_t at = 0; at < range.size(); ++at) {
            up.at(y[range.begin + at], &y_table[at * rows]);
            wild[at] = up.oscillate(&y_table[at * rows]) ? 1 : 0;
            if (derivative == Derivative::y) {
                up.at(y[range.begin + at], &y_table[at * rows], true);
            }
        }
        CoreLoops loops;
        multiply(loops, Product<double>{{y_table.data(), rows},
                                        {model.coefficients.data(), columns},
                                        {inner.data(), columns},
                                        range.size(),
                                        columns,
                                        rows});
        for (std::size_t point = range.begin; point < range.end; ++point) {
            const std::size_t at = point - range.begin;
            across.at(x[point], x_row.data());
            if (!model.x.covers(x[point]) || !model.y.covers(y[point])) {
                ++outside;
            } else if (wild[at] != 0 || across.oscillate(x_row.data())) {
                ++oscillating;
            }
            if (derivative == Derivative::x) {
                across.at(x[point], x_row.data(), true);
            }
            values[point] =
                std::inner_product(x_row.begin(), x_row.end(), &inner[at * columns], 0.0) +
                (derivative == Derivative::none ? model.level : 0);
        }
    });
    return {outside, oscillating};
}

Monomials monomials(const Model& model) {
    check(model);
    const std::size_t columns = model.terms.x_degree + 1;
    const std::size_t rows = model.terms.y_degree + 1;
    const std::vector<long double> across = Polynomials(model.x, columns).monomials();
    const std::vector<long double> up = Polynomials(model.y, rows).monomials();
    const auto reach = [](const Basis& basis) {
        return std::max(std::abs(basis.first), std::abs(basis.last));
    };
    Monomials result{{}, 0};
    for (std::size_t at = 0; at < rows * columns; ++at) {
        const std::size_t i = at % columns;
        const std::size_t j = at / columns;
        long double sum = at == 0 ? model.level : 0;
        for (std::size_t term = at; term < rows * columns; ++term) {
            sum += model.coefficients[term] * across[term % columns * columns + i] *
                   up[term / columns * rows + j];
        }
        result.coefficients.push_back(static_cast<double>(sum));
        result.error += 0x1p-53 * std::abs(result.coefficients.back()) *
                        std::pow(reach(model.x), i) * std::pow(reach(model.y), j);
    }
    return result;
}

} // namespace telar::terrain
