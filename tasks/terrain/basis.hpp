#pragma once

#include <telar/runtime/crew.hpp>

#include <span>

namespace telar::terrain {

/// The polynomials of one axis. Without nodes they are Chebyshev's on the range from `first` to
/// `last`. Otherwise they are orthonormal on so many evenly spaced nodes with those two ends, and
/// positive at the last.
struct Basis {
    double first = -1, last = 1;
    std::size_t nodes = 0;

    double centre() const { return first / 2 + last / 2; }
    /// Maps the range to [−1, 1].
    double factor() const { return first == last ? 0 : 1 / (last / 2 - first / 2); }
    /// Within the range, or within the cells about the nodes.
    bool covers(double x) const;
};

/// A row of `terms` orthonormal polynomials for each of so many evenly spaced nodes.
Buffer<double> node_table(std::size_t nodes, std::size_t terms, const Crew& crew = {});

/// Evaluates the first polynomials of a basis.
class Polynomials {
public:
    Polynomials(const Basis& basis, std::size_t terms);

    std::size_t terms() const { return steps_.size(); }
    /// Writes their values, or their derivatives.
    void at(double x, double* values, bool derivative = false) const;
    /// Whether, between nodes, they have grown far beyond their size on them.
    bool oscillate(const double* values) const;
    /// The coefficients of the powers of x in each, one row for each.
    std::vector<long double> monomials() const;

private:
    /// p_{k+1} = rise·t·p_k − fall·p_{k−1}, with t from −1 to 1.
    struct Step {
        double rise, fall;
    };

    Basis basis_;
    double start_ = 1;
    std::vector<Step> steps_;
    Buffer<double> table_; ///< On the nodes, if the recurrence is unstable there.
};

} // namespace telar::terrain
