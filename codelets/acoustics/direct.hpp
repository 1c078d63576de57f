#pragma once

// The field of all panels at all receivers, with no stored matrix: either each entry is used as it
// is made, or a block of them is made and handed to GEMM.

#include <telar/codelets/acoustics/near.hpp>
#include <telar/codelets/blocks/gemm.hpp>
#include <telar/runtime/pieces.hpp>

namespace telar::acoustics {

/// A panel from afar, where its far-field pattern and one term in 1/r describe it. Lengths are in
/// radians.
template <class T>
struct alignas(16) Distant {
    Vector<T> centre, first, second;
    Vector<T> area; ///< Along the normal, over 4π.
    T lag;          ///< 2, and the mean square of the distance from the centre.
    T gain;         ///< The amplitude's term in 1/r².
    T within;       ///< The squared distance within which the panel needs its full rules.

    /// D at a receiver this far from the centre. Its small imaginary terms are taken as a phase,
    /// most of which comes of adding `lag` to the squared distance.
    template <class V>
    TELAR_PORTABLE Complex<V> dipole(const Vector<V>& ray, V squared) const {
        const V inverse = simd::inverse_root(squared);
        const V a = dot(ray, first.template as<V>()) * inverse;
        const V b = dot(ray, second.template as<V>()) * inverse;
        const V e2 = (a + b) * (a + b) - a * b;
        const V second_power = inverse * inverse;
        const V mean = V(1) + V(gain) * second_power +
                       e2 * (V(T(-1.0 / 12)) + e2 * (V(T(1.0 / 360)) - e2 * V(T(1.0 / 20160))));
        const V skew = a * b * (a + b) * (V(T(1.0 / 60)) + e2 * V(T(1.0 / 1008)));
        const V path = (squared - V(T(5.0 / 12)) * e2) * inverse;
        const Complex<V> wave = simd::rough_phasor(path - skew);
        return dot(ray, area.template as<V>()) * second_power * mean * Complex<V>{wave.im, wave.re};
    }
};

/// With an accuracy of 0, no receiver is far enough.
template <class T>
struct BuildDistant {
    static constexpr auto name = "distant_build";
    static double cost(Out<Distant<T>> table, auto...) { return 100.0 * table.rows; }

    template <class Loops>
    static void run(Loops& loops, Out<Distant<T>> table, In<Panel<T>> panels,
                    Quadrature quadrature) {
        loops.each(table.rows, [=] TELAR_STEP(std::size_t index) {
            const Panel<T>& panel = panels[index];
            const auto k = static_cast<T>(quadrature.wavenumber);
            const Vector<T> a = k * panel.first;
            const Vector<T> b = k * panel.second;
            const T c = dot(a + b, a + b);
            const double squared = std::max({dot(a, a), dot(b, b), c});
            // What is left out: terms of the sixth order in the radius, and most of those in 1/r².
            const bool serves = 1e-6 * squared * squared * squared < quadrature.accuracy;
            const T lag = 2 + (dot(a, a) + dot(b, b) + c) / 12;
            table[index] = {
                k * panel.centre.high,
                a,
                b,
                k * k * panel.area * T(1 / (4 * pi)) * panel.normal,
                lag,
                lag + T(0.5),
                serves ? static_cast<T>(lag + (0.03 + 0.07 * squared) / quadrature.accuracy)
                       : std::numeric_limits<T>::max()};
        });
    }
};

/// The matrix from the panels to a tile of receivers. A step takes `Parts` vectors of receivers,
/// which share what it reads of a panel; they lie `stride` rows apart.
template <class T>
struct FieldMatrix {
    using V = simd::Native<T>;

    Sources<T> sources;
    const Distant<T>* distant;
    const Receiver<T>* receivers;
    std::uint32_t rows;

    TELAR_PORTABLE Receiver<V> receiver(std::uint32_t row) const {
        return in_lanes<V>([&](int l) { return receivers[std::min(row + l, rows - 1)]; });
    }

    TELAR_APART TELAR_PORTABLE Complex<V> in_full(std::uint32_t row, std::uint32_t source) const {
        return sources.entry(receiver(row), source);
    }

