#include "models.hpp"

#include <telar/tasks/blocks/quadrature.hpp>

namespace telar::bench {
namespace {

using std::numbers::pi;

/// One step of the classical Runge-Kutta method.
Point integrate(const std::function<Point(double, const Point&)>& slope, double at, const Point& y,
                double step) {
    Point next = y;
    Point k{};
    for (const auto& [part, weight] : {std::pair(0.0, 1), {0.5, 2}, {0.5, 2}, {1.0, 1}}) {
        const double reach = part * step;
        k = slope(at + reach, {y[0] + reach * k[0], y[1] + reach * k[1], y[2] + reach * k[2]});
        unroll<3>([&](int index) { next[index] += step * weight / 6 * k[index]; });
    }
    return next;
}

void each_legendre(double x, int terms, const auto& visit) {
    double value = 1;
    double before = 0;
    for (int l = 0; l < terms; ++l) {
        visit(l, value);
        before = std::exchange(value, ((2 * l + 1) * x * value - l * before) / (l + 1));
    }
}

} // namespace

Errors errors_of(const amr::Hierarchy& solution, const Exact& exact, int samples) {
    const amr::Domain& domain = solution.domain;
    const amr::Cuboid nodes = amr::Cuboid::cube(domain.dimensions, 0, samples);
    std::vector<std::pair<double, double>> rule(samples);
    for (int index = 0; index < samples; ++index) {
        rule[index] = gauss_legendre(samples, index);
    }
    Errors errors;
    double volume = 0;
    solution.each_leaf([&](const amr::Hierarchy::Leaf& leaf) {
        double mean = 0;
        for (int index = 0; index < nodes.cells(); ++index) {
            Point offset{};
            double weight = 1;
            for (int axis = 0; axis < domain.dimensions; ++axis) {
                const auto [x, share] = rule[nodes.cell(index)[axis]];
                offset[axis] = leaf.cell[axis] + 0.5 + 0.5 * x;
                weight *= 0.5 * share;
            }
            mean += weight * exact(domain.point(leaf.level, leaf.key, offset));
        }
        const double error = std::abs(leaf.fields[0] - mean);
        errors = {errors.mean + leaf.volume * error, std::max(error, errors.most)};
        volume += leaf.volume;
    });
    errors.mean /= volume;
    return errors;
}

// Velocity, density and pressure are D·f, g and D²·h of λ = r/R, for a shock at R of speed D. They
// are integrated from the shock inwards, and their energy gives R.
Exact sedov_density(int dimensions, double time) {
    constexpr double gamma = 1.4;
    constexpr int steps = 20'000;
    constexpr int inner = steps / 50;
    const double n = dimensions;
    const auto slope = [&](double lambda, const Point& y) -> Point {
        const auto [f, g, h] = y;
        const double spread = (n - 1) * f / lambda;
        const double df = (0.5 * n * f * (f - lambda) + h / g * (gamma * spread - n)) /
                          ((f - lambda) * (f - lambda) - gamma * h / g);
        const double growth = (df + spread) / (lambda - f);
        return {df, g * growth, h * (n / (f - lambda) + gamma * growth)};
    };
    const auto energy = [&](double lambda, const Point& y) {
        return (0.5 * y[1] * y[0] * y[0] + y[2] / (gamma - 1)) * std::pow(lambda, n - 1);
    };
    Point y{2 / (gamma + 1), (gamma + 1) / (gamma - 1), 2 / (gamma + 1)};
    std::vector<double> density(steps + 1);
    double integral = 0;
    for (int at = steps; at > inner; --at) {
        density[at] = y[1];
        const Point last = std::exchange(y, integrate(slope, 1.0 * at / steps, y, -1.0 / steps));
        integral += (energy(1.0 * at / steps, last) + energy((at - 1.0) / steps, y)) / (2 * steps);
    }
    integral += energy(1.0 * inner / steps, y) * inner / steps / n;
    const double alpha =
        std::pow(2 / (n + 2), 2) * std::array{2.0, 2 * pi, 4 * pi}[dimensions - 1] * integral;
    return [density, radius = std::pow(time * time / alpha, 1 / (n + 2))](const Point& x) {
        const double at = std::sqrt(x[0] * x[0] + x[1] * x[1] + x[2] * x[2]) / radius * steps;
        const int below = static_cast<int>(std::min<double>(at, steps));
        return below == steps ? 1 : std::lerp(density[below], density[below + 1], at - below);
    };
}

Exact swirled(double time) {
    const double wound = 2 / pi * std::sin(0.5 * pi * time);
    const int steps = static_cast<int>(400 * std::abs(wound));
    return [=](Point x) {
        const auto flow = [](double, const Point& at) -> Point {
            return {-std::pow(std::sin(pi * at[0]), 2) * std::sin(2 * pi * at[1]),
                    std::pow(std::sin(pi * at[1]), 2) * std::sin(2 * pi * at[0]), 0};
        };
        for (int step = 0; step < steps; ++step) {
            x = integrate(flow, 0, x, -wound / steps);
        }
        return 1 + std::exp(-100 * (std::pow(x[0] - 0.5, 2) + std::pow(x[1] - 0.75, 2)));
    };
}

Exact sphere_wave_height(const amr::Bump& bump, double time) {
    const int terms = static_cast<int>(12 / bump.width);
    std::vector<double> series(terms);
    for (int node = 0; node < 2 * terms; ++node) {
        const auto [x, weight] = gauss_legendre(2 * terms, node);
        const double height = weight * std::exp(2 * (x - 1) / (bump.width * bump.width));
        each_legendre(x, terms, [&](int l, double value) {
            series[l] += (l + 0.5) * height * value * std::cos(std::sqrt(l * (l + 1.0)) * time);
        });
    }
    return [=](const Point& x) {
        double sum = 0;
        each_legendre(x[0] * bump.centre[0] + x[1] * bump.centre[1] + x[2] * bump.centre[2], terms,
                      [&](int l, double value) { sum += series[l] * value; });
        return sum;
    };
}

} // namespace telar::bench
