#include "../../../bench/noise.hpp"
#include "../../support/support.hpp"

#include <telar/tasks/blocks/dense/algebra.hpp>
#include <telar/tasks/blocks/dense/factors.hpp>

using namespace telar;
using namespace telar::dense;

namespace {

/// Small whole numbers, whose products are exact in any order.
template <class T>
T entry(std::size_t row, std::size_t column, std::size_t seed) {
    const auto part = [&](std::size_t at) {
        return std::floor(7 * bench::uniform(2 * (1000 * row + column) + at, seed)) - 3;
    };
    return number<T>(part(0), part(1));
}

template <class T>
std::size_t wrong_entries(Runtime& runtime, const Matrix<T>& matrix, const auto& exact) {
    const std::size_t columns = matrix.layout().columns;
    std::vector<T> all(matrix.layout().rows * columns);
    matrix.store(runtime, all);
    std::size_t wrong = 0;
    for (std::size_t at = 0; at < all.size(); ++at) {
        wrong += squared(all[at] - exact(at / columns, at % columns)) == 0 ? 0 : 1;
    }
    return wrong;
}

template <class T>
void check_products(Runtime& runtime, std::size_t size, Symmetry symmetry,
                    const tuning::Settings& knobs) {
    const Layout half = choose_layout(Grain(runtime), {size, symmetry, is_complex<T>}, knobs);
    Layout full = half;
    full.symmetry = Symmetry::none;
    const Matrix<T> a(runtime, full);
    const Matrix<T> c(runtime, half);
    a.generate(runtime,
               [](std::size_t row, std::size_t column) { return entry<T>(row, column, 1); });
    const auto term = [&](std::size_t row, std::size_t column, std::size_t k) {
        return entry<T>(row, k, 1) * (symmetry == Symmetry::none
                                          ? entry<T>(k, column, 1)
                                          : mirrored(entry<T>(column, k, 1), symmetry));
    };
    for (const bool add : {false, true}) {
        const T scale = number<T>(add ? -3 : 2);
        symmetry == Symmetry::none ? multiply(runtime, c, a, a, scale, add)
                                   : multiply_by_transpose(runtime, c, a, scale, add);
    }
    const auto exact = [&](std::size_t row, std::size_t column) {
        T sum{};
        for (std::size_t k = 0; k < size; ++k) {
            sum = sum - term(row, column, k);
        }
        return sum;
    };
    CHECK(wrong_entries(runtime, c, exact) == 0);
}

/// The largest difference between L·Lᵀ and a matrix.
double gram_error(const Triangle& triangle, const auto& exact) {
    double error = 0;
    for (std::size_t row = 0; row < triangle.size(); ++row) {
        for (std::size_t column = 0; column <= row; ++column) {
            double sum = -exact(row, column);
            for (std::size_t k = 0; k <= column; ++k) {
                sum += triangle(row, k) * triangle(column, k);
            }
            error = std::abs(sum) <= error ? error : std::abs(sum);
        }
    }
    return error;
}

} // namespace

TEST_SUITE("graphs") {
    TEST_CASE("tiled products are exact in every layout") {
        Runtime runtime;
        for (const auto& [size, tile] :
             {std::pair(0, "8"), {1, "8"}, {8, "8"}, {23, "8"}, {140, "135"}}) {
            for (const Symmetry symmetry :
                 {Symmetry::none, Symmetry::symmetric, Symmetry::hermitian}) {
                check_products<double>(runtime, size, symmetry,
                                       {{"layout", "tiles"}, {"tile", tile}});
                check_products<Complex>(runtime, std::min(size, 70), symmetry,
                                        {{"layout", "tiles"}, {"tile", tile}});
            }
        }
        check_products<double>(runtime, 23, Symmetry::none, {{"layout", "panels"}, {"tile", "5"}});
    }

    TEST_CASE("Cholesky's factor multiplies back, and marks the pivot that fails") {
        Runtime runtime;
        const Layout layout = choose_layout(Grain(runtime), {37, Symmetry::symmetric},
                                            {{"layout", "tiles"}, {"tile", "10"}});
        for (const double pivot : {100.0, -1.0}) {
            const auto value = [&](std::size_t row, std::size_t column) {
                const double diagonal = row == 24 ? pivot : 100;
                return row == column
                           ? diagonal
                           : entry<double>(std::max(row, column), std::min(row, column), 2);
            };
            const Matrix<double> matrix(runtime, layout);
            matrix.generate(runtime, value);
            cholesky(runtime, matrix);
            const Triangle triangle(runtime, matrix);
            CHECK(triangle.condition(24) < 2);
            CHECK((pivot > 0 ? gram_error(triangle, value) < 1e-13
                             : std::isinf(triangle.condition(25))));
        }
    }

    TEST_CASE("a tall QR keeps the products of the columns") {
        Runtime runtime;
        constexpr std::size_t columns = 11;
        TallQr qr(runtime, Grain(runtime), columns);
        std::size_t rows = 0;
        for (const std::size_t count : {1, 5, 40, 40, 40, 13, 2}) {
            qr.add(count, static_cast<int>(rows % runtime.ranks()), [&](const Tile<double>& block) {
                const auto host = block.write();
                for (std::size_t at = 0; at < host.size(); ++at) {
                    host[at] = entry<double>(rows + at % count, at / count, 3);
                }
            });
            rows += count;
        }
        const auto exact = [&](std::size_t i, std::size_t j) {
            double sum = 0;
            for (std::size_t row = 0; row < rows; ++row) {
                sum += entry<double>(row, i, 3) * entry<double>(row, j, 3);
            }
            return sum;
        };
        CHECK(gram_error(qr.finish(), exact) < 1e-11);
    }
}