    /// Calls `use(source, part, entries)` for a run of sources. Unless `Careful` it takes them all
    /// as distant, and returns whether they were.
    template <int Parts, bool Careful, class Use>
    TELAR_PORTABLE bool for_each(std::uint32_t row, std::uint32_t stride, Run run, Use use) const {
        std::array<Vector<V>, Parts> at;
        unroll<Parts>([&](auto part) {
            at[part] = V(sources.wavenumber) * receiver(row + part * stride).at.high;
        });
        V margin(1);
        for (std::uint32_t source = run.begin; source < run.end; ++source) {
            const Distant<T> panel = distant[source];
            std::array<Vector<V>, Parts> rays;
            std::array<V, Parts> squared;
            V least;
            unroll<Parts>([&](auto part) {
                rays[part] = at[part] - panel.centre.template as<V>();
                const auto& [x, y, z] = rays[part];
                squared[part] = x * x + (y * y + (z * z + V(panel.lag)));
                least = part == 0 ? squared[0] : simd::least(least, squared[part]);
            });
            margin = simd::least(margin, least - V(panel.within));
            if (Careful && simd::some(least <= V(panel.within))) [[unlikely]] {
                unroll<Parts>(
                    [&](auto part) { use(source, part, in_full(row + part * stride, source)); });
            } else {
                unroll<Parts>(
                    [&](auto part) { use(source, part, panel.dipole(rays[part], squared[part])); });
            }
        }
        return Careful || !simd::some(margin <= V(0));
    }
};

/// The result has a row for each receiver from `first` on, and in it the two parts of each
/// right-hand side.
struct FieldWork {
    std::size_t first = 0;
    double wavenumber = 0;
    std::size_t block = 0; ///< The side of a core's blocks.
};

/// bMVP where `Sides` is 1, and else mMVP.
template <class T, int Sides>
struct SumField {
    static constexpr auto name = "field_sum";
    static double cost(Piece piece, Sum<double> sums, auto...) {
        return piece.area() * divide_up(sums.columns / 2, Sides) * (60.0 + 8 * Sides) * sizeof(T) /
               8;
    }

    static constexpr std::uint32_t band = 512; ///< Of sources, summed in the precision T.

    /// Each band of the sources has a layer of `partial`.
    struct Bands {
        FieldMatrix<T> matrix;
        In<Complex<T>> x;
        T* partial;
        std::uint32_t stride, side;
        Run sources;
    };

    /// A pass that is not careful leaves NaN where it should have been, and one that mends redoes
    /// that.
    template <int Parts, bool Careful, bool Mends>
    struct Pass : Bands {
        TELAR_PORTABLE void operator()(std::uint32_t index, std::uint32_t row) const {
            using V = simd::Native<T>;
            const auto& [matrix, x, partial, stride, side, sources] =
                static_cast<const Bands&>(*this);
            T* sums = partial + std::size_t{2} * Sides * Parts * stride * index + row;
            if (Mends && !std::isnan(*sums)) {
                return;
            }
            const std::uint32_t sides = x.columns;
            const Run run{sources.begin + index * band,
                          std::min(sources.end, sources.begin + (index + 1) * band)};
            auto own = simd::zeros<V, Parts * Sides>();
            const auto add = [&own, values = x.data, sides, first = side](
                                 std::size_t source, auto part, const Complex<V>& entry) {
                unroll<Sides>([&](auto s) {
                    own[s * Parts + part].add(
                        entry,
                        values[source * sides + std::min(first + s, sides - 1)].template as<V>());
                });
            };
            if (!matrix.template for_each<Parts, Careful>(row, stride, run, add)) {
                own[0].re = V(std::numeric_limits<T>::quiet_NaN());
            }
            unroll<Parts * Sides>([&, gap = stride](auto k) {
                simd::store<V>(sums + (k / Parts * 2 * Parts + k % Parts) * gap, Parts * gap,
                               own[k]);
            });
        }
    };

