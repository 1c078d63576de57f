#pragma once

// Functions of a matrix that is already in tiles, and whose results stay there. arrays.hpp has the
// same for the host's arrays.

#include <telar/tasks/blocks/dense/algebra.hpp>
#include <telar/tasks/matrix/polynomials.hpp>
#include <telar/tasks/matrix/series.hpp>

namespace telar::matrix {

/// Of a matrix whose exp, cos or sin is asked for, in Frobenius's norm.
inline constexpr double norm_limit = 1e50;

struct Request {
    Function function = Function::exp;
    Polynomials polynomials{};
    /// `layout` and `tile`, and for polynomials `method` and `powers`. The rest are chosen.
    tuning::Settings knobs{};

    std::size_t results() const;
    bool has_real_coefficients() const;
};

struct Summary {
    tuning::Settings choices{};
    std::size_t products = 0;
    int order = 0, doublings = 0; ///< Of exp, cos and sin.

    double norm = 0; ///< Frobenius's, of the matrix.
};

template <class T>
struct Outcome {
    std::vector<dense::Matrix<T>> results;
    Summary summary;
};

/// What a request needs, before the matrix is known. `products` is a guess for exp, cos and sin.
struct Needs {
    std::size_t matrices = 0, products = 0;
};
Needs needs_of(const Request& request);

/// The layout for a request on such a matrix.
dense::Layout layout_for(const Grain& grain, dense::Workload work, const Request& request);

/// Throws InputError if the matrix is not finite, and NumericalError if a result overflows.
template <class T>
Outcome<T> evaluate(Runtime& runtime, const dense::Matrix<T>& matrix, const Request& request);

/// A request's plan, once it is known how large the matrices are. It serves any number of them.
class Program {
public:
    /// For polynomials of matrices of at most this norm, with room for so many matrices.
    Program(const Request& request, double norm, std::size_t room);
    /// For the other functions. An exponential is multiplied by e^shift.
    Program(Function function, Recipe recipe, Scalar shift = 0);

    /// `inputs` are the matrix and, if that is at hand, its square.
    template <class T>
    std::vector<dense::Matrix<T>> submit(Runtime& runtime,
                                         std::vector<dense::Matrix<T>> inputs) const;

    Summary summary;

private:
    Plan plan_;
    int careful_squarings_ = 0;
};

/// Throws NumericalError if the matrix is not finite.
template <class T>
void require_no_overflow(Runtime& runtime, const dense::Matrix<T>& result);

} // namespace telar::matrix
