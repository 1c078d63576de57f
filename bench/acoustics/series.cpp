#include "series.hpp"

#include <telar/geometry/vector.hpp>

#include <utility>

namespace telar::bench {
namespace {

using acoustics::Phasor;
constexpr Phasor j(0, 1);

/// hₙ⁽²⁾(x) for n below `count`. The real part is found downwards, where that is stable.
std::vector<Phasor> hankel(std::size_t count, double x) {
    std::vector<Phasor> h{j * std::polar(1 / x, -x), (j / x - 1.0) * std::polar(1 / x, -x)};
    while (h.size() <= count) {
        h.push_back(static_cast<double>(2 * h.size() - 1) / x * h.back() - h[h.size() - 2]);
    }
    double ratio = 0;
    std::vector<double> ratios(count + 40);
    for (std::size_t n = ratios.size(); n-- > 1;) {
        ratios[n] = ratio = 1 / (static_cast<double>(2 * n + 1) / x - ratio);
    }
    for (auto n = static_cast<std::size_t>(x) + 1; n <= count; ++n) {
        h[n].real(h[n - 1].real() * ratios[n]);
    }
    return h;
}

template <class Term>
Phasor legendre_sum(std::size_t count, const Point& ray, Term term) {
    const double cosine = ray[2] / length(vector(ray));
    Phasor sum = 0;
    double value = 1;
    double before = 0;
    for (std::size_t index = 0; index < count; ++index) {
        const auto n = static_cast<double>(index);
        sum += term(index) * value;
        before = std::exchange(value, ((2 * n + 1) * cosine * value - n * before) / (n + 1));
    }
    return sum;
}

} // namespace

SphereSeries::SphereSeries(double wavenumber, std::optional<Phasor> admittance,
                           std::optional<double> source_height)
    : wavenumber_(wavenumber) {
    const double k = wavenumber;
    const auto count = static_cast<std::size_t>(k + 8 * std::cbrt(k)) + 40;
    const std::vector<Phasor> h = hankel(count, k);
    const std::vector<Phasor> at_source = hankel(count, k * source_height.value_or(1));
    Phasor power = 1;
    for (std::size_t index = 0; index < count; ++index, power *= -j) {
        const auto n = static_cast<double>(index);
        const Phasor regular =
            (2 * n + 1) *
            (source_height ? -j * k / (4 * std::numbers::pi) * at_source[index] : power);
        const Phasor slope = n / k * h[index] - h[index + 1];
        const Phasor ratio = admittance ? -(slope.real() - j * *admittance * h[index].real()) /
                                              (slope - j * *admittance * h[index])
                                        : -h[index].real() / h[index];
        surface_.push_back(regular * (h[index].real() + ratio * h[index]));
        gradient_.push_back(regular * k * (slope.real() + ratio * slope));
        outgoing_.push_back(regular * ratio);
    }
}

Phasor SphereSeries::surface(const Point& ray) const {
    return legendre_sum(surface_.size(), ray, [&](std::size_t n) { return surface_[n]; });
}

Phasor SphereSeries::surface_gradient(const Point& ray) const {
    return legendre_sum(gradient_.size(), ray, [&](std::size_t n) { return gradient_[n]; });
}

Phasor SphereSeries::scattered(const Point& at) const {
    const std::vector<Phasor> h = hankel(outgoing_.size(), wavenumber_ * length(vector(at)));
    return legendre_sum(outgoing_.size(), at, [&](std::size_t n) { return outgoing_[n] * h[n]; });
}

Phasor SphereSeries::far_field(const Point& direction) const {
    Phasor power = 1 / wavenumber_;
    return legendre_sum(outgoing_.size(), direction,
                        [&](std::size_t n) { return outgoing_[n] * (power *= j); });
}

} // namespace telar::bench
