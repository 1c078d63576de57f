#include "../../support/support.hpp"

#include <telar/tasks/blocks/least_squares.hpp>

#include <complex>

using namespace telar;
using namespace telar::krylov;
using Method = LeastSquaresOptions::Method;
using Number = std::complex<double>;

namespace {

constexpr std::size_t rows = 12;
constexpr std::size_t unknowns = 9;

/// Row i reads unknown i alone, the last unknown is never read, and the last four rows read
/// nothing.
Number entry(std::size_t row) {
    return row + 1 < unknowns
               ? std::polar(1 + 0.25 * static_cast<double>(row), static_cast<double>(row))
               : 0;
}

struct Outcome {
    std::vector<Number> x;
    std::vector<Course> courses;
};

/// Three columns: one that the matrix can reach, one of zeros, and one with a fifth beyond reach.
Number right_side(std::size_t row, std::size_t column) {
    if (column == 1 || (column == 0 && row + 1 >= unknowns)) {
        return 0;
    }
    return row + 1 < unknowns ? Number(0.6, 0.8) : 0.2 * std::sqrt(2 / 0.96);
}

Outcome solve(Runtime& runtime, const LeastSquaresOptions& options) {
    const auto product = [](bool adjoint) {
        return [=](const Vectors<double>& from, const Vectors<double>& to) {
            const auto all = from.gather();
            to.generate([&](std::size_t index) {
                const Number factor = adjoint ? std::conj(entry(index / 3)) : entry(index / 3);
                return std::bit_cast<simd::Complex<double>>(
                    index < all.size() ? factor * Number(all[index].re, all[index].im) : 0);
            });
        };
    };
    const Vectors<double> b(runtime, rows, 5, 3);
    const Vectors<double> x(runtime, unknowns, 4, 3);
    b.generate([](std::size_t index) {
        return std::bit_cast<simd::Complex<double>>(right_side(index / 3, index % 3));
    });
    const auto solver =
        LeastSquares<double>::start(runtime, {}, product(false), product(true), b, x, options);
    while (solver->advance()) {
    }
    Outcome outcome{{}, solver->courses};
    std::ranges::transform(x.gather(), std::back_inserter(outcome.x),
                           [](auto value) { return Number(value.re, value.im); });
    return outcome;
}

} // namespace

TEST_SUITE("graphs") {
    TEST_CASE("CGNR and LSQR reach the solution of least norm by the same residuals") {
        Runtime runtime;
        const Outcome cgnr = solve(runtime, {.residual = 1e-12});
        const Outcome lsqr = solve(runtime, {.method = Method::lsqr, .residual = 1e-12});
        for (const Outcome& outcome : {cgnr, lsqr}) {
            for (std::size_t index = 0; index < outcome.x.size(); ++index) {
                const Number exact = entry(index / 3) == 0.0
                                         ? 0
                                         : right_side(index / 3, index % 3) / entry(index / 3);
                CHECK(std::abs(outcome.x[index] - exact) < (index % 3 == 2 ? 1e-2 : 1e-11));
            }
            CHECK(outcome.courses[0].stop == Stop::residual);
            CHECK(outcome.courses[1].residuals == std::vector{0.0});
            CHECK(outcome.courses[2].stop == Stop::stagnation);
            CHECK(outcome.courses[2].residuals.back() == doctest::Approx(0.2).epsilon(1e-4));
        }
        REQUIRE(cgnr.courses[2].residuals.size() == lsqr.courses[2].residuals.size());
        for (std::size_t at = 0; const double residual : cgnr.courses[2].residuals) {
            CHECK(lsqr.courses[2].residuals[at++] == doctest::Approx(residual).epsilon(1e-10));
        }
    }
}

TEST_CASE("a least-squares solve stops by each rule, and is damped as Tikhonov's") {
    Runtime runtime;
    const Course noisy = solve(runtime, {.noise = 0.2}).courses[2];
    CHECK(noisy.stop == Stop::discrepancy);
    CHECK(noisy.residuals.back() <= 0.21);
    CHECK(noisy.residuals.end()[-2] > 0.21);
    const Course capped = solve(runtime, {.most_iterations = 2}).courses[0];
    CHECK(capped.stop == Stop::iterations);
    CHECK(capped.residuals.size() == 3);

    const Outcome damped = solve(runtime, {Method::lsqr, 0, 0, false, 12, 0.5});
    double lambda = 0;
    for (std::size_t row = 0; row < unknowns; ++row) {
        lambda += 0.25 * std::norm(entry(row)) / 8;
    }
    for (std::size_t row = 0; row < unknowns; ++row) {
        CHECK(std::abs(damped.x[3 * row] - std::conj(entry(row)) * right_side(row, 0) /
                                               (std::norm(entry(row)) + lambda)) < 1e-10);
    }
    CHECK_HAS(test::message_of([&] { solve(runtime, {.damping = 0.1}); }), "needs the solver lsqr");
}
