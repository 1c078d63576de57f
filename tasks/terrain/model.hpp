#pragma once

#include <telar/geometry/frame.hpp>
#include <telar/runtime/runtime.hpp>
#include <telar/tasks/terrain/basis.hpp>

namespace telar::terrain {

inline constexpr std::size_t degree_limit = 1000;

/// The products of degree k in x and l in y, up to the two degrees. If they are `total`, k + l is
/// at most the larger of those too.
struct Terms {
    bool total = true;
    std::size_t x_degree = 1, y_degree = 1;

    std::size_t degree() const { return std::max(x_degree, y_degree); }
    /// The least degree of such a set that has a product.
    std::size_t degree_of(std::size_t k, std::size_t l) const {
        return total ? k + l : std::max(k, l);
    }
    Terms up_to(std::size_t degree) const {
        return {total, std::min(x_degree, degree), std::min(y_degree, degree)};
    }
    std::size_t count() const;
    /// Each k and l, so that those of every lower degree come first.
    std::vector<std::array<int, 2>> list() const;
    /// "total degree 3", or "tensor degree 4 × 2".
    std::string describe() const;
};

/// f(x, y) = level + Σ coefficients[l·(x_degree + 1) + k]·X_k(x)·Y_l(y).
struct Model {
    Terms terms;
    Basis x, y;
    double level = 0;
    std::vector<double> coefficients{};
};

enum class Derivative { none, x, y };

/// The targets at which a model says little about the data.
struct Doubts {
    std::size_t outside = 0;     ///< The range of the data.
    std::size_t oscillating = 0; ///< Between the cells of a grid, near its edge, at a high degree.
};

/// At points, on this rank's cores.
Doubts evaluate(const Crew& crew, const Model& model, std::span<const double> x,
                std::span<const double> y, std::span<double> values,
                Derivative derivative = Derivative::none);

/// On a grid. The sink is called on every rank, or on the `reader`.
Doubts evaluate(Runtime& runtime, const Model& model, const Frame& frame, const GridSink& sink,
                Derivative derivative = Derivative::none, int reader = detail::every_rank);

/// The model in powers of x and y, laid out as its coefficients are.
struct Monomials {
    std::vector<double> coefficients;
    double error; ///< About how far rounding them moves the surface.
};
Monomials monomials(const Model& model);

/// Throws InputError unless the parts of a model fit together.
void check(const Model& model);

} // namespace telar::terrain
