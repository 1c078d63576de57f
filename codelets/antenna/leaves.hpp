#pragma once

// From the dipoles of a cell to its outgoing plane waves, and from its incoming ones to the fields
// there. A side takes three spectra, for x, y and z. A wave and its opposite share a phasor.
// Places are from the cell's centre.

#include <telar/codelets/antenna/sums.hpp>
#include <telar/codelets/blocks/waves/spectrum.hpp>

namespace telar::antenna {

using waves::Spectrum;

/// One of a spectrum's `2 · plane()` pairs of opposite waves, or the lanes from it on.
template <class V>
struct WavePair {
    using T = simd::Scalar<V>;

    TELAR_PORTABLE WavePair(Spectrum spectrum, In<T> vectors, std::uint32_t index)
        : image(index < spectrum.plane() ? 0 : 1), wave(index - image * spectrum.plane()),
          direction(waves::mirror(waves::wave_vector<V>(vectors, wave), image)) {}

    unsigned image;
    std::uint32_t wave;
    Vector<V> direction;
};

struct LeafWork {
    Spectrum spectrum;
    Share share; ///< Aggregate's has the cells of its tile as groups.
    double sites = 0;
    int kinds = 2;   ///< 1 if there are no magnetic dipoles, or nothing reads ηH.
    double gain = 1; ///< Of the incoming waves.

    /// The multiply-adds for one site and one pair of waves.
    static double operations(int kinds, double sides) { return 18 + 12 * kinds * sides; }
    double cost(double sides) const {
        return sites * 2 * spectrum.plane() * operations(kinds, sides);
    }
};

/// F(k̂) = Σ (p − k̂ k̂·p − k̂ × m) e^{jk·y} over each cell's sites.
template <class T>
struct Aggregate {
    static constexpr auto name = "aggregate_dipoles";
    static double cost(Out<T>, LeafWork work, Across<Dual<T>> dipoles, auto...) {
        return work.cost(dipoles.columns) * sizeof(T) / 8;
    }

    template <int Kinds, int Sides, class Loops>
    static void sum(Loops& loops, Out<T> outgoing, LeafWork work, const Across<Dual<T>>& dipoles,
                    In<Place<T>> places, In<Run> members, In<T> vectors) {
        using V = simd::Native<T>;
        const Spectrum spectrum = work.spectrum;
        const std::uint32_t passes = divide_up(dipoles.columns, Sides);
        const std::uint32_t lanes = 2 * spectrum.plane();
        const int parts =
            parts_for<Loops>(outgoing.rows * passes * lanes, work.sites / outgoing.rows);
        T* partial =
            parts > 1 ? loops.template workspace<T>(parts * outgoing.size()) : outgoing.data;
        const auto step = [=] TELAR_STEP(std::uint32_t group, std::uint32_t lane) {
            const std::size_t sides = Sides == 1 ? 1 : dipoles.columns;
            const std::uint32_t part = group % parts;
            const std::uint32_t side = Sides == 1 ? 0 : group / parts % passes * Sides;
            const std::uint32_t cell = group / parts / passes;
            WavePair<V> pair(spectrum, vectors, lane);
            // For each side and kind of dipole, the sums with the cosine and with the sine.
            Sums<V, 2, Kinds * Sides> sums(Kinds * static_cast<int>(sides - side));
            for_pieces(dipoles, part_of(members[work.share.groups.begin + cell], part, parts),
                       [&](const Dual<T>* rows, Run piece) {
                           const Place<T>* sites = &places[piece.begin];
                           sums.add_waves(
                               {0, piece.size()},
                               [&](std::uint32_t site) {
                                   const Place<T> at = sites[site];
                                   return dot(pair.direction, at.template as<V>());
                               },
                               [&](Triples<V, 2>& sum, const Complex<V>& phasor, std::uint32_t site,
                                   int slot) {
                                   const Triple<T>& dipole =
                                       rows[site * sides + side + slot / Kinds].part[slot % Kinds];
                                   unroll<3>([&](auto axis) {
                                       sum[0][axis].add(phasor.re, dipole[axis].template as<V>());
                                       sum[1][axis].add(phasor.im, dipole[axis].template as<V>());
                                   });
                               });
                       });
            sums.for_slots([&](int slot) {
                if (slot % Kinds == 0) {
                    store(&partial[part * outgoing.size() + cell * outgoing.columns +
                                   std::size_t{3} * (side + slot / Kinds) * spectrum.numbers()],
                          spectrum, pair, sums.values[slot],
                          Kinds == 2 ? sums.values[slot | (Kinds - 1)]
                                     : Triples<V, 2>{simd::zeros<V, 3>(), simd::zeros<V, 3>()});
                }
            });
        };
        // A tree of one cell has one task, which the idle cores then share.
        const double flops = outgoing.rows < 8 ? work.cost(dipoles.columns) : 0;
        share_lanes<V>(loops, outgoing.rows * passes * parts, lanes, flops, step);
        add_parts(loops, outgoing, partial, parts);
    }

