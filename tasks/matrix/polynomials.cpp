#include <telar/runtime/error.hpp>
#include <telar/tasks/matrix/polynomials.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace telar::matrix {
namespace {

/// Without trailing zeros.
std::vector<Coefficients> checked(const Polynomials& polynomials) {
    std::vector<Coefficients> all = polynomials.coefficients;
    if (all.empty() || all.size() > polynomial_limit) {
        throw InputError(
            fmt::format("there must be 1 to {} polynomials, not {}", polynomial_limit, all.size()));
    }
    for (Coefficients& each : all) {
        if (each.empty() || each.size() > degree_limit + 1) {
            throw InputError(fmt::format("a polynomial has 1 to {} coefficients, not {}",
                                         degree_limit + 1, each.size()));
        }
        const auto bad =
            std::ranges::find_if(each, [](Scalar a) { return !std::isfinite(std::abs(a)); });
        if (bad != each.end()) {
            throw InputError(
                fmt::format("the coefficient of degree {} is not finite", bad - each.begin()));
        }
        while (each.size() > 1 && each.back() == 0.0) {
            each.pop_back();
        }
    }
    if (const auto span = polynomials.chebyshev;
        span && !std::isnormal(std::max(0.0, span->high - span->low))) {
        throw InputError("an interval needs two finite ends, the lower one first");
    }
    return all;
}

/// So many chains of powers, each with sums of its own: 1 is the running power, and 2 the split
/// into even and odd powers, which two cards can share.
Plan in_chains(const std::vector<Coefficients>& all, std::size_t chains) {
    Plan plan;
    Powers powers(plan, {Plan::input(0)});
    std::vector<Blend> latest(chains);
    std::vector<Blend> sums(all.size() * chains);
    for (std::size_t k = 0; k < std::ranges::max(all, {}, &Coefficients::size).size(); ++k) {
        Blend& power = latest[k % chains];
        power = k <= chains ? powers(k) : plan.multiply(powers(chains), power);
        for (std::size_t index = 0; index < all.size(); ++index) {
            Blend& sum = sums[index * chains + k % chains];
            sum = k < all[index].size() ? sum + all[index][k] * power : sum;
            sum = sum.terms.size() > 2 ? plan.settle(sum) : sum;
        }
    }
    for (std::size_t at = 0; at < sums.size(); at += chains) {
        plan.results.push_back(chains == 1 ? sums[at] : sums[at] + sums[at + 1]);
    }
    return plan;
}

/// Σ c_k·T_k = Σ Q_j·T_j(Z), with Z = T_block and each Q_j of lower degree, by Clenshaw's rule in
/// Z.
Plan in_chebyshev(const std::vector<Coefficients>& all, Interval interval, std::size_t block) {
    Plan plan;
    const double half = interval.high / 2 - interval.low / 2;
    std::vector<Blend> t{
        identity, plan.settle(1 / half * (Plan::input(0) - (interval.low + half) * identity))};
    while (t.size() <= std::min(block, std::ranges::max(all, {}, &Coefficients::size).size() - 1)) {
        const std::size_t k = t.size();
        t.push_back(plan.multiply(2 * t[k / 2], t[k - k / 2], -1 * t[k % 2]));
    }
    for (Coefficients c : all) {
        Blend next;
        Blend after;
        for (std::size_t first = (c.size() - 1) / block * block;; first -= block) {
            Blend part = c[first] * identity - after;
            for (std::size_t i = 1; i < std::min(block, c.size() - first); ++i) {
                part = part + (first > 0 ? 2.0 : 1.0) * c[first + i] * t[i];
                if (first > 0) {
                    c[first - i] -= c[first + i];
                }
            }
            after = std::exchange(next, plan.multiply((first > 0 ? 2 : 1) * t.back(), next, part));
            if (first == 0) {
                break;
            }
        }
        plan.results.push_back(next);
    }
    return plan;
}

Plan in_blocks(const std::vector<Coefficients>& all, std::size_t block,
               std::optional<double> norm) {
    Plan plan;
    Powers powers(plan, {Plan::input(0)});
    for (const Coefficients& each : all) {
        const auto shorter = norm ? few_products(powers, each, block, *norm) : std::nullopt;
        plan.results.push_back(shorter ? *shorter : horner_in_blocks(powers, each, block));
    }
    return plan;
}

} // namespace

Plan plan_polynomials(const Polynomials& polynomials, double norm, std::size_t room,
                      tuning::Settings& knobs) {
    const std::vector<Coefficients> all = checked(polynomials);
    const auto plan = [&](const tuning::Settings& settings) {
        const std::string& method = settings.at("method");
        const std::size_t block = std::stoul(settings.at("powers"));
        if (method == "running" || method == "even-odd") {
            return in_chains(all, method == "running" ? 1 : 2);
        }
        return polynomials.chebyshev
                   ? in_chebyshev(all, *polynomials.chebyshev, block)
                   : in_blocks(all, block,
                               method == "few-products" ? std::optional(norm) : std::nullopt);
    };
    tuning::Knob methods{"method", {"paterson-stockmeyer", "few-products", "running", "even-odd"}};
    // Whole coefficients give a matrix of whole numbers an exact result, unless a root is taken.
    const bool whole = std::ranges::all_of(all, [](const Coefficients& each) {
        return std::ranges::all_of(each, [](Scalar a) { return a.real() == std::floor(a.real()); });
    });
    if (polynomials.chebyshev) {
        methods.values = {"clenshaw"};
    } else if (!knobs.contains("method")) {
        methods.values.resize(whole ? 1 : 2);
    }
    const std::size_t terms = std::ranges::max(all, {}, &Coefficients::size).size();
    const std::size_t most =
        knobs.contains("powers")
            ? most_powers
            : std::clamp<std::size_t>(std::min(room, terms - 1), 1, most_powers);
    tuning::Knob powers{"powers", {}};
    for (std::size_t block = 1; block <= most; ++block) {
        powers.values.push_back(std::to_string(block));
    }
    std::optional<Plan> best;
    for (const tuning::Settings& settings : tuning::candidates({methods, powers}, knobs)) {
        if (Plan trial = plan(settings); !best || trial.products() < best->products()) {
            best = std::move(trial);
            knobs = settings;
        }
    }
    return best.value_or(Plan());
}

} // namespace telar::matrix
