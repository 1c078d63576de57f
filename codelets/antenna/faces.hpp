#pragma once

// The pattern of a box's facets, without a tree. On two opposite faces the phase separates by axis:
// sums with cosines and sines along each give the pattern on a lattice of direction cosines, and
// from that it is interpolated to one octant of directions. The four products of cosine and sine,
// or parities, then give all eight octants.

#include <telar/codelets/antenna/root.hpp>
#include <telar/codelets/antenna/sums.hpp>
#include <telar/codelets/blocks/steering.hpp>

namespace telar::antenna {

/// Two opposite faces. Their dipoles lie by the first axis, the second, and then the face.
struct FacePair {
    /// For each side, 16 numbers: by face, kind of dipole and tangent, the real and the imaginary
    /// part.
    static constexpr std::uint32_t numbers = 16;

    std::uint32_t first = 0; ///< The row of its first dipole.
    std::uint32_t faces = 2; ///< 1 for a plane.
    int normal = 0;
    std::array<std::uint32_t, 2> cells{}, lattice{};

    TELAR_PORTABLE std::uint32_t end() const { return first + cells[0] * cells[1] * faces; }
    /// The part of a Dual that a face's channel is.
    template <class D>
    TELAR_PORTABLE auto& part(D& dual, int channel) const {
        return dual.part[channel / 2][(normal + 1 + channel % 2) % 3];
    }
    double operations(double taps) const {
        return numbers * (2.0 * cells[0] * lattice[1] * (cells[1] + 2 * lattice[0]) + 8 * taps);
    }
};

template <class T>
struct Tap {
    std::uint32_t index;
    T weight;
};

/// The directions of the octant, and what a face's distance from the centre does to their phase.
template <class T>
struct Octant {
    std::array<Complex<T>, 3> high;
};

namespace faces {

inline constexpr std::uint32_t block = 8;

/// Where an index lies, in vectors of channels: its lowest bit may be a parity, which lies apart.
struct Stride {
    std::size_t pair, parity;

    static Stride plain(std::size_t step) { return {2 * step, step}; }
    TELAR_PORTABLE std::size_t operator()(std::uint32_t index) const {
        return index / 2 * pair + index % 2 * parity;
    }
};

template <class T>
struct Array {
    T* data;
    Stride batch, row;
    std::uint32_t rows;
};

/// to(b, r) = Σ table(k, r)·from(b, k). The table's rows are whole blocks.
template <class Loops, class T>
void along_axis(Loops& loops, Array<T> to, Array<T> from, In<T> table, std::size_t batches,
                std::size_t channels) {
    using V = simd::Native<T>;
    const std::uint32_t blocks = table.columns / block;
    const auto step = [=] TELAR_STEP(std::uint32_t group, std::uint32_t lane) {
        const std::uint32_t first = group % blocks * block;
        const T* input = from.data + from.batch(group / blocks) * channels + lane;
        std::array<V, block> sums;
        unroll<block>([&](auto r) { sums[r] = V(0); });
        TELAR_OVERLAP
        for (std::uint32_t k = 0; k < from.rows; ++k) {
            const V value = simd::load<V>(input + from.row(k) * channels);
            unroll<block>([&](auto r) { sums[r] += V((&table(k, first))[r]) * value; });
        }
        unroll<block>([&](auto r) {
            if (first + r < to.rows) {
                simd::store<V>(to.data + (to.batch(group / blocks) + to.row(first + r)) * channels +
                                   lane,
                               sums[r]);
            }
        });
    };
    share_lanes<V>(loops, batches * blocks, channels,
                   static_cast<double>(batches * table.size() * channels), step);
}

/// Each row of `to` is a sum of rows of `from`, in all four parities.
template <class Loops, class T>
void resample(Loops& loops, T* to, const T* from, In<std::uint32_t> starts, In<Tap<T>> taps,
              std::size_t channels) {
    using V = simd::Native<T>;
    const auto step = [=] TELAR_STEP(std::size_t row, std::uint32_t lane) {
        std::array<V, 4> sums{V(0), V(0), V(0), V(0)};
        const std::uint32_t end = starts[row + 1];
        TELAR_OVERLAP
        for (std::uint32_t at = starts[row]; at < end; ++at) {
            const Tap<T> tap = taps[at];
            unroll<4>([&](auto parity) {
                sums[parity] +=
                    V(tap.weight) *
                    simd::load<V>(from + (std::size_t{4} * tap.index + parity) * channels + lane);
            });
        }
        unroll<4>([&](auto parity) {
            simd::store<V>(to + (4 * row + parity) * channels + lane, sums[parity]);
        });
    };
    share_lanes<V>(loops, starts.rows - 1, channels,
                   8.0 * static_cast<double>(taps.size() * channels), step);
}

/// The arrays between the cells and the lattice, each for the stage before it and the one after.
template <class T>
struct Stages {
    Stages(const FacePair& pair, T* cells, T* between, T* lattice)
        : cells{cells, Stride::plain(pair.cells[1]), Stride::plain(1), pair.cells[1]},
          by_cell{between, Stride::plain(std::size_t{2} * pair.lattice[1]), Stride::plain(1),
                  2 * pair.lattice[1]},
          by_wave{between, by_cell.row, by_cell.batch, pair.cells[0]},
          lattice{lattice, {4, 1}, {std::size_t{4} * pair.lattice[1], 2}, 2 * pair.lattice[0]} {}

