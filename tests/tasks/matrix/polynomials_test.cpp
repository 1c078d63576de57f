#include "../../../bench/matrix/models.hpp"
#include "../../../bench/noise.hpp"
#include "../../support/support.hpp"

using namespace telar;
using namespace telar::matrix;
using bench::MatrixKind;

namespace {

Coefficients drawn(std::size_t degree, std::size_t seed) {
    Coefficients all(degree + 1);
    std::ranges::generate(all, [&, at = 0]() mutable { return bench::gaussian(at++, seed); });
    return all;
}

Plan plan_of(const Polynomials& polynomials, tuning::Settings knobs = {}, double norm = 1) {
    return plan_polynomials(polynomials, norm, most_powers, knobs);
}

/// A plan's first result for a number.
Scalar value_at(const Plan& plan, double x) {
    std::vector<Scalar> values{1, x};
    const auto sum = [&](const Blend& blend) {
        Scalar total = 0;
        for (const auto& [value, weight] : blend.terms) {
            total += weight * values[value];
        }
        return total;
    };
    for (const auto& [left, right, added] : plan.steps()) {
        values.push_back(sum(left) * sum(right) + sum(added));
    }
    return sum(plan.results[0]);
}

} // namespace

TEST_CASE("each method takes the products that its formula says") {
    for (const auto& [degree, products] :
         {std::pair(1, 0), {4, 2}, {6, 3}, {9, 4}, {12, 5}, {16, 6}, {20, 7}, {25, 8}, {100, 18}}) {
        const Polynomials one{{drawn(degree, 1)}};
        CHECK(plan_of(one, {{"method", "paterson-stockmeyer"}}).products() == products);
        CHECK(plan_of(one, {{"method", "running"}}).products() == degree - 1);
        CHECK(plan_of(one, {{"method", "even-odd"}}).products() == degree - 1);
        CHECK(plan_of(one, {{"method", "running"}}).most_alive() <= 6);
    }
    CHECK(plan_of({{drawn(24, 1), drawn(24, 2), drawn(24, 3)}}, {{"method", "paterson-stockmeyer"}})
              .products() == 13);
    CHECK(plan_of({{{1, 2, 0, 0, 0}}}).products() == 0);
    Coefficients series{1};
    while (series.size() <= 16) {
        series.push_back(series.back() / static_cast<double>(series.size()));
    }
    CHECK(plan_of({{series}}).products() == 5);
}

TEST_CASE("whatever plan is chosen stays within rounding of the sum of the terms") {
    std::size_t shorter = 0;
    for (std::size_t seed = 0; seed < 200; ++seed) {
        const Coefficients a = drawn(1 + seed % 40, seed);
        const Plan plan = plan_of({{a}}, {}, 2);
        shorter += plan_of({{a}}, {{"method", "paterson-stockmeyer"}}).products() - plan.products();
        for (const double x : {-2.0, -0.7, 0.01, 1.3}) {
            long double exact = 0;
            double size = 0;
            for (std::size_t k = a.size(); k-- > 0;) {
                exact = exact * x + a[k].real();
                size = size * std::abs(x) + std::abs(a[k]);
            }
            REQUIRE(std::abs(value_at(plan, x).real() - exact) <= 1e-14 * size);
        }
    }
    CHECK(shorter > 10);
}

TEST_CASE("Chebyshev's series of degree 400 takes 39 products") {
    for (const std::size_t degree : {0, 1, 2, 7, 24, 400}) {
        const Coefficients c = drawn(degree, 5);
        const Plan plan = plan_of({{c}, Interval{2, 6}});
        CHECK(plan.products() <= 2 * std::sqrt(degree));
        for (const double angle : {0.3, 1.1, 2.9}) {
            double exact = 0;
            for (std::size_t k = 0; k <= degree; ++k) {
                exact += c[k].real() * std::cos(static_cast<double>(k) * angle);
            }
            CHECK(std::abs(value_at(plan, 4 + 2 * std::cos(angle)) - exact) <=
                  1e-13 * static_cast<double>(degree + 1));
        }
    }
}

TEST_SUITE("graphs") {
    TEST_CASE("the shift matrix puts each coefficient on its diagonal, exactly") {
        Runtime runtime;
        constexpr std::size_t size = 13;
        std::vector<double> shift(size * size);
        for (std::size_t at = 1; at < shift.size(); at += size + 1) {
            shift[at] = 1;
        }
        const Coefficients a{3, -1, 4, 1, -5, 9, 2, -6, 5, 3, -5};
        std::vector<double> exact(shift.size());
        for (std::size_t at = 0; at < exact.size(); ++at) {
            exact[at] = at % size - at / size < a.size() ? a[at % size - at / size].real() : 0;
        }
        for (const tuning::Settings& knobs : std::vector<tuning::Settings>{
                 {},
                 {{"tile", "5"}},
                 {{"method", "running"}, {"tile", "7"}},
                 {{"method", "even-odd"}},
                 {{"layout", "panels"}, {"tile", "4"}, {"powers", "4"}}}) {
            CHECK(std::ranges::equal(
                apply(runtime, {shift, size}, {Function::polynomials, {{a}}, knobs}).numbers,
                exact));
        }
    }

    TEST_CASE("several polynomials, real or complex, agree with Horner's rule on a vector") {
        Runtime runtime;
        constexpr std::size_t size = 21;
        for (const MatrixKind kind : {MatrixKind::general, MatrixKind::symmetric}) {
            const Buffer<double> x = bench::random_matrix({}, kind, size, 2);
            for (const Scalar last : {Scalar(1), Scalar(1, 2)}) {
                const Request request{Function::polynomials,
                                      {{drawn(20, 7), drawn(9, 2), {last}, {0, 1}}},
                                      {{"tile", "11"}}};
                const Values values = apply(runtime, {x, size}, request);
                CHECK(values.complex == (last.imag() != 0));
                const std::size_t each = values.numbers.size() / 4;
                for (std::size_t which = 0; which < 4; ++which) {
                    CHECK(
                        bench::action_error({}, {x, size}, request,
                                            {std::span(values.numbers).subspan(which * each, each),
                                             size, 1, values.complex},
                                            which) < 1e-14);
                }
            }
        }
    }
}