    template <class V>
    TELAR_PORTABLE static void store(T* spectra, Spectrum spectrum, const WavePair<V>& pair,
                                     const Triples<V, 2>& p, const Triples<V, 2>& m) {
        unroll<2>([&](auto backward) {
            const V sign(backward ? -1 : 1);
            const auto joined = [&](const Triples<V, 2>& sums) {
                Triple<V> whole = sums[0];
                unroll<3>([&](auto axis) {
                    whole[axis].add(sign, {-sums[1][axis].im, sums[1][axis].re});
                });
                return whole;
            };
            Triple<V> pattern = pattern_of(sign * pair.direction, joined(p), joined(m));
            unroll<3>([&](auto axis) {
                Spectrum::store<V>(spectra + axis * spectrum.numbers() + Spectrum::place(pair.wave),
                                   pair.image ^ (backward * Spectrum::opposite), pattern[axis]);
            });
        });
    }

    template <class Loops>
    static void run(Loops& loops, Out<T> outgoing, LeafWork work, Across<Dual<T>> dipoles,
                    In<Place<T>> places, In<Run> members, In<T> vectors) {
        with_sides<Loops>(dipoles.columns, [&](auto sides) {
            work.kinds == 1
                ? sum<1, sides()>(loops, outgoing, work, dipoles, places, members, vectors)
                : sum<2, (sides() + 1) / 2>(loops, outgoing, work, dipoles, places, members,
                                            vectors);
        });
    }
};

/// E = Σ (U − k̂ k̂·U) e^{−jk·x} and ηH = Σ k̂ × U e^{−jk·x}, at the sites of each cell.
template <class T>
struct Disaggregate {
    static constexpr auto name = "disaggregate_dipoles";
    static double cost(Out<Dual<T>> fields, LeafWork work, auto...) {
        return work.cost(fields.columns) * sizeof(T) / 8;
    }

    /// A pair's numbers: for E and ηH, what the cosine and the sine multiply.
    static constexpr int numbers = 24;

    /// On a GPU they lie together, for wide loads; on a core lanes of pairs do, for wide stores.
    template <class V>
    TELAR_PORTABLE static T* terms_of(T* table, std::uint32_t pair) {
        constexpr std::uint32_t width = simd::width<V>;
        T* first = table + std::size_t{pair / width} * width * numbers + pair % width;
        return width == 1 ? static_cast<T*>(__builtin_assume_aligned(first, 16)) : first;
    }

    template <class V>
    TELAR_PORTABLE static void tabulate(T* terms, const T* spectra, Spectrum spectrum,
                                        const WavePair<V>& pair, V gain) {
        Triples<V, 2> both; // the sum and the difference of the two waves
        unroll<3>([&](auto axis) {
            const T* at = spectra + axis * spectrum.numbers() + Spectrum::place(pair.wave);
            Complex<V> forth = Spectrum::load<V>(at, pair.image);
            Complex<V> back = Spectrum::load<V>(at, pair.image ^ Spectrum::opposite);
            both[0][axis] = gain * (forth + back);
            both[1][axis] = gain * (forth - back);
        });
        Triples<V, 4> all{transverse(pair.direction, both[0]), transverse(pair.direction, both[1]),
                          turned(pair.direction, both[1]), turned(pair.direction, both[0])};
        unroll<12>([&](auto k) {
            const Complex<V>& term = all[k / 3][k % 3];
            simd::store<V>(terms + 2 * k * simd::width<V>, simd::width<V>,
                           k / 3 % 2 == 0 ? term : Complex<V>{term.im, -term.re});
        });
    }

