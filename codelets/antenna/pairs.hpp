#pragma once

// The fields of dipoles pair by pair: recomputed in every product, or stored as a matrix.

#include <telar/codelets/antenna/ports.hpp>
#include <telar/codelets/antenna/sums.hpp>
#include <telar/codelets/blocks/dense/product.hpp>

namespace telar::antenna {

template <class T>
struct ClearFields {
    static constexpr auto name = "clear_fields";
    static double cost(Out<Dual<T>>) { return 0; }

    template <class Loops>
    static void run(Loops& loops, Out<Dual<T>> fields) {
        loops.each(fields.size(), [=] TELAR_STEP(std::size_t index) { fields[index] = {}; });
    }
};

struct PairWork {
    Share share;
    double pairs = 0;
    int kinds = 2;  ///< 1 if the sources have no magnetic dipoles.
    int fields = 2; ///< 1 if nothing reads ηH.

    /// The multiply-adds of one pair for so many sides.
    static double operations(int kinds, int fields, double sides) {
        return 38 + 28 * std::max(2, kinds * fields) * sides;
    }
};

/// Adds to each group's targets the fields of its runs of sources.
template <class T>
struct AddPairs {
    static constexpr auto name = "pair_product";
    static double cost(InOut<Dual<T>> fields, PairWork work, auto...) {
        return work.pairs * PairWork::operations(work.kinds, work.fields, fields.columns) *
               sizeof(T) / 8;
    }

    struct Tables {
        In<Place<T>> targets, sources;
        In<Run> members;
        In<std::uint32_t> starts;
        In<Run> runs;
    };

    template <int Kinds, int Fields, int Sides, class Loops>
    static void add(Loops& loops, InOut<Dual<T>> fields, PairWork work,
                    const Across<Dual<T>>& dipoles, Tables tables) {
        using V = simd::Native<T>;
        const Share share = work.share;
        const std::uint32_t lanes = share.lanes<V, Loops>();
        const std::uint32_t passes = divide_up(fields.columns, Sides);
        const int parts = parts_for<Loops>(fields.rows * passes, work.pairs / fields.rows / 4);
        Dual<T>* partial =
            parts > 1 ? loops.template workspace<Dual<T>>(parts * fields.size()) : fields.data;
        const auto step = [=] TELAR_STEP(std::uint32_t index, std::uint32_t lane) {
            const std::size_t sides = Sides == 1 ? 1 : fields.columns;
            const std::uint32_t part = index % parts;
            const std::uint32_t side = Sides == 1 ? 0 : index / parts % passes * Sides;
            const std::uint32_t group = share.groups.begin + index / parts / passes;
            share.for_vectors<V>(tables.members[group], lane, lanes, [&](Run sites) {
                Vector<V> at = places_in_lanes<V>(tables.targets.data, sites);
                Sums<V, Fields, Sides> sums(static_cast<int>(sides - side));
                const auto add_piece = [&](const Dual<T>* rows, Run piece) {
                    const Place<T>* places = &tables.sources[piece.begin];
                    sums.template add<Path<V>>(
                        {0, piece.size()},
                        [&](Triples<V, Fields>& sum, const Path<V>& path, std::uint32_t source,
                            int slot) {
                            path.template add<Kinds>(sum, rows[source * sides + side + slot]);
                        },
                        [&](Path<V>& path, std::uint32_t source) {
                            const Place<T> from = places[source];
                            path.span(from.template as<V>(), at);
                        },
                        [](Path<V>& path, std::uint32_t) { path.turn(); },
                        [](Path<V>& path, std::uint32_t) { path.weigh(); });
                };
                for (std::uint32_t run = tables.starts[group]; run < tables.starts[group + 1];
                     ++run) {
                    for_pieces(dipoles, part_of(tables.runs[run], part, parts), add_piece);
                }
                sums.for_slots([&](int slot) {
                    const std::size_t first =
                        (sites.begin - share.rows.begin) * sides + side + slot;
                    unroll<Fields>([&](auto kind) {
                        for_lanes(sums.values[slot][kind], sites.size(),
                                  [&](std::size_t row, Triple<T> sum) {
                                      const std::size_t place = first + row * sides;
                                      unroll<3>([&](auto axis) {
                                          sum[axis] =
                                              part == 0 ? sum[axis] + fields[place].part[kind][axis]
                                                        : sum[axis];
                                      });
                                      Dual<T>& target = partial[part * fields.size() + place];
                                      target.part[kind] = sum;
                                      target.part[1] = Fields == 1 ? Triple<T>{} : target.part[1];
                                  });
                    });
                });
            });
        };
        loops.template lanes<V>(std::size_t{share.groups.size()} * passes * parts, lanes, step);
        add_field_parts(loops, fields, partial, parts);
    }

