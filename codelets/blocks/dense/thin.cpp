#include <telar/codelets/blocks/dense/openblas.hpp>
#include <telar/simd/runs.hpp>

namespace telar {
namespace {

template <class T>
using V = simd::Native<T>;

/// The vectors of C that the registers hold, beside a row of B and an entry of A.
constexpr int held = sizeof(V<double>) == 64 ? 24 : 12;
constexpr int most_vectors = held == 24 ? 4 : 3;

/// Some rows of C, over some of the inner index.
template <class T>
struct Band {
    const T* a;
    std::size_t down, along; ///< From an entry of A to the one below it, and to the next.
    const T* b;
    std::size_t b_stride;
    T* c;
    std::size_t c_stride;
    std::size_t rows, inner;
    std::size_t last; ///< The lanes of the last vector that C has.
    T scale;
    bool add;
    const std::byte*& ahead;
    std::size_t pace; ///< The bytes that `ahead` moves on with each step.
};

template <class T, int Rows, int Vectors>
[[gnu::flatten, gnu::noinline]] void block(const Band<T>& band, std::size_t first) {
    constexpr std::size_t width = simd::width<V<T>>;
    std::array<V<T>, std::size_t{Rows} * Vectors> sums;
    unroll<Rows * Vectors>([&](auto at) { sums[at] = V<T>(0); });
    const T* a = band.a + first * band.down;
    const T* b = band.b;
    const std::byte* ahead = std::exchange(band.ahead, band.ahead + band.inner * band.pace);
    for (std::size_t k = 0; k < band.inner;
         ++k, a += band.along, b += band.b_stride, ahead += band.pace) {
        __builtin_prefetch(ahead);
        std::array<V<T>, Vectors> line;
        unroll<Vectors>([&](auto v) { line[v] = simd::load<V<T>>(b + v * width); });
        unroll<Rows>([&](auto row) {
            const V<T> entry(a[row * band.down]);
            unroll<Vectors>([&](auto v) { sums[row * Vectors + v] += entry * line[v]; });
        });
    }
    unroll<Rows * Vectors>([&](auto at) {
        T* c = band.c + (first + at / Vectors) * band.c_stride + at % Vectors * width;
        const V<T> sum = band.scale * sums[at];
        if (at % Vectors + 1 < Vectors || band.last == width) {
            simd::store(c, band.add ? sum + simd::load<V<T>>(c) : sum);
            return;
        }
        const auto lanes = simd::spread(sum);
        for (std::size_t lane = 0; lane < std::min(band.last, width); ++lane) {
            c[lane] = band.add ? c[lane] + lanes[lane] : lanes[lane];
        }
    });
}

template <class T, int Vectors>
void blocks(const Band<T>& band) {
    constexpr int most = Vectors == 1 ? 8 : std::min(6, held / Vectors);
    std::size_t row = 0;
    for (; row + most <= band.rows; row += most) {
        block<T, most, Vectors>(band, row);
    }
    constexpr int fewer = most > 4 ? 4 : 2;
    for (; row + fewer <= band.rows; row += fewer) {
        block<T, fewer, Vectors>(band, row);
    }
    for (; row + 2 <= band.rows; row += 2) {
        block<T, 2, Vectors>(band, row);
    }
    if (row < band.rows) {
        block<T, 1, Vectors>(band, row);
    }
}

/// The rows of B and the rows of A that pass together: they stay in the first two caches.
constexpr std::size_t depth = 256;
constexpr std::size_t height = 96;

/// Points a band at a copy of its B.
template <class T>
void copy_rows(Band<T>& band, std::size_t vectors, V<T>* copy) {
    constexpr std::size_t width = simd::width<V<T>>;
    for (std::size_t k = 0; k < band.inner; ++k) {
        for (std::size_t v = 0; v < vectors; ++v) {
            copy[k * vectors + v] = simd::load_some<V<T>>(band.b + k * band.b_stride + v * width,
                                                          v + 1 < vectors ? width : band.last, 0);
        }
    }
    band.b = reinterpret_cast<const T*>(copy);
    band.b_stride = vectors * width;
}

template <class T>
void columns_of(Band<T> band, std::size_t columns) {
    constexpr std::size_t width = simd::width<V<T>>;
    std::array<V<T>, depth * most_vectors> copy;
    for (std::size_t column = 0; column < columns;) {
        const std::size_t left = divide_up(columns - column, width);
        // Half as many vectors as rows read the least, but a lone last vector would be slow.
        const std::size_t vectors =
            held == 12 && left > 3 ? 2 : divide_up(left, divide_up(left, most_vectors));
        const std::size_t taken = std::min(vectors * width, columns - column);
        Band<T> part = band;
        part.b += column;
        part.c += column;
        part.last = taken - (vectors - 1) * width;
        // A copy has no ragged end to read past, and its rows do not evict each other.
        if (part.last < width || (band.rows > 16 && band.b_stride * sizeof(T) % 512 == 0)) {
            copy_rows(part, vectors, copy.data());
        }
        unroll<most_vectors>([&](auto index) {
            if (vectors == index + 1) {
                blocks<T, index + 1>(part);
            }
        });
        column += taken;
    }
}

} // namespace

template <class T>
void multiply_thin(const Product<T>& product) {
    const Factor<T>& a = product.a;
    const bool plain = a.form == Form::plain;
    const std::byte* ahead =
        product.ahead.empty() ? reinterpret_cast<const std::byte*>(a.data) : product.ahead.data();
    const std::size_t steps =
        divide_up(product.rows * divide_up(product.columns, simd::width<V<T>>), held) *
        product.inner;
    const std::size_t pace =
        product.ahead.empty() ? 0
                              : std::min<std::size_t>(64, product.ahead.size() / (steps + 1) + 1);
    for (std::size_t row = 0; row < product.rows; row += height) {
        for (std::size_t k = 0; k < std::max<std::size_t>(product.inner, 1); k += depth) {
            columns_of<T>({a.from(row, k).data, plain ? a.stride : 1, plain ? 1 : a.stride,
                           product.b.from(k, 0).data, product.b.stride,
                           product.c.data + row * product.c.stride, product.c.stride,
                           std::min(height, product.rows - row), std::min(depth, product.inner - k),
                           0, product.scale, product.add || k > 0, ahead, pace},
                          product.columns);
        }
    }
}

template void multiply_thin(const Product<float>&);
template void multiply_thin(const Product<double>&);

} // namespace telar
