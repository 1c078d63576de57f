#pragma once

#include <telar/codelets/acoustics/integrals.hpp>

namespace telar::acoustics {

/// The strips of one task.
struct NearWork {
    Run strips{};
    double columns = 0; ///< Over all of them.
    double wavenumber = 0;
};

/// A column of a strip is its real parts and then its imaginary parts.
inline constexpr std::size_t column_numbers = std::size_t{2} * simd::narrow;

/// Of one entry, on average over the rules.
inline constexpr double entry_flops = 500;

/// Calls `visit(source)` for each of a strip's near sources, in the order of its columns.
template <class Visit>
TELAR_PORTABLE void for_each_near(const Strip& strip, In<Run> runs, Visit visit) {
    for (std::uint32_t index = strip.near.begin; index < strip.near.end; ++index) {
        const Run run = runs[index];
        for (std::uint32_t source = run.begin; source < run.end; ++source) {
            visit(source);
        }
    }
}

/// All that an entry of the matrix depends on, but its receiver.
template <class T>
struct Sources {
    In<Panel<T>> panels;
    In<Coupling<T>> couplings;
    MeshView mesh;
    T wavenumber;

    template <class V>
    TELAR_PORTABLE Complex<V> entry(const Receiver<V>& receiver, std::uint32_t source) const {
        const Panel<T>& panel = panels[source];
        return layers(panel, receiver, wavenumber, [&] { return mesh.corners(panel.triangle); })
            .of(coupling_of(couplings, source));
    }
};

/// y = Σ entry(source)·x[source] for a strip's lanes and `Sides` right-hand sides from `side` on.
template <class V, int Sides, class T, class Entry>
TELAR_PORTABLE void multiply_strip(Out<Complex<T>> y, In<Complex<T>> x, const Strip& strip,
                                   In<Run> runs, int lane, std::uint32_t side, Entry entry) {
    const std::uint32_t sides = Sides == 1 ? 1 : x.columns;
    auto sums = simd::zeros<V, Sides>();
    for_each_near(strip, runs, [&](std::uint32_t source) {
        const Complex<V> value = entry(source);
        const Complex<T>* row = x.data + std::size_t{source} * sides;
        unroll<Sides>([&](auto s) {
            sums[s].add(value, row[std::min(side + s, sides - 1)].template as<V>());
        });
    });
    unroll<Sides>([&](auto s) {
        if (side + s < sides) {
            strip.for_rows(lane, sums[s],
                           [&](std::size_t row, auto sum) { y(row, side + s) = sum; });
        }
    });
}

template <class T>
struct BuildNear {
    static constexpr auto name = "near_build";
    static double cost(Out<T> matrix, auto...) { return entry_flops / 2 * matrix.size(); }

    template <class Loops>
    static void run(Loops& loops, Out<T> matrix, In<Strip> strips, In<Run> runs,
                    In<Receiver<T>> receivers, In<Panel<T>> panels, In<Coupling<T>> couplings,
                    In<Vector3> vertices, In<Indices> triangles, NearWork work) {
        using V = simd::Narrow<T>;
        const Sources<T> sources{panels, couplings, {vertices, triangles}, T(work.wavenumber)};
        const auto step = [=] TELAR_STEP(std::size_t index, int lane) {
            const Strip strip = strips[work.strips.begin + index];
            const Receiver<V> receiver = strip.lanes<V>(receivers, lane);
            T* column = matrix.data + strip.entry * column_numbers + lane;
            for_each_near(strip, runs, [&](std::uint32_t source) {
                simd::store<V>(column, simd::narrow, sources.entry(receiver, source));
                column += column_numbers;
            });
        };
        loops.template lanes<V>(work.strips.size(), simd::narrow, step);
    }
};

template <class T, int Sides>
struct ApplyNear {
    static constexpr auto name = "near_apply";
    static double cost(Out<Complex<T>> y, In<Complex<T>>, In<T> matrix, auto...) {
        return 4.0 * matrix.size() * y.columns;
    }

    template <class Loops>
    static void run(Loops& loops, Out<Complex<T>> y, In<Complex<T>> x, In<T> matrix,
                    In<Strip> strips, In<Run> runs, NearWork work) {
        using V = simd::Narrow<T>;
        const std::uint32_t passes = divide_up(x.columns, Sides);
        const auto step = [=] TELAR_STEP(std::uint32_t group, int lane) {
            const Strip strip = strips[work.strips.begin + group / passes];
            const T* next = matrix.data + strip.entry * column_numbers + lane;
            multiply_strip<V, Sides>(y, x, strip, runs, lane, group % passes * Sides, [&](auto) {
                next += column_numbers;
                return simd::load<V>(next - column_numbers, simd::narrow);
            });
        };
        loops.template lanes<V>(std::size_t{work.strips.size()} * passes, simd::narrow, step);
    }
};

/// As ApplyNear, with no stored matrix.
template <class T, int Sides>
struct RecomputeNear {
    static constexpr auto name = "near_recompute";
    static double cost(Out<Complex<T>> y, In<Complex<T>>, NearWork work, auto...) {
        return entry_flops * simd::narrow * work.columns * divide_up(y.columns, Sides);
    }

    template <class Loops>
    static void run(Loops& loops, Out<Complex<T>> y, In<Complex<T>> x, NearWork work,
                    In<Strip> strips, In<Run> runs, In<Receiver<T>> receivers, In<Panel<T>> panels,
                    In<Coupling<T>> couplings, In<Vector3> vertices, In<Indices> triangles) {
        using V = simd::Narrow<T>;
        const Sources<T> sources{panels, couplings, {vertices, triangles}, T(work.wavenumber)};
        const std::uint32_t passes = divide_up(x.columns, Sides);
        const auto step = [=] TELAR_STEP(std::uint32_t group, int lane) {
            const Strip strip = strips[work.strips.begin + group / passes];
            const Receiver<V> receiver = strip.lanes<V>(receivers, lane);
            multiply_strip<V, Sides>(
                y, x, strip, runs, lane, group % passes * Sides,
                [&](std::uint32_t source) { return sources.entry(receiver, source); });
        };
        loops.template lanes<V>(std::size_t{work.strips.size()} * passes, simd::narrow, step);
    }
};

/// Row i of the result is row `rows[i]` of the array.
template <class T>
struct GatherRows {
    static constexpr auto name = "gather";
    static double cost(Out<Complex<T>> result, auto...) { return 8.0 * result.size(); }

    template <class Loops>
    static void run(Loops& loops, Out<Complex<T>> result, Across<Complex<T>> array,
                    In<std::uint32_t> rows) {
        const std::uint32_t sides = result.columns;
        loops.each(result.size(), [=] TELAR_STEP(std::size_t index) {
            const std::size_t row = sides == 1 ? index : index / sides;
            result[index] = array.row(rows[row])[index - row * sides];
        });
    }
};

} // namespace telar::acoustics