    Array<T> cells, by_cell, by_wave, lattice;
};

/// A direction's signs along the pair's two axes, and its phasors for the two faces.
template <class T>
struct Turned {
    TELAR_PORTABLE Turned(const FacePair& pair, const Vector<T>& direction,
                          const Octant<T>& octant) {
        const std::array<T, 3> parts{direction.x, direction.y, direction.z};
        const auto sign = [&](int step) { return T(parts[(pair.normal + step) % 3] < 0 ? -1 : 1); };
        signs = {sign(1), sign(2)};
        const Complex<T> high = octant.high[pair.normal];
        phasors = {{{high.re, -sign(0) * high.im}, {high.re, sign(0) * high.im}}};
    }

    /// What a parity of a face adds to the direction, and takes from it.
    TELAR_PORTABLE Complex<T> factor(int face, int parity) const {
        const Complex<T>& phasor = phasors[face];
        return parity % 3 == 0 ? (parity == 0 ? 1 : -signs[0] * signs[1]) * phasor
                               : signs[parity % 2] * Complex<T>{-phasor.im, phasor.re};
    }

    std::array<T, 2> signs;
    std::array<Complex<T>, 2> phasors;
};

} // namespace faces

/// A pair's parities in the octant's directions.
template <class T>
struct SendFaces {
    static constexpr auto name = "aggregate_faces";
    static double cost(Out<T>, FacePair pair, Across<Dual<T>> dipoles, In<Tap<T>> taps, auto...) {
        return pair.operations(taps.size()) * dipoles.columns * sizeof(T) / 8;
    }

