#pragma once

// Every method is a plan: a list of products of linear combinations. It names no matrix.

#include <complex>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace telar::matrix {

using Scalar = std::complex<double>;

/// A linear combination of a plan's values. Value 0 is the identity, its inputs follow, and then
/// the results of its steps.
struct Blend {
    std::map<std::size_t, Scalar> terms{}; ///< None is zero.

    bool is_scalar() const { return terms.size() == terms.count(0); }
    bool operator==(const Blend&) const = default;
};

Blend operator+(Blend a, const Blend& b);
Blend operator-(const Blend& a, const Blend& b);
Blend operator*(Scalar factor, const Blend& blend);

inline const Blend identity{{{0, 1}}};

class Plan {
public:
    /// left·right + added; or `added` alone, if the factors are empty.
    struct Step {
        Blend left, right, added;
    };

    explicit Plan(std::size_t inputs = 1) : inputs_(inputs) {}

    static Blend input(std::size_t index) { return {{{index + 1, 1}}}; }
    /// It takes no step if a factor is a scalar.
    Blend multiply(const Blend& left, const Blend& right, const Blend& added = {});
    /// Stores a combination, so that its terms need not be kept.
    Blend settle(const Blend& blend);

    std::size_t inputs() const { return inputs_; }
    const std::vector<Step>& steps() const { return steps_; }
    std::size_t products() const;
    /// For each value, the step that reads it last; one more than there are, if a result does.
    std::vector<std::size_t> last_uses() const;
    /// The matrices that exist at once, at most.
    std::size_t most_alive() const;
    /// A blend as a number, with all weights taken as their sizes, and all inputs as `x`.
    double magnitude(const Blend& blend, double x) const;

    std::vector<Blend> results;

private:
    Blend append(Step step);

    std::size_t inputs_;
    std::vector<Step> steps_;
};

/// The powers of a blend, each made when it is first asked for.
class Powers {
public:
    /// `known` begins with the first power.
    Powers(Plan& plan, std::vector<Blend> known) : plan(plan), known_(std::move(known)) {}

    Blend operator()(std::size_t exponent);
    /// Σ coefficients[k]·Xᵏ.
    Blend sum(std::span<const Scalar> coefficients);

    Plan& plan;

private:
    std::vector<Blend> known_;
};

} // namespace telar::matrix
