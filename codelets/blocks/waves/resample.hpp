#pragma once

// Between a child's wave vectors and its parent's, in two passes of short stencils: one from ring
// to ring, and one along the rings. A stencil serves all four mirror images.

#include <telar/codelets/blocks/waves/spectrum.hpp>

namespace telar::waves {

/// One input of a stencil. Between rings, a table has a row for each ring of the result, and one
/// weight counts. Along rings it has a row for each `simd::narrow` columns of the result, for one
/// ring or for all, and a weight for each of those columns.
template <class T>
struct Term {
    std::array<T, simd::narrow> weights{};
    Mirrored input;
};

template <class V>
using Images = std::array<Complex<V>, Spectrum::images>;

/// The lanes from `wave` on of a spectrum with the same columns as `from`, and other rings.
template <class V, class T>
TELAR_PORTABLE void add_between_rings(Images<V>& sums, const T* values, Spectrum from,
                                      In<Term<T>> stencil, std::uint32_t wave) {
    const std::uint32_t ring = wave / from.columns;
    values += wave - ring * from.columns;
    for (std::uint32_t index = 0; index < stencil.columns; ++index) {
        const Term<T>& term = stencil(ring, index);
        const T* input = values + term.input.index() * from.columns;
        const V weight(term.weights[0]);
        unroll<Spectrum::images>([&](auto image) {
            sums[image].add(weight, from.load<V>(input, image ^ term.input.image()));
        });
    }
}

/// The lanes from `wave` on of a spectrum with the same rings as `from`, and so many columns.
template <class V, class T>
TELAR_PORTABLE Images<V> along_rings(const T* values, Spectrum from, In<Term<T>> stencil,
                                     std::uint32_t wave, std::uint32_t columns) {
    const std::uint32_t ring = wave / columns;
    const bool shared = stencil.rows * simd::narrow == columns;
    const std::uint32_t row = (shared ? wave - ring * columns : wave) / simd::narrow;
    values += ring * from.columns;
    auto sums = simd::zeros<V, Spectrum::images>();
    for (std::uint32_t index = 0; index < stencil.columns; ++index) {
        const Term<T>& term = stencil(row, index);
        const V weights = simd::load<V>(&term.weights[wave % simd::narrow]);
        unroll<Spectrum::images>([&](auto image) {
            const T* input =
                values + term.input.index() + 2 * (image ^ term.input.image()) * from.plane();
            sums[image].add(weights, {V(input[0]), V(input[from.plane()])});
        });
    }
    return sums;
}

/// Adds the children's F to their parents'. `shifts` has e^{jξ·(child − parent)} for each octant.
template <class T>
struct Interpolate {
    static constexpr auto name = "interpolate";
    static double cost(InOut<T> parents, Across<T>, In<Cell>, In<Term<T>> rings,
                       In<Term<T>> columns, auto...) {
        return 8.0 * parents.size() * (rings.columns / 2.0 + columns.columns);
    }