    template <class Loops>
    static void run(Loops& loops, Out<T> parities, FacePair pair, Across<Dual<T>> dipoles,
                    In<Tap<T>> taps, In<std::uint32_t> starts, In<T> first_axis,
                    In<T> second_axis) {
        const auto sides = static_cast<std::uint32_t>(dipoles.columns);
        const std::size_t channels = std::size_t{FacePair::numbers} * sides;
        const std::size_t cells = channels * pair.cells[0] * pair.cells[1];
        const std::size_t between = channels * pair.cells[0] * 2 * pair.lattice[1];
        T* room = loops.template workspace<T>(cells + between +
                                              channels * 4 * pair.lattice[0] * pair.lattice[1]);
        const faces::Stages<T> stages(pair, room, room + cells, room + cells + between);
        loops.each(cells / 8, [=] TELAR_STEP(std::uint32_t index) {
            const std::uint32_t face = index % 2;
            const Dual<T>& dual = dipoles.row(pair.first + index / 2 / sides * pair.faces +
                                              face % pair.faces)[index / 2 % sides];
            unroll<4>([&](int channel) {
                reinterpret_cast<Complex<T>*>(room)[std::size_t{4} * index + channel] =
                    face < pair.faces ? pair.part(dual, channel) : Complex<T>::zero();
            });
        });
        faces::along_axis(loops, stages.by_cell, stages.cells, second_axis, pair.cells[0],
                          channels);
        faces::along_axis(loops, stages.lattice, stages.by_wave, first_axis, stages.by_cell.rows,
                          channels);
        faces::resample(loops, parities.data, stages.lattice.data, starts, taps, channels);
    }
};

struct FaceWork {
    std::array<FacePair, 3> pairs;
    std::uint32_t count = 0;
    waves::Spectrum spectrum{};
    std::uint32_t first = 0; ///< The first row of the task's tile.

    TELAR_PORTABLE std::uint32_t octant_columns() const { return spectrum.columns / 2 + 1; }
};

/// As Unfold, from the parities of all pairs.
template <class T>
struct UnfoldFaces {
    static constexpr auto name = "unfold_faces";
    static double cost(Out<Dual<T>> values, FaceWork work, auto...) {
        return 1500.0 * values.size() * work.count;
    }

    template <class Loops>
    static void run(Loops& loops, Out<Dual<T>> values, FaceWork work, Across<T> parities,
                    In<Node<T>> nodes, In<Octant<T>> octants) {
        const auto sides = static_cast<std::uint32_t>(values.columns);
        loops.each(values.size(), [=] TELAR_STEP(std::uint32_t index) {
            const Node<T>& node = nodes[work.first + index / sides];
            const std::uint32_t column = node.wave.index() % work.spectrum.columns;
            const std::size_t place =
                node.wave.index() / work.spectrum.columns * work.octant_columns() +
                std::min(column, work.spectrum.columns - column);
            Dual<T> sums{};
            for (std::uint32_t at = 0; at < work.count; ++at) {
                const faces::Turned<T> turned(work.pairs[at], node.direction, octants[place]);
                const auto* own = reinterpret_cast<const Complex<T>*>(parities.tiles[at] +
                                                                      place * parities.columns) +
                                  std::size_t{8} * (index % sides);
                auto four = simd::zeros<T, 4>();
                unroll<8>([&](auto k) {
                    const Complex<T> factor = turned.factor(k % 2, k / 2);
                    unroll<4>([&](auto channel) {
                        four[channel].add(
                            factor, own[std::size_t{8} * sides * (k / 2) + 4 * (k % 2) + channel]);
                    });
                });
                unroll<4>([&](int channel) {
                    work.pairs[at].part(sums, channel) =
                        work.pairs[at].part(sums, channel) + four[channel];
                });
            }
            values[index] = node.send(pattern_of(node.direction, sums.part[0], sums.part[1]));
        });
    }
};

/// The transpose of UnfoldFaces and SendFaces for one pair: the fields at its cells, in channels.
template <class T>
struct ReceiveFaces {
    static constexpr auto name = "disaggregate_faces";
    static double cost(Out<T>, FaceWork work, Across<Dual<T>> values, In<Tap<T>> taps, auto...) {
        return (work.pairs[0].operations(taps.size()) * sizeof(T) / 8 + 1500.0 * values.rows) *
               values.columns;
    }

