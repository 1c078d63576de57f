#pragma once

// The field of all panels at all receivers, with no stored matrix: either each entry is used as it
// is made, or a block of them is made and handed to GEMM.

#include <telar/codelets/acoustics/near.hpp>
#include <telar/codelets/blocks/gemm.hpp>
#include <telar/runtime/pieces.hpp>

namespace telar::acoustics {

/// A panel from afar, where its centre and its second moments describe it. Lengths are in radians.
template <class T>
struct alignas(16) Distant {
    /// (u, v, n)·x + w is a receiver's coordinate from the centre along a principal axis.
    struct Axis {
        Vector<T> along;
        T origin;
    };
    std::array<Axis, 3> axes;
    std::array<T, 2> moments; ///< Half the mean squares along the first two axes.
    T strength;               ///< The area over 4π.
    T within;                 ///< The squared distance within which the panel needs its full rules.
};

/// With an accuracy of 0, no receiver is far enough.
template <class T>
struct BuildDistant {
    static constexpr auto name = "distant_build";
    static double cost(Out<Distant<T>> table, auto...) { return 400.0 * table.rows; }

    template <class Loops>
    static void run(Loops& loops, Out<Distant<T>> table, In<Panel<T>> panels, Quadrature quadrature) {
        loops.each(table.rows, [=] TELAR_STEP(std::size_t index) {
            const Panel<T>& panel = panels[index];
            const double k = quadrature.wavenumber;
            // Two conjugate radii of the ellipse of inertia, turned onto its axes.
            const Vector3 a = k * panel.first.template as<double>();
            const Vector3 b = 1 / std::sqrt(3.0) * (a + 2 * k * panel.second.template as<double>());
            const double turn = std::atan2(2 * dot(a, b), dot(a, a) - dot(b, b)) / 2;
            const Vector3 major = std::cos(turn) * a + std::sin(turn) * b;
            const double radius = length(major);
            const Vector3 u = 1 / radius * major;
            const Vector3 n = panel.normal.template as<double>();
            const Site<double> centre = panel.centre.template as<double>();
            const auto axis = [&](const Vector3& along) {
                return typename Distant<T>::Axis{(k * along).template as<T>(),
                                                 static_cast<T>(-k * dot(along, centre.high + centre.low))};
            };
            const double squared = radius * radius;
            // What is left out: the third moments, and the second ones over r².
            const bool serves = 5e-5 * squared * radius < quadrature.accuracy;
            table[index] = {{axis(u), axis(cross(n, u)), axis(n)},
                            {static_cast<T>(squared / 16), static_cast<T>((dot(a, a) + dot(b, b) - squared) / 16)},
                            static_cast<T>(k * k * panel.area / (4 * pi)),
                            serves ? static_cast<T>(0.1 * squared / quadrature.accuracy)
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

    /// Calls `use(source, part, entries)` for a run of sources.
    template <int Parts, class Use>
    TELAR_PORTABLE void for_each(std::uint32_t row, std::uint32_t stride, Run run, Use use) const {
        std::array<Vector<V>, Parts> at;
        unroll<Parts>([&](auto part) { at[part] = receiver(row + part * stride).at.high; });
        for (std::uint32_t source = run.begin; source < run.end; ++source) {
            const Distant<T> panel = distant[source];
            std::array<V, Parts> height, squared, spread;
            V least(std::numeric_limits<T>::max());
            unroll<Parts>([&](auto part) {
                const auto along = [&](int index) {
                    const auto& [axis, origin] = panel.axes[index];
                    return V(origin) + V(axis.x) * at[part].x + V(axis.y) * at[part].y + V(axis.z) * at[part].z;
                };
                const V u = along(0) * along(0);
                const V v = along(1) * along(1);
                height[part] = along(2);
                squared[part] = height[part] * height[part] + (u + v);
                spread[part] = V(panel.moments[0]) * u + V(panel.moments[1]) * v;
                least = simd::least(least, squared[part]);
            });
            if (simd::some(least <= V(panel.within))) [[unlikely]] {
                unroll<Parts>([&](auto part) { use(source, part, in_full(row + part * stride, source)); });
                continue;
            }
            unroll<Parts>([&](auto part) {
                const V inverse = simd::inverse_root(squared[part]);
                const V second = inverse * inverse;
                const V m = spread[part] * second;
                const V size = V(panel.strength) * height[part] * second;
                const Complex<V> mean{
                    (V(1 + panel.moments[0] + panel.moments[1]) - V(6) * m) * inverse,
                    V(1) + m * (V(T(0.4)) * m - V(1))};
                use(source, part, size * mean * simd::rough_phasor(-squared[part] * inverse));
            });
        }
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
        return piece.area() * divide_up(sums.columns / 2, Sides) * (60.0 + 8 * Sides) * sizeof(T) / 8;
    }

    template <class Loops>
    static void run(Loops& loops, Piece piece, Sum<double> sums, In<Complex<T>> x, In<Distant<T>> distant,
                    In<Receiver<T>> receivers, In<Panel<T>> panels, In<Coupling<T>> couplings,
                    In<Vector3> vertices, In<Indices> triangles, FieldWork work) {
        using V = simd::Native<T>;
        constexpr int parts = Loops::threads > 1 && Sides == 1 && sizeof(T) == 4 ? 4 : 2;
        constexpr std::uint32_t band = 512; // of sources, summed in the precision T
        const FieldMatrix<T> matrix{{panels, couplings, {vertices, triangles}, T(work.wavenumber)},
                                    distant.data, &receivers[work.first + piece.rows.begin],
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
                const auto step = [=] TELAR_STEP(std::uint32_t index, std::uint32_t row) {
                    auto own = simd::zeros<V, parts * Sides>();
                    const Run run{first + index * band, std::min(end, first + (index + 1) * band)};
                    matrix.template for_each<parts>(row, stride, run, [&](std::size_t source, auto part, const Complex<V>& entry) {
                        unroll<Sides>([&](auto s) {
                            own[s * parts + part].add(
                                entry, x[source * sides + std::min(side + s, sides - 1)].template as<V>());
                        });
                    });
                    unroll<parts * Sides>([&](auto k) {
                        simd::store<V>(partial + index * layer + (k / parts * 2 * parts + k % parts) * stride + row,
                                       parts * stride, own[k]);
                    });
                };
                loops.template lanes<V>(layers, stride, step);
                const std::size_t numbers = 2 * std::min<std::size_t>(Sides, sides - side);
                loops.each(numbers * sums.rows, [=] TELAR_STEP(std::size_t index) {
                    const std::size_t number = index / sums.rows;
                    const std::size_t row = index % sums.rows;
                    double sum = 0;
                    for (std::size_t at = 0; at < layers; ++at) {
                        sum += partial[at * layer + number * parts * stride + row];
                    }
                    sums(row, 2 * side + number) += sum;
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
        return piece.area() * (80.0 + 3.0 * sums.columns) * sizeof(T) / 8;
    }

    template <class Loops>
    static void run(Loops& loops, Piece piece, Sum<double> sums, In<Complex<T>> x, In<Distant<T>> distant,
                    In<Receiver<T>> receivers, In<Panel<T>> panels, In<Coupling<T>> couplings,
                    In<Vector3> vertices, In<Indices> triangles, FieldWork work) {
        using V = simd::Native<T>;
        constexpr int parts = 2;
        constexpr std::size_t grain = parts * simd::width<V>;
        constexpr bool card = Loops::threads > 1;
        constexpr std::uint32_t band = card ? 32 : 1U << 20; // of sources, in one step
        const std::size_t most_rows =
            grain * divide_up(std::min(sums.rows, card ? (getenv("GR") ? atoi(getenv("GR")) : 33792) : work.block), grain);
        const std::size_t most_columns = std::min(
            piece.columns.size(), card ? Loops::batch_bytes / sizeof(T) * 7 / 16 / most_rows : work.block);
        auto* block = loops.template workspace<Complex<T>>(most_rows * (most_columns + x.columns));
        Complex<T>* product = block + most_rows * most_columns;
        for (std::size_t top = 0; top < sums.rows; top += most_rows) {
            const auto count = static_cast<std::uint32_t>(std::min(most_rows, sums.rows - top));
            const std::uint32_t rows = grain * divide_up(count, grain);
            const FieldMatrix<T> matrix{{panels, couplings, {vertices, triangles}, T(work.wavenumber)},
                                        distant.data, &receivers[work.first + piece.rows.begin + top], count};
            for (std::uint32_t first = piece.columns.begin; first < piece.columns.end; first += most_columns) {
                const auto end = static_cast<std::uint32_t>(std::min(piece.columns.end, first + most_columns));
                const auto step = [=] TELAR_STEP(std::uint32_t index, std::uint32_t row) {
                    const Run run{first + index * band, std::min(end, first + (index + 1) * band)};
                    matrix.template for_each<parts>(row, rows / parts, run, [&](std::size_t source, auto part, const Complex<V>& entry) {
                        simd::interleave(block + (source - first) * rows + part * (rows / parts) + row, entry);
                    });
                };
                loops.template lanes<V>(divide_up(end - first, band), rows / parts, step);
                gemm(loops, Gemm<T>{block, &x(first, 0), product, static_cast<int>(rows), static_cast<int>(x.columns),
                                    static_cast<int>(end - first), first > piece.columns.begin});
            }
            loops.each(count * x.columns, [=] TELAR_STEP(std::size_t index) {
                sums[top * sums.columns + 2 * index] += product[index].re;
                sums[top * sums.columns + 2 * index + 1] += product[index].im;
            });
        }
    }
};

} // namespace telar::acoustics