TEST_CASE("thin products of every shape are exact, and write nothing else") {
    CoreLoops loops;
    for (std::size_t trial = 0; trial < 300; ++trial) {
        const auto draw = [&](std::size_t which, double most) {
            return 1 + static_cast<std::size_t>(most * bench::uniform(trial, which));
        };
        const std::size_t rows = draw(1, trial % 10 == 0 ? 120 : 20);
        const std::size_t columns = draw(2, 80);
        const std::size_t inner = draw(3, trial % 20 == 1 ? 600 : 9) - 1;
        const bool turned = trial % 3 == 0;
        const auto filled = [](std::size_t size, std::size_t seed) {
            std::vector<float> numbers(size);
            for (std::size_t at = 0; at < size; ++at) {
                numbers[at] = entry<float>(0, at, seed);
            }
            return numbers;
        };
        const std::vector<float> a = filled(rows * inner, 1);
        const std::vector<float> b = filled(inner * 128, 2);
        std::vector<float> c = filled(rows * (columns + 1), 3);
        std::vector<float> exact = c;
        for (std::size_t at = 0; at < rows * columns; ++at) {
            float& sum = exact[at + at / columns];
            sum = trial % 2 == 0 ? sum : 0;
            for (std::size_t k = 0; k < inner; ++k) {
                sum += 2 * a[turned ? k * rows + at / columns : at / columns * inner + k] *
                       b[k * 128 + at % columns];
            }
        }
        multiply(loops, Product<float>{{a.data(), turned ? rows : inner,
                                        turned ? Form::transposed : Form::plain},
                                       {b.data(), 128},
                                       {c.data(), columns + 1},
                                       rows,
                                       columns,
                                       inner,
                                       trial % 2 == 0,
                                       2});
        REQUIRE(c == exact);
    }
}

TEST_CASE("a layout suits the workers and their memory") {
    Grain grain;
    grain.host_bytes = 128UL << 30;
    grain.gpus = 1;
    grain.card_bytes = 80UL << 30;
    CHECK(choose_layout(grain, {8192, Symmetry::none, false, 9}).describe() == "whole");
    const Layout large = choose_layout(grain, {60'000});
    CHECK(large.down() > 1);
    CHECK(large.resident_columns > 0);
    CHECK_HAS(test::message_of([&] { choose_layout(grain, {200'000}); }), "960000000000 bytes");
    grain.gpus = 4;
    CHECK(choose_layout(grain, {8192}).describe() == "4 panels");
    grain.gpus = 0;
    grain.ranks = 6;
    const Layout cyclic = choose_layout(grain, {8192});
    CHECK(cyclic.owner(1, 2) == 5);
    CHECK(cyclic.owner(2, 3) == 0);
}

TEST_CASE("matrices larger than the card's memory multiply") {
    if (test::has_gpu()) {
        const test::Outcome outcome = test::shell("STARPU_LIMIT_CUDA_MEM=200 TELAR_GPUS=1 " +
                                                  test::inner("a product of 400 MB"));
        CHECK_MESSAGE(outcome.status == 0, outcome.output);
    }
}

TEST_CASE("a product of 400 MB" * doctest::skip()) {
    Runtime runtime;
    constexpr std::size_t size = 5000;
    const Layout layout = choose_layout(Grain(runtime), {size});
    const Matrix<double> a(runtime, layout);
    const Matrix<double> c(runtime, layout);
    a.generate(runtime, [](std::size_t row, std::size_t column) {
        return static_cast<double>(row + 2 * column);
    });
    multiply(runtime, c, a, a);
    constexpr std::size_t sum = size * (size - 1) / 2;
    CHECK(wrong_entries(runtime, c, [](std::size_t i, std::size_t j) {
              const std::size_t exact =
                  2 * i * j * size + (i + 4 * j) * sum + 2 * sum * (2 * size - 1) / 3;
              return static_cast<double>(exact);
          }) == 0);
    runtime.wait();
    for (const WorkerLoad& load : runtime.statistics().workers) {
        CHECK((load.flops > 0) == (load.kind == Device::gpu));
    }
}