    template <class Loops>
    static void run(Loops& loops, InOut<T> parents, Across<T> children, In<Cell> cells,
                    In<Term<T>> rings, In<Term<T>> columns, In<T> shifts, Chunk chunk,
                    Spectrum child) {
        using V = simd::Narrow<T>;
        const Spectrum parent = chunk.spectrum;
        const Spectrum between{parent.rings, child.columns};
        const std::size_t groups = parents.rows * chunk.sides;
        const std::size_t batch = std::min(
            groups, divide_up(Loops::batch_bytes, 8 * between.numbers() * sizeof(T)));
        T* work = loops.template workspace<T>(batch * 8 * between.numbers());
        for (std::uint32_t first = 0; first < groups; first += batch) {
            const std::size_t count = std::min(batch, groups - first);
            const auto across = [=] TELAR_STEP(std::uint32_t slot, std::size_t wave) {
                const std::uint32_t group = first + slot / 8;
                const Cell& cell = cells[chunk.first + group / chunk.sides];
                if (slot % 8 < simd::count_bits(cell.children)) {
                    auto sums = simd::zeros<V, Spectrum::images>();
                    add_between_rings<V>(sums,
                                         children.row(cell.first_child + slot % 8) +
                                             group % chunk.sides * child.numbers(),
                                         child, rings, wave);
                    between.store<V>(work + slot * between.numbers() + wave, sums);
                }
            };
            loops.template lanes<V>(8 * count, between.plane(), across);
            const auto along = [=] TELAR_STEP(std::uint32_t index, std::size_t wave) {
                const std::uint32_t group = first + index;
                T* target = &parents[group * parent.numbers() + wave];
                const T* values = work + std::size_t{8} * index * between.numbers();
                Images<V> sums = parent.load<V>(target);
                for (unsigned left = cells[chunk.first + group / chunk.sides].children; left != 0;
                     left &= left - 1, values += between.numbers()) {
                    const auto fine = along_rings<V>(values, between, columns, wave, parent.columns);
                    const T* shift = &shifts(simd::first_bit(left), wave);
                    unroll<Spectrum::images>([&](auto image) {
                        sums[image].add(parent.load<V>(shift, image), fine[image]);
                    });
                }
                parent.store<V>(target, sums);
            };
            loops.template lanes<V>(count, parent.plane(), along);
        }
    }
};

/// Adds the parents' U to their children's: the adjoint of Interpolate, with transposed stencils.
template <class T>
struct Anterpolate {
    static constexpr auto name = "anterpolate";
    static double cost(InOut<T> children, Across<T>, In<Cell>, In<Term<T>> rings,
                       In<Term<T>> columns, In<T>, Chunk chunk, Spectrum parent) {
        return 2.0 * children.size() *
               (rings.columns + 1.0 * columns.columns * parent.rings / chunk.spectrum.rings);
    }

    template <class Loops>
    static void run(Loops& loops, InOut<T> children, Across<T> parents, In<Cell> cells,
                    In<Term<T>> rings, In<Term<T>> columns, In<T> shifts, Chunk chunk,
                    Spectrum parent) {
        using V = simd::Narrow<T>;
        using Wide = simd::Native<T>;
        const Spectrum child = chunk.spectrum;
        const Spectrum between{parent.rings, child.columns};
        const std::size_t groups = children.rows * chunk.sides;
        const std::size_t room = parent.numbers() + between.numbers();
        const std::size_t batch = std::min(groups, divide_up(Loops::batch_bytes, room * sizeof(T)));
        T* shifted = loops.template workspace<T>(batch * room);
        T* work = shifted + batch * parent.numbers();
        for (std::uint32_t first = 0; first < groups; first += batch) {
            const std::size_t count = std::min(batch, groups - first);
            const auto shift = [=] TELAR_STEP(std::uint32_t index, std::size_t wave) {
                const Cell& cell = cells[chunk.first + (first + index) / chunk.sides];
                if (cell.targets.size() == 0) {
                    return;
                }
                const T* values = parents.row(cell.parent) +
                                  (first + index) % chunk.sides * parent.numbers() + wave;
                unroll<Spectrum::images>([&](auto image) {
                    parent.store<Wide>(
                        shifted + index * parent.numbers() + wave, image,
                        conjugate(parent.load<Wide>(&shifts(cell.octant(), wave), image)) *
                            parent.load<Wide>(values, image));
                });
            };
            loops.template lanes<Wide>(count, parent.plane(), shift);
            const auto along = [=] TELAR_STEP(std::uint32_t index, std::size_t wave) {
                if (cells[chunk.first + (first + index) / chunk.sides].targets.size() > 0) {
                    between.store<V>(work + index * between.numbers() + wave,
                                     along_rings<V>(shifted + index * parent.numbers(), parent,
                                                    columns, wave, child.columns));
                }
            };
            loops.template lanes<V>(count, between.plane(), along);
            const auto across = [=] TELAR_STEP(std::uint32_t index, std::size_t wave) {
                if (cells[chunk.first + (first + index) / chunk.sides].targets.size() > 0) {
                    T* target = &children[(first + index) * child.numbers() + wave];
                    Images<V> sums = child.load<V>(target);
                    add_between_rings<V>(sums, work + index * between.numbers(), between, rings,
                                         wave);
                    child.store<V>(target, sums);
                }
            };
            loops.template lanes<V>(count, child.plane(), across);
        }
    }
};

} // namespace telar::waves
