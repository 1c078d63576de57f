// The lattice's waves repeat only after about six sides, so over the two sides that x − y spans
// they fit a smooth kernel as polynomials would, and are nearly dependent. The fit is found in an
// orthogonal basis, and drops the terms that would need large coefficients which cancel.

#include <telar/tasks/blocks/waves/basis.hpp>

#include <complex>
#include <numeric>

namespace telar::waves {
namespace {

constexpr double pi = std::numbers::pi;

using Precise = std::complex<long double>;
using Row = std::vector<Precise>;
using Matrix = std::vector<std::vector<Complex<double>>>;

Matrix rounded(const std::vector<Row>& rows) {
    Matrix matrix;
    for (const Row& row : rows) {
        std::ranges::transform(row, std::back_inserter(matrix.emplace_back()), [](Precise value) {
            return Complex<long double>{value.real(), value.imag()}.as<double>();
        });
    }
    return matrix;
}

/// The fit along one axis.
struct Fit {
    Matrix project; ///< From samples to the orthogonal basis, whose first terms are smooth.
    Matrix expand;  ///< From that to the waves.
    std::vector<double> scale; ///< Of what each term adds to those before it.
};

Fit fit_for(const Basis& basis, std::span<const double> places) {
    const int n = basis.order;
    const auto product = [](const Row& a, const Row& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), Precise(0), std::plus(),
                                  [](Precise x, Precise y) { return std::conj(x) * y; });
    };
    const auto combine = [](Row& row, Precise own, Precise factor, const Row& other) {
        std::ranges::transform(row, other, row.begin(),
                               [&](Precise a, Precise b) { return own * a + factor * b; });
    };
    Fit fit;
    std::vector<Row> terms;        // conjugated, at the places
    std::vector<Row> coefficients; // of the conjugated waves in them
    for (int term = 0; term < n; ++term) {
        const int wave = term % 2 == 0 ? n / 2 + term / 2 : n / 2 - 1 - term / 2;
        Row values;
        for (const long double place : places) {
            values.push_back(
                std::polar(1 / std::sqrt(1.0L * places.size()), basis.node(wave) * place));
        }
        Row parts(n);
        parts[wave] = 1;
        for (int step = 0; step < 2 * term; ++step) { // Gram-Schmidt twice
            const Precise shared = product(terms[step % term], values);
            combine(values, 1, -shared, terms[step % term]);
            combine(parts, 1, -shared, coefficients[step % term]);
        }
        const long double norm = std::sqrt(product(values, values).real());
        combine(values, 1 / norm, 0, values);
        combine(parts, 1 / norm, 0, parts);
        fit.scale.push_back(static_cast<double>(norm));
        terms.push_back(values);
        coefficients.push_back(parts);
    }
    std::vector<Row> expand(n, Row(n));
    for (int index = 0; index < n * n; ++index) {
        expand[index / n][index % n] =
            std::conj(coefficients[index % n][index / n]) / std::sqrt(1.0L * places.size());
    }
    fit.project = rounded(terms);
    fit.expand = rounded(expand);
    return fit;
}

/// Applies a matrix along each axis of a cubic array.
void transform(std::vector<Complex<double>>& values, const Matrix& matrix) {
    for (int axis = 0; axis < 3; ++axis) { // the first axis becomes the last
        const std::size_t rest = values.size() / matrix[0].size();
        std::vector<Complex<double>> result(rest * matrix.size());
        std::vector<Complex<double>> sums(rest);
        for (std::size_t row = 0; row < matrix.size(); ++row) {
            std::ranges::fill(sums, Complex<double>::zero());
            for (const Complex<double>* line = values.data();
                 const Complex<double> weight : matrix[row]) {
                for (Complex<double>& sum : sums) {
                    sum.add(weight, *line++);
                }
            }
            for (std::size_t index = 0; index < rest; ++index) {
                result[index * matrix.size() + row] = sums[index];
            }
        }
        values = std::move(result);
    }
}

/// The lattice's T, with x the fastest axis.
std::vector<Complex<double>> fit_kernel(const Basis& basis, const Fit& fit,
                                        std::span<const double> places, const Vector3& offset) {
    std::vector<Complex<double>> values;
    for (const double z : places) {
        for (const double y : places) {
            for (const double x : places) {
                const double r = length(offset + Vector3{x, y, z});
                const double phase = basis.wavenumber * r;
                values.push_back(1 / (4 * pi * r) *
                                 Complex<double>{std::cos(phase), -std::sin(phase)});
            }
        }
    }
    transform(values, fit.project);
    Complex<double>* value = values.data();
    for (const double z : fit.scale) {
        for (const double y : fit.scale) {
            for (const double x : fit.scale) {
                *value = (x * y * z < basis.cutoff ? 0.0 : 1.0) * *value;
                ++value;
            }
        }
    }
    transform(values, fit.expand);
    return values;
}

} // namespace

std::vector<double> lattice_translators(const Crew& crew, const Basis& basis,
                                        std::span<const Vector3> offsets) {
    const std::size_t n = basis.order;
    std::vector<double> places(n + 2);
    for (int index = 0; double& place : places) {
        place = 1.05 * basis.side * std::cos(pi * (index++ + 0.5) / (basis.order + 2));
    }
    const Fit fit = fit_for(basis, places);
    const Spectrum spectrum = basis.spectrum();
    const std::size_t half = n * n / 2;
    std::vector<double> table(offsets.size() * spectrum.numbers());
    crew.share(offsets.size(), 1, [&](Range row) {
        double* numbers = &table[row.begin * spectrum.numbers()];
        const std::vector<Complex<double>> values =
            fit_kernel(basis, fit, places, offsets[row.begin]);
        for (unsigned image = 0; image < Spectrum::images; ++image) {
            for (std::size_t index = 0; index < n / 2 * half; ++index) {
                const std::size_t ring = index / half;
                const std::size_t column = index % half;
                const std::size_t z = (image & 2) != 0 ? n / 2 - 1 - ring : n / 2 + ring;
                const std::size_t xy = (image & 1) != 0 ? half - 1 - column : half + column;
                double* at = numbers + Spectrum::place(ring * spectrum.columns + column, image);
                at[0] = values[z * n * n + xy].re;
                at[Spectrum::block] = values[z * n * n + xy].im;
            }
        }
    });
    return table;
}

} // namespace telar::waves
