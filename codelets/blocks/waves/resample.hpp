#pragma once

// Between a child's wave vectors and its parent's, in two passes of short stencils: one from ring
// to ring, and one along the rings. A stencil serves all four mirror images.

#include <telar/codelets/blocks/waves/spectrum.hpp>

#include <span>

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
    const std::uint32_t column = wave - ring * from.columns;
    for (const Term<T>& term : std::span(&stencil(ring, 0), stencil.columns)) {
        const T* input = values + Spectrum::place(term.input.index() * from.columns + column);
        const V weight(term.weights[0]);
        unroll<Spectrum::images>([&](auto image) {
            sums[image].add(weight, Spectrum::load<V>(input, image ^ term.input.image()));
        });
    }
}

/// The layout of the workspace from which `along_rings` reads single numbers. On a GPU a wave's
/// images lie together, which takes half the loads. A core would lose more in writing them so.
template <class Loops, class T>
struct Staged {
    static constexpr bool by_wave = Loops::threads > 1;

    template <class V>
    TELAR_PORTABLE static void store(T* values, std::uint32_t wave, const Images<V>& images) {
        if constexpr (by_wave) {
            struct alignas(16) Whole {
                Images<V> images;
            };
            reinterpret_cast<Whole*>(values)[wave] = {images};
        } else {
            Spectrum::store<V>(values + Spectrum::place(wave), images);
        }
    }

    /// The lanes from `wave` on of a spectrum with the same rings as `from`, and so many columns.
    template <class V>
    TELAR_PORTABLE static Images<V> along_rings(const T* values, Spectrum from, In<Term<T>> stencil,
                                                std::uint32_t wave, std::uint32_t columns) {
        const std::uint32_t ring = wave / columns;
        const bool shared = stencil.rows * simd::narrow == columns;
        const Term<T>* terms = &stencil((shared ? wave - ring * columns : wave) / simd::narrow, 0);
        const std::uint32_t first = ring * from.columns;
        auto sums = simd::zeros<V, Spectrum::images>();
        for (int index = 0; index < static_cast<int>(stencil.columns); ++index) {
            const V weights = simd::load<V>(&terms[index].weights[wave % simd::narrow]);
            const Mirrored input = terms[index].input; // along a ring, only x and y are mirrored

            unroll<Spectrum::images>([&](auto image) {
                if constexpr (by_wave) {

                    sums[image].add(weights, (reinterpret_cast<const Complex<T>*>(values) +
                                              std::size_t{Spectrum::images} * first +
                                              (input.bits ^ image % 2))[image / 2 * 2]);
                } else {
                    const T* number = values +
                                      (Spectrum::place(first + input.index(), input.image()) ^
                                       Spectrum::place(0, image % 2)) +
                                      Spectrum::place(0, image & 2);
                    sums[image].add(weights, {V(number[0]), V(number[Spectrum::block])});
                }
            });
        }
        return sums;
    }
};

template <class T>
struct Clear {
    static constexpr auto name = "clear_waves";
    static double cost(Out<T>) { return 0; }

    template <class Loops>
    static void run(Loops& loops, Out<T> waves) {
        loops.each(waves.size(), [=] TELAR_STEP(std::size_t index) { waves[index] = 0; });
    }
};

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
        const std::size_t batch =
            std::min(groups, divide_up(Loops::batch_bytes, 8 * between.numbers() * sizeof(T)));
        T* work = loops.template workspace<T>(batch * 8 * between.numbers());
        for (std::uint32_t first = 0; first < groups; first += batch) {
            const std::size_t count = std::min(batch, groups - first);
            const auto across = [=] TELAR_STEP(std::uint32_t slot, std::size_t wave) {
                const std::uint32_t group = first + slot / 8;
                const Cell& cell = cells[chunk.first + group / chunk.sides];
                if (slot % 8 < simd::count_bits(cell.children) && cell.sources.size() > 0) {
                    auto sums = simd::zeros<V, Spectrum::images>();
                    add_between_rings<V>(sums,
                                         children.row(cell.first_child + slot % 8) +
                                             group % chunk.sides * child.numbers(),
                                         child, rings, wave);
                    Staged<Loops, T>::store(work + slot * between.numbers(), wave, sums);
                }
            };
            loops.template lanes<V>(8 * count, between.plane(), across);
            const auto along = [=] TELAR_STEP(std::uint32_t index, std::size_t wave) {
                const std::uint32_t group = first + index;
                const Cell& cell = cells[chunk.first + group / chunk.sides];
                if (cell.sources.size() == 0) {
                    return;
                }
                T* target = &parents[group * parent.numbers() + Spectrum::place(wave)];
                const T* values = work + std::size_t{8} * index * between.numbers();
                Images<V> sums = Spectrum::load<V>(target);
                for (unsigned left = cell.children; left != 0;
                     left &= left - 1, values += between.numbers()) {
                    const auto fine = Staged<Loops, T>::template along_rings<V>(
                        values, between, columns, wave, parent.columns);
                    const T* shift = &shifts(simd::first_bit(left), Spectrum::place(wave));
                    unroll<Spectrum::images>([&](auto image) {
                        sums[image].add(Spectrum::load<V>(shift, image), fine[image]);
                    });
                }
                Spectrum::store<V>(target, sums);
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
                                  (first + index) % chunk.sides * parent.numbers() +
                                  Spectrum::place(wave);
                Images<Wide> images = Spectrum::load<Wide>(values);
                unroll<Spectrum::images>([&](auto image) {
                    images[image] = conjugate(Spectrum::load<Wide>(
                                        &shifts(cell.octant(), Spectrum::place(wave)), image)) *
                                    images[image];
                });
                Staged<Loops, T>::store(shifted + index * parent.numbers(), wave, images);
            };
            loops.template lanes<Wide>(count, parent.plane(), shift);
            const auto along = [=] TELAR_STEP(std::uint32_t index, std::size_t wave) {
                if (cells[chunk.first + (first + index) / chunk.sides].targets.size() > 0) {
                    Spectrum::store<V>(work + index * between.numbers() + Spectrum::place(wave),
                                       Staged<Loops, T>::template along_rings<V>(
                                           shifted + index * parent.numbers(), parent, columns,
                                           wave, child.columns));
                }
            };
            loops.template lanes<V>(count, between.plane(), along);
            const auto across = [=] TELAR_STEP(std::uint32_t index, std::size_t wave) {
                if (cells[chunk.first + (first + index) / chunk.sides].targets.size() > 0) {
                    T* target =
                        &children[(first + index) * child.numbers() + Spectrum::place(wave)];
                    Images<V> sums = Spectrum::load<V>(target);
                    add_between_rings<V>(sums, work + index * between.numbers(), between, rings,
                                         wave);
                    Spectrum::store<V>(target, sums);
                }
            };
            loops.template lanes<V>(count, child.plane(), across);
        }
    }
};

} // namespace telar::waves
