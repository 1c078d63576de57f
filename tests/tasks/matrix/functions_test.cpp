#include "../../../bench/matrix/models.hpp"
#include "../../../bench/noise.hpp"
#include "../../support/support.hpp"

#include <telar/io/array.hpp>
#include <telar/io/table.hpp>

using namespace telar;
using namespace telar::matrix;
using namespace telar::test;
using bench::MatrixKind;

namespace {

/// Alone, or as the last of a batch.
std::vector<double> function_of(Runtime& runtime, Function function, std::vector<double> entries,
                                std::size_t count = 1) {
    const std::size_t area = entries.size();
    entries.insert(entries.begin(), (count - 1) * area, 0.25);
    const Values values =
        apply(runtime, {entries, static_cast<std::size_t>(std::sqrt(area)), count}, {function});
    return {values.numbers.end() - static_cast<std::ptrdiff_t>(area), values.numbers.end()};
}

void check_entries(const std::vector<double>& found, const std::vector<double>& exact,
                   double tolerance) {
    for (std::size_t at = 0; at < exact.size(); ++at) {
        INFO("entry ", at);
        CHECK(std::abs(found[at] - exact[at]) <= tolerance * std::abs(exact[at]));
    }
}

} // namespace

TEST_CASE("exp, cos and sin of a rotation's generator are right on both sides of every threshold") {
    Runtime runtime;
    // With so many norms in one batch, each recipe is taken at both its ends.
    std::vector<double> angles;
    std::vector<double> entries;
    for (int step = 0; step < 2500; ++step) {
        const double angle = angles.emplace_back(1e-9 * std::pow(1.01, step));
        entries.insert(entries.end(), {0, -angle, angle, 0});
    }
    const Values turns = apply(runtime, {entries, 2, angles.size()}, {});
    const Values both = apply(runtime, {angles, 1, angles.size()}, {Function::cos_and_sin});
    const Values cosines = apply(runtime, {angles, 1, angles.size()}, {Function::cos});
    const Values sines = apply(runtime, {angles, 1, angles.size()}, {Function::sin});
    const Values growths = apply(runtime, {angles, 1, angles.size()}, {}, -1);
    for (std::size_t at = 0; at < angles.size(); ++at) {
        const double x = angles[at];
        const double bound = 2e-15 * std::max(1.0, x);
        INFO(x);
        REQUIRE(std::abs(turns.numbers[4 * at] - std::cos(x)) <= bound);
        REQUIRE(std::abs(turns.numbers[4 * at + 2] - std::sin(x)) <=
                bound * std::min(1.0, x) + 1e-17);
        REQUIRE(std::abs(growths.numbers[at] / std::exp(-x) - 1) <= 5 * bound);
        REQUIRE(std::abs(both.numbers[at] - std::cos(x)) <= bound);
        REQUIRE(std::abs(both.numbers[angles.size() + at] - std::sin(x)) <=
                bound * std::min(1.0, x));
        REQUIRE(std::abs(sines.numbers[at] - std::sin(x)) <= bound * std::min(1.0, x));
        REQUIRE(std::abs(cosines.numbers[at] - std::cos(x)) <= 5 * bound);
    }
}

TEST_CASE("random matrices of every kind and norm agree with Taylor's steps on a vector") {
    Runtime runtime;
    for (std::size_t seed = 0; seed < 90; ++seed) {
        const std::size_t size = 2 + seed * 7 % 60;
        const double norm = std::pow(10, 9 * bench::uniform(seed) - 7.5);
        const Buffer<double> a =
            bench::random_matrix({}, static_cast<MatrixKind>(seed % 3), size, norm, seed);
        const Request request{static_cast<Function>(seed / 3 % 3)};
        INFO(seed, " at norm ", norm);
        CHECK(bench::action_error({}, {a, size}, request,
                                  {apply(runtime, {a, size}, request).numbers, size}) < 5e-14);
    }
}

