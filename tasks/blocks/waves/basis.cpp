#include <telar/tasks/blocks/waves/basis.hpp>

#include <complex>

namespace telar::waves {
namespace {

constexpr double pi = std::numbers::pi;

/// The node of the Gauss-Legendre rule with so many points, counted from +1, and its weight.
std::pair<double, double> gauss_legendre(int points, int index) {
    double x = std::cos(pi * (index + 0.75) / (points + 0.5));
    double slope = 1;
    for (int step = 0; step < 5; ++step) {
        double value = 1;
        double before = 0;
        for (int l = 0; l < points; ++l) {
            before = std::exchange(value, ((2 * l + 1) * x * value - l * before) / (l + 1));
        }
        slope = points * (before - x * value) / (1 - x * x);
        x -= value / slope;
    }
    return {x, 2 / ((1 - x * x) * slope * slope)};
}

using Precise = std::complex<long double>;
using Rows = std::vector<std::vector<Precise>>;

/// Row m gives, from samples at `places`, the coefficient of wave m in their best fit. The waves
/// are nearly dependent, so this orthogonalises them, twice, in place of the normal equations.
Rows fitting_rows(const Basis& basis, std::span<const double> places) {
    const int n = basis.order;
    Rows q(n, std::vector<Precise>(places.size()));
    Rows r(n, std::vector<Precise>(n));
    const auto subtract = [](std::vector<Precise>& from, Precise factor, const auto& other) {
        std::ranges::transform(from, other, from.begin(),
                               [&](Precise a, Precise b) { return a - factor * b; });
    };
    const auto product = [](const auto& a, const auto& b) {
        Precise sum = 0;
        for (std::size_t i = 0; i < a.size(); ++i) {
            sum += std::conj(a[i]) * b[i];
        }
        return sum;
    };
    for (int m = 0; m < n; ++m) {
        std::ranges::transform(places, q[m].begin(), [&](long double place) {
            return std::polar(1.0L, -basis.node(m) * place);
        });
        for (int step = 0; step < 2 * m; ++step) {
            const Precise part = product(q[step % m], q[m]);
            r[step % m][m] += part;
            subtract(q[m], part, q[step % m]);
        }
        r[m][m] = std::sqrt(product(q[m], q[m]).real());
        std::ranges::for_each(q[m], [&](Precise& value) { value /= r[m][m]; });
    }
    for (int m = n - 1; m >= 0; --m) {
        std::ranges::for_each(q[m], [](Precise& value) { value = std::conj(value); });
        for (int later = m + 1; later < n; ++later) {
            subtract(q[m], r[m][later], q[later]);
        }
        std::ranges::for_each(q[m], [&](Precise& value) { value /= r[m][m]; });
    }
    return q;
}

/// Fits along the first axis of an array, which then becomes the last.
std::vector<Complex<double>> fit_axis(const std::vector<Complex<double>>& values, const Rows& rows) {
    const std::size_t rest = values.size() / rows[0].size();
    std::vector<Complex<double>> fitted(rest * rows.size());
    for (std::size_t m = 0; m < rows.size(); ++m) {
        for (std::size_t sample = 0; sample < rows[m].size(); ++sample) {
            const std::complex<double> weight(rows[m][sample]);
            for (std::size_t i = 0; i < rest; ++i) {
                fitted[i * rows.size() + m].add({weight.real(), weight.imag()}, values[sample * rest + i]);
            }
        }
    }
    return fitted;
}

} // namespace

static double envd(const char* n, double d) { const char* v = getenv(n); return v ? atof(v) : d; }

Basis Basis::choose(double wavenumber, double side, double overhang, double accuracy, bool single) {
    const double digits = -std::log10(accuracy);
    const double size = wavenumber * side;
    Basis basis{wavenumber, side, overhang};
    if (size >= 2 * pi * envd("AMIN", 0.4)) {
        const double across = wavenumber * (std::sqrt(3.0) * side);
        basis.order = static_cast<int>(std::ceil(envd("LA",1) * across + envd("LB", 1.0) * std::cbrt(across)+envd("LC",2)));
        return basis;
    }
    (void)digits; (void)single;
    basis.order = envd("LN", 8);
    basis.spacing = envd("LS", 1.1);
    return basis;
}

Spectrum Basis::spectrum() const {
    const auto rings = static_cast<std::uint32_t>(on_sphere() ? order / 2 + 1 : order / 2);
    const auto columns = static_cast<std::uint32_t>(
        simd::narrow * divide_up(on_sphere() ? order + 1 : order * order / 2, simd::narrow));
    if (rings * columns % 16 == 0) {
        return {rings, columns};
    }
    return on_sphere() ? Spectrum{rings + 1, columns} : Spectrum{rings, columns + simd::narrow};
}

std::vector<Basis::Wave> Basis::waves() const {
    const auto [rings, columns] = spectrum();
    std::vector<Wave> all(spectrum().plane());
    for (int ring = 0; ring < static_cast<int>(rings); ++ring) {
        Wave* row = &all[std::size_t{columns} * ring];
        if (!on_sphere()) {
            for (int column = 0; column < order * order / 2; ++column) {
                row[column] = {
                    {node(column % order), node(order / 2 + column / order), node(order / 2 + ring)},
                    1};
            }
            continue;
        }
        const auto [cosine, weight] = gauss_legendre(2 * static_cast<int>(rings), ring);
        const double sine = std::sqrt(1 - cosine * cosine);
        for (std::uint32_t column = 0; column < columns; ++column) {
            const double angle = pi * column / columns;
            row[column] = {
                wavenumber * Vector3{sine * std::cos(angle), sine * std::sin(angle), cosine},
                weight * pi / columns};
        }
    }
    return all;
}

std::vector<double> lattice_translators(const Basis& basis, std::span<const Vector3> offsets) {
    const int n = basis.order;
    std::vector<double> places(n + 2);
    for (std::size_t index = 0; index < places.size(); ++index) {
        places[index] = envd("LH",1.05) * basis.side * std::cos(pi * (index + 0.5) / places.size());
    }
    const Rows rows = fitting_rows(basis, places);
    const Spectrum spectrum = basis.spectrum();
    std::vector<double> table(offsets.size() * spectrum.numbers());
    for (double* row = table.data(); const Vector3& offset : offsets) {
        std::vector<Complex<double>> values;
        for (std::size_t index = 0, m = places.size(); index < m * m * m; ++index) {
            const double r = length(
                offset + Vector3{places[index % m], places[index / m % m], places[index / m / m]});
            values.push_back(1 / (4 * pi * r) * Complex<double>{std::cos(basis.wavenumber * r),
                                                               -std::sin(basis.wavenumber * r)});
        }
        values = fit_axis(fit_axis(fit_axis(values, rows), rows), rows);
        for (int image = 0; image < Spectrum::images; ++image) {
            for (int ring = 0; ring < n / 2; ++ring) {
                const int z = (image & 2) != 0 ? n / 2 - 1 - ring : n / 2 + ring;
                for (int column = 0; column < n * n / 2; ++column) {
                    const int xy = (image & 1) != 0 ? n * n / 2 - 1 - column : n * n / 2 + column;
                    double* at = row + 2 * image * spectrum.plane() + ring * spectrum.columns + column;
                    at[0] = values[z * n * n + xy].re;
                    at[spectrum.plane()] = values[z * n * n + xy].im;
                }
            }
        }
        row += spectrum.numbers();
    }
    return table;
}

} // namespace telar::waves