    template <int Kinds, int Sides, class Loops>
    static void sum(Loops& loops, Out<Dual<T>> fields, LeafWork work, const Across<T>& incoming,
                    In<Place<T>> places, In<Run> members, In<T> vectors) {
        using V = simd::Native<T>;
        const Spectrum spectrum = work.spectrum;
        const Share share = work.share;
        const auto gain = static_cast<T>(work.gain);
        const std::uint32_t pairs = 2 * spectrum.plane();
        const std::uint32_t sides = fields.columns;
        const std::uint32_t lanes = share.lanes<V, Loops>();
        const std::uint32_t passes = divide_up(sides, Sides);
        const int parts = parts_for<Loops>(fields.rows * passes, pairs / 2.0);
        const std::size_t room = std::size_t{pairs} * numbers;
        const std::uint32_t batch = std::min<std::size_t>(
            share.groups.size(), divide_up(Loops::batch_bytes, sides * room * sizeof(T)));
        const std::size_t extra =
            parts > 1 ? parts * fields.size() * sizeof(Dual<T>) / sizeof(T) : 0;
        T* table = loops.template workspace<T>(batch * room * sides + extra);
        Dual<T>* partial =
            parts > 1 ? reinterpret_cast<Dual<T>*>(table + batch * room * sides) : fields.data;
        for (std::uint32_t first = share.groups.begin; first < share.groups.end; first += batch) {
            const std::size_t cells = std::min(batch, share.groups.end - first);
            loops.template lanes<V>(
                cells * sides, pairs, [=] TELAR_STEP(std::uint32_t index, std::uint32_t pair) {
                    if (members[first + index / sides].size() > 0) {
                        tabulate(terms_of<V>(table + index * room, pair),
                                 incoming.row(first + index / sides) +
                                     std::size_t{3} * (index % sides) * spectrum.numbers(),
                                 spectrum, WavePair<V>(spectrum, vectors, pair), V(gain));
                    }
                });
            const auto step = [=] TELAR_STEP(std::uint32_t index, std::uint32_t lane) {
                const std::uint32_t part = index % parts;
                const std::uint32_t side = Sides == 1 ? 0 : index / parts % passes * Sides;
                const std::uint32_t cell = index / parts / passes;
                T* own = table + (cell * sides + side) * room;
                const Run wanted = part_of({0, pairs}, part, parts);
                share.for_vectors<V>(members[first + cell], lane, lanes, [&](Run sites) {
                    Vector<V> at = places_in_lanes<V>(places.data, sites);
                    Sums<V, Kinds, Sides> sums(static_cast<int>(sides - side));
                    unroll<2>([&](auto image) {
                        const std::uint32_t begin = image * spectrum.plane();
                        Vector<V> mirrored = waves::mirror(at, image);
                        sums.add_waves(
                            {std::max(wanted.begin, begin),
                             std::min(wanted.end, begin + spectrum.plane())},
                            [&](std::uint32_t pair) {
                                const Vector<T> direction{vectors(0, pair - begin),
                                                          vectors(1, pair - begin),
                                                          vectors(2, pair - begin)};
                                return dot(direction.template as<V>(), mirrored);
                            },
                            [&](Triples<V, Kinds>& sum, const Complex<V>& phasor,
                                std::uint32_t pair, int slot) {
                                const T* terms = terms_of<V>(own + slot * room, pair);
                                unroll<6 * Kinds>([&](auto k) {
                                    sum[k / 6][k % 3].add(k / 3 % 2 == 0 ? phasor.re : phasor.im,
                                                          {V(terms[2 * k * simd::width<V>]),
                                                           V(terms[(2 * k + 1) * simd::width<V>])});
                                });
                            });
                    });
                    sums.for_slots([&](int slot) {
                        Dual<T>* row =
                            &partial[part * fields.size() +
                                     std::size_t{sites.begin - share.rows.begin} * sides + side +
                                     slot];
                        unroll<2>([&](auto kind) {
                            for_lanes(kind < Kinds ? sums.values[slot][kind % Kinds]
                                                   : simd::zeros<V, 3>(),
                                      sites.size(), [&](std::size_t site, const Triple<T>& field) {
                                          row[site * sides].part[kind] = field;
                                      });
                        });
                    });
                });
            };
            loops.template lanes<V, roomy>(cells * passes * parts, lanes, step);
        }
        add_field_parts(loops, fields, partial, parts);
    }

    template <class Loops>
    static void run(Loops& loops, Out<Dual<T>> fields, LeafWork work, Across<T> incoming,
                    In<Place<T>> places, In<Run> members, In<T> vectors) {
        with_sides<Loops>(fields.columns, [&](auto sides) {
            work.kinds == 1
                ? sum<1, sides()>(loops, fields, work, incoming, places, members, vectors)
                : sum<2, sides()>(loops, fields, work, incoming, places, members, vectors);
        });
    }
};

} // namespace telar::antenna
