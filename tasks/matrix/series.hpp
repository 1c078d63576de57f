#pragma once

// exp, cos and sin: a Taylor polynomial of A/2^q, and q doublings of the argument.

#include <telar/tasks/matrix/plan.hpp>

#include <array>

namespace telar::matrix {

enum class Function { exp, cos, sin, cos_and_sin, polynomials };

/// Bounds on the norms of the even powers of a matrix. They are often far below the powers of its
/// norm, and each factor of 2 saves a product.
class Growth {
public:
    static constexpr std::size_t most = 14;

    /// Takes the next of ‖A²‖, ‖A⁴‖, … as its ratio to the one before.
    void add(double ratio);
    std::size_t known() const { return known_; }
    /// The larger of ‖Aᵏ‖^(1/k) for k = 2·`index` and the next even k.
    double rate(std::size_t index) const;
    /// As it would be if the last ratio held on.
    Growth continued() const;

    /// Frobenius's norm of A, if A is Hermitian. The error may then be as large a share of that,
    /// which can be far above the rate.
    double hermitian_norm = 0;

private:
    std::array<double, most + 1> logs_{};
    std::size_t known_ = 0;
    double ratio_ = 0;
};

struct Recipe {
    int order = 0; ///< In A.
    int doublings = 0;
    int products = 0; ///< If a doubling takes one.

    auto operator<=>(const Recipe&) const = default;
};

/// The cheapest whose truncation errs less than rounding does.
Recipe choose_recipe(Function function, const Growth& growth);

// Both plans take A and A² as their inputs.

/// exp(A + `shift`), or, if it is `unfinished`, its 2^q-th root less I.
Plan plan_exponential(Recipe recipe, Scalar shift, bool unfinished);
Plan plan_cosine_and_sine(Recipe recipe, Function function);

} // namespace telar::matrix
