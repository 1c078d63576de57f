#include <telar/tasks/matrix/evaluate.hpp>
#include <telar/tasks/matrix/execute.hpp>

#include <fmt/core.h>

#include <random>

namespace telar::matrix {
namespace {

using dense::Complex;
using dense::Matrix;

tuning::Settings among(tuning::Settings knobs, bool of_layout) {
    std::erase_if(knobs, [&](const auto& knob) {
        return (knob.first == "layout" || knob.first == "tile") != of_layout;
    });
    return knobs;
}

/// Estimates the norms of the powers of A² from what they do to a few random vectors, for as long
/// as that may save a product or an error.
template <class T>
Recipe probe(Runtime& runtime, const Matrix<T>& square, Function function, Growth growth) {
    constexpr std::size_t vectors = 8;
    dense::Layout layout = square.layout();
    layout.columns = layout.tile_columns = vectors;
    layout.symmetry = dense::Symmetry::none;
    layout.grid_rows *= std::exchange(layout.grid_columns, 1);
    std::vector<double> entries(layout.rows * vectors);
    std::ranges::generate(
        entries, [random = std::mt19937_64(),
                  normal = std::normal_distribution(0.0, 1 / std::sqrt(1.0 * vectors))]() mutable {
            return normal(random);
        });
    Matrix<T> block(runtime, layout);
    Matrix<T> next(runtime, layout);
    block.generate(runtime, [&](std::size_t row, std::size_t column) {
        return dense::number<T>(entries[row * vectors + column]);
    });
    for (double norm = 1;; std::swap(block, next)) {
        dense::multiply(runtime, next, square, block, dense::number<T>(1 / norm));
        norm = dense::measure(runtime, next).norm;
        growth.add(norm);
        const Recipe recipe = choose_recipe(function, growth);
        const bool settled =
            growth.known() > 1 && recipe.doublings <= 4 &&
            recipe.products <= choose_recipe(function, growth.continued()).products;
        if (settled || recipe.products == 1 || norm == 0 || growth.known() == Growth::most) {
            return recipe;
        }
    }
}

/// The mean of the eigenvalues, if taking it off lowers the norm. A large one would round the
/// smallest eigenvalues away.
Scalar shift_for(const dense::Measures& measures, std::size_t size) {
    const auto count = static_cast<double>(size);
    const Scalar mean = Scalar(measures.trace.re, measures.trace.im) / count;
    return std::abs(mean) <= 128 && count * std::norm(mean) > 0.2 * measures.norm * measures.norm
               ? mean
               : 0;
}

} // namespace

std::size_t Request::results() const {
    if (function == Function::polynomials) {
        return polynomials.coefficients.size();
    }
    return function == Function::cos_and_sin ? 2 : 1;
}

bool Request::has_real_coefficients() const {
    return std::ranges::all_of(polynomials.coefficients, [](const Coefficients& each) {
        return std::ranges::all_of(each, [](Scalar a) { return a.imag() == 0; });
    });
}

Needs needs_of(const Request& request) {
    tuning::Settings knobs = among(request.knobs, false);
    if (request.function != Function::polynomials) {
        tuning::candidates({}, knobs);
        return {request.function == Function::exp ? 9U : 10U,
                request.function == Function::exp || request.function == Function::cos ? 6U : 9U};
    }
    const Plan plan = plan_polynomials(request.polynomials, 1, most_powers, knobs);
    return {plan.most_alive() + 1, plan.products()};
}

dense::Layout layout_for(const Grain& grain, dense::Workload work, const Request& request) {
    work.matrices = needs_of(request).matrices;
    if (request.function == Function::polynomials && !request.knobs.contains("powers")) {
        // Fewer powers are kept if memory is short.
        const double room = 0.8 * static_cast<double>(grain.host_bytes * grain.ranks) /
                            std::max(1.0, work.matrix_bytes());
        work.matrices = std::min(work.matrices,
                                 std::max(request.results() + 4, static_cast<std::size_t>(room)));
    }
    return dense::choose_layout(grain, work, among(request.knobs, true));
}

Program::Program(const Request& request, double norm, std::size_t room) {
    summary.choices = among(request.knobs, false);
    plan_ = plan_polynomials(request.polynomials, norm,
                             room - std::min(room, request.results() + 3), summary.choices);
    summary.products = plan_.products();
}

Program::Program(Function function, Recipe recipe, Scalar shift) {
    // So many plain squarings lose under three digits.
    const bool careful = function == Function::exp && recipe.doublings > 8;
    careful_squarings_ = careful ? recipe.doublings : 0;
    plan_ = function == Function::exp ? plan_exponential(recipe, shift, careful)
                                      : plan_cosine_and_sine(recipe, function);
    summary = {{{"method", "taylor"}},
               1 + plan_.products() + careful_squarings_,
               recipe.order,
               recipe.doublings};
    if (function != Function::exp && recipe.doublings > 45) {
        throw NumericalError(
            fmt::format("at a norm of about {:.0e}, rounding leaves no digit of a cosine or a sine",
                        std::ldexp(2, recipe.doublings)));
    }
}

template <class T>
std::vector<Matrix<T>> Program::submit(Runtime& runtime, std::vector<Matrix<T>> inputs) const {
    if (inputs.size() < plan_.inputs()) {
        inputs.emplace_back(runtime, dense::Layout(inputs[0].layout()));
        dense::multiply(runtime, inputs[1], inputs[0], inputs[0]);
    }
    std::vector<Matrix<T>> results = execute(runtime, plan_, inputs);
    if (careful_squarings_ > 0) {
        results[0] = square_carefully(runtime, results[0], careful_squarings_);
    }
    return results;
}

template <class T>
void require_no_overflow(Runtime& runtime, const Matrix<T>& result) {
    if (!dense::is_finite(runtime, result)) {
        throw NumericalError("the result overflows: it, or a step towards it, exceeds 1.8e308");
    }
}

template <class T>
Outcome<T> evaluate(Runtime& runtime, const Matrix<T>& matrix, const Request& request) {
    const dense::Layout& layout = matrix.layout();
    if (layout.rows != layout.columns || layout.depth != 1) {
        throw InputError(fmt::format("the matrix is {} × {}, and not square",
                                     layout.rows * layout.depth, layout.columns));
    }
    if (!request.has_real_coefficients() &&
        (!dense::is_complex<T> || layout.symmetry == dense::Symmetry::hermitian)) {
        throw InputError(
            "complex coefficients need a complex matrix that is not stored as Hermitian");
    }
    const dense::Measures measures = dense::measure(runtime, matrix);
    if (!std::isfinite(measures.norm) && !dense::is_finite(runtime, matrix)) {
        throw InputError("the matrix has an entry that is not finite");
    }
    std::vector<Matrix<T>> inputs{matrix};
    const auto program = [&] {
        if (request.function == Function::polynomials) {
            const Grain grain(runtime);
            const double bytes = std::max(
                1.0, dense::Workload{layout.rows, {}, dense::is_complex<T>}.matrix_bytes());
            return Program(request, measures.norm,
                           static_cast<std::size_t>(
                               0.8 * static_cast<double>(grain.host_bytes * grain.ranks) / bytes));
        }
        if (measures.norm > norm_limit) {
            throw InputError(
                fmt::format("the matrix's norm is above the limit of {:g}", norm_limit));
        }
        const Scalar shift = request.function == Function::exp && layout.rows > 0
                                 ? shift_for(measures, layout.rows)
                                 : 0;
        if (shift != 0.0) {
            Plan shifted;
            shifted.results = {Plan::input(0) - shift * identity};
            inputs = execute(runtime, shifted, inputs);
        }
        inputs.emplace_back(runtime, layout);
        dense::multiply(runtime, inputs[1], inputs[0], inputs[0]);
        Growth growth;
        if (layout.symmetry ==
                (dense::is_complex<T> ? dense::Symmetry::hermitian : dense::Symmetry::symmetric) &&
            shift == 0.0) {
            growth.hermitian_norm = measures.norm;
        }
        return Program(request.function, probe(runtime, inputs[1], request.function, growth),
                       shift);
    }();
    Outcome<T> outcome{program.submit(runtime, std::move(inputs)), program.summary};
    for (const Matrix<T>& result : outcome.results) {
        require_no_overflow(runtime, result);
    }
    outcome.summary.norm = measures.norm;
    outcome.summary.choices["layout"] = layout.describe();
    outcome.summary.choices["symmetry"] =
        std::array{"none", "symmetric", "hermitian"}[static_cast<int>(layout.symmetry)];
    return outcome;
}

template Outcome<double> evaluate(Runtime&, const Matrix<double>&, const Request&);
template Outcome<Complex> evaluate(Runtime&, const Matrix<Complex>&, const Request&);
template std::vector<Matrix<double>> Program::submit(Runtime&, std::vector<Matrix<double>>) const;
template std::vector<Matrix<Complex>> Program::submit(Runtime&, std::vector<Matrix<Complex>>) const;
template void require_no_overflow(Runtime&, const Matrix<double>&);
template void require_no_overflow(Runtime&, const Matrix<Complex>&);

} // namespace telar::matrix
