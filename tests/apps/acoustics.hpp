#pragma once

#include "program.hpp"

#include <telar/geometry/vector.hpp>
#include <telar/io/table.hpp>

#include <complex>
#include <numbers>

namespace telar::test {

using Complex = std::complex<double>;
using Phasors = std::vector<Complex>;

/// With this speed of sound, the wavenumber equals the frequency.
inline const std::string unit_speed = " --speed 6.283185307179586";

struct Studio : Workshop {
    /// Requires the exit status, and returns the messages.
    std::string acoustics(const std::string& arguments, int status = 0,
                          const std::string& launcher = "") const {
        const Outcome outcome = telar("acoustics " + arguments, launcher);
        REQUIRE_MESSAGE(outcome.status == status, arguments, "\n", outcome.output);
        return outcome.output;
    }

    std::vector<double> column(std::string_view file, const std::string& name) const {
        return io::read_table(*this / file, std::array{io::Column{{name}}}, true).columns[0];
    }

    Phasors phasors(std::string_view file, const std::string& name) const {
        const std::vector<double> real = column(file, name + "_re");
        Phasors values(real.size());
        std::ranges::transform(real, column(file, name + "_im"), values.begin(),
                               [](double re, double im) { return Complex(re, im); });
        return values;
    }

    std::vector<Vector3> points(std::string_view file) const {
        const auto [x, y, z] = std::array{column(file, "x"), column(file, "y"), column(file, "z")};
        std::vector<Vector3> all(x.size());
        for (std::size_t row = 0; row < all.size(); ++row) {
            all[row] = {x[row], y[row], z[row]};
        }
        return all;
    }

    std::string header(std::string_view file) const {
        const std::string text = read(file);
        return text.substr(0, text.find('\n'));
    }
};

/// The relative L2 error against `exact(index)`.
double error_of(const Phasors& values, const auto& exact) {
    double wrong = 0;
    double size = 0;
    for (std::size_t index = 0; index < values.size(); ++index) {
        wrong += std::norm(values[index] - exact(index));
        size += std::norm(exact(index));
    }
    return std::sqrt(wrong / size);
}

/// The field that the unit sphere scatters of the wave e^{−jk along·x}, by its series.
inline Complex sphere_series(double k, Complex admittance, const Vector3& along,
                             const Vector3& at) {
    const Complex j(0, 1);
    const auto hankel = [](unsigned n, double x) {
        return Complex(std::sph_bessel(n, x), -std::sph_neumann(n, x));
    };
    const double cosine = std::clamp(dot(along, at) / length(at), -1.0, 1.0);
    Complex sum = 0;
    for (unsigned n = 0; n < 15; ++n) {
        const Complex h = hankel(n, k);
        const Complex slope = n / k * h - hankel(n + 1, k);
        sum -= (2.0 * n + 1) * std::pow(-j, n) * (slope.real() - j * admittance * h.real()) /
               (slope - j * admittance * h) * hankel(n, k * length(at)) * std::legendre(n, cosine);
    }
    return sum;
}

/// The pressure around the unit sphere whose surface moves outwards at 1 m/s.
inline Complex pulsating_sphere(double k, double impedance, double radius) {
    return impedance * Complex(0, k) / Complex(1, k) * std::polar(1 / radius, -k * (radius - 1));
}

} // namespace telar::test