    template <class Loops>
    static void run(Loops& loops, InOut<Dual<T>> fields, PairWork work, Across<Dual<T>> dipoles,
                    In<Place<T>> targets, In<Place<T>> sources, In<Run> members,
                    In<std::uint32_t> starts, In<Run> runs) {
        const Tables tables{targets, sources, members, starts, runs};
        with_sides<Loops>(fields.columns, [&](auto sides) {
            if (work.fields == 1) {
                add<2, 1, sides()>(loops, fields, work, dipoles, tables);
            } else if (work.kinds == 1) {
                add<1, 2, sides()>(loops, fields, work, dipoles, tables);
            } else {
                add<2, 2, std::max(1, sides() / 2)>(loops, fields, work, dipoles, tables);
            }
        });
    }
};

/// Rows of the matrix, from `work.first` on: each sample's channel sends, and the facets read.
template <class T>
struct FillMatrix {
    static constexpr auto name = "fill_tile";
    static double cost(Out<Complex<T>> matrix, PortWork, In<Feed<T>> feeds, auto...) {
        return 80.0 * matrix.size() * feeds.rows;
    }

    template <class Loops>
    static void run(Loops& loops, Out<Complex<T>> matrix, PortWork work, In<Feed<T>> feeds,
                    In<Frame<T>> frames, In<Place<T>> places, In<Feed<T>> facet_feeds,
                    In<Frame<T>> facet_frames, In<Place<T>> facets) {
        using V = simd::Native<T>;
        const auto count = static_cast<std::uint32_t>(facets.rows);
        const auto step = [=] TELAR_STEP(std::uint32_t row, std::uint32_t first) {
            const std::size_t port = (work.first + row) / work.channels;
            const std::size_t driven_channel = (work.first + row) % work.channels;
            const Run sites{first, std::min<std::uint32_t>(count, first + simd::width<V>)};
            Vector<V> at = places_in_lanes<V>(facets.data, sites);
            Triples<V, 2> fields{simd::zeros<V, 3>(), simd::zeros<V, 3>()};
            for (std::uint32_t site = 0; site < feeds.rows; ++site) {
                const Dual<T> dipoles = driven(frames[port], feeds, site, [&](std::size_t channel) {
                    return Complex<T>{T(channel == driven_channel ? 1 : 0), 0};
                });
                Path<V> path;
                path.span(places[port * feeds.rows + site].template as<V>(), at);
                path.turn();
                path.weigh();
                path.template add<2>(fields, dipoles);
            }
            unroll<2>([&](auto kind) {
                for_lanes(
                    fields[kind], sites.size(), [&](std::size_t lane, const Triple<T>& field) {
                        for (const Feed<T>& feed : facet_feeds) {
                            if (feed.kind == kind) {
                                matrix(row, (first + lane) * facet_feeds.size() + feed.channel) =
                                    T(1 - 2 * kind) *
                                    along(facet_frames[first + lane][feed.axis], field);
                            }
                        }
                    });
            });
        };
        loops.template lanes<V>(matrix.rows, divide_up(count, simd::width<V>) * simd::width<V>,
                                step);
    }
};

/// y = Z·x, or Zᴴ·x.
template <class T>
struct ApplyMatrix {
    static constexpr auto name = "gemm_tile";
    static double cost(Out<Complex<T>> y, In<Complex<T>> matrix, auto...) {
        return (1.0 + y.columns / 2.0) * matrix.size() * sizeof(T);
    }

    template <class Loops>
    static void run(Loops& loops, Out<Complex<T>> y, In<Complex<T>> matrix, In<Complex<T>> x,
                    bool adjoint) {
        const Factor<Complex<T>> a{matrix.data, adjoint ? y.rows : x.rows,
                                   adjoint ? Form::adjoint : Form::plain};
        multiply(loops,
                 Product<Complex<T>>{
                     a, {x.data, y.columns}, {y.data, y.columns}, y.rows, y.columns, x.rows});
    }
};

} // namespace telar::antenna
