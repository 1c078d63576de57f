#include <telar/tasks/matrix/polynomials.hpp>
#include <telar/tasks/matrix/series.hpp>

#include <algorithm>

namespace telar::matrix {
namespace {

struct Scheme {
    int order, products;
    double reach; ///< The largest rate of growth for which it errs by at most 2⁻⁵³.
};

// The error is the backward one. Orders 15 and 21 have a few more terms, which are not Taylor's.
constexpr std::array<Scheme, 5> exponential{
    {{2, 1, 2.58e-8}, {4, 2, 3.39e-4}, {8, 3, 0.0499}, {15, 4, 0.692}, {21, 5, 1.682}}};
// The error is the first term left out.
constexpr std::array<Scheme, 5> cosine{
    {{2, 1, 2.27e-4}, {4, 2, 6.56e-3}, {8, 3, 0.1149}, {16, 4, 0.981}, {24, 5, 2.55}}};

/// Σ signᵏ·xᵏ/(first + step·k)!, up to a degree.
Coefficients taylor(int degree, int first, int step, double sign) {
    Coefficients series;
    for (int k = 0; k <= degree; ++k) {
        series.emplace_back(
            static_cast<double>(std::pow(sign, k) / std::tgamma(first + step * k + 1.0L)));
    }
    return series;
}

Blend polynomial(Powers& powers, const Coefficients& series, double norm) {
    const std::size_t block = std::max<std::size_t>(2, (series.size() - 1) / 4);
    const auto shorter = few_products(powers, series, block, norm);
    return shorter ? *shorter : horner_in_blocks(powers, series, block);
}

// Both are from Sastre, Ibáñez and Defez, "Boosting the computation of the matrix exponential"
// (2019), without the constant term.

Plan::Step order_15(Powers& x) {
    const auto sum = [&](double a, double b) { return a * x(1) + b * x(2); };
    const Blend y0 = x.plan.multiply(x(2), sum(2.945531440279683e-3, 4.018761610201036e-4));
    const Blend y1 = x.plan.multiply(y0 + sum(4.017568440673568e-1, -8.709066576837676e-3),
                                     y0 + sum(0, 3.230762888122312e-2),
                                     5.768988513026145 * y0 + sum(0, 2.338576034271299e-2));
    return {y1 + sum(2.224209172496374, 2.381070373870987e-1),
            y1 - 5.792361707073261 * y0 + sum(-4.130276365929783e-2, 0),
            10.40801735231354 * y1 - 63.31712455883370 * y0 + sum(1, 3.484665863364574e-1)};
}

Plan::Step order_21(Powers& x) {
    const Blend cube = x(3);
    const auto sum = [&](double a, double b, double c) { return a * x(1) + b * x(2) + c * cube; };
    const Blend y0 =
        x.plan.multiply(cube, sum(5.374708803114821e-5, 4.50085273957301e-6, 1.16165883444488e-6));
    const Blend y1 =
        x.plan.multiply(y0 + sum(0.9418613214806352, 0.06974348269544424, 0.002005403977292901),
                        y0 + sum(0, -0.007544837153586671, 0.002852960512714315));
    return {y1 + 1.829773504500424 * y0 +
                sum(0.3112216227982407, 0.0852839259083158, 0.0292447258748138),
            y1 + 11.173624766438472 * y0 +
                sum(0.6865706355662834, 0.1392249143769798, 0.03151382711608315),
            3.23337016308538 * y1 + 0.18995526739487723 * y0 +
                sum(1, 0.2863243726334417, 0.08776036732867759)};
}

} // namespace

void Growth::add(double ratio) {
    ratio_ = ratio;
    const std::size_t own = ++known_;
    logs_[own] = logs_[own - 1] + std::log2(ratio);
    // ‖Aⁱ⁺ʲ‖ ≤ ‖Aⁱ‖·‖Aʲ‖.
    for (std::size_t k = own + 1; k <= most; ++k) {
        const double bound = logs_[own] + logs_[k - own];
        logs_[k] = own == 1 ? bound : std::min(logs_[k], bound);
    }
}

double Growth::rate(std::size_t index) const {
    const auto power = static_cast<double>(2 * index);
    return std::exp2(std::max(logs_[index] / power, logs_[index + 1] / (power + 2)));
}

Growth Growth::continued() const {
    Growth longer = *this;
    while (longer.known_ < most) {
        longer.add(ratio_);
    }
    return longer;
}

Recipe choose_recipe(Function function, const Growth& growth) {
    const bool exp = function == Function::exp;
    Recipe best;
    for (const Scheme& scheme : exp ? exponential : cosine) {
        // An odd power is A times an even one, and the error counts against the norm of A.
        const double rate = growth.rate((scheme.order + (exp ? 1 : 2)) / 2);
        const bool spare = exp && growth.hermitian_norm > rate;
        const double excess = rate / scheme.reach /
                              (spare ? std::pow(std::min(16.0, growth.hermitian_norm / rate),
                                                1.0 / (scheme.order + 1))
                                     : 1);
        const int doublings = excess > 1 ? static_cast<int>(std::ceil(std::log2(excess))) : 0;
        if (best.order == 0 || scheme.products + doublings <= best.products) {
            best = {scheme.order, doublings, scheme.products + doublings};
        }
        if (doublings == 0) {
            break;
        }
    }
    return best;
}

Plan plan_exponential(Recipe recipe, Scalar shift, bool unfinished) {
    Plan plan(2);
    const double scale = std::ldexp(1, -recipe.doublings);
    Powers x(plan, {scale * Plan::input(0), scale * scale * Plan::input(1)});
    const Scalar small = scale * shift;
    const Scalar factor = std::exp(small);
    // factor − 1, with its digits.
    const Scalar less_one(std::expm1(small.real()) * std::cos(small.imag()) -
                              2 * std::pow(std::sin(small.imag() / 2), 2),
                          factor.imag());
    const Blend constant = (unfinished ? less_one : factor) * identity;
    Blend value;
    if (recipe.order > 8) {
        const auto [left, right, added] = recipe.order == 15 ? order_15(x) : order_21(x);
        value = plan.multiply(factor * left, right, factor * added + constant);
    } else {
        Coefficients series = taylor(recipe.order, 0, 1, 1);
        series[0] = 0;
        value = factor * polynomial(x, series, 1) + constant;
    }
    for (int doubling = 0; doubling < (unfinished ? 0 : recipe.doublings); ++doubling) {
        value = plan.multiply(value, value);
    }
    plan.results = {value};
    return plan;
}

Plan plan_cosine_and_sine(Recipe recipe, Function function) {
    // 2·C² − I can make an error four times as large, and (C − S)(C + S) only twice.
    const bool sines = function != Function::cos || recipe.doublings > 3;
    Plan plan(2);
    const double scale = std::ldexp(1, -recipe.doublings);
    Powers squares(plan, {scale * scale * Plan::input(1)});
    const auto series = [&](int first) {
        const double reach = std::ranges::find(cosine, recipe.order, &Scheme::order)->reach;
        return polynomial(squares, taylor(recipe.order / 2, first, 2, -1), reach * reach);
    };
    Blend c = function != Function::sin || recipe.doublings > 0 ? series(0) : Blend();
    Blend s = sines ? plan.multiply(scale * Plan::input(0), series(1)) : Blend();
    for (int left = recipe.doublings; left-- > 0;) {
        const Blend before = c;
        if (left > 0 || function != Function::sin) {
            c = sines ? plan.multiply(c - s, c + s) : plan.multiply(2 * c, c, -1 * identity);
        }
        if (left > 0 || function != Function::cos) {
            s = plan.multiply(2 * s, before);
        }
    }
    plan.results = function == Function::cos_and_sin
                       ? std::vector{c, s}
                       : std::vector{function == Function::cos ? c : s};
    return plan;
}

} // namespace telar::matrix
