#pragma once

#include <telar/tasks/matrix/plan.hpp>
#include <telar/tuning/knobs.hpp>

#include <optional>

namespace telar::matrix {

/// Ascending: the first multiplies the identity.
using Coefficients = std::vector<Scalar>;

inline constexpr std::size_t degree_limit = 10'000;
inline constexpr std::size_t polynomial_limit = 64;
inline constexpr std::size_t most_powers = 24;

struct Interval {
    double low = -1, high = 1;
};

struct Polynomials {
    std::vector<Coefficients> coefficients{};
    /// If set, they multiply Chebyshev's polynomials on this interval, and not powers.
    std::optional<Interval> chebyshev{};
};

/// Paterson and Stockmeyer's: Horner's rule in the power `block`.
Blend horner_in_blocks(Powers& powers, std::span<const Scalar> coefficients, std::size_t block);

/// The same with a product less, by Sastre's formula for the top 4·`block` degrees. None if the
/// coefficients are too few or complex, or if for a matrix of up to this norm the formula would
/// round ten times worse.
std::optional<Blend> few_products(Powers& powers, std::span<const Scalar> coefficients,
                                  std::size_t block, double norm);

/// A plan for all the polynomials of its one input, whose norm is at most `norm`. It completes the
/// knobs `method` and `powers`, of which it keeps no more than `room`.
Plan plan_polynomials(const Polynomials& polynomials, double norm, std::size_t room,
                      tuning::Settings& knobs);

} // namespace telar::matrix
