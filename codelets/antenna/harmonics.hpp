#pragma once

// Each Cartesian part of a field is a series Σ radialₗ(r) Pₗₘ(cos θ) (aₗₘ cos mφ + bₗₘ sin mφ) of
// orthonormal harmonics. Points of equal r and θ form a ring, and share the sums over l.
// Lanes hold neighbouring m, and a step of the sums goes from l = m + i to the next i.

#include <telar/codelets/antenna/sums.hpp>
#include <telar/codelets/blocks/waves/spectrum.hpp>

namespace telar::antenna {

struct Ring {
    double cosine, sine;
    double radius; ///< In wavelengths; or 0 for a pattern, whose radial factor is the weight.
    double weight;
};

/// The shapes of the tables, for degrees up to `top`.
struct Degrees {
    static constexpr std::uint32_t lanes = 16;
    static constexpr std::uint32_t numbers = 12; ///< a and b, each of three complex parts.

    std::uint32_t top = 0;
    std::uint32_t kinds = 1; ///< The vectors of a Dual that are in use.

    TELAR_PORTABLE std::uint32_t width() const { return (top / lanes + 1) * lanes; }
    /// The modes have a row for each side and kind, and in it so many numbers for each i. So has a
    /// ring's series in φ.
    TELAR_PORTABLE std::size_t slab() const { return std::size_t{numbers} * width(); }
    TELAR_PORTABLE std::size_t modes() const { return (top + 1) * slab(); }

    // A ring's table has the real and the imaginary radial factors, with zeros past `top`, and then
    // a triangle of P. Lanes that leave the triangle meet those zeros.
    TELAR_PORTABLE std::uint32_t span() const { return top + 1 + lanes; }
    TELAR_PORTABLE std::uint32_t row(std::uint32_t i) const { return i * (2 * top + 3 - i) / 2; }
    TELAR_PORTABLE std::size_t table() const { return 2 * span() + row(top + 1) + lanes; }

    template <class V>
    TELAR_PORTABLE Complex<V> factor(const simd::Scalar<V>* table, std::uint32_t i,
                                     std::uint32_t m) const {
        return simd::load<V>(table + (2 * span() + row(i) + m)) *
               simd::load<V>(table + (m + i), span());
    }

    template <class V>
    TELAR_PORTABLE void add(std::array<Complex<V>, 6>& sums, const Complex<V>& factor,
                            const simd::Scalar<V>* slab) const {
        unroll<6>([&](auto k) {
            sums[k].add(factor, simd::load<V>(slab + std::size_t{2} * k * width(), width()));
        });
    }
    template <class V>
    TELAR_PORTABLE void store(simd::Scalar<V>* slab, const std::array<Complex<V>, 6>& sums) const {
        unroll<6>(
            [&](auto k) { simd::store<V>(slab + std::size_t{2} * k * width(), width(), sums[k]); });
    }

    /// The multiply-adds of a synthesis or an analysis of one vector.
    double operations(double rings, double points) const {
        return rings * 16.0 * (top + 1) * (top + 9) + points * 28.0 * width();
    }
};

template <class T>
struct Tabulate {
    static constexpr auto name = "harmonics_build";
    static double cost(Out<T> tables, auto...) { return 50.0 * tables.size(); }

    template <class Loops>
    static void run(Loops& loops, Out<T> tables, In<Ring> rings, Degrees degrees) {
        const std::uint32_t count = degrees.top + 1;
        // P(l) = a cos θ P(l−1) − b P(l−2). Where l = m, a holds the start without its sinᵐ θ.
        auto* steps = loops.template workspace<std::array<double, 2>>(std::size_t{count} * count);
        loops.each(std::size_t{count} * count, [=] TELAR_STEP(std::uint32_t index) {
            const std::uint32_t order = index / count;
            const double m = order;
            const double l = m + index % count;
            double square = (m == 0 ? 1 : 2) * (2 * m + 1) / (4 * std::numbers::pi);
            for (std::uint32_t k = 1; k <= order && l == m; ++k) {
                square *= 1 - 0.5 / k;
            }
            square = l == m ? square : (4 * l * l - 1) / (l * l - m * m);
            steps[index] = {std::sqrt(square),
                            l < m + 2 ? 0
                                      : std::sqrt(square * ((l - 1) * (l - 1) - m * m) /
                                                  (4 * (l - 1) * (l - 1) - 1))};
        });
        loops.each(rings.rows * (count + 1), [=] TELAR_STEP(std::size_t index) {
            const Ring ring = rings[index / (count + 1)];
            T* table = &tables(index / (count + 1), 0);
            if (const std::uint32_t m = index % (count + 1); m < count) {
                const std::array<double, 2>* step = &steps[std::size_t{m} * count];
                double value = step[0][0] * std::pow(ring.sine, static_cast<double>(m));
                double before = 0;
                for (std::uint32_t i = 0; i + m < count; ++i) {
                    if (i > 0) {
                        const double next = step[i][0] * ring.cosine * value - step[i][1] * before;
                        before = value;
                        value = next;
                    }
                    table[2 * degrees.span() + degrees.row(i) + m] =
                        std::abs(value) < 1e-20 ? 0 : static_cast<T>(value);
                }
            } else {
                radial_factors(table, ring, degrees);
            }
        });
    }

