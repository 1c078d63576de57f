// The kernels alone, without a runtime, against answers that share no formula with them.

#include "../../../bench/gravity/corner.hpp"
#include "../../support/support.hpp"

#include <telar/codelets/blocks/all_pairs.hpp>
#include <telar/codelets/gravity/prism_pair.hpp>

#include <numbers>
#include <random>

using namespace telar;
using namespace telar::gravity;

namespace {

using Fields = std::array<long double, field_count>;

/// Gauss-Legendre nodes on (−1, 1) and their weights, by Newton's method.
std::vector<std::pair<long double, long double>> gauss_rule(unsigned count) {
    std::vector<std::pair<long double, long double>> rule;
    for (unsigned node = 0; node < count; ++node) {
        long double x = std::cos(std::numbers::pi * (node + 0.75) / (count + 0.5));
        long double slope = 0;
        for (int step = 0; step < 8; ++step) {
            slope =
                count * (x * std::legendre(count, x) - std::legendre(count - 1, x)) / (x * x - 1);
            x -= std::legendre(count, x) / slope;
        }
        rule.emplace_back(x, 2 / ((1 - x * x) * slope * slope));
    }
    return rule;
}

/// Point masses: exact to rounding beyond three half-diagonals, however thin the prism.
Fields by_quadrature(const Prism& prism, const Point& station) {
    static const auto rule = gauss_rule(12);
    Fields sum{};
    for (std::size_t point = 0; point < rule.size() * rule.size() * rule.size(); ++point) {
        std::array<long double, 3> d{};
        long double mass = prism.density;
        for (std::size_t axis = 0, rest = point; axis < 3; ++axis, rest /= rule.size()) {
            const long double low = prism.box.low[axis];
            const long double half = (prism.box.high[axis] - low) / 2;
            d[axis] = low - station[axis] + half * (1 + rule[rest % rule.size()].first);
            mass *= half * rule[rest % rule.size()].second;
        }
        const long double r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
        const long double m_r = mass / std::sqrt(r2);
        sum[0] += m_r;
        for (int a = 0; a < 3; ++a) {
            sum[static_cast<int>(vector_component(a))] += m_r * d[a] / r2;
            for (int b = a; b < 3; ++b) {
                sum[static_cast<int>(tensor_component(a, b))] +=
                    m_r * (3 * d[a] * d[b] / r2 - (a == b ? 1 : 0)) / r2;
            }
        }
    }
    return sum;
}

struct Trial {
    Prism prism;
    std::vector<Point> stations;
    std::vector<Fields> expected;
};

/// Half of the prisms have stations at one distance, so that each degree is met near its reach.
/// The others have them from inside to a million half-diagonals in one pack.
std::vector<Trial> make_trials() {
    std::mt19937 random(5);
    const auto draw = [&](double low, double high) {
        return low + (high - low) * static_cast<double>(random()) / 0x1p32;
    };
    std::vector<Trial> trials(160);
    for (std::size_t index = 0; Trial & trial : trials) {
        const bool slender = index % 4 >= 2;
        const bool scattered = index++ % 2 == 1;
        Box& box = trial.prism.box;
        for (int axis = 0; axis < 3; ++axis) {
            box.low[axis] = draw(-1, 1) * (index % 5 == 0 ? 7e6 : 1e3);
            box.high[axis] = box.low[axis] + std::pow(10, slender ? draw(0, 3) : draw(1, 2));
        }
        trial.prism.density = draw(-3000, 3000);
        const double half_diagonal = std::hypot(box.side(0), box.side(1), box.side(2)) / 2;
        const double nearest = slender ? 0.5 : -1;
        const double shared = draw(nearest, 2.5);
        for (int station = 0; station < 11; ++station) {
            const double distance = std::pow(10, scattered ? draw(nearest, 6) : shared);
            Point way{draw(-1, 1), draw(-1, 1), draw(-1, 1)};
            way[station % 3] *= station < 3 ? 30 : 1; // along an axis the series is at its worst
            const double scale = distance * half_diagonal / std::hypot(way[0], way[1], way[2]);
            const Point at{box.centre(0) + scale * way[0], box.centre(1) + scale * way[1],
                           box.centre(2) + scale * way[2]};
            trial.stations.push_back(at);
            trial.expected.push_back(distance > 3 ? by_quadrature(trial.prism, at) : Fields{});
            if (distance <= 3) {
                bench::add_corners<long double>(trial.prism, {at[0], at[1], at[2]},
                                                trial.expected.back());
            }
        }
    }
    return trials;
}

/// Each error is over the norm of its potential, vector or tensor.
template <FieldSet Set, class Real>
double worst_error(const std::vector<Trial>& trials, double tolerance) {
    double worst = 0;
    for (const Trial& trial : trials) {
        const std::size_t rows = trial.stations.size();
        std::vector<double> sums(rows * Set.width());
        AllPairs<PrismPair<Set, Real>>::cpu({{0, rows}, {0, 1}}, {sums.data(), rows, Set.width()},
                                            {trial.stations.data(), rows}, {&trial.prism, 1},
                                            {Forms(tolerance)}, {});
        for (std::size_t row = 0; row < rows; ++row) {
            const Fields& f = trial.expected[row];
            const std::array norms{std::abs(f[0]), std::hypot(f[1], f[2], f[3]),
                                   std::hypot(std::hypot(f[4], f[5], f[6]),
                                              std::hypot(f[7], f[8], f[9]),
                                              std::hypot(f[7], f[8], f[9]))};
            for (int field = 0; field < field_count; ++field) {
                if (Set.has(Field{field})) {
                    const long double error =
                        std::abs(sums[row * Set.width() + Set.slot(Field{field})] - f[field]) /
                        norms[std::min((field + 2) / 3, 2)];
                    worst =
                        std::isnan(error) ? INFINITY : std::max(worst, static_cast<double>(error));
                }
            }
        }
    }
    return worst;
}

template <class Real>
double worst_of_all_kernels(double tolerance) {
    static const std::vector<Trial> trials = make_trials();
    return std::max({worst_error<vertical_gravity, Real>(trials, tolerance),
                     worst_error<potential_and_vector, Real>(trials, tolerance),
                     worst_error<tensor, Real>(trials, tolerance),
                     worst_error<vector_and_tensor, Real>(trials, tolerance),
                     worst_error<all_fields, Real>(trials, tolerance)});
}

} // namespace

TEST_CASE("every kernel holds each pair within the tolerance, and not needlessly far within") {
    for (const double tolerance :
         {1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11}) {
        INFO("tolerance ", tolerance);
        const double error = worst_of_all_kernels<double>(tolerance);
        CHECK(error < tolerance);
        CHECK(error > tolerance / 100);
        if (tolerance >= 1e-6) {
            CHECK(worst_of_all_kernels<float>(tolerance) < tolerance);
        }
    }
}
