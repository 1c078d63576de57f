#include "../case.hpp"
#include "../noise.hpp"
#include "models.hpp"

#include <telar/tasks/blocks/dense/factors.hpp>

#include <fmt/core.h>

namespace telar::bench {
namespace {

using dense::Matrix;
using dense::Symmetry;
using matrix::Function;
using matrix::Request;

std::size_t usual_size(const Runtime& runtime, const Settings& settings) {
    return static_cast<std::size_t>(std::ceil((runtime.gpus() > 0 ? 8192 : 2048) * settings.size));
}

Matrix<double> loaded(Runtime& runtime, const dense::Layout& layout,
                      const Buffer<double>& entries) {
    Matrix<double> matrix(runtime, layout);
    matrix.generate(runtime, [&](std::size_t row, std::size_t column) {
        return entries[row * layout.columns + column];
    });
    return matrix;
}

Buffer<double> stored(Runtime& runtime, const Matrix<double>& matrix) {
    Buffer<double> entries(matrix.layout().rows * matrix.layout().columns);
    matrix.store(runtime, entries);
    return entries;
}

Request polynomial(std::size_t degree, tuning::Settings knobs = {}) {
    Request request{Function::polynomials, {{matrix::Coefficients(degree + 1)}}, std::move(knobs)};
    std::ranges::generate(request.polynomials.coefficients[0],
                          [at = 0]() mutable { return gaussian(at++, 7); });
    return request;
}

/// The tiles stay where the first run left them.
auto product(MatrixKind kind) {
    return [=](Runtime& runtime, const Settings& settings) -> Record {
        const dense::Workload work{usual_size(runtime, settings), kind == MatrixKind::symmetric
                                                                      ? Symmetry::symmetric
                                                                      : Symmetry::none};
        const dense::Layout layout = dense::choose_layout(Grain(runtime), work);
        const Buffer<double> entries = random_matrix(Crew(runtime), kind, work.size, 1);
        const Matrix<double> a = loaded(runtime, layout, entries);
        const Matrix<double> b = loaded(runtime, layout, entries);
        const Matrix<double> c(runtime, layout);
        const Timing timing =
            measure(runtime, settings, [&] { dense::multiply(runtime, c, a, b); });
        return {timing,
                work.product_flops(),
                "flop",
                action_error(Crew(runtime), {entries, work.size},
                             {Function::polynomials, {{{0, 0, 1}}}},
                             {stored(runtime, c), work.size}),
                work.product_flops() / timing.median / settings.peak_flops,
                fmt::format("size {}, {}", work.size, layout.describe())};
    };
}

/// Of x − G⁻¹·G·x, where `times` applies G.
double solve_error(const dense::Triangle& triangle,
                   const std::function<ComplexVector(const ComplexVector&)>& times) {
    const ComplexVector image = times(ComplexVector(triangle.size(), 1));
    std::vector<double> x(image.size());
    std::ranges::transform(image, x.begin(), [](matrix::Scalar each) { return each.real(); });
    triangle.solve(x);
    triangle.solve_transposed(x);
    return std::max(std::ranges::max(x) - 1, 1 - std::ranges::min(x));
}

Record cholesky(Runtime& runtime, const Settings& settings) {
    const std::size_t size = 2 * usual_size(runtime, settings);
    Buffer<double> entries = random_matrix(Crew(runtime), MatrixKind::symmetric, size, 1);
    for (std::size_t at = 0; at < size; ++at) {
        entries[at * (size + 1)] += 1;
    }
    const dense::Layout layout = dense::layout_to_factor(Grain(runtime), size);
    const std::array given{loaded(runtime, layout, entries)};
    const std::array factor{Matrix<double>(runtime, layout)};
    const Timing timing = measure(runtime, settings, [&] {
        dense::combine<double>(runtime, factor, given, std::array{dense::Weights<double>{{1}}});
        dense::cholesky(runtime, factor[0]);
    });
    const double flops = std::pow(size, 3) / 3;
    return {timing,
            flops,
            "flop",
            solve_error({runtime, factor[0]},
                        [&](const ComplexVector& x) {
                            return times_vector(Crew(runtime), {entries, size}, x);
                        }),
            flops / timing.median / settings.peak_flops,
            fmt::format("size {}, {}", size, layout.describe())};
}

/// The rows are copied from the host's memory, block by block.
Record tall_qr(Runtime& runtime, const Settings& settings) {
    constexpr std::size_t columns = 442;
    const std::size_t rows = columns + 32 * usual_size(runtime, settings);
    Buffer<double> turned(rows * columns);
    Crew(runtime).each(turned.size(), [&](std::size_t at) { turned[at] = uniform(at) - 0.5; });
    const Grain grain(runtime);
    dense::Triangle triangle;
    const Timing timing = measure(runtime, settings, [&] {
        dense::TallQr qr(runtime, grain, columns);
        for (std::size_t first = 0; first < rows; first += qr.block_rows()) {
            qr.add(std::min(qr.block_rows(), rows - first),
                   static_cast<int>(first / qr.block_rows() % grain.ranks),
                   [&](const Tile<double>& block) {
                       const auto host = block.write();
                       Crew(runtime).share(
                           host.rows, divide_up(1 << 20, host.columns), [&](Range part) {
                               for (std::size_t column = part.begin; column < part.end; ++column) {
                                   std::copy_n(&turned[column * rows + first], host.columns,
                                               &host(column, 0));
                               }
                           });
                   });
        }
        triangle = qr.finish();
    });
    const auto gram = [&](const ComplexVector& x) {
        ComplexVector inner(rows);
        ComplexVector outer(columns);
        for (std::size_t at = 0; at < turned.size(); ++at) {
            inner[at % rows] += turned[at] * x[at / rows];
        }
        for (std::size_t at = 0; at < turned.size(); ++at) {
            outer[at / rows] += turned[at] * inner[at % rows];
        }
        return outer;
    };
    const double flops = 2.0 * static_cast<double>(rows * columns * columns);
    return {timing,
            flops,
            "flop",
            solve_error(triangle, gram),
            flops / timing.median / settings.peak_flops,
            fmt::format("{} × {}", rows, columns)};
}

/// From the host's array to the host's array, or, with a card and unless `from_host`, on the card.
auto function(MatrixKind kind, double norm, const Request& request, bool from_host = false,
              std::size_t fixed_size = 0) {
    return [=](Runtime& runtime, const Settings& settings) -> Record {
        const dense::Workload work{fixed_size > 0 ? fixed_size : usual_size(runtime, settings),
                                   kind == MatrixKind::symmetric ? Symmetry::symmetric
                                                                 : Symmetry::none};
        const Buffer<double> entries = random_matrix(Crew(runtime), kind, work.size, norm);
        matrix::Values values;
        Timing timing;
        if (runtime.gpus() == 0 || from_host) {
            timing = measure(runtime, settings, [&] {
                values = matrix::apply(runtime, {entries, work.size}, request);
            });
        } else {
            const Matrix<double> a =
                loaded(runtime, matrix::layout_for(Grain(runtime), work, request), entries);
            matrix::Outcome<double> outcome;
            timing = measure(runtime, settings,
                             [&] { outcome = matrix::evaluate(runtime, a, request); });
            values = {stored(runtime, outcome.results[0]), false, outcome.summary};
        }
        const double flops = work.product_flops() * static_cast<double>(values.summary.products);
        return {
            timing,
            flops,
            "flop",
            action_error(Crew(runtime), {entries, work.size}, request, {values.numbers, work.size}),
            flops / timing.median / settings.peak_flops,
            fmt::format("size {}, {}; {} products", work.size, values.summary.choices["layout"],
                        values.summary.products)};
    };
}

auto batch(std::size_t size) {
    return [=](Runtime& runtime, const Settings& settings) -> Record {
        const std::size_t area = size * size;
        const auto count =
            static_cast<std::size_t>(2 + 0x1p22 * settings.size / static_cast<double>(area));
        Buffer<double> entries(count * area);
        Crew(runtime).each(entries.size(),
                           [&](std::size_t at) { entries[at] = gaussian(at) / std::sqrt(size); });
        matrix::Values values;
        const Timing timing = measure(runtime, settings, [&] {
            values = matrix::apply(runtime, {entries, size, count}, {});
        });
        return {timing,
                static_cast<double>(count),
                "matrices",
                action_error({}, {std::span(entries).last(area), size}, {},
                             {std::span(values.numbers).last(area), size}),
                {},
                fmt::format("{} of them; up to {} products", count, values.summary.products)};
    };
}

} // namespace

std::vector<Case> matrix_cases() {
    std::vector<Case> cases{
        {"dense/gemm", "one product, of size 2048 on cores and 8192 with a GPU",
         product(MatrixKind::general)},
        {"dense/syrk", "half of one, for a symmetric matrix", product(MatrixKind::symmetric)},
        {"dense/cholesky", "a factorisation of twice that size", cholesky},
        {"dense/qr", "a tall QR of 442 columns", tall_qr}};
    for (const int norm : {1, 10, 100}) {
        for (const auto& [name, kind] : {std::pair("general", MatrixKind::general),
                                         {"symmetric", MatrixKind::symmetric},
                                         {"markov", MatrixKind::markov}}) {
            cases.push_back({fmt::format("matrix/exp-{}-{:03}", name, norm),
                             fmt::format("exp of such a matrix, of 1-norm {}", norm),
                             function(kind, norm, {})});
        }
        cases.push_back({fmt::format("matrix/cos-{:03}", norm), "cos of a general one",
                         function(MatrixKind::general, norm, {Function::cos})});
    }
    cases.push_back({"matrix/poly-20", "a polynomial of degree 20",
                     function(MatrixKind::general, 10, polynomial(20))});
    cases.push_back(
        {"matrix/poly-20-blocks", "the same by Paterson and Stockmeyer alone",
         function(MatrixKind::general, 10, polynomial(20, {{"method", "paterson-stockmeyer"}}))});
    cases.push_back({"matrix/from-host", "exp at norm 10, with the copies to a GPU and back",
                     function(MatrixKind::general, 10, {}, true)});
    for (const std::size_t size : {4, 16, 64}) {
        cases.push_back({fmt::format("matrix/batch-{:02}", size),
                         "exp of many matrices of that size", batch(size)});
    }
    for (const char* method : {"running", "even-odd", "paterson-stockmeyer"}) {
        cases.push_back(
            {fmt::format("thesis/matrix-{}", method), "degree 20 at size 4000",
             function(MatrixKind::general, 10, polynomial(20, {{"method", method}}), true, 4000)});
    }
    cases.push_back({"thesis/matrix-11000", "degree 6 at size 11,000",
                     function(MatrixKind::general, 10, polynomial(6), true, 11'000)});
    return cases;
}

} // namespace telar::bench