    TELAR_PORTABLE static void radial_factors(T* table, const Ring& ring, Degrees degrees) {
        waves::Hankel g(ring.radius > 0 ? 2 * std::numbers::pi * ring.radius : 1);
        for (std::uint32_t l = 0; l < degrees.span(); ++l) {
            Complex<double> factor{0, 0};
            if (l <= degrees.top) {
                factor = ring.radius > 0 ? Complex<double>{g.value.im, -g.value.re}
                                         : Complex<double>{ring.weight, 0};
                g.advance(static_cast<int>(l));
            }
            table[l] = static_cast<T>(factor.re);
            table[degrees.span() + l] = static_cast<T>(factor.im);
        }
        for (std::size_t index = degrees.table() - Degrees::lanes; index < degrees.table();
             ++index) {
            table[index] = 0;
        }
    }
};

/// The values at a tile's points. `turns` has their φ.
template <class T>
struct Synthesise {
    static constexpr auto name = "modal_evaluate";
    static double cost(Out<Dual<T>> values, In<T> modes, In<T> tables, In<Run>, In<T>,
                       Degrees degrees) {
        return degrees.operations(tables.rows, values.rows) * modes.rows * sizeof(T) / 8;
    }

    template <class Loops>
    static void run(Loops& loops, Out<Dual<T>> values, In<T> modes, In<T> tables, In<Run> members,
                    In<T> turns, Degrees degrees) {
        using V = simd::Native<T>;
        const std::uint32_t vectors = modes.rows;
        const std::uint32_t rows = values.rows;
        const Share share{{0, rows}, {}, static_cast<std::uint32_t>(rows / tables.rows)};
        const std::uint32_t lanes = share.lanes<V, Loops>();
        const std::size_t batch = std::min(
            tables.rows, divide_up(Loops::batch_bytes, vectors * degrees.slab() * sizeof(T)));
        T* series = loops.template workspace<T>(batch * vectors * degrees.slab());
        for (std::size_t first = 0; first < tables.rows; first += batch) {
            const std::uint32_t rings = std::min(batch, tables.rows - first);
            const auto over_l = [=] TELAR_STEP(std::uint32_t index, std::uint32_t m) {
                const T* table = &tables(first + index % rings, 0);
                auto sums = simd::zeros<V, 6>();
                const std::uint32_t steps = m <= degrees.top ? degrees.top + 1 - m : 0;
                TELAR_OVERLAP
                for (std::uint32_t i = 0; i < steps; ++i) {
                    degrees.add(sums, degrees.factor<V>(table, i, m),
                                &modes(index / rings, i * degrees.slab() + m));
                }
                degrees.store(series + index * degrees.slab() + m, sums);
            };
            loops.template lanes<V, roomy>(std::size_t{rings} * vectors, degrees.width(), over_l);
            const auto over_m = [=] TELAR_STEP(std::uint32_t index, std::uint32_t lane) {
                const T* own = series + index * degrees.slab();
                const std::uint32_t vector = index / rings;
                share.for_vectors<V>(members[first + index % rings], lane, lanes, [&](Run points) {
                    const V turn = simd::by_lane<V>([&](std::uint32_t at) {
                        return turns[std::min(points.begin + at, points.end - 1)];
                    });
                    Sums<V, 1, 1> sums(1);
                    sums.add_waves(
                        {0, degrees.top + 1},
                        [&](std::uint32_t m) { return V(static_cast<T>(m)) * turn; },
                        [&](Triples<V, 1>& sum, const Complex<V>& phasor, std::uint32_t m, int) {
                            unroll<6>([&](auto k) {
                                const T* number = own + (2 * k * degrees.width() + m);
                                sum[0][k % 3].add(k < 3 ? phasor.re : phasor.im,
                                                  {V(number[0]), V(number[degrees.width()])});
                            });
                        });
                    for_lanes(sums.values[0][0], points.size(),
                              [&](std::size_t at, const Triple<T>& value) {
                                  Dual<T>& target =
                                      values(points.begin + at, vector / degrees.kinds);
                                  target.part[vector % degrees.kinds] = value;
                                  if (degrees.kinds == 1) {
                                      target.part[1] = {};
                                  }
                              });
                });
            };
            loops.template lanes<V, roomy>(std::size_t{rings} * vectors, lanes, over_m);
        }
    }
};

/// The transpose of Synthesise.
template <class T>
struct Analyse {
    static constexpr auto name = "modal_analyse";
    static double cost(Out<T> modes, In<Dual<T>> values, In<T> tables, In<Run>, In<T>,
                       Degrees degrees) {
        return degrees.operations(tables.rows, values.rows) * modes.rows * sizeof(T) / 8;
    }

