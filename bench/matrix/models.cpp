#include "models.hpp"

#include "../noise.hpp"

#include <numeric>

namespace telar::bench {
namespace {

using matrix::Function;
using matrix::Scalar;

double length(const ComplexVector& vector) {
    return std::sqrt(
        std::accumulate(vector.begin(), vector.end(), 0.0,
                        [](double sum, Scalar each) { return sum + std::norm(each); }));
}

ComplexVector sum(Scalar a, ComplexVector x, Scalar b, const ComplexVector& y) {
    std::ranges::transform(x, y, x.begin(), [&](Scalar p, Scalar q) { return a * p + b * q; });
    return x;
}

/// exp(factor·A)·vector. A step is taken again in halves if its series does not soon converge.
ComplexVector exponential(const Crew& crew, const matrix::Matrices& a, Scalar factor,
                          ComplexVector vector) {
    const std::size_t parts = a.complex ? 2 : 1;
    double mean = 0;
    for (std::size_t at = 0; at < a.size; ++at) {
        mean += a.numbers[parts * at * (a.size + 1)] / static_cast<double>(a.size);
    }
    for (double left = 1, step = 1; left > 0;) {
        ComplexVector total = vector;
        ComplexVector term = vector;
        int order = 1;
        for (; order < 32 && length(term) > 1e-18 * length(total); ++order) {
            const Scalar scale = factor * step / static_cast<double>(order);
            term = sum(scale, times_vector(crew, a, term), -scale * mean, term);
            total = sum(1, total, 1, term);
        }
        if (order == 32) {
            step /= 2;
        } else {
            vector = sum(std::exp(factor * step * mean), total, 0, total);
            left -= step;
        }
    }
    return vector;
}

} // namespace

Buffer<double> random_matrix(const Crew& crew, MatrixKind kind, std::size_t size, double norm,
                             std::uint64_t seed) {
    Buffer<double> entries(size * size);
    crew.share(size, 16, [&](Range rows) {
        for (std::size_t row = rows.begin; row < rows.end; ++row) {
            const auto line = std::span(entries).subspan(row * size, size);
            for (std::size_t column = 0; column < size; ++column) {
                const bool turned = kind == MatrixKind::symmetric && column > row;
                const double entry =
                    gaussian(turned ? column * size + row : row * size + column, seed);
                line[column] = kind == MatrixKind::markov ? std::abs(entry) : entry;
            }
            line[row] -=
                kind == MatrixKind::markov ? std::accumulate(line.begin(), line.end(), 0.0) : 0;
        }
    });
    std::vector<double> columns(size + 1, 1e-300);
    for (std::size_t row = 0; row < size; ++row) {
        std::transform(&entries[row * size], &entries[row * size] + size, columns.begin(),
                       columns.begin(),
                       [](double entry, double total) { return total + std::abs(entry); });
    }
    crew.each(entries.size(), [&, scale = norm / std::ranges::max(columns)](std::size_t at) {
        entries[at] *= scale;
    });
    return entries;
}

ComplexVector times_vector(const Crew& crew, const matrix::Matrices& matrix,
                           const ComplexVector& vector) {
    ComplexVector product(matrix.size);
    crew.share(matrix.size, 64, [&](Range rows) {
        for (std::size_t row = rows.begin; row < rows.end; ++row) {
            Scalar total = 0;
            for (std::size_t at = row * matrix.size; const Scalar each : vector) {
                total += matrix.complex
                             ? Scalar(matrix.numbers[2 * at], matrix.numbers[2 * at + 1]) * each
                             : matrix.numbers[at] * each;
                ++at;
            }
            product[row] = total;
        }
    });
    return product;
}

double action_error(const Crew& crew, const matrix::Matrices& input, const matrix::Request& request,
                    const matrix::Matrices& result, std::size_t which) {
    ComplexVector vector(input.size);
    std::ranges::generate(vector, [at = 0.0]() mutable { return std::cos(++at); });
    ComplexVector exact(input.size);
    if (request.function == Function::polynomials) {
        const matrix::Coefficients& own = request.polynomials.coefficients[which];
        for (std::size_t k = own.size(); k-- > 0;) {
            exact = sum(1, times_vector(crew, input, exact), own[k], vector);
        }
    } else if (request.function == Function::exp) {
        exact = exponential(crew, input, 1, vector);
    } else {
        const bool sine = request.function == Function::sin || which == 1;
        const Scalar half = sine ? Scalar(0, -0.5) : 0.5;
        exact = sum(half, exponential(crew, input, {0, 1}, vector), std::conj(half),
                    exponential(crew, input, {0, -1}, vector));
    }
    return length(sum(1, times_vector(crew, result, vector), -1, exact)) / length(exact);
}

} // namespace telar::bench