TEST_CASE("the norms of powers, and not the norm, set the products") {
    Runtime runtime;
    const Buffer<double> a = bench::random_matrix({}, MatrixKind::general, 400, 100);
    CHECK(apply(runtime, {a, 400}, {}).summary.products == 7);
    CHECK(apply(runtime, {a, 400}, {Function::cos}, 0.1).summary.products == 4);
    const double e = std::numbers::e;
    for (const std::size_t count : {1, 3}) {
        for (const double b : {1.0, 1e4, 1e8}) {
            check_entries(function_of(runtime, Function::exp, {1, b, 0, -1}, count),
                          {e, b * std::sinh(1), 0, 1 / e}, 1e-14);
        }
        check_entries(function_of(runtime, Function::exp, {-49, 24, -64, 31}, count),
                      {-0.7357587581447531, 0.5518190996580977}, 1e-13);
        check_entries(function_of(runtime, Function::exp, {0, 1e9, 0, 0, 0, 1e9, 0, 0, 0}, count),
                      {1, 1e9, 5e17, 0, 1, 1e9, 0, 0, 1}, 1e-15);
    }
}

TEST_CASE("the sensitivity is measured where a matrix may be ill conditioned") {
    Runtime runtime;
    const auto sensitivity = [&](std::vector<double> entries, std::size_t count) {
        entries.insert(entries.end(), 4 * (count - 1), 0.5);
        return apply(runtime, {entries, 2, count}, {}).sensitivity;
    };
    for (const std::size_t count : {1, 2}) {
        CHECK(!sensitivity({1, 2, 3, 4}, count));
        CHECK(sensitivity({1, 1e8, 0, -1}, count).value_or(1) < 1e-14);
        CHECK(sensitivity({-1e12, 0, 1e12, -1}, count).value_or(1) < 1e-14);
        CHECK(sensitivity({-0.48e6, 0.36e6, -0.64e6, 0.48e6}, count) > 1e-7);
        CHECK(sensitivity({0, 1e12, -1e12, 0}, count) > 1e-6);
    }
    std::vector<double> diagonal(201UL * 201);
    for (std::size_t at = 0; at < diagonal.size(); at += 202) {
        diagonal[at] = at == 0 ? 600 : -128;
    }
    CHECK(function_of(runtime, Function::exp, diagonal)[0] ==
          doctest::Approx(std::exp(600)).epsilon(1e-12));
}

TEST_CASE("what is not finite, or overflows, is an error") {
    Runtime runtime;
    CHECK(apply(runtime, {{}, 0}, {}).numbers.empty());
    CHECK(apply(runtime, {{}, 3, 0}, {Function::cos}).numbers.empty());
    for (const std::size_t count : {1, 2}) {
        CHECK_HAS(message_of([&] { function_of(runtime, Function::exp, {0, 0, NAN, 0}, count); }),
                  "row 1, column 0");
        CHECK_HAS(message_of([&] { function_of(runtime, Function::sin, {1e200}, count); }),
                  "limit");
        CHECK_HAS(message_of<NumericalError>(
                      [&] { function_of(runtime, Function::exp, {400, 400, 400, 400}, count); }),
                  "overflows");
        CHECK_HAS(
            message_of<NumericalError>([&] { function_of(runtime, Function::cos, {1e20}, count); }),
            "no digit");
        check_entries(function_of(runtime, Function::exp, {700}, count), {std::exp(700)}, 1e-12);
        CHECK(function_of(runtime, Function::exp, {-1e6}, count)[0] == 0);
    }
    CHECK_HAS(message_of([&] { apply(runtime, {std::array{1.0}, 1}, {Function::polynomials}); }),
              "polynomials");
    CHECK_HAS(message_of([&] {
                  apply(runtime, {std::array{1.0}, 1}, {Function::polynomials, {{{1, INFINITY}}}});
              }),
              "degree 1");
    CHECK_HAS(message_of<NumericalError>([&] {
                  apply(runtime, {std::array{1e200}, 1}, {Function::polynomials, {{{0, 0, 1}}}});
              }),
              "overflows");
}

