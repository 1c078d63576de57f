// Sastre, "Efficient evaluation of matrix polynomials" (2018): with Y of degrees s + 1 to 2s, a
// polynomial of degree 4s is (Y + D)(Y + E) + e·Y + F, where D, E and F have degree s.

#include <telar/tasks/matrix/polynomials.hpp>

#include <algorithm>

namespace telar::matrix {
namespace {

using Series = std::vector<long double>;

/// Takes a·b from `total`.
void take_product(Series& total, const Series& a, const Series& b) {
    for (std::size_t i = 0; i < a.size(); ++i) {
        for (std::size_t j = 0; j < b.size(); ++j) {
            total[i + j] -= a[i] * b[j];
        }
    }
}

/// The polynomial with `terms` terms from `degree` down whose square begins as `square` does.
Series leading_root(const Series& square, std::size_t degree, std::size_t terms) {
    Series root(degree + 1);
    root[degree] = std::sqrt(square[2 * degree]);
    for (std::size_t drop = 1; drop < terms; ++drop) {
        long double rest = square[2 * degree - drop];
        for (std::size_t part = 1; part < drop; ++part) {
            rest -= root[degree - part] * root[degree - drop + part];
        }
        root[degree - drop] = rest / (2 * root[degree]);
    }
    return root;
}

Blend top_block(Powers& powers, std::span<const Scalar> coefficients, std::size_t s) {
    const double sign = std::copysign(1, coefficients.back().real());
    Series rest;
    for (const Scalar coefficient : coefficients) {
        rest.push_back(sign * coefficient.real());
    }
    const Series y = leading_root(rest, 2 * s, s);
    take_product(rest, y, y);
    // Dividing by Y leaves D + E + e, and a remainder below degree 2s.
    Series half(s + 1);
    for (std::size_t k = s + 1; k-- > 0;) {
        Series term(k + 1);
        term[k] = rest[2 * s + k] / y[2 * s];
        take_product(rest, term, y);
        half[k] = term[k] / 2;
    }
    const auto e = static_cast<double>(2 * std::exchange(half[0], 0));
    Series square = rest;
    take_product(square, half, half);
    std::ranges::transform(square, square.begin(), std::negate());
    const Series gap = leading_root(square, s, s);
    Series sum(s + 1);
    Series difference(s + 1);
    std::ranges::transform(half, gap, sum.begin(), std::plus());
    std::ranges::transform(half, gap, difference.begin(), std::minus());
    take_product(rest, sum, difference);

    const auto blend = [&](const Series& series, std::size_t first) {
        Coefficients rounded;
        for (std::size_t k = 0; k <= s; ++k) {
            rounded.emplace_back(static_cast<double>(series[first + k]));
        }
        return powers.sum(rounded);
    };
    const Blend top = powers.plan.multiply(powers(s), blend(y, s));
    return sign * powers.plan.multiply(top + blend(sum, 0), top + blend(difference, 0),
                                       e * top + blend(rest, 0));
}

/// Horner's rule, from a top block and the coefficients below it.
Blend descend(Powers& powers, Blend top, std::span<const Scalar> lower, std::size_t block) {
    while (!lower.empty()) {
        const std::size_t count = std::min(block, lower.size());
        const Blend step = powers(count);
        top = powers.plan.multiply(step, top, powers.sum(lower.last(count)));
        lower = lower.first(lower.size() - count);
    }
    return top;
}

Blend by_formula(Powers& powers, std::span<const Scalar> coefficients, std::size_t block) {
    const std::size_t below = coefficients.size() - 4 * block - 1;
    return descend(powers, top_block(powers, coefficients.subspan(below), block),
                   coefficients.first(below), block);
}

} // namespace

Blend horner_in_blocks(Powers& powers, std::span<const Scalar> coefficients, std::size_t block) {
    const std::size_t below = coefficients.size() - std::min(coefficients.size(), block + 1);
    return descend(powers, powers.sum(coefficients.subspan(below)), coefficients.first(below),
                   block);
}

std::optional<Blend> few_products(Powers& powers, std::span<const Scalar> coefficients,
                                  std::size_t block, double norm) {
    const auto is_real = [](Scalar each) { return each.imag() == 0; };
    if (coefficients.size() <= 4 * block || coefficients.size() > 64 ||
        !std::ranges::all_of(coefficients, is_real)) {
        return std::nullopt;
    }
    Plan trial;
    Powers own(trial, {Plan::input(0)});
    const Blend formula = by_formula(own, coefficients, block);
    const Blend plain = horner_in_blocks(own, coefficients, block);
    // The norm is only a bound, so smaller ones count too. A breakdown gives NaN, which fails.
    for (int halving = 0; halving < 64; ++halving) {
        const double x = std::ldexp(norm, -halving);
        const bool stable = trial.magnitude(formula, x) <= 10 * trial.magnitude(plain, x);
        if (!stable) {
            return std::nullopt;
        }
    }
    return by_formula(powers, coefficients, block);
}

} // namespace telar::matrix