    template <class Loops>
    static void run(Loops& loops, Out<T> modes, In<Dual<T>> values, In<T> tables, In<Run> members,
                    In<T> turns, Degrees degrees) {
        using V = simd::Native<T>;
        const std::uint32_t vectors = modes.rows;
        const std::uint32_t steps = degrees.top + 1;
        const std::size_t batch = std::min(
            tables.rows, std::max<std::size_t>(8, Loops::batch_bytes /
                                                      ((vectors * degrees.slab() +
                                                        (Loops::threads > 1 ? 0 : tables.columns)) *
                                                       sizeof(T))));
        const int parts =
            parts_for<Loops>(modes.size() / Degrees::numbers, static_cast<double>(batch));
        const std::size_t room = batch * vectors * degrees.slab();
        T* series = loops.template workspace<T>(room + (parts > 1 ? parts * modes.size() : 0));
        T* partial = parts > 1 ? series + room : modes.data;
        for (std::size_t first = 0; first < tables.rows; first += batch) {
            const std::uint32_t rings = std::min(batch, tables.rows - first);
            const auto over_points = [=] TELAR_STEP(std::uint32_t index, std::uint32_t m) {
                const std::uint32_t vector = index / rings;
                const V order = simd::by_lane<V>([&](std::uint32_t lane) { return m + lane; });
                Sums<V, 2, 1> sums(1);
                sums.add_waves(
                    m <= degrees.top ? members[first + index % rings] : Run{},
                    [&](std::uint32_t point) { return order * V(turns[point]); },
                    [&, kind = vector % degrees.kinds, side = vector / degrees.kinds](
                        Triples<V, 2>& sum, const Complex<V>& phasor, std::uint32_t point, int) {
                        const Triple<T>& value = values(point, side).part[kind];
                        unroll<6>([&](auto k) {
                            sum[k / 3][k % 3].add(k < 3 ? phasor.re : phasor.im,
                                                  value[k % 3].template as<V>());
                        });
                    });
                degrees.store(series + index * degrees.slab() + m,
                              std::bit_cast<std::array<Complex<V>, 6>>(sums.values[0]));
            };
            loops.template lanes<V, roomy>(std::size_t{rings} * vectors, degrees.width(),
                                           over_points);
            const auto over_rings = [=] TELAR_STEP(std::uint32_t index, std::uint32_t m) {
                const std::uint32_t i = index % steps;
                const std::uint32_t vector = index / steps % vectors;
                if (first > 0 && i + m > degrees.top) {
                    return;
                }
                T* target = partial + index * degrees.slab() + m;
                auto sums = simd::zeros<V, 6>();
                if (first > 0) {
                    degrees.add(sums, {V(1), V(0)}, target);
                }
                const Run own = i + m <= degrees.top
                                    ? part_of({0, rings}, index / steps / vectors, parts)
                                    : Run{};
                TELAR_OVERLAP
                for (std::uint32_t ring = own.begin; ring < own.end; ++ring) {
                    degrees.add(sums, degrees.factor<V>(&tables(first + ring, 0), i, m),
                                series + (vector * rings + ring) * degrees.slab() + m);
                }
                degrees.store(target, sums);
            };
            loops.template lanes<V, roomy>(std::size_t{steps} * vectors * parts, degrees.width(),
                                           over_rings);
        }
        add_parts(loops, modes, partial, parts);
    }
};

} // namespace telar::antenna