TEST_CASE("two real matrices give their reference vectors") {
    const auto data = reference_data("engine");
    if (!data) {
        return;
    }
    Runtime runtime;
    Coefficients a;
    for (int k = 0; k <= 20; ++k) {
        a.emplace_back(1 / ((k + 1) * std::pow(16, k)));
    }
    for (const auto& [name, times] :
         {std::pair<std::string, double>("west0067", 1), {"1138_bus", -0x1p-10}}) {
        const auto file = io::ArrayFile::open(*data / (name + ".mtx"));
        const Buffer<double> entries = file->read();
        const std::size_t size = file->shape.sides[0];
        const io::Table table = io::read_table(
            *data / (name + "_ref.csv"),
            std::vector<io::Column>{{{"v"}}, {{"exp_v"}}, {{"cos_v"}}, {{"sin_v"}}, {{"poly_v"}}});
        for (std::size_t column = 1;
             const Request& request : std::vector<Request>{
                 {}, {Function::cos}, {Function::sin}, {Function::polynomials, {{a}}}}) {
            const Values values = apply(runtime, {entries, size}, request, times);
            const auto found = bench::times_vector(
                {}, {values.numbers, size}, {table.columns[0].begin(), table.columns[0].end()});
            double misses = 0;
            double squares = 0;
            for (std::size_t at = 0; at < size; ++at) {
                misses += std::norm(found[at] - table.columns[column][at]);
                squares += std::norm(table.columns[column][at]);
            }
            INFO(name, ", column ", column);
            CHECK(std::sqrt(misses / squares) < 1e-13);
            CHECK(values.summary.choices.at("symmetry") == (size == 67 ? "none" : "symmetric"));
            ++column;
        }
    }
}

TEST_SUITE("graphs") {
    TEST_CASE("functions of real and complex matrices, with each symmetry") {
        Runtime runtime;
        constexpr std::size_t size = 19;
        for (const auto& [name, signs] :
             {std::pair("none", std::array{0, 0}), {"symmetric", {1, 1}}, {"hermitian", {1, -1}}}) {
            std::vector<double> a(2 * size * size);
            for (std::size_t at = 0; at < a.size(); ++at) {
                const std::size_t image = 2 * (at / 2 % size * size + at / 2 / size) + at % 2;
                a[at] = 0.2 * (bench::gaussian(at) + signs[at % 2] * bench::gaussian(image)) -
                        (at % (2 * size + 2) == 0 ? 3 : 0);
            }
            for (const Function function : {Function::exp, Function::cos_and_sin}) {
                const Request request{function, {}, {{"layout", "tiles"}, {"tile", "10"}}};
                const Values values = apply(runtime, {a, size, 1, true}, request);
                CHECK(values.summary.choices.at("symmetry") == name);
                CHECK(bench::action_error({}, {a, size, 1, true}, request,
                                          {std::span(values.numbers).last(a.size()), size, 1, true},
                                          request.results() - 1) < 1e-14);
            }
        }
    }

    TEST_CASE("exp of a skew matrix is orthogonal, and cos² + sin² is the identity") {
        Runtime runtime;
        constexpr std::size_t size = 30;
        std::vector<double> skew(size * size);
        for (std::size_t at = 0; at < skew.size(); ++at) {
            skew[at] = bench::gaussian(at) - bench::gaussian(at % size * size + at / size);
        }
        const Values turn = apply(runtime, {skew, size},
                                  {Function::exp, {}, {{"layout", "panels"}, {"tile", "12"}}});
        const Values both =
            apply(runtime, {bench::random_matrix({}, MatrixKind::symmetric, size, 60), size},
                  {Function::cos_and_sin});
        for (const Values* values : {&turn, &both}) {
            double error = 0;
            for (std::size_t at = 0; at < skew.size(); ++at) {
                double sum = at % (size + 1) == 0 ? -1 : 0;
                for (std::size_t first = 0; first < values->numbers.size(); first += size) {
                    sum += values->numbers[first + at / size] * values->numbers[first + at % size];
                }
                error = std::max(std::abs(sum), error);
            }
            CHECK(error < 100 * size * 0x1p-53);
        }
    }

    TEST_CASE("a slow decay survives beside a fast one") {
        Runtime runtime;
        const double fast = 3e6;
        const std::vector<double> chain{-fast, 0, 0, fast, -1e-3, 0, 0, 1e-3, -40};
        const double slow = std::exp(-1e-3);
        const std::vector<double> exact{0, 0, 0, slow * fast / (fast - 1e-3), slow, 0};
        check_entries(function_of(runtime, Function::exp, chain, 4), exact, 1e-14);
        const Values tiled = apply(runtime, {chain, 3}, {Function::exp, {}, {{"tile", "2"}}});
        check_entries({tiled.numbers.begin(), tiled.numbers.end()}, exact, 1e-14);
        CHECK(tiled.numbers[8] == doctest::Approx(std::exp(-40)).scale(0).epsilon(1e-13));
    }
}