    template <class Loops>
    static void run(Loops& loops, Piece piece, Sum<double> sums, In<Complex<T>> x,
                    In<Distant<T>> distant, In<Receiver<T>> receivers, In<Panel<T>> panels,
                    In<Coupling<T>> couplings, In<Vector3> vertices, In<Indices> triangles,
                    FieldWork work) {
        using V = simd::Native<T>;
        constexpr int parts = Loops::threads > 1 && Sides == 1 && sizeof(T) == 4 ? 4 : 2;

        const FieldMatrix<T> matrix{{panels, couplings, {vertices, triangles}, T(work.wavenumber)},
                                    distant.data,
                                    &receivers[work.first + piece.rows.begin],
                                    static_cast<std::uint32_t>(sums.rows)};
        const std::uint32_t stride = simd::width<V> * divide_up(sums.rows, parts * simd::width<V>);
        const std::size_t layer = std::size_t{2} * Sides * parts * stride;
        const std::size_t most = std::min(divide_up(Loops::batch_bytes, layer * sizeof(T)),
                                          divide_up(piece.columns.size(), band));
        T* partial = loops.template workspace<T>(most * layer);
        const std::uint32_t sides = x.columns;
        const auto end = static_cast<std::uint32_t>(piece.columns.end);
        for (std::uint32_t side = 0; side < sides; side += Sides) {
            for (std::uint32_t first = piece.columns.begin; first < end; first += most * band) {
                const std::size_t layers = std::min(most, divide_up(end - first, band));
                const Bands bands{matrix, x, partial, stride, side, {first, end}};
                // The full rules take so many registers that a GPU first tries without them.
                if constexpr (Loops::threads > 1) {
                    loops.template lanes<V>(layers, stride, Pass<parts, false, false>{bands});
                }
                loops.template lanes<V>(layers, stride,
                                        Pass<parts, true, (Loops::threads > 1)>{bands});
                const std::size_t numbers = 2 * std::min<std::size_t>(Sides, sides - side);
                loops.each(numbers * sums.rows, [=] TELAR_STEP(std::size_t index) {
                    const std::size_t number = index / sums.rows;
                    const std::size_t row = index % sums.rows;
                    double sum = 0;
                    for (std::size_t at = 0; at < layers; ++at) {
                        sum += partial[at * layer + number * parts * stride + row];
                    }
                    sums(row, std::size_t{2} * side + number) += sum;
                });
            }
        }
    }
};

/// SmallBlocks and BigBlocks. A GPU takes blocks that fill its workspace.
template <class T>
struct MultiplyField {
    static constexpr auto name = "field_gemm";
    static double cost(Piece piece, Sum<double> sums, auto...) {
        return piece.area() * (80.0 + 3.0 * static_cast<double>(sums.columns)) * sizeof(T) / 8;
    }

    template <class Loops>
    static void run(Loops& loops, Piece piece, Sum<double> sums, In<Complex<T>> x,
                    In<Distant<T>> distant, In<Receiver<T>> receivers, In<Panel<T>> panels,
                    In<Coupling<T>> couplings, In<Vector3> vertices, In<Indices> triangles,
                    FieldWork work) {
        using V = simd::Native<T>;
        constexpr int parts = 2;
        constexpr std::size_t grain = parts * simd::width<V>;
        constexpr bool card = Loops::threads > 1;
        constexpr std::uint32_t band = card ? 32 : 1U << 20; // of sources, in one step
        using Format = GemmFormat<Loops, T>;
        const std::size_t most_rows =
            grain * divide_up(std::min(sums.rows, card ? 4224 : work.block), grain);
        const std::size_t most_columns = std::min(piece.columns.size(), card ? 6144 : work.block);
        const std::size_t sides = x.columns;
        auto* block = loops.template workspace<Complex<T>>(
            most_rows * (most_columns + Format::room * sides) + most_columns * sides);
        Complex<T>* product = block + most_rows * most_columns;
        Complex<T>* factors = product + most_rows * Format::room * sides;
        for (std::size_t top = 0; top < sums.rows; top += most_rows) {
            const auto count = static_cast<std::uint32_t>(std::min(most_rows, sums.rows - top));
            const std::uint32_t rows = grain * divide_up(count, grain);
            const FieldMatrix<T> matrix{
                {panels, couplings, {vertices, triangles}, T(work.wavenumber)},
                distant.data,
                &receivers[work.first + piece.rows.begin + top],
                count};
            for (std::uint32_t first = piece.columns.begin; first < piece.columns.end;
                 first += most_columns) {
                const auto end =
                    static_cast<std::uint32_t>(std::min(piece.columns.end, first + most_columns));
                const auto step = [=] TELAR_STEP(std::uint32_t index, std::uint32_t row) {
                    const Run run{first + index * band, std::min(end, first + (index + 1) * band)};
                    matrix.template for_each<parts, true>(
                        row, rows / parts, run,
                        [&](std::size_t source, auto part, const Complex<V>& entry) {
                            simd::interleave(block + (source - first) * rows +
                                                 part * (rows / parts) + row,
                                             Format::factor(entry));
                        });
                };
                loops.template lanes<V>(divide_up(end - first, band), rows / parts, step);
                loops.each((end - first) * sides, [=] TELAR_STEP(std::size_t index) {
                    factors[index] = Format::factor(x[first * sides + index]);
                });
                gemm(loops, Gemm<T>{block, factors, product, rows, sides, end - first,
                                    first > piece.columns.begin});
            }
            loops.each(count * sides, [=] TELAR_STEP(std::size_t index) {
                const Complex<T> value =
                    Format::entry(product, index / sides, index % sides, sides);
                sums[top * sums.columns + 2 * index] += value.re;
                sums[top * sums.columns + 2 * index + 1] += value.im;
            });
        }
    }
};

} // namespace telar::acoustics
