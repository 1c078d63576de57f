#include <telar/runtime/reduce.hpp>
#include <telar/tasks/blocks/dense/algebra.hpp>

namespace telar::dense {
namespace {

/// A matrix, or its transpose, as the factor of a product.
template <class T>
struct Operand {
    const Matrix<T>& matrix;
    Form form = Form::plain;

    Layout shape() const {
        Layout layout = matrix.layout();
        if (form != Form::plain) {
            std::swap(layout.rows, layout.columns);
            std::swap(layout.tile_rows, layout.tile_columns);
        }
        return layout;
    }

    /// The tile that holds a block, and the form in which it does. A tile on the diagonal of a
    /// symmetric matrix holds it in both, and is given turned if that is asked for.
    std::pair<const Tile<T>*, Form> block(std::size_t i, std::size_t j, bool turned) const {
        const Symmetry symmetry = matrix.layout().symmetry;
        if (symmetry == Symmetry::none) {
            return {form == Form::plain ? &matrix.tile(i, j) : &matrix.tile(j, i), form};
        }
        if (j < i || (i == j && !turned)) {
            return {&matrix.tile(i, j), Form::plain};
        }
        return {&matrix.tile(j, i),
                symmetry == Symmetry::hermitian ? Form::adjoint : Form::transposed};
    }
};

template <class T, std::size_t>
using Output = Out<T>;

void require_shapes(const Layout& c, const Layout& a, const Layout& b) {
    const auto same = [](std::size_t size, std::size_t one, std::size_t other) {
        return std::min(size, one) == std::min(size, other);
    };
    if (c.rows != a.rows || c.columns != b.columns || a.columns != b.rows ||
        (a.columns == 0 && c.rows * c.columns > 0) || a.depth != c.depth || b.depth != c.depth ||
        !same(c.rows, c.tile_rows, a.tile_rows) ||
        !same(c.columns, c.tile_columns, b.tile_columns)) {
        throw InputError("the factors of a product and its result do not fit together");
    }
}

/// SUMMA: a column of A's tiles and a row of B's visit all of C, and their copies are then dropped.
template <class T>
void submit_product(Runtime& runtime, const Matrix<T>& c, Operand<T> a, Operand<T> b, T scale,
                    bool add) {
    const Layout& layout = c.layout();
    const Layout left = a.shape();
    const Layout right = b.shape();
    require_shapes(layout, left, right);
    for (std::size_t k = 0; k < left.columns;) {
        const std::size_t in_a = k / left.tile_columns;
        const std::size_t in_b = k / right.tile_rows;
        const std::size_t end = std::min(left.column_range(in_a).end, right.row_range(in_b).end);
        layout.each([&](std::size_t i, std::size_t j) {
            const bool diagonal = layout.symmetry != Symmetry::none && i == j;
            const auto [a_tile, a_form] = a.block(i, in_a, false);
            const auto [b_tile, b_form] = b.block(in_b, j, diagonal);
            const Term<T> term{a_form,
                               b_form,
                               k - left.column_range(in_a).begin,
                               k - right.row_range(in_b).begin,
                               end - k,
                               scale,
                               layout.depth,
                               diagonal && (a_form == Form::plain) != (b_form == Form::plain),
                               diagonal && end == left.columns ? layout.symmetry : Symmetry::none};
            const Hints hints = c.hints(
                layout.resident_columns == 0 ? 0 : -static_cast<int>(j / layout.resident_columns));
            if (k == 0 && !add) {
                runtime.submit<Looped<MultiplyTiles<T, Out<T>>>>(hints, c.tile(i, j), *a_tile,
                                                                 *b_tile, term);
            } else {
                runtime.submit<Looped<MultiplyTiles<T, InOut<T>>>>(hints, c.tile(i, j), *a_tile,
                                                                   *b_tile, term);
            }
        });
        // Thin products come in series with one A, and are too cheap to send it for each.
        for (std::size_t i = 0; i < left.down() && layout.columns >= layout.tile_rows; ++i) {
            a.block(i, in_a, false).first->flush();
        }
        for (std::size_t j = 0; j < right.across(); ++j) {
            b.block(in_b, j, false).first->flush();
        }
        k = end;
    }
}

template <class T>
std::array<double, 3> sums_of(Runtime& runtime, const Matrix<T>& matrix, double weight) {
    std::vector<Tile<double>> parts;
    matrix.layout().each([&](std::size_t i, std::size_t j) {
        const bool twice = matrix.layout().symmetry != Symmetry::none && i != j;
        parts.emplace_back(runtime, 3, 1, matrix.tile(i, j).owner());
        runtime.submit<MeasureTile<T>>(matrix.hints(), parts.back(), matrix.tile(i, j),
                                       matrix.place(i, j), twice ? 2 * weight : weight);
    });
    if (parts.empty()) {
        return {};
    }
    const auto sums = reduce(runtime, parts, matrix.hints()).read();
    return {sums[0], sums[1], sums[2]};
}

} // namespace

template <class T>
void multiply(Runtime& runtime, const Matrix<T>& c, const Matrix<T>& a, const Matrix<T>& b, T scale,
              bool add) {
    submit_product<T>(runtime, c, {a}, {b}, scale, add);
}

template <class T>
void multiply_by_transpose(Runtime& runtime, const Matrix<T>& c, const Matrix<T>& a, T scale,
                           bool add) {
    if (a.layout().symmetry != Symmetry::none || c.layout().symmetry == Symmetry::none) {
        throw InputError("A·Aᵀ takes an A without symmetry, and a result with it");
    }
    const bool hermitian = c.layout().symmetry == Symmetry::hermitian;
    submit_product<T>(runtime, c, {a}, {a, hermitian ? Form::adjoint : Form::transposed}, scale,
                      add);
}

template <class T>
void combine(Runtime& runtime, std::span<const Matrix<T>> outputs,
             std::span<const Matrix<T>> inputs, std::span<const Weights<T>> weights) {
    const auto differs = [&](const Matrix<T>& other) {
        return other.layout() != inputs[0].layout();
    };
    if (outputs.size() > 3 || weights.size() != outputs.size() || inputs.empty() ||
        inputs.size() > most_combined || std::ranges::any_of(inputs, differs) ||
        std::ranges::any_of(outputs, differs)) {
        throw InputError("a combination takes 1 to 28 inputs and up to 3 outputs, of one layout");
    }
    inputs[0].layout().each([&](std::size_t i, std::size_t j) {
        std::vector<Tile<T>> tiles;
        for (const Matrix<T>& input : inputs) {
            tiles.push_back(input.tile(i, j));
        }
        const auto submit = [&]<std::size_t... Index>(std::index_sequence<Index...>) {
            if (outputs.size() == sizeof...(Index)) {
                runtime.submit<Looped<CombineTiles<T, Output<T, Index>...>>>(
                    inputs[0].hints(1), std::array<Weights<T>, sizeof...(Index)>{weights[Index]...},
                    inputs[0].place(i, j), tiles, outputs[Index].tile(i, j)...);
            }
        };
        unroll<3>([&](auto count) { submit(std::make_index_sequence<count + 1>()); });
    });
}

template <class T>
Measures measure(Runtime& runtime, const Matrix<T>& matrix) {
    const auto [squares, re, im] = sums_of(runtime, matrix, 1);
    return {std::sqrt(squares), {re, im}};
}

template <class T>
bool is_finite(Runtime& runtime, const Matrix<T>& matrix) {
    return sums_of(runtime, matrix, 0)[0] == 0;
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TELAR_INSTANTIATE(T)                                                                       \
    template void multiply(Runtime&, const Matrix<T>&, const Matrix<T>&, const Matrix<T>&, T,      \
                           bool);                                                                  \
    template void multiply_by_transpose(Runtime&, const Matrix<T>&, const Matrix<T>&, T, bool);    \
    template void combine(Runtime&, std::span<const Matrix<T>>, std::span<const Matrix<T>>,        \
                          std::span<const Weights<T>>);                                            \
    template Measures measure(Runtime&, const Matrix<T>&);                                         \
    template bool is_finite(Runtime&, const Matrix<T>&);
// NOLINTEND(bugprone-macro-parentheses)
TELAR_INSTANTIATE(double)
TELAR_INSTANTIATE(Complex)

} // namespace telar::dense