    /// One direction of the octant and one side, from its four or eight mirror images.
    TELAR_PORTABLE static void fold(Complex<T>* parities, const FaceWork& work,
                                    const Across<Dual<T>>& values, In<Node<T>> nodes,
                                    const Octant<T>& octant, std::uint32_t place,
                                    std::uint32_t side) {
        const auto [rings, columns] = work.spectrum;
        const std::uint32_t column = place % work.octant_columns();
        auto sums = simd::zeros<T, 32>();
        for (std::uint32_t image = 0; image < (2 * column % columns == 0 ? 4U : 8U); ++image) {
            const std::uint32_t row =
                ((image & 1) * rings + place / work.octant_columns()) * 2 * columns +
                (image & 2) / 2 * columns + (image < 4 ? column : columns - column);
            const Node<T>& node = nodes[row];
            const Triple<T> wave = node.receive(values.row(row)[side]);
            const Dual<T> fields{
                {transverse(node.direction, wave), turned(T(-1) * node.direction, wave)}};
            const faces::Turned<T> turned(work.pairs[0], node.direction, octant);
            unroll<8>([&](auto k) {
                const Complex<T> factor = turned.factor(k % 2, k / 2);
                unroll<4>([&](auto channel) {
                    sums[4 * k + channel].add(factor, work.pairs[0].part(fields, channel));
                });
            });
        }
        unroll<32>(
            [&](auto k) { parities[8 * (values.columns * (k / 8) + side) + k % 8] = sums[k]; });
    }

    template <class Loops>
    static void run(Loops& loops, Out<T> cells, FaceWork work, Across<Dual<T>> values,
                    In<Tap<T>> taps, In<std::uint32_t> starts, In<T> first_axis, In<T> second_axis,
                    In<Node<T>> nodes, In<Octant<T>> octants) {
        const FacePair pair = work.pairs[0];
        const auto sides = static_cast<std::uint32_t>(values.columns);
        const std::size_t channels = std::size_t{FacePair::numbers} * sides;
        const std::size_t lattice = channels * 4 * pair.lattice[0] * pair.lattice[1];
        const std::size_t parities = channels * 4 * octants.rows;
        T* room = loops.template workspace<T>(parities + lattice +
                                              channels * pair.cells[0] * 2 * pair.lattice[1]);
        const faces::Stages<T> stages(pair, cells.data, room + parities + lattice, room + parities);
        share(loops, octants.rows * sides, 512, [=] TELAR_STEP(std::uint32_t index) {
            fold(reinterpret_cast<Complex<T>*>(room + index / sides * (4 * channels)), work, values,
                 nodes, octants[index / sides], index / sides, index % sides);
        });
        faces::resample(loops, stages.lattice.data, room, starts, taps, channels);
        faces::along_axis(loops, stages.by_wave, stages.lattice, first_axis, stages.by_cell.rows,
                          channels);
        faces::along_axis(loops, stages.cells, stages.by_cell, second_axis, pair.cells[0],
                          channels);
    }
};

/// The tangential fields at a tile's facets, from the channels of the three pairs.
template <class T>
struct CollectFaces {
    static constexpr auto name = "collect_faces";
    static double cost(Out<Dual<T>> fields, auto...) { return 100.0 * fields.size(); }

    template <class Loops>
    static void run(Loops& loops, Out<Dual<T>> fields, FaceWork work, In<T> first, In<T> second,
                    In<T> third) {
        const auto sides = static_cast<std::uint32_t>(fields.columns);
        loops.each(fields.size(), [=] TELAR_STEP(std::uint32_t index) {
            const std::uint32_t row = work.first + index / sides;
            const int at =
                row < work.pairs[0].end() ? 0 : 1 + static_cast<int>(row >= work.pairs[1].end());
            const FacePair& pair = work.pairs[at];
            const auto* channels = reinterpret_cast<const Complex<T>*>(
                std::array{first.data, second.data, third.data}[at]);
            const std::size_t cell = (row - pair.first) / pair.faces;
            fields[index] = {};
            unroll<4>([&](int channel) {
                pair.part(fields[index], channel) =
                    channels[8 * (cell * sides + index % sides) +
                             4 * (row - pair.first - cell * pair.faces) + channel];
            });
        });
    }
};

} // namespace telar::antenna
