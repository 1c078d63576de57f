#include "../../support/support.hpp"

#include <telar/tasks/blocks/gmres.hpp>

#include <complex>

using namespace telar;
using namespace telar::krylov;

namespace {

using Number = std::complex<double>;

struct MemorySpill final : Spill {
    std::vector<std::byte> kept;

    void write(std::size_t offset, std::span<const std::byte> bytes) override {
        kept.resize(std::max(kept.size(), offset + bytes.size()));
        std::ranges::copy(bytes, &kept[offset]);
    }
    void read(std::size_t offset, std::span<std::byte> bytes) override {
        std::copy_n(&kept.at(offset + bytes.size() - 1) + 1 - bytes.size(), bytes.size(),
                    bytes.begin());
    }
};

/// A diagonal matrix with so many distinct entries, on a circle about 1. GMRES needs that many
/// iterations, and the answer is known. Column 1 of the right side is zero.
struct Diagonal {
    Runtime& runtime;
    std::size_t distinct;
    double radius;
    static constexpr std::size_t sides = 3;
    const Vectors<double> b{runtime, 300, 70, sides};

    Number entry(std::size_t index) const {
        return 1.0 + std::polar(radius, 2 * std::numbers::pi *
                                            static_cast<double>(index / sides % distinct) /
                                            static_cast<double>(distinct));
    }
    static Number right(std::size_t index) {
        return index % sides == 1 ? 0 : std::polar(1.0, 0.1 * static_cast<double>(index));
    }

    Operator<double> times(int power) const {
        return [=, this](const Vectors<double>& x, const Vectors<double>& y) {
            const auto values = x.gather();
            y.generate([&](std::size_t index) {
                const Number product =
                    std::pow(entry(index), power) * Number(values[index].re, values[index].im);
                return simd::Complex<double>{product.real(), product.imag()};
            });
        };
    }

    /// The iterations and the largest error.
    std::pair<std::size_t, double> solve(GmresOptions options,
                                         const Operator<double>& preconditioner = {}) const {
        options.residual = 1e-10;
        b.generate([](std::size_t index) {
            return simd::Complex<double>{right(index).real(), right(index).imag()};
        });
        const GmresResult<double> result = gmres(runtime, times(1), preconditioner, b, options);
        CHECK(result.residuals[1] == std::vector{0.0});
        double error = 0;
        for (std::size_t index = 0; const auto& [re, im] : result.solution.gather()) {
            const double gap = std::abs(Number(re, im) - right(index) / entry(index));
            error = gap <= error ? error : gap;
            ++index;
        }
        return {result.residuals[0].size() - 1, error};
    }
};

} // namespace

TEST_SUITE("graphs") {
    TEST_CASE(
        "GMRES ends after as many iterations as there are eigenvalues, with or without a spill") {
        Runtime runtime;
        const Diagonal problem{runtime, 11, 0.7};
        MemorySpill spill;
        for (const GmresOptions& options : {GmresOptions{}, {.most_vectors = 5, .spill = &spill}}) {
            const auto [iterations, error] = problem.solve(options);
            CHECK(iterations == 11);
            CHECK(error < 1e-9);
        }
        CHECK(!spill.kept.empty());
        CHECK(problem.solve({}, problem.times(-1)).first == 1);
    }
}

TEST_CASE("GMRES restarts when told to or when its memory is full, and stops at its limit") {
    Runtime runtime;
    const Diagonal problem{runtime, 11, 0.7};
    const auto [iterations, error] = problem.solve({.restart = 4});
    CHECK(iterations > 50);
    CHECK(error < 1e-9);
    CHECK(problem.solve({.most_vectors = 4}).first == iterations);
    CHECK(problem.solve({.most_iterations = 5}).first == 5);
    CHECK(problem.solve({.most_iterations = 5}).second > 1e-2);
}

TEST_CASE("GMRES keeps more vectors than one task reads") {
    Runtime runtime;
    const auto [iterations, error] = Diagonal{runtime, 150, 0.99}.solve({});
    CHECK(iterations == 150);
    CHECK(error < 1e-8);
}
